import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import type { Reader } from '../../sqlite/observe.js';
import { identity } from '../../system/files.js';
import { DAY, HOUR, MINUTE, nowSeconds } from '../../system/time.js';
import { classifyFailure, type FailureClass } from './failures.js';
import { checksumOf } from './log.js';

/** The latest turns of the chats in a store. No text is fetched: SQL says what kind each row is. */

/** Terminals get closed in mid-turn, and programs wait for no answer. Plugins add chat platforms, so those are not listed. */
const NOT_CHATS =
  'a2a acp api_server batch cli codex cron desktop gui homeassistant kanban local msgraph_webhook oneshot subagent tool tui webhook'.split(
    ' ',
  );

const CHAT_LIMITS = {
  /** The newest that are asked when they last had a row. */
  sessions: 20_000,
  /** Of those, this many are read at most: all of the last day, and the few before. */
  chats: 200,
  olderChats: 20,
  /** Of each, the last day's rows up to this many, and this many before them. */
  rows: 2000,
  olderRows: 30,
  /** With more new rows than this, every chat is looked at again. */
  newRows: 5000,
};
const SESSIONS_PER_SNAPSHOT = 1000;
/** Deleted sessions show only in a look at all of them. */
const RESCAN_SECONDS = 10 * MINUTE;

export interface Turn {
  /** Of its message, and of its last row. */
  at: number;
  endAt: number;
  /** `failed` has a row that says so. One that is `open` has no last row yet, or never got one. */
  end: 'answered' | 'failed' | 'interrupted' | 'open';
  failure?: FailureClass;
  /** Its last row is a call of a tool, or a result. */
  tool?: 'call' | 'result';
}

export interface ModelUse {
  model: string;
  provider: string;
  calls: number;
  cost: number;
  firstAt: number;
  lastAt: number;
}

export interface Chat {
  checksum: number;
  /** That Hermes noted. A multiplexer may keep another profile's sessions. */
  profile: string | null;
  model: string | null;
  /** Whether Hermes says that it has fallen back in this chat. */
  isOnFallback: boolean | null;
  hasEnded: boolean;
  activeAt: number | null;
  leasedUntil?: number;
  turns: Turn[];
  /** The last day has more rows than were read. */
  isCut: boolean;
  uses: ModelUse[];
}

export interface StoreChats {
  chats: Chat[];
  isCut: boolean;
  /** Undefined before Hermes had leases. Otherwise, when the last of any chat runs out. */
  leasedUntil: number | undefined;
  /** When each model last gave a reply, in any kind of session. */
  replies: Record<string, number | undefined>;
  /** Messages that wait behind a turn which a crash left unknown. */
  blocked: number | undefined;
  delegations: { pending: number; pendingSince: number | null; droppedAt: number | null } | undefined;
}

export interface ChatMemo {
  store: string;
  fingerprint?: string;
  scannedAt: number;
  lastId: number;
  columns: Record<string, string[] | undefined>;
  byId: Map<string, Chat>;
  found: StoreChats;
}

const TABLES_READ = [
  'messages',
  'sessions',
  'session_model_usage',
  'session_turn_leases',
  'session_admissions',
  'async_delegations',
];

