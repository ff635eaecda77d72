import { inspect, statDatabase } from '../../sqlite/inspect.js';
import { observe } from '../../sqlite/observe.js';
import { monotonicMs, nowSeconds } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import type { Field } from './amounts.js';
import { ageRanges, LIMITS, sizeFactor, type UsageMemo, type Limits } from './memo.js';
import { updateMemo, isUpToDate } from './pass.js';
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
