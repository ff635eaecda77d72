import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Connection } from '../../sqlite/driver.js';
import { newCounters, usedAt, type Counters } from './counters.js';
import { columnOrNull, COLUMNS, USAGE_TABLE, type Entry, type Run, type UsageSchema } from './entries.js';
import { emptySummary, limitModels, summarise, type Spender, type Summary } from './summary.js';

/** An entry without its keys, which would take longer to write than its values. */
type Values = [
  ...[session: string, model: string, isExcess: boolean, source: string, startedAt: number, run: Run | null],
  ...[firstSeen: number | null, lastSeen: number | null],
  ...[number, number, number, number, number, number, number],
  ...[tasks: Spender[] | null],
];

/** The memo goes between processes with every sample, and few of its entries are looked at, so they travel packed. */
export function pack(entries: Entry[]): Uint8Array {
  const list = entries.map(
    ({ session, model, isExcess, source, startedAt, run, firstSeen, lastSeen, amounts, tasks }) => {
      const { input, output, cache_read, cache_write, calls, cost, unpriced } = amounts;
      // prettier-ignore
      return [
      session, model, isExcess, source, startedAt, run ?? null, firstSeen ?? null, lastSeen ?? null,
      input, output, cache_read, cache_write, calls, cost, unpriced, tasks ?? null,
    ] satisfies Values;
    },
  );
  return deflateRawSync(JSON.stringify(list), { level: 1 });
}

export function unpack(packed: Uint8Array): Entry[] {
  const list = JSON.parse(inflateRawSync(packed).toString()) as Values[];
  return list.map(([session, model, isExcess, source, startedAt, run, firstSeen, lastSeen, ...numbers]) => {
    const [input, output, cache_read, cache_write, calls, cost, unpriced, tasks] = numbers;
    const amounts = { input, output, cache_read, cache_write, calls, cost, unpriced };
    const times = { startedAt, firstSeen: firstSeen ?? undefined, lastSeen: lastSeen ?? undefined };
    return { session, model, isExcess, source, run: run ?? undefined, ...times, amounts, tasks: tasks ?? undefined };
  });
}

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

/** Session ids from `first` up to, but without, `end`. Unlike row ids, they mean the same in every copy of a store. */
export interface IdRange {
  first: string;
  end: string | Buffer;
}

/** SQLite sorts any blob after all text. */
export const AFTER_ALL_IDS = Buffer.from([0xff]);

/** Of a range with no session and no usage row. */
export const EMPTY_DIGEST = '0,0';

const USAGE_ROWS_PER_SESSION = 2;

export interface RangeQueries {
  /** Changes when the range gains or loses a session, or a call. It costs far less than reading the range. */
  digest: (range: IdRange) => string;
  /** The id at which to end the range, if it holds over twice this many sessions, or many usage rows. */
  splitPoint: (range: IdRange, sessions: number) => string | undefined;
}

export function inRange(column: string): string {
  return `${column} >= :first AND ${column} < :end`;
}

export function rangeQueries(connection: Connection, schema: UsageSchema): RangeQueries {
  const sessionRows = `FROM sessions WHERE ${inRange('id')}`;
  const usageRows = schema.usage && `FROM ${USAGE_TABLE} WHERE ${inRange('session_id')}`;

  // A session's own counts are stored after its long prompt and are slow to read, so the usage table is summed instead.
  // Each column adds to the cost of every sample, and these two change with any call.
  const spend = schema.usage
    ? `${sumOf(schema.usage, ['last_seen', COLUMNS.input])} ${usageRows}`
    : `${sumOf(schema.sessions, Object.values(COLUMNS))} ${sessionRows}`;
  const digest = connection.prepare<[IdRange], unknown[]>(`SELECT (SELECT count(*) ${sessionRows}), ${spend}`).raw();

  const splitter = (id: string, rows: string, rowsPerSession: number): RangeQueries['splitPoint'] => {
    const idAt = connection.prepare(`SELECT ${id} ${rows} ORDER BY 1 LIMIT 1 OFFSET :offset`).pluck();
    return (range, sessions) => {
      const offset = sessions * rowsPerSession;
      const point =
        idAt.get({ ...range, offset: 2 * offset }) === undefined ? undefined : idAt.get({ ...range, offset });
      return typeof point === 'string' && point > range.first ? point : undefined;
    };
  };
  const bySessions = splitter('id', sessionRows, 1);
  const byUsage = usageRows ? splitter('session_id', usageRows, USAGE_ROWS_PER_SESSION) : undefined;

  return {
    digest: (range) => String(digest.get(range)),
    splitPoint(range, sessions) {
      const point = bySessions(range, sessions);
      return byUsage?.({ ...range, end: point ?? range.end }, sessions) ?? point;
    },
  };
}

function sumOf(columns: string[], names: string[]): string {
  return `total(${names.map((name) => `ifnull(${columnOrNull(columns, name)}, 0)`).join(' + ')})`;
}
