import { crc32 } from 'node:zlib';
import { DAY, dayOf, HOUR, MINUTE, newestDays, startOfDay } from '../../system/time.js';
import { sum } from '../../system/values.js';
import { SLACK_SECONDS, usedAt } from './counters.js';
import { tokensOf, type Entry } from './entries.js';
import { entriesOf, type Range } from './ranges.js';

/**
 * When the money was spent. Hermes keeps only running totals, each with the times of its first and latest call. So what
 * a total has gained since we last looked was spent between that look and its latest call.
 */

const KEPT_SECONDS = 32 * DAY;
/** A chat that is not among these when it goes on has one gain of unknown size. */
const MAX_TOTALS = 1000;

/** An amount that was spent at some time between two moments. With `from` 0, any part of it may be older. */
export type Span = [from: number, to: number, cost: number, tokens: number, cronTokens: number];
type Total = [usedAt: number, cost: number, tokens: number, isRun: number];

/** Plain JSON, as the history holds it. Totals go by a checksum of their session and model. */
export interface Spending {
  totals: Record<number, Total | undefined>;
  spans: Span[];
  /** In which the spans were last merged. */
  minute?: number;
  /** Of the store's latest call. */
  latest?: number;
  /** The bounds of each day's cost, for as long as the history reaches. The newest are worked out anew from the spans. */
  days?: Record<string, Bounds | undefined>;
}

export type Bounds = [least: number, most: number];

/** `known` was true at `knownAt`. With none, every total is a span from its first call to its latest. */
export function updateSpending(ranges: Range[], now: number, known?: Spending, knownAt = 0): Spending {
  const since = Math.min(knownAt, now) - SLACK_SECONDS;
  const { totals, spans }: Spending = known ?? { totals: {}, spans: [] };
  const earlierSpans = spans.length;
  const latest = Math.max(0, ...ranges.map((range) => range.usedAt));
  const recent = recentEntries(ranges, since, now);
  // After a restore the totals are lower than we knew them, and gains count from there.
  const isRestored =
    latest < (known?.latest ?? 0) ||
    recent.some((entry) => tokensOf(entry.amounts) < (totals[totalKey(entry)]?.[2] ?? 0));
  for (const entry of isRestored ? recentEntries(ranges, 0, now) : recent) {
    const { source, startedAt, firstSeen = startedAt, amounts } = entry;
    const [key, to, tokens] = [totalKey(entry), usedAt(entry), tokensOf(amounts)];
    if ((to <= since && !isRestored) || to > now + SLACK_SECONDS) continue;
    const stored = totals[key];
    totals[key] = [to, amounts.cost, tokens, Number(source === 'cron')];
    if (to <= since) continue;
    // What a restored chat had spent before it went on is unknown.
    const before = stored && tokens >= stored[2] ? stored : undefined;
    const [lastUsedAt = 0, lastCost = 0, lastTokens = 0] = before ?? [];
    const [cost, gained] = [Math.max(0, amounts.cost - lastCost), tokens - lastTokens];
    const from = before ? Math.max(since, lastUsedAt) : firstSeen > since ? firstSeen : 0;
    if (cost + gained > 0) spans.push([Math.min(from, to), to, cost, gained, source === 'cron' ? gained : 0]);
  }
  const changedSince = spans.slice(earlierSpans).reduce((earliest, [from]) => Math.min(earliest, from), since);
  // The shortest period is a minute.
  const minute = Math.floor(now / MINUTE);
  const merged = minute === known?.minute ? spans : mergeSpans(spans, now);
  return {
    totals: recentTotals(totals, now),
    latest,
    spans: merged,
    minute,
    days: costByDay(merged, known?.days ?? {}, changedSince, now),
  };
}

function totalKey({ session, model, isExcess }: Entry): number {
  return crc32(`${session}\0${isExcess ? '' : model}`);
}

/** Of those that are too old for any window, only as many as could be among the totals that are kept. */
function recentEntries(ranges: Range[], since: number, now: number): Entry[] {
  const entries: Entry[] = [];
  for (const range of ranges.filter((one) => one.usedAt > since).sort((a, b) => b.usedAt - a.usedAt)) {
    if (range.usedAt < now - KEPT_SECONDS && entries.length >= 2 * MAX_TOTALS) break;
    entries.push(...entriesOf(range));
  }
  return entries;
}

/** A job's run does not go on the next day, and there may be thousands. */
function recentTotals(totals: Spending['totals'], now: number): Spending['totals'] {
  // With some slack, so that not every sample sorts them.
  if (Object.keys(totals).length < 1.1 * MAX_TOTALS) return totals;
  const recent = (Object.entries(totals) as [string, Total][])
    .filter(([, [at, , , isRun]]) => !isRun || at > now - DAY)
    .sort(([, [a]], [, [b]]) => b - a);
  return Object.fromEntries(
    recent.filter(([, [at]], position) => position < MAX_TOTALS || at > now - 2 * SLACK_SECONDS),
  );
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
  for (const span of spans.filter(([, to]) => to > now - KEPT_SECONDS)) {
    const key = `${span[0] > now - KEPT_SECONDS ? period(span[0]) : ''} ${period(span[1])}`;
    const [a, b] = [merged.get(key), span];
    merged.set(key, a ? [Math.min(a[0], b[0]), Math.max(a[1], b[1]), a[2] + b[2], a[3] + b[3], a[4] + b[4]] : b);
  }
  return [...merged.values()];
}

/** The bounds of what was spent between two moments. Two daily runs are never quite a day apart, which is allowed for. */
export function costBetween(spans: Span[], start: number, end = Infinity, slack = 0): Bounds {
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

function costByDay(
  spans: Span[],
  known: NonNullable<Spending['days']>,
  changedSince: number,
  now: number,
): Spending['days'] {
  const days = { ...known };
  for (let back = Math.min(KEPT_SECONDS / DAY - 2, Math.ceil((now - changedSince) / DAY) + 1); back >= 0; back--) {
    const start = startOfDay(now, -back);
    const end = startOfDay(now, 1 - back);
    const bounds = costBetween(spans, start, end, 2 * SLACK_SECONDS).map((cost) => Number(cost.toFixed(6))) as Bounds;
    // Calls that had no price were not free.
    days[dayOf(start)] =
      bounds[1] === 0 && spans.some((span) => span[1] >= start && span[1] < end) ? undefined : bounds;
  }
  return newestDays(days);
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
