import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import type { Reader } from '../../sqlite/observe.js';
import { identity } from '../../system/files.js';
import { RECHECK_SECONDS } from '../../system/memo.js';
import { DAY, HOUR, MINUTE, nowSeconds } from '../../system/time.js';
import { checksumOf } from '../logs/follow.js';
import { columnOr, hasAll, readColumns, type Columns, type Table } from '../store/columns.js';
import { readToolUses, TOOL_ROWS } from './mcp.js';
import { jsonValue, rowKind, turnsOf, type MessageRow, type ModelUse, type Turn } from './turns.js';

/** The latest turns of the chats in a store. */

/** A program or a window may hang up in mid-turn, so here only a call that was given up is a sign. */
const APPS = ['api_server', 'desktop', 'gui', 'local'];
/** Terminals get closed in mid-turn, and programs wait for no answer. Plugins add chat platforms, so those are not listed. */
const NEITHER =
  'a2a acp batch claude-code cli codex codex-cli cron homeassistant kanban msgraph_webhook oneshot subagent tool tui webhook'.split(
    ' ',
  );
const isFrom = (sources: string[]): string => `source IN (${sources.map((name) => `'${name}'`).join()})`;
const IS_APP = isFrom(APPS);
const IS_CHAT = `NOT ${isFrom([...APPS, ...NEITHER])}`;

/** A wait is judged by this many of the latest answers. */
export const ANSWERS_COMPARED = 20;

const CHAT_LIMITS = {
  /** This many of the newest sessions are asked when they last had a row. */
  sessions: 20_000,
  /** Of those, this many are read at most: all of the last day, and the few before. */
  chats: 200,
  olderChats: 20,
  /** Of each chat, the last day's rows up to `rows`, and `olderRows` before them. */
  rows: 2000,
  olderRows: 30,
  /** Or up to this many before them, where that is what it takes to find the latest answers. */
  deepestRows: 600,
  /** With more new rows than this, every chat is looked at again. */
  newRows: 5000,
};
const LATEST_ROWS = 200;
const SESSIONS_PER_SNAPSHOT = 1000;

export interface Chat {
  checksum: number;
  /** The checksum of its platform's name. */
  source: number;
  /** The checksum of the key by which the gateway logs it. */
  key: number | undefined;
  /** It is a session of the API or the desktop app. */
  isApp: boolean;
  /** The profile that Hermes noted on the session. A multiplexer may keep another profile's sessions. */
  profile: string | null;
  model: string | null;
  /** Whether Hermes says that it has fallen back in this chat. */
  isOnFallback: boolean | null;
  hasEnded: boolean;
  activeAt: number | null;
  leasedAt?: number;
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
  /** The time of the newest rows, of any kind. */
  savedAt: number | undefined;
  /** When each model last gave a reply, in any kind of session. */
  replies: Record<string, number | undefined>;
  /** Messages that wait behind a turn which a crash left unknown. */
  blocked: number | undefined;
  delegations: { pending: number; pendingSince: number | null; droppedAt: number | null } | undefined;
}

export interface ChatMemo {
  store: string;
  /** Whether this reading looked at all sessions, which alone shows those that were deleted, and when one last did. */
  isWhole: boolean;
  scannedAt: number;
  lastId: number;
  columns: Columns;
  byId: Map<string, Chat>;
  /** When each MCP tool last worked, if that was asked for. */
  toolsUsedAt: Record<string, number> | undefined;
  found: StoreChats;
}

