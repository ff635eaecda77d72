import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../../sqlite/connect.js';
import type { Inspection } from '../../sqlite/inspect.js';
import type { Reader } from '../../sqlite/observe.js';
import { Failure } from '../../system/failure.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { VERIFY_SECONDS } from '../store/counts.js';
import { count, noteUse, showRecentPairs } from './counters.js';
import { entryReader, type Entry } from './entries.js';
import { dropOldEntries, entriesOf, MAX_KEPT_ENTRIES, newLedger, toRange, type Ledger, type Pass } from './ledger.js';
import { compareEntries, newSpend, SLACK_SECONDS } from './new-spend.js';
import { AFTER_ALL_IDS, EMPTY_DIGEST, rangeQueries } from './ranges.js';
import { readCookie, readUsageSchema, type UsageSchema } from './schema.js';

export const LIMITS = {
  /** Ranges start at this many sessions, and grow with the store up to the second figure. */
  fewestSessions: 16,
  mostSessions: 256,
  /** A store of this many ranges is read whole whenever it changes. */
  smallStoreRanges: 4,
  keptEntries: MAX_KEPT_ENTRIES,
  /** A long pass stops this often, to close the store and let other profiles have a turn. */
  turnMs: 150,
};
const DIGESTED_PER_SNAPSHOT = 4000;

/** One snapshot's work: the ranges before `position` are unchanged, and the one there may have been read. */
interface Step {
  position: number;
  reading?: { entries: Entry[]; digest: string; splitAt: string | undefined };
}

/** Whether the ledger holds as it is, so that the store need not be opened. */
export function isCurrent(ledger: Ledger, { fingerprint }: Inspection, now: number): boolean {
  const isUnchanged = fingerprint !== undefined && fingerprint === ledger.fingerprint;
  return (
    isUnchanged &&
    !ledger.pass &&
    now < ledger.verifyAt &&
    ledger.ranges.every(({ summary }) => now < summary.expiresAt)
  );
}

/** Brings the ledger up to date. False if `stopAt` came first; the next call then goes on from there. */
export function advanceLedger(ledger: Ledger, reader: Reader, stopAt: number, limits = LIMITS): boolean {
  const pass = reader.peek((connection) => joinPass(ledger, reader.seen, connection, limits));
  const { schema } = ledger;
  if (schema?.fields.length) {
    const takeStep = reader.peek((connection) => stepper(connection, ledger, schema, limits));
    do {
      // Nothing is kept until the snapshot has ended, since it may yet prove disturbed.
      applyStep(
        ledger,
        pass,
        reader.snapshot(() => takeStep(pass)),
      );
    } while (pass.position < ledger.ranges.length && monotonicMs() < stopAt);
    dropOldEntries(ledger, limits.keptEntries);
    if (pass.position < ledger.ranges.length) return false;
  } else {
    ledger.ranges = newLedger().ranges;
  }

  ledger.ranges = ledger.ranges.filter(({ first, digest }) => digest !== EMPTY_DIGEST || first === '');
  ledger.verifyAt = pass.isFull ? Infinity : Math.min(ledger.verifyAt, pass.startedAt + VERIFY_SECONDS);
  if (pass.wentBack) ledger.countedUntil = pass.startedAt;
  Object.assign(ledger, { pass: undefined, fingerprint: pass.fingerprint, confirmedAt: pass.startedAt });
  showRecentPairs(ledger.counters);
  return true;
}

/** Goes on with the pass under way, unless this is another store than it began on. */
function joinPass(
  ledger: Ledger,
  { database, fingerprint }: Inspection,
  connection: Connection,
  limits: typeof LIMITS,
): Pass {
  const file = `${database.dev}:${database.ino}:${database.birthtimeMs}`;
  const isSameStore = file === ledger.file && readCookie(connection) === ledger.schema?.cookie;
  if (isSameStore && ledger.pass?.position) return ledger.pass;
  // A copy over the same file may have another schema under the same cookie.
  const schema = readUsageSchema(connection);
  const isNew = !isSameStore || !isDeepStrictEqual(schema, ledger.schema);
  const wentBack = isNew || !!ledger.pass?.wentBack;

  const now = nowSeconds();
  // A clock that was set back must not keep new spend from counting.
  if (ledger.countedUntil > now) ledger.countedUntil = now;
  const isFull = wentBack || now >= ledger.verifyAt || ledger.ranges.length <= limits.smallStoreRanges;
  Object.assign(ledger, { file, schema });
  return (ledger.pass = { position: 0, startedAt: now, fingerprint, isFull, wentBack });
}

function stepper(
  connection: Connection,
  ledger: Ledger,
  schema: UsageSchema,
  limits: typeof LIMITS,
): (pass: Pass) => Step {
  // Most pages are read once, and reusing a few buffers is faster than touching fresh memory.
  connection.pragma('cache_size = 32');
  const { digest, splitPoint } = rangeQueries(connection, schema);
  let readEntries: ReturnType<typeof entryReader> | undefined;

  return ({ position, isFull }) => {
    if (readCookie(connection) !== schema.cookie) {
      throw new Failure('busy', 'the store was vacuumed or migrated while it was read');
    }
    const { ranges } = ledger;
    const now = nowSeconds();
    for (let digested = 0, range; (range = ranges[position]) && digested < DIGESTED_PER_SNAPSHOT; position++) {
      const ids = { first: range.first, end: ranges[position + 1]?.first ?? AFTER_ALL_IDS };
      if (isFull || range.digest === undefined || range.summary.expiresAt <= now || digest(ids) !== range.digest) {
        const splitAt = splitPoint(
          ids,
          Math.min(limits.mostSessions, limits.fewestSessions + Math.floor(ranges.length / 2)),
        );
        const part = { ...ids, end: splitAt ?? ids.end };
        readEntries ??= entryReader(connection, schema);
        return { position, reading: { entries: readEntries(part), digest: digest(part), splitAt } };
      }
      digested += Math.max(range.size, limits.fewestSessions);
    }
    return { position };
  };
}

function applyStep(ledger: Ledger, pass: Pass, { position, reading }: Step): void {
  const range = ledger.ranges[position];
  pass.position = reading ? position + 1 : position;
  if (!reading || !range) return;

  const { entries, digest, splitAt } = reading;
  const now = nowSeconds();
  const earlier = entriesOf(range);
  const isPastSplit = ({ session }: Entry): boolean => splitAt !== undefined && session >= splitAt;
  const { changes, wentBack } = compareEntries(
    earlier.filter((entry) => !isPastSplit(entry)),
    entries,
  );
  // With no entries to compare, there is no telling what was counted already.
  pass.wentBack ||= wentBack || (range.size > 0 && !range.packed);
  const { countedUntil, confirmedAt = Infinity } = ledger;
  const since = Math.max(countedUntil, confirmedAt - (pass.wentBack ? 0 : SLACK_SECONDS));
  for (const change of changes) {
    const spent = newSpend(change, since, now);
    if (spent) count(ledger.counters, change.entry, spent);
  }
  noteUse(ledger.counters, entries);

  const rest = splitAt === undefined ? [] : [toRange(splitAt, earlier.filter(isPastSplit), now)];
  ledger.ranges.splice(position, 1, toRange(range.first, entries, now, digest), ...rest);
}
