import type { Labels } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';
import { DAY } from '../system/time.js';
import { sum } from '../system/values.js';
import { matches, type Arithmetic, type Comparison, type Expression } from './expression.js';
import type { Node, Pairing, Selector, Threshold } from './expression.js';

export interface Point {
  value: number;
  labels: Labels;
}

/** The series of one moment. */
export interface Moment {
  takenAt: number;
  /** In a saved report, a series that was carried over from an older one has its own time. */
  series: readonly (Series & { at?: number })[];
}

export type ThresholdOf = (threshold: Threshold, labels: Labels) => number | undefined;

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

/** Works expressions out on one sample, as Prometheus would on the same series. */
export class Evaluator {
  private readonly results = new Map<Expression, Point[]>();
  private readonly indexes = new Map<Expression, Map<string, Index>>();
  private readonly now: Map<string, Series[]>;
  private readonly before: Map<string, (Series & { at?: number })[]>;

  constructor(
    readonly moment: Moment,
    readonly thresholdOf: ThresholdOf,
    private readonly isRetired: (labels: Labels) => boolean,
    private readonly earlier?: Moment,
  ) {
    this.now = groupBy(moment.series, ({ name }) => name);
    this.before = groupBy(earlier?.series ?? [], ({ name }) => name);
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

  private compute(node: Node, labels: string[]): Point[] {
    switch (node.kind) {
      case 'selector':
        return this.select(node, labels);
      case 'pairing':
        return this.pair(node);
      case 'set': {
        const [left, right] = [this.evaluate(node.left), this.evaluate(node.right)];
        const [tested, others] = node.operator === 'or' ? [right, left] : [left, right];
        const keys = new Set(others.map((point) => keyOf(point, node.on)));
        const kept = tested.filter((point) => keys.has(keyOf(point, node.on)) === (node.operator === 'and'));
        return node.operator === 'or' ? [...left, ...kept] : kept;
      }
      case 'scalar':
        return this.evaluate(node.left).flatMap(({ value, labels: own }) => {
          const other = typeof node.right === 'number' ? node.right : this.thresholdOf(node.right, own);
          return apply(value, node.operator, other, own);
        });
      case 'sinceNow':
        return this.evaluate(node.of).map((point) => ({ ...point, value: this.moment.takenAt - point.value }));
      case 'perDay': {
        const times = new Map(this.before.get(node.name)?.map((series) => [keyOf(series, labels), series.at]));
        return this.evaluate(node.of).map((point) => {
          const since = times.get(keyOf(point, labels)) ?? this.earlier?.takenAt ?? 0;
          return { ...point, value: point.value / Math.max(1, (this.moment.takenAt - since) / DAY) };
        });
      }
      case 'aggregate':
        return aggregate(node.function, this.evaluate(node.of), labels);
      case 'top': {
        const kept = labels.filter((label) => !node.without.includes(label));
        return [...groupBy(this.evaluate(node.of), (point) => keyOf(point, kept)).values()].map((group) =>
          group.reduce((largest, point) => (point.value > largest.value ? point : largest)),
        );
      }
      case 'retired':
        return (this.now.get('profile_info') ?? []).filter((profile) => this.isRetired(profile.labels));
      case 'record':
        return this.evaluate(node.of);
      case 'split':
        return node.report ? this.evaluate(node.report) : [];
      case 'raw':
        return [];
    }
  }

  private select({ name, matchers, reads }: Selector, labels: string[]): Point[] {
    const from = (source: Map<string, Series[]>): Point[] =>
      (source.get(name) ?? []).filter((series) => matches(series.labels, matchers));
    if (reads === 'peak') return aggregate('max', [...from(this.now), ...from(this.before)], labels);
    return reads === 'nothing' ? [] : from(reads === 'now' ? this.now : this.before);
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

export function groupBy<T>(items: readonly T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = key(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}
