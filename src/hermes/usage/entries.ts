import type { Connection } from '../../sqlite/driver.js';
import { addAmounts, FIELDS, isNothing, tokensOf, type Amounts } from './amounts.js';
import { inRange, type IdRange } from './ranges.js';
import { AFTER_SPEND, amountsIn, finite, modelIn, spendColumns } from './rows.js';
import { columnOrNull, USAGE_TABLE, type UsageSchema } from './schema.js';
import { sessionColumns, sessionParser, type Run, type Session } from './sessions.js';
import { OTHER, type Spender } from './spenders.js';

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

/** Hermes's names are an open set, and any other counts as `other`. */
export const TASKS =
  'approval background_review compression curator flush_memories mcp session_search skills_hub title_generation vision web_extract'.split(
    ' ',
  );

/** Sums of the same costs in another order differ by less than this, in dollars. */
const ROUNDING = 1e-9;

/** Reads entries that add up as `hermes insights` does: every usage row, plus each session's positive excess. */
export function entryReader(connection: Connection, schema: UsageSchema): (range: IdRange) => Entry[] {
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
  const times = ['first_seen', 'last_seen', 'task'].map((name) => columnOrNull(columns, name));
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
