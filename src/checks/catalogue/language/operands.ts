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
} from './expression.js';
import { metricFacts } from './metrics.js';
import type { LookBack } from './trails.js';

/** What a condition starts from. */

function select(name: MetricName, matchers: Matchers, how: Pick<Selector, 'mayVanish' | 'past'> = {}): Expression {
  const { labels } = metricFacts(name);
  const unknown = Object.keys(matchers).find((label) => !labels.includes(label));
  if (unknown) throw new Error(`the metric ${name} has no label ${unknown}`);
  const shape = labels.flatMap((label): [string, string | undefined][] => {
    const wanted = matchers[label];
    return wanted === '' ? [] : [[label, typeof wanted === 'string' ? wanted : undefined]];
  });
  return new Expression({ kind: 'selector', name, matchers, ...how }, new Map(shape));
}

/** The latest figure. While it is absent, a finding that rests on it is carried. */
export function metric(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers);
}

/** The same, for a series that vanishes on purpose, as a removed job's do. */
export function current(name: MetricName, matchers: Matchers = {}): Expression {
  return select(name, matchers, { mayVanish: true });
}

function selectorOf({ node }: Expression): Selector {
  if (node.kind !== 'selector') throw new Error('expected metric() or current()');
  return node;
}

const within =
  (read: LookBack['read']) =>
  (of: Expression, window: Duration, least = window): Expression => {
    const { name, matchers } = selectorOf(of);
    return select(name, matchers, { past: { read, seconds: secondsOf(window), least: secondsOf(least) } });
  };

export const peak = within('peak');
export const lowest = within('lowest');
/** How often the figure changed. */
export const changes = within('changes');
/** The figure of this long ago. */
export const earlier = within('earlier');
/** What the figure has gained in as much of the window as the history has. */
export const gain = within('gain');
/** The same for each day of the time that it took. There is none from less time than `least`. */
export const gainPerDay = within('gainPerDay');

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

/** For what an exporter cannot say of itself. scripts/alerts/exporter-rules.ts has the condition. */
export const ONLY_IN_PROMETHEUS = new Expression({ kind: 'never' }, new Map());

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
  const { name, mayVanish } = selectorOf(of);
  const { collector } = metricFacts(name);
  if (collector === undefined) return sinceNow(of);
  const absent = ['root', 'profile'].filter((label) => !of.shape.has(label)).map((label) => [label, ''] as const);
  const matchers = { collector, ...Object.fromEntries(absent) };
  const sampledAt = select('collector_last_success_timestamp_seconds', matchers, { mayVanish });
  const on = sharedLabels(sampledAt.shape, of.shape);
  return pair({ kind: 'pairing', operator: '-', left: sampledAt, right: of, on, keep: 'right' }).or(sinceNow(of));
}
