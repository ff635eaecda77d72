import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { newCounters, usedAt, type Counters } from './counters.js';
import type { Entry } from './entries.js';
import type { UsageSchema } from './schema.js';
import { emptySummary, summarise, type Summary } from './summary.js';

/** Beyond this many, the ranges that were used longest ago keep only their summaries. */
export const MAX_KEPT_ENTRIES = 50_000;

/** Some sessions that are neighbours by id. It reaches to the start of the next range. */
export interface Range {
  first: string;
  /** Undefined until it has been read. */
  digest?: string;
  summary: Summary;
  /** Compressed, since the ledger goes between processes with every sample, and few ranges are unpacked. */
  packed?: Uint8Array;
  size: number;
  usedAt: number;
}

/** One walk over all the ranges, which may take several turns. */
export interface Pass {
  position: number;
  startedAt: number;
  fingerprint: string | undefined;
  /** Reads every range, whatever its digest. */
  isFull: boolean;
  /** The store was replaced or lost something, so that its dates get no benefit of the doubt. */
  wentBack: boolean;
}

/** What is known of one store's spend, kept between samples. */
export interface Ledger {
  file?: string;
  schema?: UsageSchema;
  ranges: Range[];
  counters: Counters;
  pass?: Pass;
  /** Of the store when the last whole pass began. */
  fingerprint?: string;
  /** The store is known to have held nothing more at this time. */
  confirmedAt?: number;
  /** Nothing dated before this is new, as it may have been counted and then removed. */
  countedUntil: number;
  /** When to read what the digests have vouched for. Infinity if there is no such thing. */
  verifyAt: number;
}

export function newLedger(): Ledger {
  return { ranges: [toRange('', [], 0)], counters: newCounters(), countedUntil: 0, verifyAt: Infinity };
}

export function toRange(first: string, entries: Entry[], now: number, digest?: string): Range {
  return {
    first,
    digest,
    summary: digest === undefined ? emptySummary() : summarise(entries, now),
    packed: entries.length > 0 ? deflateRawSync(JSON.stringify(entries), { level: 1 }) : undefined,
    size: entries.length,
    usedAt: entries.reduce((latest, entry) => Math.max(latest, usedAt(entry)), 0),
  };
}

export function entriesOf({ packed }: Range): Entry[] {
  return packed ? (JSON.parse(inflateRawSync(packed).toString()) as Entry[]) : [];
}

/** Moves the windows on. A range that has kept no entries stays expired, until it is read again. */
export function ageRanges({ ranges }: Ledger, now: number): void {
  for (const range of ranges) {
    if (range.packed && range.summary.expiresAt <= now) range.summary = summarise(entriesOf(range), now);
  }
}

export function dropOldEntries({ ranges }: Ledger, limit: number): void {
  let kept = 0;
  for (const range of ranges.filter(({ packed }) => packed).sort((a, b) => b.usedAt - a.usedAt)) {
    if (kept >= limit) range.packed = undefined;
    kept += range.size;
  }
}