/** Only the chats that have new rows, or a turn under way, are read again. Undefined for a store with no such tables. */
export function readChats(reader: Reader, known: ChatMemo | undefined): ChatMemo | undefined {
  const now = nowSeconds();
  const store = `${identity(reader.seen.database)} ${reader.peek(readCookie)}`;
  const same = known?.store === store ? known : undefined;
  const columns = same?.columns ?? reader.peek(readColumns);
  if (
    !['session_id', 'role', 'timestamp'].every((name) => columns.messages?.includes(name)) ||
    !columns.sessions?.includes('source')
  )
    return undefined;
  const has = (table: string, name: string, absent = 'NULL'): string =>
    columns[table]?.includes(name) ? name : absent;
  const isChat = `source NOT IN (${NOT_CHATS.map((name) => `'${name}'`).join()})`;

  const { lastId, changed, replies } = reader.snapshot((connection) => {
    const newest = connection.prepare<[], number | null>('SELECT max(id) FROM messages').pluck().get() ?? 0;
    const goesOn =
      same &&
      newest >= same.lastId &&
      newest - same.lastId <= CHAT_LIMITS.newRows &&
      Math.abs(now - same.scannedAt) < RESCAN_SECONDS;
    const since = goesOn ? same.lastId : newest - 200;
    const rows = connection
      .prepare<[number], [string, number, string | null, number | null]>(
        `SELECT id, ${isChat}, ${has('sessions', 'model')}, replied FROM sessions JOIN (
          SELECT session_id, max(iif(role = 'assistant' AND ${isReply(has)}, timestamp, NULL)) AS replied
          FROM messages NOT INDEXED WHERE id > ? GROUP BY 1) ON session_id = id`,
      )
      .raw()
      .all(since);
    const own = { ...same?.found.replies };
    for (const [, , model, at] of rows) if (model && at) own[model] = Math.max(own[model] ?? 0, at);
    return {
      lastId: newest,
      replies: own,
      changed: goesOn ? rows.flatMap(([id, isOne]) => (isOne ? id : [])) : undefined,
    };
  });

  const scan = changed ? undefined : findRecentChats(reader, isChat, now);
  const byId = new Map(changed ? same?.byId : []);
  // A lease, a usage row and a session's end can each come without a message.
  const isLively = ({ turns, leasedUntil = 0, hasEnded }: Chat): boolean =>
    leasedUntil > 0 ||
    (turns.at(-1)?.endAt ?? 0) > now - MINUTE ||
    (!hasEnded && turns.at(-1)?.end === 'open' && (turns.at(-1)?.endAt ?? 0) > now - 2 * HOUR);
  const ids = new Set([
    ...(changed ?? scan?.ids ?? []),
    ...[...byId].flatMap(([id, chat]) => (isLively(chat) ? id : [])),
  ]);
  const readChat = ids.size > 0 ? reader.peek((connection) => chatReader(connection, columns, has, now)) : undefined;
  for (const id of ids) {
    const chat = reader.snapshot(() => readChat?.(id));
    if (chat) byId.set(id, chat);
    else byId.delete(id);
  }
  const rest = reader.snapshot((connection) => readWaiting(connection, columns, isChat));
  const found = { ...rest, chats: [...byId.values()], isCut: scan?.isCut ?? same?.found.isCut ?? false, replies };
  return {
    store,
    fingerprint: reader.seen.fingerprint,
    scannedAt: scan ? now : (same?.scannedAt ?? now),
    lastId,
    columns,
    byId,
    found,
  };
}

type Has = (table: string, name: string, absent?: string) => string;

function readColumns(connection: Connection): ChatMemo['columns'] {
  const columnsOf = connection.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck();
  return Object.fromEntries(TABLES_READ.map((table) => [table, columnsOf.all(table)]));
}

/** For a while a failed turn's row had no mark but its text. The model's own replies have a finish_reason. */
const NOTICE = "content LIKE 'Your request was not processed%'";

function isReply(has: Has): string {
  return `${has('messages', 'display_kind')} IS NULL AND (${has('messages', 'finish_reason')} IS NOT NULL OR (content IS NOT '(empty)' AND ifnull(${NOTICE}, 0) = 0))`;
}

/** By the index of each session's rows, so that no number of cron rows can crowd a chat out. */
function findRecentChats(reader: Reader, isChat: string, now: number): { ids: string[]; isCut: boolean } {
  const all = reader.snapshot((connection) =>
    connection
      .prepare<[], number>(
        `SELECT rowid FROM sessions WHERE ${isChat} ORDER BY +rowid DESC LIMIT ${CHAT_LIMITS.sessions}`,
      )
      .pluck()
      .all(),
  );
  const dated: [string, number | null][] = [];
  const sql = `SELECT id, (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id) FROM sessions WHERE rowid IN (SELECT value FROM json_each(?))`;
  for (let start = 0; start < all.length; start += SESSIONS_PER_SNAPSHOT) {
    const rowids = JSON.stringify(all.slice(start, start + SESSIONS_PER_SNAPSHOT));
    dated.push(
      ...reader.snapshot((connection) => connection.prepare<[string], [string, number | null]>(sql).raw().all(rowids)),
    );
  }
  const latest = dated.filter(([, at]) => at !== null).sort(([, a], [, b]) => Number(b) - Number(a));
  const today = latest.filter(([, at]) => Number(at) > now - DAY).length;
  return {
    ids: latest.slice(0, Math.min(today, CHAT_LIMITS.chats) + CHAT_LIMITS.olderChats).map(([id]) => id),
    isCut: today > CHAT_LIMITS.chats,
  };
}

