import { isDeepStrictEqual } from 'node:util';
import type { Inspection } from '../../sqlite/inspect.js';
import type { Reader } from '../../sqlite/observe.js';
import { Failure } from '../../system/failure.js';
import { MINUTE, monotonicMs, nowSeconds } from '../../system/time.js';
import { readOverview, type Overview } from './overview.js';
import { readSchema, type StoreSchema } from './schema.js';
import { addTallies, FIRST_ID, LAST_ID, rangeCounter, type RangeCounter, type Tally } from './tally.js';

export const RANGE_ROWS = 512;
/** A store of this many ranges is counted whole, in one snapshot, whenever it changes. */
const SMALL_STORE_RANGES = 8;
/** After a change, every range is counted again within this time. */
export const VERIFY_SECONDS = 10 * MINUTE;

const RANGES_PER_SNAPSHOT = 2;
/** A writer that prunes without rest would otherwise keep us counting for ever. */
const MAX_FULL_RECOUNTS = 2;

/** Reaches to the start of the next one, so the ranges cover every id and no orphan document lies between them. */
interface Range {
  /** A 64-bit id, as text for JSON's sake. */
  first: string;
  tally?: Tally;
  /** On the census's own clock. */
  countedAt: number;
  /** `audit` is a recount that is expected to find nothing new. */
  due?: 'count' | 'audit';
}

/** What is known of one store, kept between samples so that cost follows change and not size. Plain JSON. */
export interface Census {
  file?: string;
  schema?: StoreSchema;
  fingerprint?: string;
  ranges: Range[];
  clock: number;
  changedAt: number;
  auditedAt: number;
  /** Present while a sample is under way: how hard it has tried to make the ranges add up to the overview. */
  effort?: { newestRanges: number; fullRecounts: number };
  figures?: StoreFigures;
}

export interface StoreFigures {
  schema: StoreSchema;
  overview: Overview;
  tally: Tally;
}

export function newCensus(): Census {
  return { ranges: uncounted(), clock: 0, changedAt: 0, auditedAt: 0 };
}

function uncounted(): Range[] {
  return [{ first: String(FIRST_ID), countedAt: 0, due: 'count' }];
}

/** The figures, if the store has not changed since all of it was last counted. Then it need not be opened. */
export function standingFigures(census: Census, { fingerprint }: Inspection): StoreFigures | undefined {
  const stands = fingerprint !== undefined && fingerprint === census.fingerprint && unverified(census).length === 0;
  return stands && !census.effort ? census.figures : undefined;
}

function unverified({ ranges, changedAt }: Census): Range[] {
  return ranges.filter((range) => range.countedAt <= changedAt);
}

/** Brings the census up to date. Undefined if `stopAt` came first; the next call then goes on from there. */
export function advanceCensus(
  census: Census,
  reader: Reader,
  { stopAt, rangeRows = RANGE_ROWS }: { stopAt: number; rangeRows?: number },
): StoreFigures | undefined {
  const [schema, count] = reader.peek((connection) => {
    const found = readSchema(connection);
    return [found, rangeCounter(connection, found)] as const;
  });
  markWhatIsDue(census, reader.seen, schema);

  do {
    const step = reader.snapshot((connection) => {
      if (connection.pragma('schema_version', { simple: true }) !== schema.cookie) {
        throw new Failure('busy', 'the store was vacuumed or migrated while it was read');
      }
      const counted = countDueRanges(census, count, rangeRows);
      return {
        ...counted,
        overview: counted.ranges.some((range) => range.due) ? undefined : readOverview(connection, schema),
      };
    });
    census.ranges = step.surprised ? uncounted() : step.ranges;
    if (step.surprised || !step.overview) continue;

    const tally = addTallies(census.ranges.flatMap((range) => range.tally ?? []));
    if (doubtRanges(census, tally, step.overview)) continue;
    delete census.effort;
    return (census.figures = { schema, overview: step.overview, tally });
  } while (monotonicMs() < stopAt);
  return undefined;
}