/** Only the chats that have new rows, or a turn under way, are read again. Undefined for a store with no such tables. */
export function readChats(reader: Reader, known: ChatMemo | undefined, wantsTools: boolean): ChatMemo | undefined {
  const now = nowSeconds();
  const store = `${identity(reader.seen.database)} ${reader.peek(readCookie)}`;
  const same = known?.store === store ? known : undefined;
  const columns = same?.columns ?? reader.peek(readColumns);
  if (!hasAll(columns.messages, 'session_id', 'role', 'timestamp') || !hasAll(columns.sessions, 'source'))
    return undefined;
  const kind = rowKind((name, absent) => columnOr(columns.messages, name, absent));
  // `hermes send` writes only in chats.
  const isReply = columns.messages.includes('finish_reason')
    ? `${kind} IN ('answer', 'call')`
    : `${kind} IN ('unmarked', 'call') AND NOT EXISTS (SELECT 1 FROM sessions WHERE id = session_id AND ${IS_CHAT})`;

  const { lastId, savedAt, changed, replies, toolsUsedAt } = reader.snapshot((connection) => {
    const newest = connection.prepare<[], number | null>('SELECT max(id) FROM messages').pluck().get() ?? 0;
    const goesOn =
      same &&
      newest >= same.lastId &&
      newest - same.lastId <= CHAT_LIMITS.newRows &&
      Math.abs(now - same.scannedAt) < RECHECK_SECONDS;
    const since = goesOn ? same.lastId : newest - LATEST_ROWS;
    const rows = connection
      .prepare<[number], [string, number, string | null, number | null]>(
        `SELECT id, ${IS_CHAT} OR ${IS_APP}, ${columnOr(columns.sessions, 'model')}, replied FROM sessions JOIN (
          SELECT session_id, max(iif(role = 'assistant' AND ${isReply}, timestamp, NULL)) AS replied
          FROM messages NOT INDEXED WHERE id > ? GROUP BY 1) ON session_id = id`,
      )
      .raw()
      .all(since);
    const own = { ...same?.found.replies };
    for (const [, , model, at] of rows) if (model && at) own[model] = Math.max(own[model] ?? 0, at);
    const earlierTools = goesOn ? same.toolsUsedAt : undefined;
    return {
      lastId: newest,
      savedAt: connection
        .prepare<number[], number | null>(
          'SELECT max(timestamp) FROM messages NOT INDEXED WHERE id > ? AND timestamp < ?',
        )
        .pluck()
        .get(newest - LATEST_ROWS, now + MINUTE),
      toolsUsedAt:
        wantsTools && columns.messages.includes('tool_name')
          ? { ...earlierTools, ...readToolUses(connection, earlierTools ? since : newest - TOOL_ROWS) }
          : undefined,
      replies: own,
      changed: goesOn ? rows.flatMap(([id, isOne]) => (isOne ? id : [])) : undefined,
    };
  });

  const scan = changed ? undefined : findRecent(reader, IS_CHAT, now, CHAT_LIMITS.chats);
  const byId = new Map(changed ? same?.byId : []);
  // A lease, a usage row and a session's end can each come without a message.
  const isLively = ({ turns, leasedUntil = 0, hasEnded }: Chat): boolean =>
    leasedUntil > 0 ||
    (turns.at(-1)?.endAt ?? 0) > now - MINUTE ||
    (!hasEnded && turns.at(-1)?.end === 'open' && (turns.at(-1)?.endAt ?? 0) > now - 2 * HOUR);
  const ids = new Set([
    ...(changed ?? [...(scan?.ids ?? []), ...findRecent(reader, IS_APP, now, 0).ids]),
    ...[...byId].flatMap(([id, chat]) => (isLively(chat) ? id : [])),
  ]);
  const readChat = ids.size > 0 ? reader.peek((connection) => chatReader(connection, columns, now)) : undefined;
  let answersWanted = ANSWERS_COMPARED;
  for (const id of ids) {
    const chat = reader.snapshot(() => readChat?.(id, answersWanted));
    if (scan) answersWanted -= chat?.turns.filter(({ end }) => end === 'answered').length ?? 0;
    if (chat) byId.set(id, chat);
    else byId.delete(id);
  }
  const rest = reader.snapshot((connection) => readWaiting(connection, columns));
  const found = {
    ...rest,
    chats: [...byId.values()],
    isCut: scan?.isCut ?? same?.found.isCut ?? false,
    replies,
    savedAt: savedAt ?? undefined,
  };
  return {
    store,
    isWhole: scan !== undefined,
    scannedAt: scan ? now : (same?.scannedAt ?? now),
    lastId,
    columns,
    byId,
    toolsUsedAt,
    found,
  };
}

