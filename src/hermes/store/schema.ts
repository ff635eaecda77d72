import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { Failure } from '../../system/failure.js';
import { hasAll, readColumns } from './columns.js';

export const INDEX_TABLES = { unicode: 'messages_fts', trigram: 'messages_fts_trigram', cjk: 'messages_fts_cjk' };
export type IndexName = keyof typeof INDEX_TABLES;
export const INDEX_NAMES = Object.keys(INDEX_TABLES) as IndexName[];

export const FTS_LAYOUTS = ['none', 'inline', 'filtered', 'interactive'] as const;
export type FtsLayout = (typeof FTS_LAYOUTS)[number];

export interface SearchIndex {
  name: IndexName;
  table: string;
  /** The SQL of the view that says which rows belong in the index. Without one, all do. */
  view: string | undefined;
  triggers: number;
}

/** What this store has. Hermes keeps old layouts of the indexes under new schema versions. */
export interface StoreSchema {
  /** Rises with every change of schema, and with every VACUUM. */
  cookie: number;
  layout: FtsLayout;
  indexes: SearchIndex[];
  /** False after a conversion from JSONL, which leaves ids as text. */
  idIsRowid: boolean;
  /** The index on (session_id, active) makes it quicker to look inactive rows up by session than to scan for them. */
  indexesActive: boolean;
  /** A trigger on new messages names a table or a column that is gone, so that none can be saved. */
  refusesMessages: boolean;
  has: Record<
    'active' | 'compacted' | 'timestamp' | 'source' | 'startedAt' | 'meta' | 'version' | 'deliveries',
    boolean
  >;
}

export function readSchema(connection: Connection): StoreSchema {
  const rows = connection
    .prepare<[], [string, string]>("SELECT type || ' ' || name, iif(type = 'view', sql, '') FROM sqlite_master")
    .raw()
    .all();
  const objects = new Map(rows);
  if (objects.size === 0) throw new Failure('empty', 'the store has no tables');
  if (!objects.has('table messages')) throw new Failure('invalid', 'the store has no messages table');

  const indexes = INDEX_NAMES.filter((name) => objects.has(`table ${INDEX_TABLES[name]}_docsize`)).map((name) => {
    const table = INDEX_TABLES[name];
    const triggers = ['insert', 'delete', 'update'].filter((event) => objects.has(`trigger ${table}_${event}`)).length;
    return { name, table, view: objects.get(`view ${table}_src`), triggers };
  });
  const { messages, sessions, delivery_obligations: ledger } = readColumns(connection);
  const rowidColumn = connection.prepare(
    "SELECT 1 FROM pragma_table_info('messages') WHERE name = 'id' AND pk = 1 AND upper(type) = 'INTEGER'",
  );

  return {
    cookie: readCookie(connection),
    layout: layoutOf(indexes.find((index) => index.name === 'trigram')),
    indexes,
    idIsRowid: rowidColumn.get() !== undefined,
    indexesActive: objects.has('index idx_messages_session_active') && hasAll(sessions, 'id'),
    refusesMessages: refusesMessages(connection),
    has: {
      active: hasAll(messages, 'active'),
      compacted: hasAll(messages, 'compacted'),
      timestamp: hasAll(messages, 'timestamp'),
      source: hasAll(sessions, 'source'),
      startedAt: hasAll(sessions, 'started_at'),
      meta: objects.has('table state_meta'),
      version: objects.has('table schema_version'),
      deliveries: hasAll(ledger, 'state', 'updated_at'),
    },
  };
}

/** SQLite compiles the triggers with the statement, which is never run. Any other error may be of what only Hermes loads. */
function refusesMessages(connection: Connection): boolean {
  try {
    connection.prepare('EXPLAIN INSERT INTO messages DEFAULT VALUES');
    return false;
  } catch (error) {
    return /no such (?:table|column)|has no column named/.test(String(error));
  }
}

function layoutOf(trigram: SearchIndex | undefined): FtsLayout {
  if (!trigram) return 'none';
  if (trigram.view === undefined) return 'inline';
  return /\bsessions\b/i.test(trigram.view) ? 'interactive' : 'filtered';
}
