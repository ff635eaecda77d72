import { refuseIfSchemaChanged } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { nowSeconds } from '../../system/time.js';
import { count, noteUse, usedAt } from './counters.js';
import { entryReader, type Entry } from './entries.js';
import { entriesOf, toRange, type Limits, type Pass, type UsageMemo } from './memo.js';
import { compareEntries, newSpend, SLACK_SECONDS } from './new-spend.js';
import { AFTER_ALL_IDS, rangeQueries } from './ranges.js';
import type { UsageSchema } from './schema.js';

const DIGESTED_PER_SNAPSHOT = 4000;

/** One snapshot's work: the ranges before `position` are unchanged, and the one there may have been read. */
interface Step {
  position: number;
  reading?: { entries: Entry[]; digest: string; splitAt: string | undefined };
}

export function stepper(
  connection: Connection,
  memo: UsageMemo,
  schema: UsageSchema,
  limits: Limits,
): (pass: Pass) => Step {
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

export function applyStep(memo: UsageMemo, pass: Pass, { position, reading }: Step): void {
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
  for (const entry of gone) if (usedAt(entry) > since) removedAt.set(entry.session, now);
  for (const change of changes) {
    const spent = newSpend(change, Math.max(since, removedAt.get(change.entry.session) ?? 0), now);
    if (spent) count(memo.counters, change.entry, spent);
  }
  noteUse(memo.counters, entries);

  const rest = splitAt === undefined ? [] : [toRange(splitAt, earlier.filter(isPastSplit), now)];
  memo.ranges.splice(position, 1, toRange(range.first, entries, now, digest), ...rest);
}
