import type { Collector, Labels } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { acceptancesInForce, narrowingLabels } from '../checks/policy/acceptance.js';
import { CHECKS, findCheck, isPerProfile } from '../checks/catalogue/index.js';
import { shapeOf } from '../checks/catalogue/language/check.js';
import type { Finding } from '../checks/judge/finding.js';
import { chosenThreshold, covers, profilesOf, type Policy, type Subject } from '../checks/policy/policy.js';

const narrowing = ['severity', 'level', 'cause', ...CHECKS.flatMap(narrowingLabels)];

/** The policy, for the dashboards and for an operator's own rules. With no policy there are no such series. */
export const policyMetrics: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'> = {
  metrics: {
    threshold: {
      help: 'A threshold that the policy sets, in its base unit. The series with no profile is for the whole root or host.',
      labels: { threshold: "the threshold's name" },
    },
    accepted: {
      help: '1 for an alert that the policy accepts. With no alert label, the profile is retired. Any further label narrows it.',
      labels: {
        alert: "the alert's name, or `all`",
        ...Object.fromEntries(narrowing.map((name) => [name, ''])),
      },
    },
  },
};

/** Spelled out for each profile, so that a query needs one plain join. */
export function policySeries(snapshot: Snapshot, policy: Policy, accepted: Finding[]): Series[] {
  if (policy.thresholds.size + policy.profiles.size + policy.accept.length === 0) return [];
  const hasSeveralRoots = snapshot.roots.length > 1;
  const roots = snapshot.roots.map(({ name: root }): Subject => ({ root }));
  const wholes = hasSeveralRoots ? [{}, ...roots] : roots;
  const all = [...wholes, ...profilesOf(snapshot)];

  const series = new Map<string, Series>();
  function add(name: string, value: number, { root, profile }: Subject, own: Labels): void {
    const labels = { ...(hasSeveralRoots && root && { root }), ...(profile && { profile }), ...own };
    series.set(JSON.stringify([name, Object.entries(labels).sort()]), { name, value, labels });
  }

  const changed = [policy, ...policy.profiles.values()].flatMap(({ thresholds }) => [...thresholds.keys()]);
  for (const name of new Set(changed)) {
    for (const subject of isPerProfile(name) ? all : wholes) {
      const value = chosenThreshold(policy, name, subject);
      if (value !== undefined) add('threshold', value, subject, { threshold: name });
    }
  }

  const inForce = acceptancesInForce(policy, snapshot, (check) =>
    accepted.filter(({ alert }) => alert === check.alert),
  );
  for (const acceptance of inForce) {
    const check = findCheck(acceptance.alert ?? '');
    for (const subject of !check || shapeOf(check).has('profile') ? all : wholes) {
      if (covers(acceptance, subject))
        add('accepted', 1, subject, { ...(acceptance.alert && { alert: acceptance.alert }), ...acceptance.labels });
    }
  }
  return [...series.values()];
}
