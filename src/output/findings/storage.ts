import { sum } from '../../system/values.js';
import { formatBytes, formatCount, formatRatio } from '../format.js';
import { THRESHOLDS } from '../thresholds.js';
import type { Subject } from './finding.js';

export function checkWal({ figures, hermes, found }: Subject): void {
  const [bytes, frames] = [figures.get('store_wal_size_bytes'), figures.get('store_wal_frames')];
  const backlog = frames - figures.get('store_wal_checkpointed_frames');
  const blockers = figures.results.flatMap(({ notes }) => notes.blockingReaders ?? []);
  const isStalled = frames > THRESHOLDS.walStalledFrames && backlog > 0 && blockers.length > 0;
  const restart =
    'Stop every Hermes process on this profile once; the last to close removes the file. Never delete it by hand.';

  if (isStalled) {
    const who = blockers.map(({ pid, command }) => `pid ${pid} (${command})`).join(', ');
    const summary = `${formatCount(backlog)} of ${formatCount(frames)} WAL frames cannot be checkpointed: ${who} holds a read open.`;
    found('HermesWalCheckpointStalled', 'page', summary, 'End or restart that process. Never delete the WAL.');
  }
  if (bytes > THRESHOLDS.walOversizedBytes)
    found('HermesWalOversized', 'page', `The WAL is ${formatBytes(bytes)}.`, restart);
  if (bytes >= THRESHOLDS.walPinnedBytes) {
    const state = isStalled
      ? 'checkpoints are stalled'
      : Number.isNaN(frames)
        ? 'its state is unknown'
        : 'no reader is seen to stall its checkpoints';
    found(
      'HermesWalPinned',
      'page',
      `The WAL is at ${formatBytes(bytes)}, and ${state}.`,
      `A healthy WAL can rest at 64 MiB. ${restart}`,
    );
  }
  if (figures.get('store_deleted_wal_holders') > 0) {
    found(
      'HermesDeletedWalHeld',
      'page',
      'A process holds a deleted WAL, and Hermes refuses to open the store meanwhile.',
      `Stop every process that "${hermes} doctor" lists, then start Hermes again.`,
    );
  }
}

export function checkSize({ figures, hermes, found }: Subject): void {
  const bytes = figures.get('store_size_bytes');
  if (!(bytes > THRESHOLDS.storeLargeBytes)) return;
  const size = formatBytes(bytes);
  found(
    'HermesStoreLarge',
    bytes > THRESHOLDS.storeCriticalBytes ? 'critical' : 'warning',
    `The store is ${size}.`,
    `See what "${hermes} sessions prune --dry-run" would remove.`,
  );

  const indexShare =
    sum(figures.all('store_part_bytes').map(({ value, labels }) => (labels.part?.startsWith('fts_') ? value : 0))) /
    bytes;
  if (indexShare > THRESHOLDS.indexShare) {
    found(
      'HermesIndexShareHigh',
      'warning',
      `Search indexes take ${formatRatio(indexShare)} of ${size}.`,
      `Stop Hermes and run "${hermes} sessions optimize-storage".`,
    );
  }
  const freeShare = figures.get('store_free_bytes') / bytes;
  if (freeShare > THRESHOLDS.freeShare) {
    found(
      'HermesFreePagesHigh',
      'warning',
      `Free pages take ${formatRatio(freeShare)} of ${size}.`,
      `Stop Hermes and run "${hermes} sessions optimize".`,
    );
  }
}

export function checkDamage({ figures, hermes, found }: Subject): void {
  if (figures.get('store_integrity_ok', { part: 'data' }) === 0) {
    found(
      'HermesStoreDamaged',
      'page',
      'SQLite finds damage in the store.',
      `Stop Hermes, copy the profile's folder, and run "${hermes} sessions repair --check-only".`,
    );
  }
}
