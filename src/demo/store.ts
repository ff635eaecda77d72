import { INDEX_TABLES, type FtsLayout } from '../hermes/store/schema.js';
import { openDatabase, type Connection } from '../sqlite/driver.js';
import { DAY, nowSeconds } from '../system/time.js';
import { callRecorder, ordinaryCalls } from './calls.js';

const SPEND_COLUMNS = `
  api_call_count INTEGER DEFAULT 0, input_tokens INTEGER DEFAULT 0, output_tokens INTEGER DEFAULT 0,
  cache_read_tokens INTEGER DEFAULT 0, cache_write_tokens INTEGER DEFAULT 0, estimated_cost_usd REAL, cost_status TEXT`;

/** The parts of Hermes's schema that bear on what is counted, and on what counting costs. */
export const TABLES_SQL = `
  CREATE TABLE schema_version (version INTEGER NOT NULL);
  CREATE TABLE state_meta (key TEXT PRIMARY KEY, value TEXT);
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY, source TEXT NOT NULL, model TEXT, model_config TEXT, system_prompt TEXT, parent_session_id TEXT,
    started_at REAL NOT NULL, ${SPEND_COLUMNS}, billing_mode TEXT, profile_name TEXT
  );
  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, role TEXT NOT NULL, content TEXT, tool_calls TEXT,
    tool_name TEXT, timestamp REAL NOT NULL, active INTEGER DEFAULT 1, compacted INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX idx_sessions_source ON sessions (source);
  CREATE INDEX idx_sessions_started ON sessions (started_at DESC);
  CREATE INDEX idx_messages_session ON messages (session_id, timestamp);
  CREATE INDEX idx_messages_session_id ON messages (session_id, id);
  CREATE INDEX idx_messages_session_active ON messages (session_id, active, timestamp);`;

/** Hermes has had this table since schema 20. */
export const USAGE_TABLE_SQL = `
  CREATE TABLE session_model_usage (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE, model TEXT NOT NULL,
    billing_provider TEXT NOT NULL DEFAULT '', billing_base_url TEXT NOT NULL DEFAULT '',
    billing_mode TEXT NOT NULL DEFAULT '', task TEXT NOT NULL DEFAULT '', ${SPEND_COLUMNS}, first_seen REAL, last_seen REAL,
    PRIMARY KEY (session_id, model, billing_provider, billing_base_url, billing_mode, task)
  );
  CREATE INDEX idx_session_model_usage_session ON session_model_usage (session_id);`;

const SCHEMA_VERSIONS: Record<FtsLayout, number> = { none: 8, inline: 22, filtered: 26, interactive: 30 };

const TRIGRAM_VIEWS: Partial<Record<FtsLayout, string>> = {
  filtered: "SELECT id, content FROM messages WHERE role <> 'tool'",
  interactive: `SELECT m.id, m.content FROM messages AS m JOIN sessions AS s ON s.id = m.session_id
    WHERE m.role <> 'tool' AND s.source NOT IN ('cron', 'subagent')
      AND json_extract(iif(json_valid(s.model_config), s.model_config, '{}'), '$._delegate_from') IS NULL`,
};

/** Creates one index, fills it with its first `documents` rows (-1 for all), and adds the triggers that keep it in step. */
export function indexSql(index: 'unicode' | 'trigram', layout: FtsLayout, documents: number): string {
  const table = INDEX_TABLES[index];
  const view = index === 'trigram' ? TRIGRAM_VIEWS[layout] : undefined;
  const source = view ? `${table}_src` : 'messages';
  const options = [
    ...(layout === 'inline' ? [] : [`content = '${source}'`, "content_rowid = 'id'"]),
    ...(index === 'trigram' ? ["tokenize = 'trigram'"] : []),
  ];
  const add = `INSERT INTO ${table} (rowid, content) SELECT id, content FROM ${source}`;
  const remove =
    layout === 'inline'
      ? `DELETE FROM ${table} WHERE rowid = old.id;`
      : `INSERT INTO ${table} (${table}, rowid, content) SELECT 'delete', id, old.content FROM ${table}_docsize WHERE id = old.id;`;
  return `
    ${view ? `CREATE VIEW ${source} AS ${view};` : ''}
    CREATE VIRTUAL TABLE ${table} USING fts5(${['content', ...options].join(', ')});
    ${add} ORDER BY id LIMIT ${documents};
    CREATE TRIGGER ${table}_insert AFTER INSERT ON messages BEGIN ${add} WHERE id = new.id; END;
    CREATE TRIGGER ${table}_delete AFTER DELETE ON messages BEGIN ${remove} END;
    CREATE TRIGGER ${table}_update AFTER UPDATE OF content, role ON messages BEGIN ${remove} ${add} WHERE id = new.id; END;`;
}

