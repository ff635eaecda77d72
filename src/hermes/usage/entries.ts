import type { Connection } from '../../sqlite/connect.js';
import { SESSION_SOURCES } from '../store/overview.js';
import { COLUMNS, FIELDS, isNothing, TOKEN_KINDS, tokensOf, type Amounts } from './amounts.js';
import { inRange, type IdRange } from './ranges.js';
import { finite, lineageColumns, runFinder, type Run } from './runs.js';
import { columnOrNull, USAGE_TABLE, type UsageSchema } from './schema.js';

/** What one session spent on one model, or else its excess: what the session's own row holds beyond its usage rows. */
export interface Entry {
  session: string;
  model: string;
  isExcess?: true;
  source: string;
  startedAt: number;
  run: Run | undefined;
  /** When the first and the latest of this was spent. Undefined where it cannot be a call that Hermes just made. */
  firstSeen: number | undefined;
  lastSeen: number | undefined;
  amounts: Amounts;
}

export const MAX_MODEL_LENGTH = 100;
/** Sums of the same costs in another order differ by less than this, in dollars. */
const ROUNDING = 1e-9;

type Numbers = [number, number, number, number, number, number];
type SessionRow = [string, unknown, number, unknown, unknown, string, number, ...Numbers];
type UsageRow = [string, string, number | null, number | null, number, ...Numbers];

/** Reads entries that add up as `hermes insights` does: every usage row, plus each session's positive excess. */
export function entryReader(connection: Connection, schema: UsageSchema): (range: IdRange) => Entry[] {
  const sessions = connection.prepare<[IdRange], SessionRow>(sessionsSql(schema)).raw();
  const usage = schema.usage && connection.prepare<[IdRange], UsageRow>(usageSql(schema.usage)).raw();
  const findRun = runFinder(connection, schema);
  const lastMessage = schema.datesMessages
    ? connection.prepare(`SELECT ${finite('max(timestamp)')} FROM messages WHERE session_id = ?`).pluck()
    : undefined;

  return (range) => {
    const rowsBySession = new Map<string, UsageRow[]>();
    for (const row of usage?.all(range) ?? []) {
      if (!rowsBySession.get(row[0])?.push(row)) rowsBySession.set(row[0], [row]);
    }

    const entries: Entry[] = [];
    for (const [session, named, startedAt, parent, profile, model, isUnpriced, ...totals] of sessions.all(range)) {
      const source = SESSION_SOURCES.find((known) => known === named) ?? 'other';
      const run = findRun({ id: session, source, startedAt, parent, profile });
      const rows = rowsBySession.get(session);
      const excess = toAmounts(totals, 0);
      for (const [, model, first, last, unpriced, ...numbers] of rows ?? []) {
        const amounts = toAmounts(numbers, unpriced);
        entries.push({
          session,
          model,
          source,
          startedAt,
          run,
          firstSeen: first ?? startedAt,
          lastSeen: last ?? 0,
          amounts,
        });
        for (const field of FIELDS) excess[field] -= amounts[field];
      }

      for (const field of FIELDS) if (excess[field] < ROUNDING) excess[field] = 0;
      if (usage && isNothing(excess)) continue;
      if (isUnpriced) excess.unpriced = tokensOf(excess);
      // Beside a usage table, a new session with an excess was imported, and an excess over rows is never a new call.
      const firstSeen = usage ? undefined : startedAt;
      const lastSeen = rows ? undefined : Number(lastMessage?.get(session) ?? 0);
      entries.push({ session, model, isExcess: true, source, startedAt, run, firstSeen, lastSeen, amounts: excess });
    }
    return entries;
  };
}

function toAmounts([input, output, cache_read, cache_write, calls, cost]: Numbers, unpriced: number): Amounts {
  return { input, output, cache_read, cache_write, calls, cost, unpriced };
}

function sessionsSql(schema: UsageSchema): string {
  const { model, isUnpriced, amounts } = expressions(schema.sessions);
  return `SELECT ${lineageColumns(schema)}, ${model}, ${isUnpriced}, ${amounts.join()} FROM sessions WHERE ${inRange('id')}`;
}

function usageSql(columns: string[]): string {
  const { model, isUnpriced, amounts } = expressions(columns);
  const time = (name: string): string => `nullif(${finite(columnOrNull(columns, name))}, 0)`;
  const tokens = amounts.slice(0, TOKEN_KINDS.length).join(' + ');
  return `
    SELECT CAST(session_id AS TEXT), ${model}, min(${time('first_seen')}), max(${time('last_seen')}),
      total(iif(${isUnpriced}, ${tokens}, 0)), ${amounts.map((amount) => `total(${amount})`).join()}
    FROM ${USAGE_TABLE} WHERE ${inRange('session_id')} GROUP BY session_id, 2`;
}

function expressions(columns: string[]): { model: string; isUnpriced: string; amounts: string[] } {
  const column = (name: string): string => columnOrNull(columns, name);
  return {
    model: `ifnull(nullif(substr(CAST(${column('model')} AS TEXT), 1, ${MAX_MODEL_LENGTH}), ''), 'unknown')`,
    // The status is that of the latest call only, and auxiliary calls have none, so any cost at all shows a price.
    isUnpriced: `(${finite(column(COLUMNS.cost))} = 0
      AND ifnull(${column('cost_status')}, '') NOT IN ('estimated', 'actual', 'included')
      AND ${column('billing_mode')} IS NOT 'subscription_included')`,
    amounts: FIELDS.map((field) => finite(column(COLUMNS[field]))),
  };
}
