import { isDeepStrictEqual } from 'node:util';
import { refuseIfSchemaChanged } from '../../sqlite/connect.js';
import type { Inspection } from '../../sqlite/inspect.js';
import type { Reader } from '../../sqlite/observe.js';
import { identity } from '../../system/files.js';
import { HOUR, MINUTE, monotonicMs, nowSeconds } from '../../system/time.js';
import { readOverview, type Overview } from './overview.js';
import { readSchema, type StoreSchema } from './schema.js';
import { addTallies, FIRST_ID, LAST_ID, rangeCounter, type RangeCounter, type Tally } from './tally.js';

export const RANGE_ROWS = 512;
/** A store of this many ranges is counted whole, in one snapshot, whenever it changes. */
const SMALL_STORE_RANGES = 8;
/** After a change, every range is counted again within this time. */
export const VERIFY_SECONDS = HOUR;

const RANGES_PER_SNAPSHOT = 2;
/** An audit recounts old ranges. It slows a sample, so a busy store gets one only this often. */
const AUDIT_SECONDS = MINUTE / 2;
const QUIET_AUDIT_RANGES = 16;
const TIME_SLACK_MS = 20;
/** A writer that prunes without rest would otherwise keep us counting for ever. */
const MAX_FULL_RECOUNTS = 2;

/** Message ids up to the start of the next range. The ranges cover every id, so no orphan document is missed. */
interface Range {
  first: bigint;
  tally?: Tally;
  /** When it was last counted, as a value of `clock`, which ticks once for each range counted. */
  countedAt: number;
  /** `audit` is a recount that is expected to find nothing new. */
  due?: 'count' | 'audit';
}

/** What is known of one store, kept between samples so that cost follows change and not size. */
export interface Counts {
  file?: string;
  /** The change time at which the file was last found overwritten by a copy. */
  copiedAt?: number;
  schema?: StoreSchema;
  fingerprint?: string;
  ranges: Range[];
  clock: number;
  changedAt: number;
  auditedAt: number;
  /** Present while a sample is under way: the recounts made so far, to get the ranges to add up to the overview. */
  effort?: { newestRanges: number; fullRecounts: number };
  figures?: StoreFigures;
}

export interface StoreFigures {
  schema: StoreSchema;
  overview: Overview;
  tally: Tally;
}

export function newCounts(): Counts {
  return { ranges: uncounted(), clock: 0, changedAt: 0, auditedAt: 0 };
}

function uncounted(): Range[] {
  return [{ first: FIRST_ID, countedAt: 0, due: 'count' }];
}

/** The figures, if the store has not changed since all of it was last counted. Then it need not be opened. */
export function figuresIfUnchanged(counts: Counts, { fingerprint }: Inspection): StoreFigures | undefined {
  const isUnchanged = fingerprint !== undefined && fingerprint === counts.fingerprint;
  return isUnchanged && isVerified(counts) ? counts.figures : undefined;
}

function isVerified(counts: Counts): boolean {
  return !counts.effort && unverified(counts).length === 0;
}

function unverified({ ranges, changedAt }: Counts): Range[] {
  return ranges.filter((range) => range.countedAt <= changedAt);
}

/** Brings the counts up to date. Undefined if `stopAt` came first; the next call then goes on from there. */
export function updateCounts(
  counts: Counts,
  reader: Reader,
  { stopAt, rangeRows = RANGE_ROWS }: { stopAt: number; rangeRows?: number },
): StoreFigures | undefined {
  const [schema, count] = reader.peek((connection) => {
    const found = readSchema(connection);
    return [found, rangeCounter(connection, found)] as const;
  });
  markWhatIsDue(counts, reader.seen, schema);

  do {
    const step = reader.snapshot((connection) => {
      refuseIfSchemaChanged(connection, schema.cookie);
      const counted = countDueRanges(counts, count, rangeRows);
      return {
        ...counted,
        overview: counted.ranges.some((range) => range.due) ? undefined : readOverview(connection, schema),
      };
    });
    counts.ranges = step.auditDiffers ? uncounted() : step.ranges;
    if (step.auditDiffers || !step.overview) continue;

    const tally = addTallies(counts.ranges.flatMap((range) => range.tally ?? []));
    if (markRecount(counts, tally, step.overview)) continue;
    delete counts.effort;
    return (counts.figures = { schema, overview: step.overview, tally });
  } while (monotonicMs() < stopAt);
  return undefined;
}

