import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { columnOr, hasAll, readColumns } from '../store/columns.js';
import { SESSION_SOURCES } from '../store/overview.js';

export const TOKEN_KINDS = ['input', 'output', 'cache_read', 'cache_write'] as const;

/** What Hermes records, under the same column names for a session and for a usage row. */
export const COLUMNS = {
  input: 'input_tokens',
  output: 'output_tokens',
  cache_read: 'cache_read_tokens',
  cache_write: 'cache_write_tokens',
  calls: 'api_call_count',
  cost: 'estimated_cost_usd',
};
export type Field = keyof typeof COLUMNS;
export const FIELDS = Object.keys(COLUMNS) as Field[];

/** `unpriced` is how many of the tokens Hermes had no price for. */
export type Amounts = Record<Field | 'unpriced', number>;

export function noAmounts(): Amounts {
  return { input: 0, output: 0, cache_read: 0, cache_write: 0, calls: 0, cost: 0, unpriced: 0 };
}

/** Changes `total` in place. A `sign` of -1 subtracts. */
export function addAmounts(total: Amounts, more: Amounts, sign = 1): Amounts {
  total.input += sign * more.input;
  total.output += sign * more.output;
  total.cache_read += sign * more.cache_read;
  total.cache_write += sign * more.cache_write;
  total.calls += sign * more.calls;
  total.cost += sign * more.cost;
  total.unpriced += sign * more.unpriced;
  return total;
}

export function difference(later: Amounts, earlier: Amounts): Amounts {
  return addAmounts({ ...later }, earlier, -1);
}

export function tokensOf(amounts: Amounts): number {
  return amounts.input + amounts.output + amounts.cache_read + amounts.cache_write;
}

export function isNothing(amounts: Amounts): boolean {
  return FIELDS.every((field) => amounts[field] === 0);
}

export const OTHER = 'other';

export interface Spend {
  cost: number;
  tokens: number;
  unpricedTokens: number;
}

/** A model, a source or a job. */
export interface Spender extends Spend {
  name: string;
}

const USAGE_TABLE = 'session_model_usage';

/** The columns that this store has. */
export interface UsageSchema {
  cookie: number;
  /** What the store records. Empty where it records no spend. */
  fields: Field[];
  sessions: string[];
  /** Undefined before schema 20. */
  usage: string[] | undefined;
  datesMessages: boolean;
  hasAdmissions: boolean;
  hasSequence: boolean;
}

export function readUsageSchema(connection: Connection): UsageSchema {
  const { sessions, messages, [USAGE_TABLE]: usage, ...others } = readColumns(connection);
  const recordsSpend = hasAll(sessions, 'id', 'started_at', COLUMNS.input);
  return {
    cookie: readCookie(connection),
    fields: recordsSpend ? FIELDS.filter((field) => sessions.includes(COLUMNS[field])) : [],
    sessions,
    usage: usage.includes('session_id') ? usage : undefined,
    hasAdmissions: others.session_admissions.includes('target_session_id'),
    hasSequence: others.sqlite_sequence.length > 0,
    datesMessages: hasAll(messages, 'session_id', 'timestamp'),
  };
}

const MAX_MODEL_LENGTH = 100;

/** Rows of `sessions` and of the usage table are both read with these columns first. */
function spendColumns(columns: string[]): string {
  const column = (name: string): string => columnOr(columns, name);
  // The status is that of the latest call only, and auxiliary calls have none, so any cost at all shows a price too.
  const hasPrice = `${column('cost_status')} IN ('estimated', 'actual', 'included')
    OR ${column('billing_mode')} = 'subscription_included'`;
  return [...FIELDS.map((field) => column(COLUMNS[field])), hasPrice, column('model')].join();
}

/** Where a query's own columns begin. */
const AFTER_SPEND = FIELDS.length + 2;

function amountsIn(row: unknown[]): Amounts {
  const amounts = {
    input: finite(row[0]),
    output: finite(row[1]),
    cache_read: finite(row[2]),
    cache_write: finite(row[3]),
    calls: finite(row[4]),
    cost: finite(row[5]),
    unpriced: 0,
  };
  if (amounts.cost === 0 && !row[6]) amounts.unpriced = tokensOf(amounts);
  return amounts;
}

function modelIn(row: unknown[]): string {
  const model = row[7];
  return typeof model === 'string' && model ? model.slice(0, MAX_MODEL_LENGTH) : 'unknown';
}

/** SQLite lets any column hold anything. NULL, text, infinity and negative numbers count as 0. */
function finite(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < Number.MAX_SAFE_INTEGER ? value : 0;
}

