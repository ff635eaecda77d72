import type { Labels } from '../../collectors/collector.js';
import type { Series } from '../../sampling/series.js';
import { groupBy, sum } from '../../system/values.js';
import {
  matches,
  type Arithmetic,
  type Comparison,
  type Expression,
  type Matchers,
  type Node,
  type Pairing,
  type Threshold,
} from '../catalogue/language/expression.js';
import { metricFacts } from '../catalogue/language/metrics.js';
import { lookBack, type LookBack, type Trail } from '../catalogue/language/trails.js';
import { LAST_VALUE, operandsOf } from '../catalogue/language/walk.js';

export interface Point {
  value: number;
  labels: Labels;
}

/** What conditions are worked out on. */
export interface EvaluatorInput {
  takenAt: number;
  series: readonly Series[];
  /** Each trail, and each finding of the last sample, with its labels as they are today. */
  trails: { labels: Labels; trail: Trail }[];
  raised: { labels: Labels; alert: string }[];
  thresholdOf: (threshold: Threshold, labels: Labels) => number | undefined;
  isChosen: (threshold: Threshold, labels: Labels) => boolean;
  isRetired: (labels: Labels) => boolean;
}

/** Why a condition gives nothing: it was seen to be `false`, a figure is `unknown`, or the question is `moot`. */
export type Truth = 'true' | 'false' | 'unknown' | 'moot';

type Index = Map<string, Point[]>;

const OPERATORS: Record<Comparison | Arithmetic, (left: number, right: number) => number | boolean> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '==': (left, right) => left === right,
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
};

const AGGREGATES = {
  sum,
  max: (values: number[]) => Math.max(...values),
  min: (values: number[]) => Math.min(...values),
};

/** Works expressions out on a sample and its trails. */
export class Evaluator {
  private readonly results = new Map<Expression, Point[]>();
  private readonly indexes = new Map<Expression, Map<string, Index>>();
  private readonly now: Map<string, Series[]>;
  private readonly trails: Map<string, EvaluatorInput['trails']>;

  constructor(readonly input: EvaluatorInput) {
    this.now = groupBy(input.series, ({ name }) => name);
    this.trails = groupBy(input.trails, ({ trail }) => trail.name);
  }

  evaluate(expression: Expression): Point[] {
    const result = this.results.get(expression) ?? this.compute(expression.node, [...expression.shape.keys()]);
    this.results.set(expression, result);
    return result;
  }

  /** The first result that has the same values of `names` as `labels` has. */
  find(expression: Expression, names: string[], labels: Labels): Point | undefined {
    const indexes = this.indexes.get(expression) ?? new Map<string, Index>();
    const index = indexes.get(names.join()) ?? groupBy(this.evaluate(expression), (point) => keyOf(point, names));
    this.indexes.set(expression, indexes.set(names.join(), index));
    return index.get(keyOf({ labels }, names))?.[0];
  }

  /** How a condition stands for the subject with these labels. */
  truth(expression: Expression, labels: Labels): Truth {
    const names = [...expression.shape.keys()].filter((name) => name in labels);
    if (this.find(expression, names, labels)) return 'true';
    const { node } = expression;
    const first = (operands: Expression[], ...order: Truth[]): Truth => {
      const truths = operands.map((operand) => this.truth(operand, labels));
      return order.find((one) => truths.includes(one)) ?? 'false';
    };
    switch (node.kind) {
      case 'selector':
        return metricFacts(node.name).onlyOnFault ? 'false' : node.mayVanish ? 'moot' : 'unknown';
      case 'set':
        if (node.operator !== 'unless') return first([node.left, node.right], 'false', 'unknown', 'moot');
        return node.isExcuse && this.truth(node.left, labels) === 'true'
          ? 'moot'
          : first([node.left], 'unknown', 'moot');
      case 'raised':
      case 'never':
        return 'moot';
      default:
        return first(operandsOf(expression), 'unknown', 'moot');
    }
  }

