import type { Expression, Threshold } from './expression.js';
import { metricFacts } from './metrics.js';

/** What can be read off an expression without working it out. */

function operandsOf({ node }: Expression): Expression[] {
  switch (node.kind) {
    case 'selector':
    case 'raw':
    case 'retired':
      return [];
    case 'pairing':
    case 'set':
      return [node.left, node.right];
    case 'scalar':
      return [node.left];
    case 'split':
      return node.report ? [node.prometheus, node.report] : [node.prometheus];
    default:
      return [node.of];
  }
}

/** Itself and everything in it, innermost first. */
export function partsOf(expression: Expression): Expression[] {
  return [...operandsOf(expression).flatMap(partsOf), expression];
}

/** The series that it is about: it has a result only for a subject that one of these has. */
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

/** Each threshold in it, with what is compared with it. */
export function thresholdUses(expression: Expression): { threshold: Threshold; subject: Expression }[] {
  return partsOf(expression).flatMap(({ node }) =>
    node.kind === 'scalar' && typeof node.right !== 'number' ? [{ threshold: node.right, subject: node.left }] : [],
  );
}

/** False where only Prometheus can ever find it to hold. */
export function canHoldInReport(expression: Expression): boolean {
  const { node } = expression;
  if (node.kind === 'selector') return node.reads !== 'nothing';
  if (node.kind === 'raw') return false;
  if (node.kind === 'split') return node.report !== undefined && canHoldInReport(node.report);
  if (node.kind === 'set' && node.operator === 'or') return operandsOf(expression).some(canHoldInReport);
  if (node.kind === 'set' && node.operator === 'unless') return canHoldInReport(node.left);
  return operandsOf(expression).every(canHoldInReport);
}