type MessageRow = [at: number, kind: string | null];

function chatReader(
  connection: Connection,
  columns: ChatMemo['columns'],
  has: Has,
  now: number,
): (id: string) => Chat | undefined {
  const ofSession = (name: string): string => has('sessions', name);
  const ofMessage = (name: string, absent?: string): string => has('messages', name, absent);
  const json = (column: string, path: string): string =>
    `json_extract(iif(json_valid(${column}), ${column}, '{}'), '$.${path}')`;
  const session = connection
    .prepare<[string], [string | null, string | null, number | null, number | null, number | null]>(
      `SELECT ${ofSession('profile_name')}, ${ofSession('model')}, ${json(ofSession('model_config'), 'gateway_runtime.fallback_active')},
        ${ofSession('ended_at')}, ${ofSession('last_activity_at')} FROM sessions WHERE id = ? AND ${json(ofSession('model_config'), '_delegate_from')} IS NULL`,
    )
    .raw();
  const surface = (key: string): string =>
    `ifnull(substr(${json(ofMessage('display_metadata'), `error_surface.${key}`)}, 1, 40), '')`;
  const kind = `CASE role
    WHEN 'tool' THEN 'result'
    WHEN 'user' THEN iif(${ofMessage('display_kind')} IS NULL AND ifnull(${ofMessage('observed', '0')}, 0) = 0, 'user', NULL)
    WHEN 'assistant' THEN CASE
      WHEN ${ofMessage('display_kind')} = 'failed_turn' THEN 'failed ' || ${surface('code')} || ' ' || ${surface('layer')}
      WHEN ${ofMessage('display_kind')} IS NOT NULL THEN NULL
      WHEN ${ofMessage('tool_calls')} IS NOT NULL AND ${ofMessage('tool_calls')} NOT IN ('', '[]', 'null') THEN 'call'
      WHEN ${isReply(has)} THEN 'answer'
      WHEN content = '(empty)' THEN 'empty' ELSE 'failed  ' END END`;
  const rowsWhere = (test: string, limit: number) =>
    connection
      .prepare<[string, number], MessageRow>(
        `SELECT timestamp, ${kind} FROM messages WHERE session_id = ? AND timestamp ${test} ? ORDER BY timestamp DESC, id DESC LIMIT ${limit}`,
      )
      .raw();
  const [recent, older] = [rowsWhere('>', CHAT_LIMITS.rows), rowsWhere('<=', CHAT_LIMITS.olderRows)];
  const ifTable = <T>(table: string, needs: string, sql: string) =>
    columns[table]?.includes(needs) ? connection.prepare<[string], T>(sql) : undefined;
  const lease = ifTable<number>(
    'session_turn_leases',
    'expires_at',
    'SELECT expires_at FROM session_turn_leases WHERE conversation_id = ?',
  )?.pluck();
  const outcomes = ifTable<string>(
    'session_admissions',
    'outcome',
    `SELECT outcome FROM session_admissions WHERE target_session_id = ? AND status = 'terminal'
      AND outcome IN ('completed', 'failed', 'interrupted') ORDER BY seq DESC LIMIT 50`,
  )?.pluck();
  const uses = ifTable<ModelUse>(
    'session_model_usage',
    'last_seen',
    `SELECT model, ifnull(${has('session_model_usage', 'billing_provider')}, '') AS provider, ifnull(api_call_count, 0) AS calls,
      ifnull(${has('session_model_usage', 'estimated_cost_usd')}, 0) AS cost, ifnull(first_seen, last_seen) AS firstAt, last_seen AS lastAt
      FROM session_model_usage WHERE session_id = ? AND ifnull(${has('session_model_usage', 'task')}, '') = '' AND last_seen IS NOT NULL LIMIT 50`,
  );

  return (id) => {
    const [profile = null, model = null, fallback = null, endedAt, activeAt = null] = session.get(id) ?? [];
    if (endedAt === undefined) return undefined;
    const today = recent.all(id, now - DAY);
    const isCut = today.length === CHAT_LIMITS.rows;
    const turns = turnsOf([...today, ...(isCut ? [] : older.all(id, now - DAY))].reverse());
    const closed = turns.filter(({ end }) => end !== 'open').reverse();
    // A row with no error is of a failure or of /stop. Admissions have no time, so they are counted off from the end.
    const admitted = closed.some(({ end, failure }) => end === 'failed' && !failure) ? (outcomes?.all(id) ?? []) : [];
    for (const [position, turn] of closed.entries()) {
      if (turn.end !== 'failed' || turn.failure) continue;
      if (admitted[position] === 'interrupted') turn.end = 'interrupted';
      else if (admitted[position] === 'failed') turn.failure = 'unknown';
    }
    const state = {
      isOnFallback: fallback === null ? null : fallback === 1,
      hasEnded: endedAt !== null,
      activeAt,
      leasedUntil: lease?.get(id),
    };
    return { checksum: checksumOf(id), profile, model, ...state, turns, isCut, uses: uses?.all(id) ?? [] };
  };
}

