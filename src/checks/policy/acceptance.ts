import type { Labels } from '../../collectors/collector.js';
import type { Place, Snapshot } from '../../sampling/snapshot.js';
import { shapeOf, type Check } from '../catalogue/language/check.js';
import { INHIBITIONS, type Inhibition } from '../catalogue/explanations.js';
import { matches, SUBJECT } from '../catalogue/language/expression.js';
import type { Finding } from '../judge/finding.js';
import { ALL_ALERTS, covers, isRetired, profilesOf, subjectOf, type Acceptance, type Policy } from './policy.js';

/** The labels of its series by which an acceptance can be narrowed. `reason` is taken: it is the operator's note. */
export function narrowingLabels(check: Check): string[] {
  return [...shapeOf(check)].flatMap(([name, fixed]) =>
    fixed === undefined && ![...SUBJECT, 'reason'].includes(name) ? [name] : [],
  );
}

type Found = Place & Pick<Finding, 'alert' | 'labels'>;

export function accepts(acceptance: Acceptance, found: Found): boolean {
  const { alert = found.alert, labels } = acceptance;
  return (
    [found.alert, ALL_ALERTS].includes(alert) && covers(acceptance, subjectOf(found)) && matches(found.labels, labels)
  );
}

/**
 * Retired profiles, the acceptances that have not run out, and whatever an accepted alert explains just now.
 * Without the last, accepting a cause would set off the alerts that it was holding back.
 */
export function acceptancesInForce(
  policy: Policy,
  snapshot: Pick<Snapshot, 'roots' | 'takenAt'>,
  foundBy: (check: Check) => Found[],
): Acceptance[] {
  const stated = policy.accept.filter(({ until }) => !until || snapshot.takenAt < until.endsAt);
  const following = INHIBITIONS.flatMap((inhibition) =>
    (stated.length > 0 ? foundBy(inhibition.source) : []).flatMap((cause) => {
      const acceptance = matches(cause.labels, inhibition.when) && stated.find((one) => accepts(one, cause));
      return acceptance ? consequences(inhibition, cause, acceptance) : [];
    }),
  );
  const retired = profilesOf(snapshot)
    .filter((subject) => isRetired(policy, subject))
    .map((subject) => ({ ...subject, alert: undefined, labels: {}, reason: 'the profile is retired' }));
  return [...retired, ...stated, ...following];
}

function consequences(
  { targets, labels, same }: Inhibition,
  found: Found,
  { reason, until }: Acceptance,
): Acceptance[] {
  const cause = subjectOf(found);
  const root = same.includes('root') ? cause.root : undefined;
  const profile = same.includes('profile') ? cause.profile : undefined;
  const equal = same.filter((name) => !SUBJECT.includes(name)).map((name) => [name, found.labels[name] ?? ''] as const);
  return targets.flatMap((target) => {
    const known = [...narrowingLabels(target), 'severity', 'level', 'cause'];
    let choices: Labels[] = [{}];
    for (const [name, values] of [...equal, ...Object.entries(labels)].filter(([name]) => known.includes(name))) {
      const present = [values].flat().filter(Boolean);
      choices = choices.flatMap((choice) => present.map((value) => ({ ...choice, [name]: value })));
    }
    return choices.map((choice) => ({ alert: target.alert, root, profile, labels: choice, reason, until }));
  });
}
