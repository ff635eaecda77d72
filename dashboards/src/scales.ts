import { defaultOf } from '../../src/checks/catalogue/index.js';
import type { Scale } from './panels.js';

/** The alerts' thresholds as colours. Red is a page or `level="critical"`, and orange a warning. */
export const SCALES = {
  size: ['green', [defaultOf('store-large'), 'orange'], [defaultOf('store-critical'), 'red']],
  wal: ['green', [defaultOf('wal-pinned'), 'red']],
  walFrames: ['green', [defaultOf('wal-stalled-frames'), 'red']],
  coverage: ['red', [defaultOf('coverage-very-thin'), 'orange'], [defaultOf('coverage-thin'), 'green']],
  completeness: ['red', [defaultOf('index-completeness'), 'green']],
  memory: ['green', [defaultOf('memory-percent'), 'orange']],
  commitsBehind: ['green', [defaultOf('commits-behind') + 1, 'orange']],
  indexShare: ['green', [defaultOf('index-share'), 'orange']],
  ticker: ['green', [defaultOf('ticker-silent'), 'red']],
  overdue: ['orange', [-defaultOf('job-overdue'), 'text']],
  anyIsBad: ['green', [1, 'red']],
  anyWarns: ['green', [1, 'orange']],
  noneIsBad: ['red', [1, 'green']],
  noneWarns: ['orange', [1, 'green']],
} satisfies Record<string, Scale>;
