import type { Labels } from '../../../collectors/collector.js';
import type { MetricName } from '../../../collectors/index.js';
import type { LookBack } from './trails.js';
import { UNITS, type Unit } from '../../../system/units.js';

/**
 * A condition, which evaluate.ts works out on a sample and the history.
 * As in PromQL, a comparison keeps the series that pass, and an absent operand gives no result.
 */

/** A number that the policy can change. With no default, its check is off until the policy sets it. */
export interface Threshold {
  kind: 'threshold';
  name: string;
  unit: Unit;
  default: number | undefined;
  help: string;
  /** Its top-level value is for all profiles together, and none has it for its own. */
  isOfFleet?: true;
}

/** A label must have this value, one of these, or none of these. An absent label is ''. */
export type Matchers = Record<string, string | readonly string[] | { not: string | readonly string[] }>;

/** What every check is keyed by, after `instance`. */
export const SUBJECT = ['root', 'profile'];

export type Duration = `${number}${'m' | 'h' | 'd'}`;

export const secondsOf = (duration: Duration): number => UNITS.seconds.parse(duration) ?? 0;

export interface Selector {
  kind: 'selector';
  name: MetricName;
  matchers: Matchers;
  /** Its absence makes a question moot, where that of any other leaves the answer unknown. */
  mayVanish?: true;
  /** How its trail is read, where it looks further than this sample. */
  past?: LookBack;
}

export interface Recorded {
  kind: 'record';
  name: string;
  of: Expression;
  /** While this holds, the value stays what it was. */
  keptWhile?: Expression;
}

export type SetOperator = 'and' | 'or' | 'unless';
export type Comparison = '>' | '>=' | '<' | '<=' | '==';
export type Arithmetic = '+' | '-' | '*' | '/';

export interface Pairing {
  kind: 'pairing';
  operator: Comparison | Arithmetic;
  left: Expression;
  right: Expression;
  on: string[];
  /** The side whose labels the result has. With none, it has those in `on`. */
  keep: 'left' | 'right' | undefined;
  /** A label of the right side that the result gains. */
  copy?: string;
}

export type Node =
  | Selector
  | Pairing
  | { kind: 'set'; operator: SetOperator; left: Expression; right: Expression; on: string[]; isExcuse?: true }
  | { kind: 'scalar'; operator: Comparison | Arithmetic; left: Expression; right: number | Threshold }
  | { kind: 'sinceNow'; of: Expression }
  | { kind: 'busiest'; of: Expression; record: string; past: LookBack }
  | { kind: 'raised'; alert: string; matchers: Matchers }
  | { kind: 'aggregate'; function: 'sum' | 'max' | 'min'; without: string[]; of: Expression }
  | { kind: 'top'; without: string[]; of: Expression }
  | { kind: 'retired' }
  | { kind: 'chosen'; threshold: Threshold }
  | Recorded
  | { kind: 'never' };

/** The labels that a result can have, each with its value where a matcher allows only one. */
export type Shape = Map<string, string | undefined>;

type Operand = Expression | Threshold | number;

/** Two operands are matched on the labels that they share. */
export class Expression {
  constructor(
    readonly node: Node,
    readonly shape: Shape,
  ) {}

  above(other: Operand): Expression {
    return operate(this, '>', other);
  }
  atLeast(other: Operand): Expression {
    return operate(this, '>=', other);
  }
  below(other: Operand): Expression {
    return operate(this, '<', other);
  }
  atMost(other: Operand): Expression {
    return operate(this, '<=', other);
  }
  is(other: Operand): Expression {
    return operate(this, '==', other);
  }
  plus(other: Operand): Expression {
    return operate(this, '+', other);
  }
  minus(other: Operand): Expression {
    return operate(this, '-', other);
  }
  times(other: Operand): Expression {
    return operate(this, '*', other);
  }
  over(other: Operand): Expression {
    return operate(this, '/', other);
  }

  /** `on` replaces the shared labels, such as ['root', 'profile'] for any series of the same profile. */
  and(other: Expression, on?: string[]): Expression {
    return combine(this, 'and', other, on);
  }
  or(other: Expression, on?: string[]): Expression {
    return combine(this, 'or', other, on);
  }
  unless(other: Expression, on?: string[]): Expression {
    return combine(this, 'unless', other, on);
  }