function turnsOf(rows: MessageRow[]): Turn[] {
  const turns: Turn[] = [];
  for (const [at, kind] of rows) {
    if (kind === null || typeof at !== 'number') continue;
    const turn = turns.at(-1);
    // Compaction copies the latest rows, with their times.
    if (kind === 'user' && turn?.at !== at) turns.push({ at, endAt: at, end: 'open' });
    if (kind === 'user' || !turn || (turn.end !== 'open' && kind !== 'answer')) continue;
    if (turn.end !== 'answered') turn.endAt = at;
    if (kind === 'call' || kind === 'result') turn.tool = kind === 'call' || turn.tool ? kind : undefined;
    else turn.end = kind === 'answer' ? 'answered' : 'failed';
    if (kind === 'empty') turn.failure = 'empty_response';
    const codes = kind.startsWith('failed ') ? kind.split(' ').slice(1).filter(Boolean).map(classifyFailure) : [];
    if (codes.length > 0) turn.failure = codes.find((one) => one !== 'unknown') ?? 'unknown';
  }
  return turns;
}

/** What waits outside any one chat's rows. */
function readWaiting(
  connection: Connection,
  columns: ChatMemo['columns'],
  isChat: string,
): Pick<StoreChats, 'leasedUntil' | 'blocked' | 'delegations'> {
  const ask = (table: string, needs: string[], sql: string): unknown =>
    needs.every((name) => columns[table]?.includes(name)) ? connection.prepare(sql).get() : undefined;
  const notOfAnother = (column: string): string =>
    `NOT EXISTS (SELECT 1 FROM sessions WHERE id = ${column} AND NOT ${isChat})`;
  const newest = 'seq > (SELECT max(seq) - 500 FROM session_admissions)';
  return {
    leasedUntil: (
      ask(
        'session_turn_leases',
        ['expires_at'],
        `SELECT ifnull(max(expires_at), 0) AS until FROM session_turn_leases WHERE ${notOfAnother('conversation_id')}`,
      ) as { until: number } | undefined
    )?.until,
    blocked: (
      ask(
        'session_admissions',
        ['status'],
        `SELECT count(*) AS count FROM session_admissions AS waiting WHERE ${newest} AND status = 'queued' AND EXISTS (
        SELECT 1 FROM session_admissions WHERE target_session_id = waiting.target_session_id AND status = 'unknown' AND seq < waiting.seq)`,
      ) as { count: number } | undefined
    )?.count,
    // The result for a terminal that was closed has nowhere to go, and nobody waits for it.
    delegations: ask(
      'async_delegations',
      ['delivery_state', 'completed_at', 'updated_at', 'origin_session'],
      `SELECT count(*) FILTER (WHERE delivery_state = 'pending') AS pending, min(completed_at) FILTER (WHERE delivery_state = 'pending') AS pendingSince,
        max(updated_at) FILTER (WHERE delivery_state = 'dropped') AS droppedAt
        FROM async_delegations WHERE completed_at IS NOT NULL AND origin_session != '' AND ${notOfAnother('origin_session')}`,
    ) as StoreChats['delegations'],
  };
}
