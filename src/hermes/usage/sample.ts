import { refuseIfSchemaChanged } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import type { Inspection } from '../../sqlite/inspect.js';
import { observe, type Observation, type Reader } from '../../sqlite/observe.js';
import { lastingIdentity } from '../../system/files.js';
import { PAST, type OpenMemo } from '../../system/memo.js';
import { dayOf, monotonicMs, nowSeconds } from '../../system/time.js';
import { countGains, newCounters, noteUse, type Counters } from './counters.js';
import { batchReader, readUsageSchema, type Field, type UsageSchema } from './entries.js';
import { GainFinder, MAX_TOTALS, type StoreMarks } from './gains.js';
import { addGains, type Spending } from './spending.js';
import { addSummaries, summarise, type Summary } from './summary.js';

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

export interface UsageSample {
  usage: Usage;
  spending: Spending;
  counters: Counters;
  isFirstLook: boolean;
}

/** Undefined where there is no store, or it records no spend. */
export function sampleUsage(
  store: (Observation & { seen: Inspection }) | undefined,
  memo: OpenMemo,
  limits = LIMITS,
): UsageSample | undefined {
  const now = nowSeconds();
  const counted = memo<Counters>('counters');
  const counters = counted.value ?? newCounters();
  if (!store) {
    // So that the first calls in a new store count.
    countGains(counted.save(counters), [], now);
    return undefined;
  }
  const past = memo<Spending>(PAST);
  const { value: known, at: knownAt = 0 } = past;
  const summary = memo<Usage | undefined>('summary', 'report');
  // The past must have taken in the reading that the summary is of.
  const holds = !summary.value || (now < summary.value.expiresAt && knownAt >= (summary.at ?? 0));
  let spending: Spending | undefined;
  const usage = summary.reuse(store.seen.fingerprint, holds ? Infinity : 0, () => {
    const newFinder = (): GainFinder => new GainFinder(known, knownAt, now, limits.totals);
    const pass = readStore(store, counted.save(counters), limits, known?.store, newFinder);
    const { gains, look } = pass.finder.finish(pass.marks, pass.hasLostMessages);
    countGains(counters, gains, now);
    spending = addGains(known, look, gains, knownAt, now);
    const { fields } = pass.schema;
    return fields.length > 0 ? { ...addSummaries(pass.summaries), fields } : undefined;
  });
  // A day with no spend gets its row too.
  if (known && dayOf(knownAt) !== dayOf(now)) spending ??= addGains(known, known, [], knownAt, now);
  if (usage && spending) past.save(spending);
  else past.confirm();
  spending ??= known;
  return usage && spending && { usage, spending, counters, isFirstLook: !known };
}

/** One walk over all the sessions, in the order of their ids. */
interface Pass {
  schema: UsageSchema;
  marks: StoreMarks;
  hasLostMessages: boolean;
  /** Undefined once all have been read. */
  next: string | undefined;
  summaries: Summary[];
  finder: GainFinder;
}

function readStore(
  observation: Observation,
  counters: Counters,
  limits: typeof LIMITS,
  earlier: StoreMarks | undefined,
  newFinder: () => GainFinder,
): Pass {
  let begun: Pass | undefined;
  function takeTurn(reader: Reader): Pass {
    const stopAt = monotonicMs() + limits.turnMs;
    const { database } = reader.seen;
    const file = lastingIdentity(database, begun?.marks.file ?? earlier?.file);
    const schema = reader.peek(readUsageSchema);
    if (begun?.marks.file !== file || begun.marks.cookie !== schema.cookie) {
      const { lastMessage, hasLostMessages } = reader.peek((connection) => readMessages(connection, schema, earlier));
      const marks = { file, cookie: schema.cookie, lastMessage };
      const next = schema.fields.length > 0 ? '' : undefined;
      begun = { schema, marks, hasLostMessages, next, summaries: [], finder: newFinder() };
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
