import { crc32 } from 'node:zlib';
import { DAY } from '../../system/time.js';
import { difference, FIELDS, isNothing, noAmounts, tokensOf, usedAt, type Amounts, type Entry } from './entries.js';

/**
 * What was spent since the last look. Hermes keeps only running totals, each with the times of its first and latest call.
 * So what a total has gained was spent between that look and its latest call. Rows that a restore, an import or another
 * store brings are dated earlier, and count for nothing.
 */

/** Hermes dates a call just before it commits, and perhaps by a container's clock. This allows for both. */
export const SLACK_SECONDS = 60;
/** No window reaches further back. */
export const REACH_SECONDS = 32 * DAY;
/** A chat that is not among these when it goes on has one gain of unknown size. */
export const MAX_TOTALS = 2000;
/** A job's run hardly ever goes on the next day, and there may be thousands. */
const MAX_OLD_RUNS = 50;

/** An earlier release kept only the first four. */
type Total = [
  usedAt: number,
  cost: number,
  tokens: number,
  isRun: number,
  firstSeen?: number,
  output?: number,
  cacheRead?: number,
  cacheWrite?: number,
  calls?: number,
];

/** What tells a store from an earlier copy of itself. */
export interface StoreMarks {
  file: string;
  /** Rises with every change of schema, every VACUUM, and every restore through SQLite's backup API. */
  cookie: number;
  lastMessage?: [id: number, at: unknown];
}

/** What one look hands to the next. Plain JSON, as the history holds it. */
export interface LastReading {
  /** By a checksum of their session and model. */
  totals: Record<number, Total | undefined>;
  /** The time of the latest call that any reading has seen. */
  latest?: number;
  store?: StoreMarks;
  /** When the store was last found replaced. What is dated earlier may have been counted, and then removed. */
  replacedAt?: number;
}

export interface Gain {
  entry: Entry;
  amounts: Amounts;
  /** It was spent between these two. With `from` 0, any part of it may be older, and have been counted. */
  from: number;
  to: number;
}

/** Takes a store's entries in batches, and keeps only those that may hold a gain. */
export class GainFinder {
  private readonly candidates: { entry: Entry; before: Total | undefined }[] = [];
  private totals: [key: number, total: Total][] = [];
  /** The known totals that the store still has, and those in whose place it has one that began at another time. */
  private readonly matched = new Set<number>();
  private readonly begunAfresh = new Set<number>();
  private hasShrunk = false;
  private latest: number;
  private readonly lookedAt: number;

  /** `known` was true at `knownAt`. With none, all that is recent is a gain. */
  constructor(
    private readonly known: LastReading | undefined,
    knownAt: number,
    private readonly now: number,
    private readonly maxTotals: number,
  ) {
    this.latest = known?.latest ?? 0;
    // If the clock was wrong at the last look, the latest call says how far that had got.
    const lastCall = this.latest <= now ? this.latest : undefined;
    this.lookedAt = knownAt > now ? (lastCall ?? now) : Math.max(knownAt, lastCall ?? 0);
  }

  add(entries: Entry[]): void {
    const { known, now } = this;
    const earliest = known ? this.lookedAt - SLACK_SECONDS : now - REACH_SECONDS;
    for (const entry of entries) {
      const key = keyOf(entry);
      const total = totalOf(entry);
      const stored = known?.totals[key];
      const before = stored && (stored[4] ?? total[4]) === total[4] ? stored : undefined;
      if (before) this.matched.add(key);
      else if (stored) this.begunAfresh.add(key);
      // One that is dated ahead counts when its time comes.
      if (!before && firstSeenOf(entry) > now + SLACK_SECONDS) continue;
      if (total[0] <= now + SLACK_SECONDS) this.latest = Math.max(this.latest, total[0]);
      this.totals.push([key, total]);
      // An auxiliary call lowers its session's excess.
      if (before && entry.firstSeen !== undefined && hasLess(entry.amounts, before)) this.hasShrunk = true;
      if (total[0] > earliest || (before?.[0] === total[0] && String(before) !== String(total)))
        this.candidates.push({ entry, before });
    }
    if (this.totals.length > 4 * this.maxTotals) this.trimTotals();
  }

