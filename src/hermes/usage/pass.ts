import { isDeepStrictEqual } from 'node:util';
import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import type { Inspection } from '../../sqlite/inspect.js';
import type { Reader } from '../../sqlite/observe.js';
import { identity } from '../../system/files.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { VERIFY_SECONDS } from '../store/counts.js';
import { showRecentPairs } from './counters.js';
import { dropOldEntries, newUsageMemo, sizeFactor, type Limits, type Pass, type UsageMemo } from './memo.js';
import { EMPTY_DIGEST } from './ranges.js';
import { readUsageSchema } from './schema.js';
import { applyStep, stepper } from './step.js';

/** Whether the memo is still correct, so that the store need not be opened. */
export function isUpToDate(memo: UsageMemo, { fingerprint }: Inspection, now: number): boolean {
  const isUnchanged = fingerprint !== undefined && fingerprint === memo.fingerprint;
  return (
    isUnchanged && !memo.pass && now < memo.verifyAt && memo.ranges.every(({ summary }) => now < summary.expiresAt)
  );
}

/** Brings the memo up to date. False if `stopAt` came first; the next call then goes on from there. */
export function updateMemo(memo: UsageMemo, reader: Reader, stopAt: number, limits: Limits): boolean {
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
