import { newCounters, usedAt, type Counters } from './counters.js';
import type { Entry } from './entries.js';
import { pack, unpack } from './packing.js';
import type { UsageSchema } from './schema.js';
import { emptySummary, limitModels, summarise, type Summary } from './summary.js';

export const LIMITS = {
  /** Ranges start at this many sessions, and grow with the store up to the second figure. */
  fewestSessions: 32,
  mostSessions: 512,
  /** A store of this many ranges is read whole whenever it changes. */
  smallStoreRanges: 4,
  /** Beyond this many, the ranges that were used longest ago keep only their summaries. */
  keptEntries: 50_000,
  /** A long pass stops this often, to close the store and let other profiles have a turn. */
  turnMs: 150,
};
export type Limits = typeof LIMITS;

/** About 20,000 sessions. */
const RANGES_OF_A_LARGE_STORE = 250;
const MODELS_WITHOUT_ENTRIES = 2;

/** The sessions whose ids run from `first` to the start of the next range. */
export interface Range {
  first: string;
  /** Undefined until it has been read. */
  digest?: string;
  summary: Summary;
  /** Its entries, unless it has none or they were dropped. `size` counts them either way. */
  packed?: Uint8Array;
  size: number;
  usedAt: number;
}

/** One walk over all the ranges, which may take several turns. */
export interface Pass {
  position: number;
  startedAt: number;
  fingerprint: string | undefined;
  /** The store has not changed, so only ranges whose summaries have expired need reading. */
  isUnchanged: boolean;
  /** Reads every range, whatever its digest. */
  isFull: boolean;
  /** The store was replaced or restored, so new spend is dated strictly, without SLACK_SECONDS. */
  wentBack: boolean;
}

/** What is known of one store's spend, kept between samples. */
export interface UsageMemo {
  file?: string;
  schema?: UsageSchema;
  ranges: Range[];
  counters: Counters;
  pass?: Pass;
  /** Of the store when the last whole pass began. */
  fingerprint?: string;
  /** When the memo was last known to cover everything in the store. */
  confirmedAt?: number;
  /** Nothing dated before this is new, as it may have been counted and then removed. */
  countedUntil: number;
  /** The same for single sessions, which vanished just after they were used. */
  removedAt: Map<string, number>;
  /** When to read every range again, for edits that no digest shows. Infinity until the store changes. */
  verifyAt: number;
}

export function newUsageMemo(): UsageMemo {
  return {
    ranges: [toRange('', [], 0)],
    counters: newCounters(),
    countedUntil: 0,
    removedAt: new Map(),
    verifyAt: Infinity,
  };
}

/** 1 for any ordinary store. A larger one gets longer turns, and is verified less often. */
export function sizeFactor({ ranges }: UsageMemo): number {
  return Math.max(1, ranges.length / RANGES_OF_A_LARGE_STORE);
}

export function toRange(first: string, entries: Entry[], now: number, digest?: string): Range {
  return {
    first,
    digest,
    summary: digest === undefined ? emptySummary() : summarise(entries, now),
    packed: entries.length > 0 ? pack(entries) : undefined,
    size: entries.length,
    usedAt: entries.reduce((latest, entry) => Math.max(latest, usedAt(entry)), 0),
  };
}

export function entriesOf({ packed }: Range): Entry[] {
  return packed ? unpack(packed) : [];
}

/** Moves the windows on. A range that has kept no entries stays expired, until it is read again. */
export function ageRanges({ ranges }: UsageMemo, now: number): void {
  for (const range of ranges) {
    if (range.packed && range.summary.expiresAt <= now) range.summary = summarise(entriesOf(range), now);
  }
}

export function dropOldEntries({ ranges }: UsageMemo, limit: number): void {
  let kept = 0;
  for (const range of ranges.filter(({ packed }) => packed).sort((a, b) => b.usedAt - a.usedAt)) {
    if (kept >= limit) {
      range.packed = undefined;
      limitModels(range.summary, MODELS_WITHOUT_ENTRIES);
    }
    kept += range.size;
  }
}
