import type { MetricName } from '../collectors/index.js';
import { Expression, pair, sharedLabels, type Duration, type Matchers, type Selector } from './expression.js';
import { metricFacts } from './metrics.js';

/** What a condition starts from. */

/** How far a rule looks back for a figure. */
export const BRIDGE = '10m';

function select(name: MetricName, matchers: Matchers, reads: Selector['reads'], range?: Selector['range']): Expression {
  const { labels } = metricFacts(name);
  const unknown = Object.keys(matchers).find((label) => !labels.includes(label));
  if (unknown) throw new Error(`the metric ${name} has no label ${unknown}`);
  const shape = labels.flatMap((label): [string, string | undefined][] => {
    const wanted = matchers[label];
    return wanted === '' ? [] : [[label, typeof wanted === 'string' ? wanted : undefined]];
  });
  return new Expression({ kind: 'selector', name, matchers, reads, range }, new Map(shape));
}

/** The latest figure. A missed scrape, or a restart of the exporter, neither resolves the alert nor restarts its hold. */
export function metric(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers, 'now', { function: 'last_over_time', window: BRIDGE });
}

/** The figure in the last scrape, for a series that vanishes on purpose, as a removed job's do. */
export function current(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers, 'now');
}

function selectorOf({ node }: Expression): Selector {
  if (node.kind !== 'selector') throw new Error('expected metric() or current()');
  return node;
}

/** The highest figure in the window; in a report, of this one and the compared one. */
export function peak(of: Expression, window: Duration): Expression {
  const { name, matchers } = selectorOf(of);
  return select(name, matchers, 'peak', { function: 'max_over_time', window });
}

/** The figure of this long ago; in a report, that of the compared one. */
export function earlier(of: Expression, offset: Duration): Expression {
  const { name, matchers } = selectorOf(of);
  const window = offset.endsWith('d') ? '1h' : BRIDGE;
  return select(name, matchers, 'earlier', { function: 'last_over_time', window, offset });
}

/** In a report, the growth since the compared one over the days between them, and over one day at least. */
export function growthPerDay(of: Expression, span: `${number}d`): Expression {
  return new Expression(
    { kind: 'perDay', name: selectorOf(of).name, of: of.minus(earlier(of, span)), days: parseFloat(span) },
    of.shape,
  );
}

/** A range function of PromQL, such as `changes` or `increase`. A report finds nothing in it. */
export function overTime(rangeFunction: string, of: Expression, window: Duration, offset?: Duration): Expression {
  const { name, matchers } = selectorOf(of);
  return select(name, matchers, 'nothing', { function: rangeFunction, window, offset });
}

/** Any other PromQL, as one call or in brackets, with the labels of its result. A report finds nothing in it. */
export function raw(promql: string, labels: string[]): Expression {
  return new Expression({ kind: 'raw', promql }, new Map(labels.map((label) => [label, undefined])));
}

/** The profiles that the policy retires. Only a check whose alerts have no profile needs to leave them out itself. */
export const RETIRED = new Expression({ kind: 'retired' }, current('profile_info').shape);

/** Seconds from a timestamp to the moment of judging. */
export function sinceNow(of: Expression): Expression {
  return new Expression({ kind: 'sinceNow', of }, of.shape);
}

/** Seconds from a timestamp to the sample that read it, so that an old sample does not make it look old. */
export function age(of: Expression): Expression {
  const { name, range } = selectorOf(of);
  const { collector } = metricFacts(name);
  if (collector === undefined) return sinceNow(of);
  const absent = ['root', 'profile'].filter((label) => !of.shape.has(label)).map((label) => [label, ''] as const);
  const matchers = { collector, ...Object.fromEntries(absent) };
  const sampledAt = select('collector_last_success_timestamp_seconds', matchers, 'now', range);
  const on = sharedLabels(sampledAt.shape, of.shape);
  return pair({ kind: 'pairing', operator: '-', left: sampledAt, right: of, on, keep: 'right' }).or(sinceNow(of));
}
