import { isDeepStrictEqual } from 'node:util';
import { readCookie, refuseIfSchemaChanged } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { inspect, statDatabase, type Inspection } from '../../sqlite/inspect.js';
import { observe, type Reader } from '../../sqlite/observe.js';
import { identity } from '../../system/files.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import { VERIFY_SECONDS } from '../store/counts.js';
import { compareEntries, count, newSpend, noteUse, showRecentPairs, SLACK_SECONDS, usedAt } from './counters.js';
import { entryReader, readUsageSchema, type Entry, type Field, type UsageSchema } from './entries.js';
import {
  AFTER_ALL_IDS,
  ageRanges,
  dropOldEntries,
  EMPTY_DIGEST,
  entriesOf,
  LIMITS,
  newUsageMemo,
  rangeQueries,
  sizeFactor,
  toRange,
  type Limits,
  type Pass,
  type UsageMemo,
} from './ranges.js';
import { addSummaries, type Summary } from './summary.js';

const PATIENCE_MS = 1000;

export interface Usage extends Summary {
  /** What the store records. */
  fields: Field[];
}

export interface SampleOptions {
  /** Throws where the store must be left alone. */
  checkAllowed: () => void;
  /** When the last reading was last confirmed, by finding the store unchanged. */
  confirmedAt?: number;
  limits?: Limits;
}

/** Undefined where there is no store, or it records no spend. After `unfinished`, call again with the same memo. */
export function sampleUsage(path: string, memo: UsageMemo, options: SampleOptions): Usage | 'unfinished' | undefined {
  const { checkAllowed, confirmedAt = 0, limits = LIMITS } = options;
  const now = nowSeconds();
  if (memo.confirmedAt !== undefined && !memo.pass) memo.confirmedAt = Math.max(memo.confirmedAt, confirmedAt);

  try {
    const files = statDatabase(path);
    if (!files) {
      // So that the first calls in a new store count.
      memo.confirmedAt = now;
      return undefined;
    }
    checkAllowed();
    const seen = inspect(files);
    ageRanges(memo, now);
    if (isUpToDate(memo, seen, now)) {
      memo.confirmedAt = now;
    } else {
      const stopAt = monotonicMs() + limits.turnMs * sizeFactor(memo);
      const observation = { path, mayLock: true, patienceMs: PATIENCE_MS, checkAllowed };
      if (!observe(observation, (reader) => updateMemo(memo, reader, stopAt, limits))) return 'unfinished';
      // The store changed after the first ranges were read.
      if (memo.fingerprint !== seen.fingerprint) holdsUntil(0);
    }
  } catch (error) {
    // The next sample may be long in coming, so it starts the pass again.
    if (memo.pass) memo.pass.position = 0;
    throw error;
  }

  const summary = addSummaries(memo.ranges.map((range) => range.summary));
  holdsUntil(Math.min(summary.expiresAt, memo.verifyAt));
  return memo.schema?.fields.length ? { ...summary, fields: memo.schema.fields } : undefined;
}

/** Whether the memo is still correct, so that the store need not be opened. */
function isUpToDate(memo: UsageMemo, { fingerprint }: Inspection, now: number): boolean {
  const isUnchanged = fingerprint !== undefined && fingerprint === memo.fingerprint;
  return (
    isUnchanged && !memo.pass && now < memo.verifyAt && memo.ranges.every(({ summary }) => now < summary.expiresAt)
  );
}

/** Brings the memo up to date. False if `stopAt` came first; the next call then goes on from there. */
function updateMemo(memo: UsageMemo, reader: Reader, stopAt: number, limits: Limits): boolean {
  const pass = reader.peek((connection) => startOrResumePass(memo, reader.seen, connection, limits));
  const { schema } = memo;
  if (schema?.fields.length) {
    const takeStep = reader.peek((connection) => stepper(connection, memo, schema, limits));
    do {
      // Nothing is kept until the snapshot has ended, since a concurrent write may still void it.
      const step = reader.snapshot(() => takeStep(pass));
      applyStep(memo, pass, step);
    } while (pass.position < memo.ranges.length && monotonicMs() < stopAt);
    dropOldEntries(memo, limits.keptEntries);
    if (pass.position < memo.ranges.length) return false;
  } else {
    memo.ranges = newUsageMemo().ranges;
  }

  memo.ranges = memo.ranges.filter(({ first, digest }) => digest !== EMPTY_DIGEST || first === '');
  if (pass.isFull) memo.verifyAt = Infinity;
  else if (!pass.isUnchanged)
    memo.verifyAt = Math.min(memo.verifyAt, pass.startedAt + VERIFY_SECONDS * sizeFactor(memo));
  if (pass.wentBack) memo.countedUntil = pass.startedAt;
  Object.assign(memo, { pass: undefined, fingerprint: pass.fingerprint, confirmedAt: pass.startedAt });
  showRecentPairs(memo.counters);
  return true;
}

