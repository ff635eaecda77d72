import { recentDays, type DayStarts } from '../../system/calendar.js';
import { DAY, HOUR, MINUTE, newestDays, startOfDay, startOfMonth } from '../../system/time.js';
import { sum } from '../../system/values.js';
import { tokensOf } from './entries.js';
import { REACH_SECONDS, SLACK_SECONDS, type Gain, type LastReading } from './gains.js';

/** When the money was spent: the gains of the last month, and what they make of each window and day. */

const REACH_DAYS = REACH_SECONDS / DAY;
/** A run that is meant to be daily, or weekly, may have been this much earlier the last time. */
const EARLY_SECONDS = 30 * MINUTE;

/** An amount that was spent at some time between two moments. With `from` 0, any part of it may be older. */
export type Span = [from: number, to: number, cost: number, tokens: number, cronTokens: number];
/** Plain JSON, as the history holds it. */
export interface Spending extends LastReading {
  spans: Span[];
  /** The minute in which the spans were last merged. */
  minute?: number;
  /** The bounds of each day's cost, for as long as the history reaches. The newest are worked out anew from the spans. */
  days?: Record<string, Bounds | undefined>;
  dayStarts?: DayStarts;
}

export type Bounds = [least: number, most: number];

/** `known` was true at `knownAt`. */
export function addGains(
  known: Spending | undefined,
  look: LastReading,
  gains: Gain[],
  knownAt: number,
  now: number,
): Spending {
  const added = gains.flatMap(({ entry, amounts, from, to }): Span[] => {
    const tokens = tokensOf(amounts);
    return amounts.cost + tokens > 0 ? [[from, to, amounts.cost, tokens, entry.source === 'cron' ? tokens : 0]] : [];
  });
  const all = [...(known?.spans ?? []), ...added];
  // The shortest period is a minute.
  const minute = Math.floor(now / MINUTE);
  const spans = minute === known?.minute ? all : mergeSpans(all, now);
  const spending = { ...known, ...look, spans, minute };
  // A clock that is far behind would write over days whose spans are gone.
  if (now < (look.latest ?? 0) - DAY) return spending;

  const lookedAt = knownAt > now ? 0 : knownAt - SLACK_SECONDS;
  const changedSince = added.reduce((earliest, [from]) => Math.min(earliest, from), lookedAt);
  const count = Math.min(REACH_DAYS - 1, Math.ceil((now - changedSince) / DAY) + 2);
  const { days, starts } = recentDays(known?.dayStarts, now, count);
  const costs = days.map(({ name, start, end }) => [name, costOfDay(spans, start, end)] as const);
  return { ...spending, days: newestDays({ ...known?.days, ...Object.fromEntries(costs) }), dayStarts: starts };
}

/** Spans that begin in one period and end in one become a single span. Periods grow with age. */
function mergeSpans(spans: Span[], now: number): Span[] {
  const zone = startOfDay(now) % HOUR;
  const period = (time: number): string => {
    const age = now - time;
    const length = age < HOUR ? MINUTE : age < 2 * DAY ? 15 * MINUTE : HOUR;
    // In some zones midnight falls within an hour.
    return `${length}:${Math.floor((time - zone) / length)}`;
  };
  const merged = new Map<string, Span>();
  // By count and not by age, so that a clock which jumps ahead deletes nothing.
  const daysUsed = [...new Set(spans.map(([, to]) => Math.floor(to / DAY)))].sort((a, b) => b - a);
  const earliest = DAY * (daysUsed[REACH_DAYS] ?? 0);
  for (const span of spans.filter(([, to]) => to >= earliest)) {
    const key = `${span[0] > span[1] - REACH_SECONDS ? period(span[0]) : ''} ${period(span[1])}`;
    const a = merged.get(key);
    const b = span;
    merged.set(key, a ? [Math.min(a[0], b[0]), Math.max(a[1], b[1]), a[2] + b[2], a[3] + b[3], a[4] + b[4]] : b);
  }
  return [...merged.values()];
}

/** The bounds of what was spent between two moments. Two daily runs are never quite a day apart, which is allowed for. */
function costBetween(spans: Span[], start: number, end = Infinity, slack = 0): Bounds {
  const bounds: Bounds = [0, 0];
  for (const span of spans) {
    // Most are out of range, and taking one apart costs more than the rest.
    if (span[1] < start) continue;
    const [from, to, cost] = span;
    if (to >= end && from >= end - slack) continue;
    if (from >= start - slack && to < end) bounds[0] += cost;
    bounds[1] += cost;
  }
  return bounds;
}

/** Calls that had no price were not free. */
function isUnpriced(spans: Span[], [, most]: Bounds, start: number, end = Infinity): boolean {
  return most === 0 && spans.some(([, to]) => to >= start && to < end);
}

function costOfDay(spans: Span[], start: number, end: number): Bounds | undefined {
  const bounds = costBetween(spans, start, end, 2 * SLACK_SECONDS).map((cost) => Number(cost.toFixed(6))) as Bounds;
  return isUnpriced(spans, bounds, start, end) ? undefined : bounds;
}

export const SPENT_WINDOWS = ['1d', '7d', 'month'] as const;

export function spentInWindows({ spans }: Spending, now: number): { window: string; least: number; most?: number }[] {
  const starts = { '1d': now - DAY, '7d': now - 7 * DAY, month: startOfMonth(now) };
  return SPENT_WINDOWS.map((window) => {
    const bounds = costBetween(spans, starts[window], Infinity, window === 'month' ? 2 * SLACK_SECONDS : EARLY_SECONDS);
    return { window, least: bounds[0], most: isUnpriced(spans, bounds, starts[window]) ? undefined : bounds[1] };
  });
}

/** Tokens an hour since a moment, with each span's spread evenly over it. */
export function tokenRatesSince({ spans }: Spending, start: number, now: number): { all: number; cron: number } {
  const recent = spans.filter((span) => span[1] >= start);
  const share = ([from, to]: Span): number =>
    from >= start ? 1 : from > 0 && to > start ? (to - start) / (to - from) : 0;
  const rate = (column: 3 | 4): number =>
    (sum(recent.map((span) => span[column] * share(span))) * HOUR) / (now - start);
  return { all: rate(3), cron: rate(4) };
}
