import type { MetricName } from '../../../collectors/index.js';
import { DAY } from '../../../system/time.js';
import {
  Expression,
  pair,
  secondsOf,
  sharedLabels,
  type Duration,
  type Matchers,
  type Selector,
  type Threshold,
  type Window,
} from './expression.js';
import { metricFacts } from './metrics.js';
import type { LookBack } from './trails.js';

/** What a condition starts from. */

/** How far a rule looks back for a figure. */
export const BRIDGE = '10m';

function select(name: MetricName, matchers: Matchers, range?: Window, past?: LookBack): Expression {
  const { labels } = metricFacts(name);
  const unknown = Object.keys(matchers).find((label) => !labels.includes(label));
  if (unknown) throw new Error(`the metric ${name} has no label ${unknown}`);
  const shape = labels.flatMap((label): [string, string | undefined][] => {
    const wanted = matchers[label];
    return wanted === '' ? [] : [[label, typeof wanted === 'string' ? wanted : undefined]];
  });
  return new Expression({ kind: 'selector', name, matchers, range, past }, new Map(shape));
}

/** The latest figure. A missed scrape, or a restart of the exporter, neither resolves the alert nor restarts its hold. */
export function metric(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers, { function: 'last_over_time', window: BRIDGE });
}

/** The figure in the last scrape, for a series that vanishes on purpose, as a removed job's do. */
export function current(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers);
}

function selectorOf({ node }: Expression): Selector {
  if (node.kind !== 'selector') throw new Error('expected metric() or current()');
  return node;
}

/** A range function of PromQL. Without `past`, the judge finds nothing in it. */
export function overTime(of: Expression, range: Window, past: LookBack = { read: 'nothing', seconds: 0 }): Expression {
  const { name, matchers } = selectorOf(of);
  return select(name, matchers, range, past);
}

const within =
  (name: string, read: LookBack['read']) =>
  (of: Expression, window: Duration): Expression =>
    overTime(of, { function: name, window }, { read, seconds: secondsOf(window) });

export const peak = within('max_over_time', 'peak');
export const lowest = within('min_over_time', 'lowest');
/** How often the figure changed. */
export const changes = within('changes', 'changes');

/** The figure of this long ago. */
export function earlier(of: Expression, offset: Duration): Expression {
  const range = { function: 'last_over_time', window: offset.endsWith('d') ? '1h' : BRIDGE, offset } as const;
  return overTime(of, range, { read: 'earlier', seconds: secondsOf(offset) });
}

/** What the figure has gained in the window. The judge makes do with as much of it as the history has. */
export function gain(of: Expression, window: Duration): Expression {
  return of.minus(earlier(of, window)).onHost(within('delta', 'gain')(of, window));
}

/** The same for each day of the time that it took. The judge gives none from less time than `least`. */
export function gainPerDay(of: Expression, window: Duration, least = window): Expression {
  const seconds = secondsOf(window);
  const past = { read: 'gainPerDay', least: secondsOf(least) } as const;
  const inRules = of.minus(earlier(of, window));
  return (seconds < DAY ? inRules.times(DAY / seconds) : inRules.over(seconds / DAY)).onHost(
    overTime(of, { function: 'delta', window }, { ...past, seconds }),
  );
}

/** The level that a recorded figure reached in its busiest hours of the week, leaving out the last two. */
export function busiest(of: Expression): Expression {
  if (of.node.kind !== 'record') throw new Error('expected recorded()');
  return new Expression(
    { kind: 'busiest', of, record: of.node.name, past: { read: 'busiest', seconds: 7 * DAY } },
    of.shape,
  );
}

/** Where this alert was raised a moment ago. With it, a fault does not end merely because its start is long past. */
export function raised(alert: string, labels: string[], matchers: Matchers = {}): Expression {
  return new Expression({ kind: 'raised', alert, matchers }, new Map(labels.map((label) => [label, undefined])));
}

/** Any other PromQL, as one call or in brackets, with the labels of its result. The judge finds nothing in it. */
export function raw(promql: string, labels: string[]): Expression {
  return new Expression({ kind: 'raw', promql }, new Map(labels.map((label) => [label, undefined])));
}

/** The profiles that the policy retires. Only a check whose alerts have no profile needs to leave them out itself. */
export const RETIRED = new Expression({ kind: 'retired' }, current('profile_info').shape);

/** The profiles for which the policy sets this threshold, even if to its default. */
export function chosen(threshold: Threshold): Expression {
  const shape = new Map([...current('profile_info').shape, ['threshold', threshold.name]]);
  return new Expression({ kind: 'chosen', threshold }, shape);
}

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
  const sampledAt = select('collector_last_success_timestamp_seconds', matchers, range);
  const on = sharedLabels(sampledAt.shape, of.shape);
  return pair({ kind: 'pairing', operator: '-', left: sampledAt, right: of, on, keep: 'right' }).or(sinceNow(of));
}