/** Session ids from `first` up to, but without, `end`. */
interface IdRange {
  first: string;
  end: string | Buffer;
}

/** SQLite sorts any blob after all text. */
const AFTER_ALL_IDS = Buffer.from([0xff]);

const inRange = (column: string): string => `${column} >= :first AND ${column} < :end`;

/** One run of a cron job. */
export interface Run {
  job: string;
  /** The profile that Hermes noted. A multiplexed gateway keeps the runs of all its profiles in its own store. */
  profile: string | undefined;
  startedAt: number;
}

export interface Session {
  id: string;
  source: string;
  startedAt: number;
  /** The run that it is, or descends from as a subagent or through compression. */
  run: Run | undefined;
}

const KNOWN_SOURCES = new Set<unknown>(SESSION_SOURCES);
const RUN_ID = /^cron_(.{1,200})_\d{8}_\d{6}$/s;
/** The newest Hermes names a run by a hash, and notes its job where it admits the turn. */
const ADMITTED_RUNS = `SELECT target_session_id, request_id FROM session_admissions
  WHERE principal_id = 'cron-owner' AND target_session_id >= :first AND target_session_id < :end`;
const RUN_REQUEST = /^cron:(.{1,200}):[^:]*$/s;
/** Ends a loop of parents too. */
const MAX_ANCESTORS = 200;

function sessionColumns({ sessions }: UsageSchema): string {
  return ['id', 'source', 'started_at', 'parent_session_id', 'profile_name']
    .map((name) => columnOr(sessions, name))
    .join();
}

/** Makes a session of the values of `sessionColumns`, looking up its ancestors where it has any. */
function sessionParser(connection: Connection, schema: UsageSchema): (values: unknown[], range: IdRange) => Session {
  const admitted = schema.hasAdmissions
    ? connection.prepare<[IdRange], [string, unknown]>(ADMITTED_RUNS).raw()
    : undefined;
  let last: { range: IdRange; requests: Map<string, unknown> } | undefined;
  function admittedJob(id: string, range: IdRange): string | undefined {
    if (last?.range !== range) last = { range, requests: new Map(admitted?.all(range)) };
    return RUN_REQUEST.exec(String(last.requests.get(id)))?.[1];
  }
  const lookUp = connection
    .prepare<[string], unknown[]>(`SELECT ${sessionColumns(schema)} FROM sessions WHERE id = ?`)
    .raw();
  const runs = new Map<string, Run | undefined>();

  function runOf(id: string, depth: number): Run | undefined {
    if (!runs.has(id) && depth < MAX_ANCESTORS) {
      const values = lookUp.get(id);
      runs.set(id, values && parse(values, { first: id, end: `${id}\x01` }, depth + 1).run);
    }
    return runs.get(id);
  }

  function parse([key, source, start, parent, profile]: unknown[], range: IdRange, depth = 0): Session {
    const id = String(key);
    const startedAt = finite(start);
    const job = source === 'cron' ? (RUN_ID.exec(id)?.[1] ?? admittedJob(id, range)) : undefined;
    const inherited = !job && typeof parent === 'string' ? runOf(parent, depth) : undefined;
    const run = job ? { job, profile: typeof profile === 'string' ? profile : undefined, startedAt } : inherited;
    return { id, source: KNOWN_SOURCES.has(source) ? String(source) : 'other', startedAt, run };
  }
  return parse;
}

/** What one session spent on one model, or else its excess: what the session's own row holds beyond its usage rows. */
export interface Entry {
  session: string;
  model: string;
  isExcess: boolean;
  source: string;
  startedAt: number;
  run: Run | undefined;
  /** When the first and the latest of this was spent. Undefined where it cannot be a call that Hermes just made. */
  firstSeen: number | undefined;
  lastSeen: number | undefined;
  amounts: Amounts;
  /** The part of that which auxiliary calls spent. */
  tasks?: Spender[];
}

export function usedAt({ firstSeen = 0, lastSeen = 0, startedAt }: Entry): number {
  return Math.max(firstSeen, lastSeen, startedAt);
}

/** Hermes's names are an open set, and any other counts as `other`. */
export const TASKS =
  'approval background_review compression curator flush_memories mcp session_search skills_hub title_generation vision web_extract'.split(
    ' ',
  );

/** Sums of the same costs in another order differ by less than this, in dollars. */
const ROUNDING = 1e-9;