  /** As `unless`, for what hides a fault and does not mend it. A finding that ends this way is not called resolved. */
  excusedBy(other: Expression, on = sharedLabels(this.shape, other.shape)): Expression {
    return new Expression(
      { kind: 'set', operator: 'unless', left: this, right: other, on, isExcuse: true },
      this.shape,
    );
  }

  sumWithout(...labels: string[]): Expression {
    return aggregate('sum', this, labels);
  }
  maxWithout(...labels: string[]): Expression {
    return aggregate('max', this, labels);
  }
  minWithout(...labels: string[]): Expression {
    return aggregate('min', this, labels);
  }

  /** Of the series that differ only in these labels, the largest, with all its labels. A tie gives one of them. */
  topWithout(...without: string[]): Expression {
    return new Expression({ kind: 'top', without, of: this }, this.shape);
  }

  /** Each series gains this label from its match in `source`. One with no match is dropped. */
  withLabel(copy: string, source: Expression): Expression {
    const on = sharedLabels(this.shape, source.shape);
    const right = source.times(0);
    const node = { kind: 'pairing', operator: '+', left: this, right, on, keep: 'left', copy } as const;
    return new Expression(node, new Map([...this.shape, [copy, undefined]]));
  }

  /** Gives it a trail, so that it can be looked back at. Histories hold the name, which must not change. */
  recorded(name: string, keptWhile?: Expression): Expression {
    return new Expression({ kind: 'record', name, of: this, keptWhile }, this.shape);
  }
}

export function threshold(name: string, unit: Unit, usual: number | undefined, help: string): Threshold {
  return { kind: 'threshold', name, unit, default: usual, help };
}

export function matches(labels: Labels, matchers: Matchers = {}): boolean {
  return Object.entries(matchers).every(([label, wanted]) => {
    const isNegated = typeof wanted === 'object' && 'not' in wanted;
    return [isNegated ? wanted.not : wanted].flat().includes(labels[label] ?? '') !== isNegated;
  });
}

/** A label that the two sides fix to different values is not shared: `runs{status=failed} / runs{status=ok}`. */
export function sharedLabels(left: Shape, right: Shape): string[] {
  return [...left].flatMap(([label, value]) => {
    const other = right.get(label);
    return right.has(label) && (value === undefined || other === undefined || value === other) ? [label] : [];
  });
}

const isComparison = (operator: string): operator is Comparison => /[<>=]/.test(operator);

function operate(left: Expression, operator: Comparison | Arithmetic, right: Operand): Expression {
  if (!(right instanceof Expression)) return new Expression({ kind: 'scalar', operator, left, right }, left.shape);
  const on = sharedLabels(left.shape, right.shape);
  const hasMore = ({ shape }: Expression): boolean =>
    [...shape].some(([label, value]) => value === undefined && !on.includes(label));
  if (hasMore(left) && hasMore(right))
    throw new Error(`each side of ${operator} has a label that the other lacks; aggregate one of them`);
  const keep = hasMore(right) ? 'right' : hasMore(left) || isComparison(operator) ? 'left' : undefined;
  return pair({ kind: 'pairing', operator, left, right, on, keep });
}

export function pair(node: Pairing): Expression {
  const { keep, left, on } = node;
  return new Expression(node, keep ? node[keep].shape : new Map(on.map((label) => [label, left.shape.get(label)])));
}

function combine(left: Expression, operator: SetOperator, right: Expression, chosen?: string[]): Expression {
  const shared = sharedLabels(left.shape, right.shape);
  const either = new Set([...left.shape.keys(), ...right.shape.keys()]);
  if (operator !== 'or')
    return new Expression({ kind: 'set', operator, left, right, on: chosen ?? shared }, left.shape);
  const fixedInBoth = (label: string): string | undefined =>
    left.shape.get(label) === right.shape.get(label) ? left.shape.get(label) : undefined;
  return new Expression(
    { kind: 'set', operator, left, right, on: chosen ?? [...either] },
    new Map([...either].map((label) => [label, fixedInBoth(label)])),
  );
}

function aggregate(name: 'sum' | 'max' | 'min', of: Expression, without: string[]): Expression {
  const shape = new Map([...of.shape].filter(([label]) => !without.includes(label)));
  return new Expression({ kind: 'aggregate', function: name, without, of }, shape);
}
