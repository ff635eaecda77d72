import type { Connection } from '../../sqlite/driver.js';
import { DAY, nowSeconds } from '../../system/time.js';
import type { SearchIndex, StoreSchema } from './schema.js';

export const FIRST_ID = -(2n ** 63n);
export const LAST_ID = 2n ** 63n - 1n;
export const NAMED_ROLES = ['user', 'assistant', 'tool', 'system'] as const;

const YEAR_2000 = 946_684_800;
/** Summed over inactive rows, this changes even when as many rows become active as inactive. */
export const ID_CHECKSUM = 'messages.rowid & 1048575';

const COUNTS = ['rows', ...NAMED_ROLES, 'content', 'compacted', 'inactive', 'inactiveChecksum'] as const;

export interface IndexTally {
  documents: number;
  expected: number;
  missing: number;
}

/** What is counted in a range of row ids. */
export interface Tally extends Record<(typeof COUNTS)[number], number> {
  oldest: number | null;
  newest: number | null;
  /** In the order of the schema's indexes. */
  indexes: IndexTally[];
}

/** Counts the ids from `first` to `last`, or stops early after `maxRows` messages and says where. */
export type RangeCounter = (first: bigint, last: bigint, maxRows: number) => { tally: Tally; last: bigint };

/** Every figure that needs the rows themselves is counted here. Call the counter inside one transaction. */
export function rangeCounter(connection: Connection, schema: StoreSchema): RangeCounter {
  const overflow = connection
    .prepare<object, bigint>(
      'SELECT rowid FROM messages WHERE rowid BETWEEN :first AND :last ORDER BY rowid LIMIT 1 OFFSET :maxRows',
    )
    .pluck()
    .safeIntegers();
  const messages = connection.prepare<object, Omit<Tally, 'indexes'>>(messagesSql(schema));
  const indexes = schema.indexes.map((index) => connection.prepare<object, IndexTally>(indexSql(index, schema)));

  return (first, end, maxRows) => {
    const next = overflow.get({ first, last: end, maxRows });
    const bounds = { first, last: next === undefined ? end : next - 1n, latest: nowSeconds() + DAY };
    const tally = { ...messages.get(bounds), indexes: indexes.map((index) => index.get(bounds)) } as Tally;
    return { tally, last: bounds.last };
  };
}

function messagesSql({ has, indexesActive }: StoreSchema): string {
  const count = (condition: string): string => `count(*) FILTER (WHERE ${condition})`;
  // The overview cannot find a row that has lost its session, and the two must agree.
  const isFound = indexesActive ? 'EXISTS (SELECT 1 FROM sessions WHERE sessions.id = session_id)' : 'true';
  const inactive = has.active ? `active = 0 AND ${isFound}` : 'false';
  // Text and blobs sort above every number, so the bounds leave them out too.
  const time = (extreme: string): string =>
    has.timestamp ? `${extreme}(timestamp + 0) FILTER (WHERE +timestamp BETWEEN ${YEAR_2000} AND :latest)` : 'NULL';
  // octet_length reads no overflow pages and, unlike length, goes on past a NUL.
  return `SELECT count(*) AS rows,
      ${NAMED_ROLES.map((role) => `${count(`role = '${role}'`)} AS ${role}`).join(', ')},
      ${count("role IS NOT 'tool' AND octet_length(content) > 0")} AS content,
      ${count(has.compacted ? 'compacted = 1' : 'false')} AS compacted,
      ${count(inactive)} AS inactive,
      total(${ID_CHECKSUM}) FILTER (WHERE ${inactive}) AS inactiveChecksum,
      ${time('min')} AS oldest, ${time('max')} AS newest
    FROM messages WHERE rowid BETWEEN :first AND :last`;
}

/** Documents are rows of `_docsize`. `_data` holds blocks, and a count of the virtual table counts its source. */
function indexSql({ table, view }: SearchIndex, { idIsRowid }: StoreSchema): string {
  const source = view === undefined ? 'messages' : `${table}_src`;
  // An id that is text becomes the document's id where it spells a number. Otherwise only the rowid can.
  const expectedIds = idIsRowid
    ? `SELECT id FROM ${source} WHERE id BETWEEN :first AND :last`
    : `SELECT iif(CAST(id AS INTEGER) = id, CAST(id AS INTEGER), rowid) AS id FROM messages
       WHERE rowid BETWEEN :first AND :last ${view === undefined ? '' : `AND EXISTS (SELECT 1 FROM ${source} AS source WHERE source.id IS messages.id)`}`;
  return `SELECT (SELECT count(*) FROM ${table}_docsize WHERE id BETWEEN :first AND :last) AS documents,
      count(*) AS expected, count(*) - count(document.id) AS missing
    FROM (${expectedIds}) AS wanted LEFT JOIN ${table}_docsize AS document ON document.id = wanted.id`;
}

export function addTallies([first, ...rest]: Tally[]): Tally {
  if (!first) throw new RangeError('a store has at least one range');
  const total = { ...first, indexes: first.indexes.map((index) => ({ ...index })) };
  for (const tally of rest) {
    for (const count of COUNTS) total[count] += tally[count];
    if (tally.oldest !== null) total.oldest = Math.min(tally.oldest, total.oldest ?? Infinity);
    if (tally.newest !== null) total.newest = Math.max(tally.newest, total.newest ?? -Infinity);
    total.indexes.forEach((index, position) => {
      for (const count of ['documents', 'expected', 'missing'] as const)
        index[count] += tally.indexes[position]?.[count] ?? 0;
    });
  }
  return total;
}
