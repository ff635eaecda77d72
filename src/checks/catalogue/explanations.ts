import { CHECKS, findCheck } from './index.js';
import { shapeOf, type Check, type Explanation } from './language/check.js';
import { sharedLabels, type Matchers } from './language/expression.js';

/** One explanation, with its alerts looked up and grouped by the labels that must be equal. */
export interface Inhibition {
  source: Check;
  when: Matchers;
  targets: Check[];
  labels: NonNullable<Explanation['labels']>;
  same: string[];
}

function resolve(source: Check, { alerts, when = {}, labels = {}, same }: Explanation): Inhibition[] {
  const canMatch = (check: Check): boolean =>
    check !== source && (same ?? []).every((name) => shapeOf(check).has(name));
  const targets = alerts === 'every' ? CHECKS.filter(canMatch) : alerts.map((alert) => mustFind(alert, source));
  const groups = new Map<string, Inhibition>();
  for (const target of targets) {
    const equal = same ?? sharedLabels(shapeOf(source), shapeOf(target));
    const group = groups.get(equal.join()) ?? { source, when, targets: [], labels, same: equal };
    group.targets.push(target);
    groups.set(equal.join(), group);
  }
  return [...groups.values()];
}

function mustFind(alert: string, source: Check): Check {
  const check = findCheck(alert);
  if (!check) throw new Error(`${source.alert} names ${alert}, which is no check`);
  return check;
}

export const INHIBITIONS = [
  ...CHECKS.flatMap((check) => (check.explains ?? []).flatMap((one) => resolve(check, one))),
  ...CHECKS.flatMap((check) =>
    (check.followsFrom ?? []).flatMap(({ alerts, labels }) =>
      alerts.flatMap((alert) => resolve(mustFind(alert, check), { alerts: [check.alert], labels })),
    ),
  ),
];
