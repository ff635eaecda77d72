import type { Labels } from '../../collectors/collector.js';
import { allSeries, ownerLabels } from '../../sampling/series.js';
import { isGone, type Place, type Snapshot } from '../../sampling/snapshot.js';
import { groupBy } from '../../system/values.js';
import { ownLabels, type Check, type Level } from '../catalogue/language/check.js';
import { Evaluator, keyOf, type Point } from './evaluate.js';
import { INHIBITIONS } from '../catalogue/explanations.js';
import { matches, type Expression } from '../catalogue/language/expression.js';
import { NO_MEMORY, type Finding, type Memory } from './finding.js';
import { chosenThreshold, isRetired, subjectOf, thresholdFor, type Policy, type Subject } from '../policy/policy.js';

/** A level that holds for one subject. */
export interface Raised extends Subject {
  alert: string;
  check: Check;
  level: Level;
  value: number;
  labels: Labels;
}

type Roots = Pick<Snapshot, 'roots'>;

/** With one root, series have no `root` label. */
export function rootOf(labels: Labels, { roots }: Roots): string | undefined {
  return roots.length === 1 ? roots[0]?.name : labels.root;
}

export function createEvaluator(
  snapshot: Snapshot,
  policy: Policy,
  { trails, findings }: Memory = NO_MEMORY,
): Evaluator {
  const subject = (labels: Labels): Subject => ({ root: rootOf(labels, snapshot), profile: labels.profile });
  const isThere = (place: Place): boolean => !isGone(snapshot, place);
  return new Evaluator({
    takenAt: snapshot.takenAt,
    series: allSeries(snapshot),
    trails: trails.filter(isThere).map((trail) => ({ trail, labels: labelsToday(snapshot, trail) })),
    raised: findings
      .filter((one) => isThere(one) && !one.isFalseNow)
      .map((one) => ({ alert: one.alert, labels: labelsToday(snapshot, one) })),
    thresholdOf: ({ name }, labels) => thresholdFor(policy, name, subject(labels)),
    isChosen: ({ name }, labels) => chosenThreshold(policy, name, subject(labels)) !== undefined,
    isRetired: (labels) => isRetired(policy, subject(labels)),
  });
}

/** A root may have been renamed since, or joined by another. */
export function labelsToday(snapshot: Roots, one: Place & { labels: Labels }): Labels {
  const own = Object.entries(one.labels).filter(([name]) => name !== 'root');
  return { ...ownerLabels(snapshot, subjectOf(one)), ...Object.fromEntries(own) };
}

/** Another figure of the same subject. */
export function findFor({ level, labels }: Raised, expression: Expression, evaluator: Evaluator): Point | undefined {
  const shared = [...expression.shape.keys()].filter((name) => level.when.shape.has(name));
  return evaluator.find(expression, shared, labels);
}

export function raise(checks: Check[], evaluator: Evaluator, snapshot: Roots): Raised[] {
  return checks.flatMap((check) =>
    check.levels.flatMap((level) =>
      evaluator.evaluate(level.when).map(({ value, labels }) => ({
        alert: check.alert,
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
export function findCauses<T extends Pick<Finding, 'alert' | 'labels'>>(raised: T[]): Map<T, T> {
  const byAlert = groupBy(raised, ({ alert }) => alert);
  const direct = new Map<T, T>();
  for (const { source, when, targets, labels, same } of INHIBITIONS) {
    const isSource = (one: T): boolean => one.alert === source.alert && matches(one.labels, when);
    const sources = groupBy(byAlert.get(source.alert)?.filter(isSource) ?? [], (one) => keyOf(one, same));
    if (sources.size === 0) continue;
    for (const one of targets.flatMap(({ alert }) => byAlert.get(alert) ?? [])) {
      if (direct.has(one) || isSource(one) || !matches(one.labels, labels)) continue;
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