/** Goes on with the pass under way, unless this is another store than it began on. */
function startOrResumePass(
  memo: UsageMemo,
  { database, fingerprint }: Inspection,
  connection: Connection,
  limits: Limits,
): Pass {
  const file = identity(database);
  const isSameStore = file === memo.file && readCookie(connection) === memo.schema?.cookie;
  if (isSameStore && memo.pass?.position) return memo.pass;
  // A copy over the same file may have another schema under the same cookie.
  const schema = readUsageSchema(connection);
  const isNew = !isSameStore || !isDeepStrictEqual(schema, memo.schema);
  const wentBack = isNew || !!memo.pass?.wentBack;

  const now = nowSeconds();
  // A clock that was set back must not keep new spend from counting.
  if (memo.countedUntil > now) memo.countedUntil = now;
  const isUnchanged = fingerprint !== undefined && fingerprint === memo.fingerprint;
  const isFull = wentBack || now >= memo.verifyAt || memo.ranges.length <= limits.smallStoreRanges;
  Object.assign(memo, { file, schema });
  return (memo.pass = { position: 0, startedAt: now, fingerprint, isUnchanged, isFull, wentBack });
}

const DIGESTED_PER_SNAPSHOT = 4000;

/** One snapshot's work: the ranges before `position` are unchanged, and the one there may have been read. */
interface Step {
  position: number;
  reading?: { entries: Entry[]; digest: string; splitAt: string | undefined };
}

function stepper(connection: Connection, memo: UsageMemo, schema: UsageSchema, limits: Limits): (pass: Pass) => Step {
  // Most pages are read once, and reusing a few buffers is faster than touching fresh memory.
  connection.pragma('cache_size = 32');
  const { digest, splitPoint } = rangeQueries(connection, schema);
  let readEntries: ReturnType<typeof entryReader> | undefined;

  return ({ position, isFull, isUnchanged }) => {
    refuseIfSchemaChanged(connection, schema.cookie);
    const { ranges } = memo;
    const now = nowSeconds();
    for (let digested = 0, range; (range = ranges[position]) && digested < DIGESTED_PER_SNAPSHOT; position++) {
      const ids = { first: range.first, end: ranges[position + 1]?.first ?? AFTER_ALL_IDS };
      const isDue = isFull || range.digest === undefined || range.summary.expiresAt <= now;
      if (!isDue && isUnchanged) continue;
      if (isDue || digest(ids) !== range.digest) {
        const sessions = Math.min(limits.mostSessions, limits.fewestSessions + Math.floor(ranges.length / 2));
        const splitAt = splitPoint(ids, sessions);
        const part = { ...ids, end: splitAt ?? ids.end };
        readEntries ??= entryReader(connection, schema);
        return { position, reading: { entries: readEntries(part), digest: digest(part), splitAt } };
      }
      digested += Math.max(range.size, limits.fewestSessions);
    }
    return { position };
  };
}

function applyStep(memo: UsageMemo, pass: Pass, { position, reading }: Step): void {
  const range = memo.ranges[position];
  pass.position = reading ? position + 1 : position;
  if (!reading || !range) return;

  const { entries, digest, splitAt } = reading;
  const now = nowSeconds();
  const earlier = entriesOf(range);
  const isPastSplit = ({ session }: Entry): boolean => splitAt !== undefined && session >= splitAt;
  const { changes, gone, wentBack } = compareEntries(
    earlier.filter((entry) => !isPastSplit(entry)),
    entries,
  );
  pass.wentBack ||= wentBack;
  // With no entries to compare, there is no telling what was counted already.
  const isStrict = pass.wentBack || (range.size > 0 && !range.packed);
  const { countedUntil, removedAt, confirmedAt = Infinity } = memo;
  const since = Math.max(countedUntil, confirmedAt - (isStrict ? 0 : SLACK_SECONDS));
  for (const [session, at] of removedAt) if (at < confirmedAt - SLACK_SECONDS) removedAt.delete(session);

  for (const change of changes) {
    const spent = newSpend(
      change,
      Math.max(since, change.before ? 0 : (removedAt.get(change.entry.session) ?? 0)),
      now,
    );
    if (spent) count(memo.counters, change.entry, spent);
  }
  for (const entry of gone) if (usedAt(entry) > since) removedAt.set(entry.session, now);
  noteUse(memo.counters, entries);

  const rest = splitAt === undefined ? [] : [toRange(splitAt, earlier.filter(isPastSplit), now)];
  memo.ranges.splice(position, 1, toRange(range.first, entries, now, digest), ...rest);
}
