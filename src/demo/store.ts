import type { FtsLayout } from '../hermes/store/schema.js';
import { openDatabase, type Connection } from '../sqlite/driver.js';
import { DAY, nowSeconds } from '../system/time.js';
import { callRecorder, ordinaryCalls } from './calls.js';
import { indexSql, SCHEMA_VERSIONS, TABLES_SQL, USAGE_TABLE_SQL } from './schema.js';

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

const HISTORY_SECONDS = 100 * DAY;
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
