import type { Expression, Threshold } from './expression.js';
import { metricFacts } from './metrics.js';
import type { LookBack } from './trails.js';

/** What can be read off an expression without working it out. */

export function operandsOf({ node }: Expression): Expression[] {
  switch (node.kind) {
    case 'selector':
    case 'never':
    case 'retired':
    case 'chosen':
    case 'raised':
      return [];
    case 'pairing':
    case 'set':
      return [node.left, node.right];
    case 'scalar':
      return [node.left];
    default:
      return [node.of];
  }
}

/** The expression and every expression inside it, innermost first. */
export function partsOf(expression: Expression): Expression[] {
  return [...operandsOf(expression).flatMap(partsOf), expression];
}

/** The series that an expression starts from. It has a result only for a subject that has one of these. */
export function leadsOf(expression: Expression): Expression[] {
  const { node } = expression;
  if (node.kind === 'set' && node.operator === 'or') return [...new Set([node.left, node.right].flatMap(leadsOf))];
  const [first] = node.kind === 'pairing' ? [node[node.keep ?? 'left']] : operandsOf(expression);
  return first ? leadsOf(first) : [expression];
}

/** The collectors whose figures these series are. */
export function collectorsOf(expressions: Expression[]): string[] {
  const owners = expressions.map(({ node }) =>
    node.kind === 'selector' ? metricFacts(node.name).collector : undefined,
  );
  return [...new Set(owners.filter((owner) => owner !== undefined))];
}

/** Each threshold in an expression, with the figure that is compared with that threshold. */
export function thresholdUses(
  expression: Expression,
): { threshold: Threshold; subject: Expression; operator: string }[] {
  return partsOf(expression).flatMap(({ node }) =>
    node.kind === 'scalar' && typeof node.right !== 'number'
      ? [{ threshold: node.right, subject: node.left, operator: node.operator }]
      : [],
  );
}

export const LAST_VALUE: LookBack = { read: 'earlier', seconds: 0 };

/** Each metric or recorded figure whose past an expression reads, and how it reads that. */
export function lookBacksOf(expression: Expression): { name: string; past: LookBack; recorded?: Expression }[] {
  return partsOf(expression).flatMap((part) => {
    const { node } = part;
    if (node.kind === 'busiest') return { name: node.record, past: node.past, recorded: node.of };
    if (node.kind === 'record' && node.keptWhile) return { name: node.name, past: LAST_VALUE, recorded: part };
    return node.kind === 'selector' && node.past ? { name: node.name, past: node.past } : [];
  });
}