/** Finds the sessions with the latest rows by each session's own index, so that no number of cron rows can crowd a chat out. */
function findRecent(reader: Reader, isWanted: string, now: number, ofToday: number): { ids: string[]; isCut: boolean } {
  const all = reader.snapshot((connection) =>
    connection
      .prepare<[], number>(
        `SELECT rowid FROM sessions WHERE ${isWanted} ORDER BY +rowid DESC LIMIT ${CHAT_LIMITS.sessions}`,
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
    ids: latest.slice(0, Math.min(today, ofToday) + CHAT_LIMITS.olderChats).map(([id]) => id),
    isCut: today > ofToday,
  };
}

interface SessionRow {
  source: unknown;
  profile: string | null;
  model: string | null;
  key: unknown;
  isApp: number;
  fallback: number | null;
  endedAt: number | null;
  activeAt: number | null;
}

function chatReader(
  connection: Connection,
  columns: Columns,
  now: number,
): (id: string, answersWanted: number) => Chat | undefined {
  const ofSession = (name: string): string => columnOr(columns.sessions, name);
  const setting = (path: string): string => jsonValue(ofSession('model_config'), path);
  const session = connection.prepare<[string], SessionRow>(
    `SELECT source, ${ofSession('profile_name')} AS profile, ${ofSession('model')} AS model, ${ofSession('session_key')} AS key, ${IS_APP} AS isApp,
      ${setting('gateway_runtime.fallback_active')} AS fallback, ${ofSession('ended_at')} AS endedAt, ${ofSession('last_activity_at')} AS activeAt
      FROM sessions WHERE id = ? AND ${setting('_delegate_from')} IS NULL`,
  );
  const kind = rowKind((name, absent) => columnOr(columns.messages, name, absent));
  const canMark = columns.messages.includes('finish_reason');
  const rowsWhere = (test: string, limit: number) =>
    connection
      .prepare<[string, number], MessageRow>(
        `SELECT timestamp, ${kind} FROM messages WHERE session_id = ? AND timestamp ${test} ? ORDER BY timestamp DESC, id DESC LIMIT ${limit}`,
      )
      .raw();
  const recent = rowsWhere('>', CHAT_LIMITS.rows);
  const older = rowsWhere('<=', CHAT_LIMITS.deepestRows);
  const ifTable = <T>(table: Table, needs: string, sql: string) =>
    columns[table].includes(needs) ? connection.prepare<[string], T>(sql) : undefined;
  const lease = ifTable<Pick<Chat, 'leasedAt' | 'leasedUntil'>>(
    'session_turn_leases',
    'expires_at',
    `SELECT ifnull(${columnOr(columns.session_turn_leases, 'acquired_at')}, 0) AS leasedAt, expires_at AS leasedUntil
      FROM session_turn_leases WHERE conversation_id = ?`,
  );
  const outcomes = ifTable<string>(
    'session_admissions',
    'outcome',
    `SELECT outcome FROM session_admissions WHERE target_session_id = ? AND status = 'terminal'
      AND outcome IN ('completed', 'failed', 'interrupted') ORDER BY seq DESC LIMIT 50`,
  )?.pluck();
  const uses = ifTable<ModelUse>(
    'session_model_usage',
    'last_seen',
    `SELECT model, ifnull(${columnOr(columns.session_model_usage, 'billing_provider')}, '') AS provider, ifnull(api_call_count, 0) AS calls,
      ifnull(${columnOr(columns.session_model_usage, 'estimated_cost_usd')}, 0) AS cost, ifnull(first_seen, last_seen) AS firstAt, last_seen AS lastAt
      FROM session_model_usage WHERE session_id = ? AND ifnull(${columnOr(columns.session_model_usage, 'task')}, '') = '' AND last_seen IS NOT NULL LIMIT 50`,
  );

  function readRows(id: string, answersWanted: number): { rows: MessageRow[]; isCut: boolean } {
    const rows = recent.all(id, now - DAY);
    const isCut = rows.length === CHAT_LIMITS.rows;
    const least = rows.length + CHAT_LIMITS.olderRows;
    let messages = rows.filter(([, own]) => own === 'user').length;
    for (const row of isCut ? [] : older.iterate(id, now - DAY)) {
      rows.push(row);
      if (row[1] === 'user') messages++;
      if (rows.length >= least && messages > answersWanted) break;
    }
    return { rows: rows.reverse(), isCut };
  }

  return (id, answersWanted) => {
    const found = session.get(id);
    if (!found) return undefined;
    const { source, profile, model, key, isApp, fallback, endedAt, activeAt } = found;
    const { rows, isCut } = readRows(id, answersWanted);
    const ownUses = uses?.all(id) ?? [];
    const turns = turnsOf(rows, ownUses, canMark);
    const closed = turns.filter(({ end }) => end !== 'open').reverse();
    // A row with no error is of a failure or of /stop. Admissions have no time, so they are counted off from the end.
    const admitted = closed.some(({ end, failure }) => end === 'failed' && !failure) ? (outcomes?.all(id) ?? []) : [];
    for (const [position, turn] of closed.entries()) {
      if (turn.end !== 'failed' || turn.failure) continue;
      if (admitted[position] === 'interrupted') turn.end = 'interrupted';
      else if (admitted[position] === 'failed') turn.failure = 'unknown';
    }
    return {
      checksum: checksumOf(id),
      source: checksumOf(String(source)),
      key: typeof key === 'string' ? checksumOf(key) : undefined,
      isApp: isApp === 1,
      profile,
      model,
      isOnFallback: fallback === null ? null : fallback === 1,
      hasEnded: endedAt !== null,
      activeAt,
      ...lease?.get(id),
      turns,
      isCut: isCut && !isApp,
      uses: ownUses,
    };
  };
}

/** What waits outside any one chat's rows. */
function readWaiting(
  connection: Connection,
  columns: Columns,
): Pick<StoreChats, 'leasedUntil' | 'blocked' | 'delegations'> {
  const ask = (table: Table, needs: string[], sql: string): unknown =>
    hasAll(columns[table], ...needs) ? connection.prepare(sql).get() : undefined;
  const notOfAnother = (column: string): string =>
    `NOT EXISTS (SELECT 1 FROM sessions WHERE id = ${column} AND NOT ${IS_CHAT})`;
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
