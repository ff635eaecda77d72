import { REASONS, type Reason } from '../../system/failure.js';
import { formatCount } from '../format.js';
import { THRESHOLDS } from '../thresholds.js';
import type { Subject } from './finding.js';

export const UNREADABLE_REASONS: Reason[] = ['corrupt', 'not_sqlite', 'empty', 'permission'];

export function checkCollectors({ figures, hermes, found }: Subject): void {
  for (const { collector, fault } of figures.results) {
    if (!fault || fault.reason === 'paused') continue;
    const { reason, message } = fault;
    if (['store', 'discovery'].includes(collector) && UNREADABLE_REASONS.includes(reason)) {
      const next =
        reason === 'permission'
          ? REASONS.permission
          : `Stop Hermes, copy the profile's folder, and run "${hermes} sessions repair --check-only".`;
      found('HermesStoreUnreadable', 'page', `The store cannot be read: ${message}.`, next);
    } else {
      found(
        'HermesCollectorFailing',
        'warning',
        `The ${collector} collector fails (${reason}): ${message}.`,
        `${REASONS[reason]} Its figures are absent until that ends.`,
      );
    }
  }
}

export function checkHost({ host, now, found }: Subject): void {
  const behind = host.get('commits_behind');
  if (behind > THRESHOLDS.commitsBehind)
    found(
      'HermesVersionDrift',
      'warning',
      `Hermes is ${formatCount(behind)} commits behind.`,
      'Run "hermes update" at a quiet time.',
    );

  const isKnown = behind >= 0 && now - host.get('update_check_timestamp_seconds') <= THRESHOLDS.versionEvidenceSeconds;
  if (!isKnown && host.results.some(({ collector }) => collector === 'version')) {
    found(
      'HermesVersionUnknown',
      'info',
      'Nothing from the last 48 hours says how far Hermes is behind.',
      'Run "hermes --version", or turn on --upstream.check.',
    );
  }
  if (host.get('openclaw_state', { state: 'abandoned' }) === 1) {
    found(
      'HermesOpenClawAbandoned',
      'info',
      'An OpenClaw folder has no config and no database.',
      'Archive the folder, and drop any health check that watches it.',
    );
  }
}
