import type { Fault } from '../collectors/collector.js';
import type { Reason } from '../system/failure.js';
import { MINUTE } from '../system/time.js';

/** What each kind of fault means for a job's figures and its next run. */

const isOneOf =
  (...reasons: Reason[]) =>
  (fault: Fault | undefined): boolean =>
    fault !== undefined && reasons.includes(fault.reason);

/** Says nothing against the last good figures, which stay. */
export const isPassing = isOneOf('busy', 'paused');
/** Cost a child its life. */
export const isFatal = isOneOf('timeout', 'crashed');
const isInFiles = isOneOf('paused', 'empty', 'not_sqlite', 'corrupt', 'invalid', 'too_large');

/** Whether the same files would give the same outcome again. */
export function restsOnFiles(fault: Fault | undefined): boolean {
  return !fault || isInFiles(fault);
}

export function secondsToNextRun(last: {
  fault: Fault | undefined;
  interval: number;
  fatalStreak: number;
  hasFigures: boolean;
}): number {
  const { fault, interval, fatalStreak, hasFigures } = last;
  if (!fault) return interval;
  // Killing the same work again and again costs a whole deadline each time.
  if (fatalStreak > 1) return Math.max(interval, Math.min(MINUTE, 2 ** (fatalStreak - 2)));
  if (isPassing(fault) || fault.reason === 'crashed') return Math.min(interval, hasFigures ? MINUTE : 10);
  return Math.min(interval, 5 * MINUTE);
}
