import type { Labels } from '../collectors/collector.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { ownLabels, type Check, type Level } from './check.js';
import { Evaluator, groupBy, keyOf, type Moment } from './evaluate.js';
import { INHIBITIONS } from './explanations.js';
import { matches } from './expression.js';
import { isRetired, thresholdFor, type Policy, type Subject } from './policy.js';

/** A level that holds for one subject. */
export interface Raised extends Subject {
  check: Check;
  level: Level;
  value: number;
  labels: Labels;
}

type Roots = Pick<Snapshot, 'roots'>;

/** With one root, series have no `root` label. */
function rootOf(labels: Labels, { roots }: Roots): string | undefined {
  return roots.length === 1 ? roots[0]?.name : labels.root;
}

export function createEvaluator(snapshot: Roots, policy: Policy, now: Moment, earlier?: Moment): Evaluator {
  const subjectOf = (labels: Labels): Subject => ({ root: rootOf(labels, snapshot), profile: labels.profile });
  return new Evaluator(
    now,
    ({ name }, labels) => thresholdFor(policy, name, subjectOf(labels)),
    (labels) => isRetired(policy, subjectOf(labels)),
    earlier,
  );
}

export function raise(checks: Check[], evaluator: Evaluator, snapshot: Roots): Raised[] {
  return checks.flatMap((check) =>
    check.levels.flatMap((level) =>
      evaluator.evaluate(level.when).map(({ value, labels }) => ({
        check,
        level,
        value,
        labels: { ...labels, ...ownLabels(level) },
        root: level.when.shape.has('root') ? rootOf(labels, snapshot) : undefined,
        profile: labels.profile,
      })),
    ),
  );
}

/** For each alert that Alertmanager would hold back, the one that it follows from in the end. */
export function findCauses<T extends Pick<Raised, 'check' | 'labels'>>(raised: T[]): Map<T, T> {
  const direct = new Map<T, T>();
  for (const { source, when, targets, labels, same } of INHIBITIONS) {
    const isSource = (one: T): boolean => one.check === source && matches(one.labels, when);
    const sources = groupBy(raised.filter(isSource), (one) => keyOf(one, same));
    if (sources.size === 0) continue;
    for (const one of raised) {
      if (direct.has(one) || isSource(one) || !targets.includes(one.check) || !matches(one.labels, labels)) continue;
      const [cause] = sources.get(keyOf(one, same)) ?? [];
      if (cause) direct.set(one, cause);
    }
  }
  const causes = new Map<T, T>();
  for (const one of direct.keys()) {
    const chain = [one];
    for (let next = direct.get(one); next && !chain.includes(next); next = direct.get(next)) chain.push(next);
    // Alerts that explain each other in a ring have no first cause, and all stay in view.
    const first = chain.at(-1);
    if (first && !direct.has(first)) causes.set(one, first);
  }
  return causes;
}
