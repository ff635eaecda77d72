import { isDeepStrictEqual } from 'node:util';
import type { Connection } from '../../sqlite/connect.js';
import type { Inspection } from '../../sqlite/inspect.js';
import type { Reader } from '../../sqlite/observe.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { VERIFY_SECONDS } from '../store/counts.js';
import { showRecentPairs } from './counters.js';
import { dropOldEntries, newLedger, sizeFactor, type Ledger, type Limits, type Pass } from './ledger.js';
import { EMPTY_DIGEST } from './ranges.js';
import { readCookie, readUsageSchema } from './schema.js';
import { applyStep, stepper } from './step.js';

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
export function advanceLedger(ledger: Ledger, reader: Reader, stopAt: number, limits: Limits): boolean {
  const pass = reader.peek((connection) => joinPass(ledger, reader.seen, connection, limits));
  const { schema } = ledger;
  if (schema?.fields.length) {
    const takeStep = reader.peek((connection) => stepper(connection, ledger, schema, limits));
    do {
      // Nothing is kept until the snapshot has ended, since it may yet prove disturbed.
      const step = reader.snapshot(() => takeStep(pass));
      applyStep(ledger, pass, step);
    } while (pass.position < ledger.ranges.length && monotonicMs() < stopAt);
    dropOldEntries(ledger, limits.keptEntries);
    if (pass.position < ledger.ranges.length) return false;
  } else {
    ledger.ranges = newLedger().ranges;
  }

  ledger.ranges = ledger.ranges.filter(({ first, digest }) => digest !== EMPTY_DIGEST || first === '');
  if (pass.isFull) ledger.verifyAt = Infinity;
  else if (!pass.isUnchanged)
    ledger.verifyAt = Math.min(ledger.verifyAt, pass.startedAt + VERIFY_SECONDS * sizeFactor(ledger));
  if (pass.wentBack) ledger.countedUntil = pass.startedAt;
  Object.assign(ledger, { pass: undefined, fingerprint: pass.fingerprint, confirmedAt: pass.startedAt });
  showRecentPairs(ledger.counters);
  return true;
}

/** Goes on with the pass under way, unless this is another store than it began on. */
function joinPass(ledger: Ledger, { database, fingerprint }: Inspection, connection: Connection, limits: Limits): Pass {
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
  const isUnchanged = fingerprint !== undefined && fingerprint === ledger.fingerprint;
  const isFull = wentBack || now >= ledger.verifyAt || ledger.ranges.length <= limits.smallStoreRanges;
  Object.assign(ledger, { file, schema });
  return (ledger.pass = { position: 0, startedAt: now, fingerprint, isUnchanged, isFull, wentBack });
}