/** Reads the entries of this many sessions from an id on, and gives the id at which to go on. */
export function batchReader(
  connection: Connection,
  schema: UsageSchema,
  sessions: number,
): (first: string) => { entries: Entry[]; next: string | undefined } {
  // Most pages are read once, and reusing a few buffers is faster than touching fresh memory.
  connection.pragma('cache_size = 32');
  const idAfter = connection
    .prepare(`SELECT id FROM sessions WHERE id >= ? ORDER BY id LIMIT 1 OFFSET ${sessions}`)
    .pluck();
  const readEntries = entryReader(connection, schema);
  return (first) => {
    const found = idAfter.get(first);
    const next = typeof found === 'string' && found !== first ? found : undefined;
    return { entries: readEntries({ first, end: next ?? AFTER_ALL_IDS }), next };
  };
}

/** Reads entries that add up as `hermes insights` does: every usage row, plus each session's positive excess. */
function entryReader(connection: Connection, schema: UsageSchema): (range: IdRange) => Entry[] {
  const query = (sql: string) => connection.prepare<[IdRange], unknown[]>(sql).raw();
  const sessions = query(
    `SELECT ${spendColumns(schema.sessions)}, ${sessionColumns(schema)} FROM sessions WHERE ${inRange('id')}`,
  );
  const usage = schema.usage && query(usageSql(schema.usage));
  const toSession = sessionParser(connection, schema);
  const lastMessage = schema.datesMessages
    ? connection.prepare('SELECT max(timestamp) FROM messages WHERE session_id = ?').pluck()
    : undefined;

  return (range) => {
    const rowsBySession = new Map<unknown, unknown[][]>();
    for (const row of usage?.all(range) ?? []) {
      if (!rowsBySession.get(row[AFTER_SPEND])?.push(row)) rowsBySession.set(row[AFTER_SPEND], [row]);
    }

    const entries: Entry[] = [];
    for (const row of sessions.all(range)) {
      const session = toSession(row.slice(AFTER_SPEND), range);
      const byModel = usageEntries(session, rowsBySession.get(session.id) ?? []);
      for (const entry of byModel) entries.push(entry);
      const amounts = excessOver(byModel, amountsIn(row));
      if (usage && isNothing(amounts)) continue;

      // Beside a usage table, a new session with an excess was imported, and an excess over rows is never a new call.
      const { id, source, startedAt, run } = session;
      const firstSeen = usage ? undefined : startedAt;
      const lastSeen = byModel.length > 0 ? undefined : finite(lastMessage?.get(id));
      entries.push({
        session: id,
        model: modelIn(row),
        isExcess: true,
        source,
        startedAt,
        run,
        firstSeen,
        lastSeen,
        amounts,
      });
    }
    return entries;
  };
}

function usageSql(columns: string[]): string {
  const times = ['first_seen', 'last_seen', 'task'].map((name) => columnOr(columns, name));
  return `SELECT ${spendColumns(columns)}, session_id, ${times.join()} FROM ${USAGE_TABLE} WHERE ${inRange('session_id')}`;
}

/** Rows are added up here, as GROUP BY takes SQLite three times as long. */
function usageEntries({ id, source, startedAt, run }: Session, rows: unknown[][]): Entry[] {
  const byModel = new Map<string, Entry & { firstSeen: number; lastSeen: number }>();
  for (const row of rows) {
    const model = modelIn(row);
    const amounts = amountsIn(row);
    const firstSeen = finite(row[AFTER_SPEND + 1]) || startedAt;
    const lastSeen = finite(row[AFTER_SPEND + 2]);
    const task = row[AFTER_SPEND + 3];
    const name = TASKS.find((known) => known === task) ?? OTHER;
    const tasks = task
      ? [{ name, cost: amounts.cost, tokens: tokensOf(amounts), unpricedTokens: amounts.unpriced }]
      : undefined;
    const entry = byModel.get(model);
    if (entry) {
      addAmounts(entry.amounts, amounts);
      if (tasks) (entry.tasks ??= []).push(...tasks);
      entry.firstSeen = Math.min(entry.firstSeen, firstSeen);
      entry.lastSeen = Math.max(entry.lastSeen, lastSeen);
    } else {
      byModel.set(model, {
        session: id,
        model,
        isExcess: false,
        source,
        startedAt,
        run,
        firstSeen,
        lastSeen,
        amounts,
        tasks,
      });
    }
  }
  return [...byModel.values()];
}

function excessOver(entries: Entry[], totals: Amounts): Amounts {
  const isUnpriced = totals.unpriced > 0;
  for (const { amounts } of entries) addAmounts(totals, amounts, -1);
  for (const field of FIELDS) if (totals[field] < ROUNDING) totals[field] = 0;
  totals.unpriced = isUnpriced ? tokensOf(totals) : 0;
  return totals;
}
