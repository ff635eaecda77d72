import { narrowingLabels } from './acceptance.js';
import { ownLabels, shapeOf, type Check } from '../catalogue/language/check.js';
import { metricFacts } from '../catalogue/language/metrics.js';
import { leadsOf } from '../catalogue/language/walk.js';

/** The labels that an acceptance of this check may name, each with its values where they are a fixed set. */
export function labelValues(check: Check): Map<string, string[] | undefined> {
  const leads = check.levels.flatMap(({ when }) => leadsOf(when));
  const valuesOf = (label: string): string[] =>
    leads.flatMap(({ node }) => (node.kind === 'selector' ? (metricFacts(node.name).values[label] ?? []) : []));
  const pairs = [
    ...check.levels.flatMap((level) => Object.entries(ownLabels(level))),
    ...[...shapeOf(check)].flatMap(([label, fixed]) => (fixed === undefined ? [] : [[label, fixed] as const])),
    ...narrowingLabels(check).flatMap((label) => valuesOf(label).map((value) => [label, value] as const)),
  ];
  const known = new Map<string, string[] | undefined>(narrowingLabels(check).map((label) => [label, undefined]));
  for (const [label, value] of pairs) known.set(label, [...new Set([...(known.get(label) ?? []), value])]);
  return known;
}
