import { refuseIfSchemaChanged } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { inspect, statDatabase } from '../../sqlite/inspect.js';
import { observe, type Observation, type Reader } from '../../sqlite/observe.js';
import { lastingIdentity } from '../../system/files.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import { countGains, newCounters, noteUse, type Counters } from './counters.js';
import { batchReader, readUsageSchema, type Field, type UsageSchema } from './entries.js';
import { GainFinder, MAX_TOTALS, type StoreMarks } from './gains.js';
import { addGains, type Spending } from './spending.js';
import { addSummaries, summarise, type Summary } from './summary.js';

const PATIENCE_MS = 1000;

export const LIMITS = {
  sessionsPerSnapshot: 200,
  /** A long pass closes the store this often. */
  turnMs: 150,
  totals: MAX_TOTALS,
};

export interface Usage extends Summary {
  /** What the store records. */
  fields: Field[];
}

/** What one process keeps between samples. */
export interface UsageMemo {
  counters: Counters;
  /** Of the store when `usage` was read. */
  fingerprint?: string;
  usage?: Usage;
}

export const newUsageMemo = (): UsageMemo => ({ counters: newCounters() });

export interface SampleOptions {
  /** Throws where the store must be left alone. */
  checkAllowed: () => void;
  /** What an earlier sample gave, and when that was last true. */
  known?: Spending;
  knownAt?: number;
  limits?: typeof LIMITS;
}

/** Undefined where there is no store, or it records no spend. */
export function sampleUsage(
  path: string,
  memo: UsageMemo,
  { checkAllowed, known, knownAt = 0, limits = LIMITS }: SampleOptions,
): { usage: Usage; spending: Spending } | undefined {
  const now = nowSeconds();
  const files = statDatabase(path);
  if (!files) {
    // So that the first calls in a new store count.
    countGains(memo.counters, [], now);
    return undefined;
  }
  checkAllowed();
  const { fingerprint } = inspect(files);
  if (
    known &&
    memo.usage &&
    fingerprint !== undefined &&
    fingerprint === memo.fingerprint &&
    now < memo.usage.expiresAt
  ) {
    holdsUntil(memo.usage.expiresAt);
    return { usage: memo.usage, spending: addGains(known, known, [], knownAt, now) };
  }

  const observation = { path, mayLock: true, patienceMs: PATIENCE_MS, checkAllowed };
  const pass = readStore(
    observation,
    memo,
    limits,
    known?.store,
    () => new GainFinder(known, knownAt, now, limits.totals),
  );
  const { gains, look } = pass.finder.finish(pass.marks, pass.hasLostMessages);
  countGains(memo.counters, gains, now);
  const { fields } = pass.schema;
  memo.fingerprint = pass.fingerprint;
  memo.usage = fields.length > 0 ? { ...addSummaries(pass.summaries), fields } : undefined;
  if (!memo.usage) return undefined;
  holdsUntil(memo.usage.expiresAt);
  return { usage: memo.usage, spending: addGains(known, look, gains, knownAt, now) };
}

/** One walk over all the sessions, in the order of their ids. */
interface Pass {
  schema: UsageSchema;
  fingerprint: string | undefined;
  marks: StoreMarks;
  hasLostMessages: boolean;
  /** Undefined once all have been read. */
  next: string | undefined;
  summaries: Summary[];
  finder: GainFinder;
}

function readStore(
  observation: Observation,
  { counters }: UsageMemo,
  limits: typeof LIMITS,
  earlier: StoreMarks | undefined,
  newFinder: () => GainFinder,
): Pass {
  let begun: Pass | undefined;
  function takeTurn(reader: Reader): Pass {
    const stopAt = monotonicMs() + limits.turnMs;
    const { database, fingerprint } = reader.seen;
    const file = lastingIdentity(database, begun?.marks.file ?? earlier?.file);
    const schema = reader.peek(readUsageSchema);
    if (begun?.marks.file !== file || begun.marks.cookie !== schema.cookie) {
      const { lastMessage, hasLostMessages } = reader.peek((connection) => readMessages(connection, schema, earlier));
      const marks = { file, cookie: schema.cookie, lastMessage };
      const next = schema.fields.length > 0 ? '' : undefined;
      begun = { schema, fingerprint, marks, hasLostMessages, next, summaries: [], finder: newFinder() };
    }
    const pass = begun;
    if (pass.next === undefined) return pass;
    const readBatch = reader.peek((connection) => batchReader(connection, schema, limits.sessionsPerSnapshot));
    do {
      const first: string = pass.next;
      // Nothing is kept until the snapshot has ended, since a concurrent write may still void it.
      const { entries, next } = reader.snapshot((connection) => {
        refuseIfSchemaChanged(connection, schema.cookie);
        return readBatch(first);
      });
      pass.summaries.push(summarise(entries, nowSeconds()));
      pass.finder.add(entries);
      noteUse(counters, entries);
      pass.next = next;
    } while (pass.next !== undefined && monotonicMs() < stopAt);
    return pass;
  }
  for (;;) {
    const pass = observe(observation, takeTurn);
    if (pass.next === undefined) return pass;
  }
}

/** A prune deletes messages too, but only a restore gives their ids out again. */
function readMessages(
  connection: Connection,
  { datesMessages, hasSequence }: UsageSchema,
  earlier: StoreMarks | undefined,
): Pick<StoreMarks, 'lastMessage'> & { hasLostMessages: boolean } {
  if (!datesMessages || !hasSequence) return { hasLostMessages: false };
  const [id, at] = earlier?.lastMessage ?? [0];
  const query = (sql: string) => connection.prepare<number[], [number, unknown]>(sql).raw();
  const [lastId] = query("SELECT seq, name FROM sqlite_sequence WHERE name = 'messages'").get() ?? [0];
  const [, timeNow] = query('SELECT rowid, timestamp + 0 FROM messages WHERE rowid = ?').get(id) ?? [id, at];
  return {
    lastMessage: query('SELECT rowid, timestamp + 0 FROM messages ORDER BY rowid DESC LIMIT 1').get(),
    hasLostMessages: lastId < id || timeNow !== at,
  };
}