  private compute(node: Node, labels: string[]): Point[] {
    switch (node.kind) {
      case 'selector':
        return node.past
          ? this.lookBack(node.name, node.past, node.matchers)
          : (this.now.get(node.name) ?? []).filter((series) => matches(series.labels, node.matchers));
      case 'pairing':
        return this.pair(node);
      case 'set': {
        const left = this.evaluate(node.left);
        const right = this.evaluate(node.right);
        const [tested, others] = node.operator === 'or' ? [right, left] : [left, right];
        const keys = new Set(others.map((point) => keyOf(point, node.on)));
        const kept = tested.filter((point) => keys.has(keyOf(point, node.on)) === (node.operator === 'and'));
        return node.operator === 'or' ? [...left, ...kept] : kept;
      }
      case 'scalar':
        return this.evaluate(node.left).flatMap(({ value, labels: own }) => {
          const other = typeof node.right === 'number' ? node.right : this.input.thresholdOf(node.right, own);
          return apply(value, node.operator, other, own);
        });
      case 'sinceNow':
        return this.evaluate(node.of).map((point) => ({ ...point, value: this.input.takenAt - point.value }));
      case 'busiest':
        return this.lookBack(node.record, node.past);
      case 'raised':
        return this.input.raised
          .filter((one) => one.alert === node.alert && matches(one.labels, node.matchers))
          .map((one) => ({ value: 1, labels: pick(one.labels, labels) }));
      case 'aggregate':
        return aggregate(node.function, this.evaluate(node.of), labels);
      case 'top': {
        const kept = labels.filter((label) => !node.without.includes(label));
        return [...groupBy(this.evaluate(node.of), (point) => keyOf(point, kept)).values()].map((group) =>
          group.reduce((largest, point) => (point.value > largest.value ? point : largest)),
        );
      }
      case 'retired':
        return (this.now.get('profile_info') ?? []).filter((profile) => this.input.isRetired(profile.labels));
      case 'chosen':
        return (this.now.get('profile_info') ?? []).filter((one) => this.input.isChosen(node.threshold, one.labels));
      case 'record': {
        const { name, of, keptWhile } = node;
        if (!keptWhile) return this.evaluate(of);
        const kept = this.lookBack(name, LAST_VALUE).filter((point) => this.find(keptWhile, labels, point.labels));
        const keys = new Set(kept.map((point) => keyOf(point, labels)));
        return [...kept, ...this.evaluate(of).filter((point) => !keys.has(keyOf(point, labels)))];
      }
      case 'never':
        return [];
    }
  }

  private lookBack(name: string, past: LookBack, matchers?: Matchers): Point[] {
    return (this.trails.get(name) ?? []).flatMap(({ labels, trail }) => {
      const value = matches(labels, matchers) ? lookBack(trail, past, this.input.takenAt) : undefined;
      return value === undefined ? [] : { value, labels };
    });
  }

  private pair({ operator, left, right, on, keep, copy }: Pairing): Point[] {
    const rights = groupBy(this.evaluate(right), (point) => keyOf(point, on));
    return this.evaluate(left).flatMap((first) =>
      (rights.get(keyOf(first, on)) ?? []).flatMap((second) => {
        const labels = keep === 'right' ? second.labels : keep === 'left' ? first.labels : pick(first.labels, on);
        return apply(
          first.value,
          operator,
          second.value,
          copy ? { ...labels, ...pick(second.labels, [copy]) } : labels,
        );
      }),
    );
  }
}

function apply(left: number, operator: Comparison | Arithmetic, right: number | undefined, labels: Labels): Point[] {
  const result = right !== undefined && OPERATORS[operator](left, right);
  return result === false ? [] : [{ value: result === true ? left : result, labels }];
}

function aggregate(name: keyof typeof AGGREGATES, points: Point[], by: string[]): Point[] {
  return [...groupBy(points, (point) => keyOf(point, by)).values()].map((group) => ({
    value: AGGREGATES[name](group.map(({ value }) => value)),
    labels: pick(group[0]?.labels ?? {}, by),
  }));
}

export function keyOf({ labels }: { labels: Labels }, names: string[]): string {
  return JSON.stringify(names.map((name) => labels[name] ?? ''));
}

function pick(labels: Labels, names: string[]): Labels {
  return Object.fromEntries(Object.entries(labels).filter(([name]) => names.includes(name)));
}
