import type { Stats } from 'node:fs';
import { lastingIdentity } from '../../system/files.js';
import type { Tally } from './tally.js';

/** Whether a store is still the one that was there before. Plain JSON, as the history holds it. */
export interface Lineage {
  file: string;
  writtenAt: number;
  newest: number | null;
  /** When it was last found replaced, copied over, or gone back to an earlier state. */
  rewrittenAt?: number;
  /** When a file was found in its place that has nothing from before its newest message, and the time of that. */
  lost?: { at: number; newest: number };
}

export function updateLineage(
  known: Lineage | undefined,
  stats: Stats,
  { oldest, newest }: Pick<Tally, 'oldest' | 'newest'>,
  now: number,
): Lineage {
  const { ctimeMs, mtimeMs } = stats;
  const lineage: Lineage = { file: lastingIdentity(stats, known?.file), writtenAt: mtimeMs, newest };
  if (!known) return lineage;
  const isAnother = known.file !== lineage.file;
  // A write sets both times alike, and `cp -p` sets one back. The newest Hermes parts them too, by a chmod at each open.
  const wasCopiedOver = mtimeMs !== known.writtenAt && ctimeMs !== mtimeMs && newest === known.newest;
  const wentBack = (newest ?? 0) < (known.newest ?? 0);
  // The clock may have been set back.
  lineage.rewrittenAt =
    isAnother || wasCopiedOver || wentBack ? now : known.rewrittenAt && Math.min(known.rewrittenAt, now);

  const lost = known.lost ?? (isAnother && known.newest !== null ? { at: now, newest: known.newest } : undefined);
  const replacedAgain = isAnother && known.newest !== null && (oldest ?? Infinity) > known.newest;
  if (lost && (oldest ?? Infinity) > lost.newest) lineage.lost = { ...lost, at: replacedAgain ? now : lost.at };
  return lineage;
}