  /** `hasLostMessages` says that the last message of the earlier look was overwritten, or its id has not been given out. */
  finish(store: StoreMarks, hasLostMessages: boolean): { gains: Gain[]; look: LastReading } {
    const { known, now, lookedAt, matched } = this;
    const earlier = known?.store ?? store;
    const isRestored =
      hasLostMessages ||
      this.hasShrunk ||
      earlier.file !== store.file ||
      [...this.begunAfresh].some((key) => !matched.has(key));
    const isReplaced = isRestored || earlier.cookie !== store.cookie;
    const lastReplacedAt = known?.replacedAt !== undefined && known.replacedAt <= now ? known.replacedAt : 0;
    const since = known ? Math.max(lastReplacedAt, lookedAt - (isReplaced ? 0 : SLACK_SECONDS)) : 0;

    // One that was deleted just after it was used could come back, and seem new.
    const gone = (Object.entries(known?.totals ?? {}) as [string, Total][]).filter(
      ([key, [at]]) => !matched.has(Number(key)) && at > now - 2 * SLACK_SECONDS,
    );
    this.trimTotals();
    return {
      gains: this.candidates.flatMap(({ entry, before }) => gainsOf(entry, before, { since, now, isRestored })),
      look: {
        totals: Object.fromEntries([...gone, ...this.totals.reverse()]),
        latest: this.latest,
        store,
        replacedAt: isReplaced ? now : lastReplacedAt,
      },
    };
  }

  /** Newest first. */
  private trimTotals(): void {
    const { latest, maxTotals } = this;
    let oldRuns = 0;
    this.totals = this.totals
      .sort(([, [a]], [, [b]]) => b - a)
      .filter(([, [at, , , isRun]]) => !isRun || at > latest - DAY || ++oldRuns <= MAX_OLD_RUNS)
      .filter(([, [at]], position) => position < maxTotals || at > this.now - 2 * SLACK_SECONDS);
  }
}

function gainsOf(
  entry: Entry,
  before: Total | undefined,
  { since, now, isRestored }: { since: number; now: number; isRestored: boolean },
): Gain[] {
  const { amounts } = entry;
  const last = usedAt(entry);
  const gain = (part: Amounts, from: number, to = Math.min(last, now)): Gain[] =>
    isNothing(part) ? [] : [{ entry, amounts: part, from: Math.min(from, to), to }];

  if (last <= since) {
    // A store with no usage table does not always date a call.
    const isUndated = before?.[0] === last && entry.firstSeen !== undefined && !hasLess(amounts, before);
    return isUndated ? gain(difference(amounts, amountsOf(before)), since, now) : [];
  }
  if (!before) return gain(amounts, firstSeenOf(entry) > since ? firstSeenOf(entry) : 0);
  if (hasLess(amounts, before)) return entry.firstSeen === undefined ? [] : gain(amounts, 0);
  const known = amountsOf(before);
  // A restore may have taken back any part of what was known, and new calls have made up for it.
  return [...gain(difference(amounts, known), Math.max(since, before[0])), ...(isRestored ? gain(known, 0) : [])];
}

/** A change of model renames a session's excess, which is still the same entry. */
function keyOf({ session, model, isExcess }: Entry): number {
  return crc32(`${session}\0${isExcess ? '' : model}`);
}

function firstSeenOf({ firstSeen, startedAt }: Entry): number {
  return firstSeen ?? startedAt;
}

function totalOf(entry: Entry): Total {
  const { cost, output, cache_read, cache_write, calls } = entry.amounts;
  const isRun = Number(entry.source === 'cron');
  return [
    usedAt(entry),
    cost,
    tokensOf(entry.amounts),
    isRun,
    firstSeenOf(entry),
    output,
    cache_read,
    cache_write,
    calls,
  ];
}

function amountsOf([, cost, tokens, , , output = 0, cache_read = 0, cache_write = 0, calls = 0]: Total): Amounts {
  return {
    ...noAmounts(),
    input: tokens - output - cache_read - cache_write,
    output,
    cache_read,
    cache_write,
    calls,
    cost,
  };
}

function hasLess(amounts: Amounts, before: Total): boolean {
  if (before[4] === undefined) return tokensOf(amounts) < before[2] || amounts.cost < before[1];
  const known = amountsOf(before);
  return FIELDS.some((field) => amounts[field] < known[field]);
}

/** Whether the second look has the latest chat of the first, as when a profile was renamed. */
export function goesOnIn(first: LastReading, second: LastReading): boolean {
  const [key, total] = Object.entries(first.totals).sort(([, a], [, b]) => (b?.[0] ?? 0) - (a?.[0] ?? 0))[0] ?? [];
  const other = second.totals[Number(key)];
  return other !== undefined && other[4] === (total?.[4] ?? other[4]);
}