function markWhatIsDue(counts: Counts, { database, fingerprint }: Inspection, schema: StoreSchema): void {
  const file = identity(database);
  // SQLite's writes move both times together. A copy that keeps times, such as `cp -p`, sets them apart.
  const copiedAt = database.ctimeMs - database.mtimeMs > TIME_SLACK_MS ? database.ctimeMs : counts.copiedAt;
  const isSameStore = file === counts.file && copiedAt === counts.copiedAt && isDeepStrictEqual(schema, counts.schema);
  if (!isSameStore || counts.ranges.length <= SMALL_STORE_RANGES) counts.ranges = uncounted();

  // Restart the audit timer while no range awaits a recount.
  if (unverified(counts).length === 0) counts.auditedAt = nowSeconds();
  const hasChanged = fingerprint === undefined || fingerprint !== counts.fingerprint;
  if (hasChanged) counts.changedAt = counts.clock;
  Object.assign(counts, { file, copiedAt, schema, fingerprint });

  if (!counts.effort) markAudit(counts, hasChanged);
  counts.effort ??= { newestRanges: 1, fullRecounts: 0 };
  markNewest(counts, 1);
}

/**
 * Picks the ranges counted longest ago, as many as keep the whole pass within VERIFY_SECONDS. A quiet store gets
 * more, since the end of the pass means that it need not be opened again.
 */
function markAudit(counts: Counts, hasChanged: boolean): void {
  const elapsed = Math.abs(nowSeconds() - counts.auditedAt);
  const owed = elapsed < AUDIT_SECONDS ? 0 : (elapsed / (VERIFY_SECONDS - AUDIT_SECONDS)) * counts.ranges.length;
  const candidates = unverified(counts).sort((a, b) => a.countedAt - b.countedAt);
  const slice = candidates.slice(0, Math.max(Math.ceil(owed), hasChanged ? 0 : QUIET_AUDIT_RANGES));
  // A rebuild that drops as many orphans as it fills holes moves no total, but it does change such a range.
  const withOrphans = candidates.find(({ tally }) =>
    tally?.indexes.some(({ documents, expected, missing }) => documents > expected - missing),
  );
  for (const range of withOrphans ? [withOrphans, ...slice] : slice) range.due ??= 'audit';
  if (slice.length > 0) counts.auditedAt = nowSeconds();
}

function markNewest({ ranges }: Counts, howMany: number): void {
  for (const range of ranges.slice(-howMany)) range.due = 'count';
}

/**
 * Counts a snapshot's worth of ranges, oldest first, so that the newest shares its snapshot with the overview. It
 * returns new ranges and leaves the old ones alone, since a concurrent write may still void the snapshot.
 */
function countDueRanges(
  counts: Counts,
  count: RangeCounter,
  rangeRows: number,
): { ranges: Range[]; auditDiffers: boolean } {
  const ranges = [...counts.ranges];
  let budget = ranges.length === 1 ? SMALL_STORE_RANGES : RANGES_PER_SNAPSHOT;
  let auditDiffers = false;

  for (const [position, range] of ranges.entries()) {
    if (!range.due) continue;
    if (budget-- === 0) break;
    const next = ranges[position + 1];
    const end = next ? next.first - 1n : LAST_ID;
    const { tally, last } = count(range.first, end, rangeRows);
    auditDiffers ||= range.due === 'audit' && !isDeepStrictEqual(tally, range.tally);
    ranges[position] = { first: range.first, tally, countedAt: ++counts.clock };
    if (last < end) ranges.splice(position + 1, 0, { first: last + 1n, countedAt: 0, due: 'count' });
  }
  return { ranges, auditDiffers };
}

/** Marks ranges for a recount where they do not add up to the overview, and says whether it did. */
function markRecount(counts: Counts, tally: Tally, overview: Overview): boolean {
  const { effort, ranges } = counts;
  const totalsAgree =
    tally.rows === overview.rows &&
    tally.indexes.every(({ documents }, index) => documents === overview.documents[index]);
  const inactiveAgree = tally.inactive === overview.inactive && tally.inactiveChecksum === overview.inactiveChecksum;
  if (!effort || (totalsAgree && inactiveAgree) || effort.fullRecounts === MAX_FULL_RECOUNTS) return false;

  // Compactions and rewinds mostly touch recent rows. A prune or a rebuild can touch any.
  effort.newestRanges *= 6;
  if (totalsAgree && effort.newestRanges < ranges.length) {
    markNewest(counts, effort.newestRanges);
  } else {
    counts.ranges = uncounted();
    effort.fullRecounts++;
  }
  return true;
}
