import { THRESHOLDS } from '../../src/output/thresholds.js';
import type { Scale } from './panels.js';

/** The alerts' thresholds as colours. Red is a page or `level="critical"`, and orange a warning. */
export const SCALES = {
  size: ['green', [THRESHOLDS.storeLargeBytes, 'orange'], [THRESHOLDS.storeCriticalBytes, 'red']],
  wal: ['green', [THRESHOLDS.walPinnedBytes, 'red']],
  walFrames: ['green', [THRESHOLDS.walStalledFrames, 'red']],
  coverage: ['red', [THRESHOLDS.coverageByDesignPage, 'orange'], [THRESHOLDS.coverageByDesignWarning, 'green']],
  completeness: ['red', [THRESHOLDS.completeness, 'green']],
  memory: ['green', [THRESHOLDS.memoryPercent, 'orange']],
  commitsBehind: ['green', [THRESHOLDS.commitsBehind + 1, 'orange']],
  indexShare: ['green', [THRESHOLDS.indexShare, 'orange']],
  ticker: ['green', [THRESHOLDS.tickerStaleSeconds, 'red']],
  overdue: ['orange', [-THRESHOLDS.jobOverdueSeconds, 'text']],
  anyIsBad: ['green', [1, 'red']],
  anyWarns: ['green', [1, 'orange']],
  noneIsBad: ['red', [1, 'green']],
  noneWarns: ['orange', [1, 'green']],
} satisfies Record<string, Scale>;