export interface StoreSpec {
  messages: number;
  sessions?: number;
  tool?: number;
  /** Rows that are not tool output and not empty. */
  content?: number;
  compacted?: number;
  layout?: FtsLayout;
  /** Rows, tool output aside, before the store turns to cron sessions. The `interactive` layout indexes only these. */
  interactive?: number;
  /** Stops filling the trigram index here, which leaves a real hole. */
  trigramDocuments?: number;
  journal?: 'wal' | 'delete';
  pageSize?: number;
  /** Goes into each session's row, ahead of its token counts. */
  systemPrompt?: string;
  text?: (role: string, row: number) => string;
}

export const HISTORY_SECONDS = 100 * DAY;
const SOURCES = ['cli', 'telegram', 'cli', 'discord'];

/** Writes a real SQLite store with real FTS5 indexes, and exactly the counts asked for. */
export function buildStore(path: string, spec: StoreSpec): void {
  const { layout = 'filtered', journal = 'wal', pageSize = 4096, trigramDocuments = -1 } = spec;
  const store = openDatabase(path);
  store.exec(
    `PRAGMA page_size = ${pageSize}; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; BEGIN; ${TABLES_SQL}`,
  );
  if (layout !== 'none') store.exec(USAGE_TABLE_SQL);
  store.prepare('INSERT INTO schema_version VALUES (?)').run(SCHEMA_VERSIONS[layout]);
  store
    .prepare("INSERT INTO state_meta VALUES ('last_auto_prune', :at), ('last_vacuum', :at)")
    .run({ at: String(nowSeconds() - DAY) });
  addRows(store, spec);
  store.exec(indexSql('unicode', layout, -1));
  if (layout !== 'none') store.exec(indexSql('trigram', layout, trigramDocuments));
  store.exec(`COMMIT; PRAGMA journal_mode = ${journal}`).close();
}

/** Picks exactly `part` of `whole` positions, evenly spread. */
function isPicked(position: number, part: number, whole: number): boolean {
  return Math.floor(((position + 1) * part) / whole) > Math.floor((position * part) / whole);
}

function addRows(store: Connection, spec: StoreSpec): void {
  const {
    messages,
    tool = Math.floor(messages / 2),
    compacted = 0,
    text = (_role, row) => `note ${row % 1000}`,
  } = spec;
  const { sessions = Math.max(2, Math.ceil(messages / 40)), content = messages - tool, interactive = messages } = spec;
  const start = nowSeconds() - HISTORY_SECONDS;
  const addSession = store.prepare('INSERT INTO sessions (id, source, started_at, system_prompt) VALUES (?, ?, ?, ?)');
  const record = callRecorder(store);
  const addMessage = store.prepare(
    'INSERT INTO messages (session_id, role, content, timestamp, active, compacted) VALUES (?, ?, ?, ?, ?, ?)',
  );

  const sessionId = (session: number): string => `session_${String(session).padStart(14, '0')}`;
  const firstCron =
    interactive >= messages - tool ? sessions : Math.ceil((interactive / (messages - tool)) * (sessions - 1));
  for (let session = 0; session < sessions; session++) {
    const source = session < firstCron ? SOURCES[session % SOURCES.length] : 'cron';
    const at = start + (HISTORY_SECONDS * session) / sessions;
    addSession.run(sessionId(session), source, at, spec.systemPrompt);
    record({ session: sessionId(session), at, ...ordinaryCalls(3 + (session % 7), 6000) });
  }

  for (let row = 0, spoken = 0; row < messages; row++) {
    const isTool = isPicked(row, tool, messages);
    const role = isTool ? 'tool' : spoken % 2 === 0 ? 'user' : 'assistant';
    const hasText = isTool || isPicked(spoken, content, messages - tool);
    const even = Math.floor((row * sessions) / messages);
    const session =
      spoken < interactive ? Math.min(even, firstCron - 1) : Math.min(sessions - 1, Math.max(even, firstCron));
    const isCompacted = Number(isPicked(row, compacted, messages));
    addMessage.run(
      sessionId(session),
      role,
      hasText ? text(role, row) : '',
      start + (HISTORY_SECONDS * row) / messages,
      1 - isCompacted,
      isCompacted,
    );
    if (!isTool) spoken++;
  }
}