function markWhatIsDue(census: Census, { database, fingerprint }: Inspection, schema: StoreSchema): void {
  const file = `${database.dev}:${database.ino}:${database.birthtimeMs}`;
  const isSameStore = file === census.file && JSON.stringify(schema) === JSON.stringify(census.schema);
  if (!isSameStore || census.ranges.length <= SMALL_STORE_RANGES) census.ranges = uncounted();

  // Time spent fully verified is no debt to catch up on.
  if (unverified(census).length === 0) census.auditedAt = nowSeconds();
  const hasChanged = fingerprint === undefined || fingerprint !== census.fingerprint;
  if (hasChanged) census.changedAt = census.clock;
  Object.assign(census, { file, schema, fingerprint });

  if (!census.effort) markAudit(census, hasChanged);
  census.effort ??= { newestRanges: 1, fullRecounts: 0 };
  markNewest(census, 1);
}

/**
 * Picks the ranges counted longest ago, as many as keep the whole pass within VERIFY_SECONDS. A quiet store gets at
 * least one, since the end of the pass means that it need not be opened again.
 */
function markAudit(census: Census, hasChanged: boolean): void {
  const owed = (Math.abs(nowSeconds() - census.auditedAt) / VERIFY_SECONDS) * census.ranges.length;
  const candidates = unverified(census).sort((a, b) => a.countedAt - b.countedAt);
  const slice = candidates.slice(0, owed < 1 ? Number(!hasChanged) : Math.ceil(owed));
  // A rebuild that drops as many orphans as it fills holes moves no total, but it does change such a range.
  const withOrphans = candidates.find(({ tally }) =>
    tally?.indexes.some(({ documents, expected, missing }) => documents > expected - missing),
  );
  for (const range of withOrphans ? [withOrphans, ...slice] : slice) range.due ??= 'audit';
  if (slice.length > 0) census.auditedAt = nowSeconds();
}

function markNewest({ ranges }: Census, howMany: number): void {
  for (const range of ranges.slice(-howMany)) range.due = 'count';
}

/**
 * Counts a snapshot's worth of ranges, oldest first, so that the newest shares its snapshot with the overview. It
 * returns new ranges and leaves the census's alone, since the snapshot may yet prove disturbed.
 */
function countDueRanges(
  census: Census,
  count: RangeCounter,
  rangeRows: number,
): { ranges: Range[]; surprised: boolean } {
  const ranges = [...census.ranges];
  let budget = ranges.length === 1 ? SMALL_STORE_RANGES : RANGES_PER_SNAPSHOT;
  let surprised = false;

  for (const [position, range] of ranges.entries()) {
    if (!range.due) continue;
    if (budget-- === 0) break;
    const next = ranges[position + 1];
    const end = next ? BigInt(next.first) - 1n : LAST_ID;
    const { tally, last } = count(BigInt(range.first), end, rangeRows);
    surprised ||= range.due === 'audit' && !isDeepStrictEqual(tally, range.tally);
    ranges[position] = { first: range.first, tally, countedAt: ++census.clock };
    if (last < end) ranges.splice(position + 1, 0, { first: String(last + 1n), countedAt: 0, due: 'count' });
  }
  return { ranges, surprised };
}

/** Marks ranges for a recount where they do not add up to the overview, and says whether it did. */
function doubtRanges(census: Census, tally: Tally, overview: Overview): boolean {
  const { effort, ranges } = census;
  const totalsAgree =
    tally.rows === overview.rows &&
    tally.indexes.every(({ documents }, index) => documents === overview.documents[index]);
  const inactiveAgree = tally.inactive === overview.inactive && tally.inactiveChecksum === overview.inactiveChecksum;
  if (!effort || (totalsAgree && inactiveAgree) || effort.fullRecounts === MAX_FULL_RECOUNTS) return false;

  // Compactions and rewinds mostly touch recent rows. A prune or a rebuild can touch any.
  effort.newestRanges *= 6;
  if (totalsAgree && effort.newestRanges < ranges.length) {
    markNewest(census, effort.newestRanges);
  } else {
    census.ranges = uncounted();
    effort.fullRecounts++;
  }
  return true;
}
