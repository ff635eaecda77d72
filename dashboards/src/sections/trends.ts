import { BYTES, COUNT, SHARE } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { statPanel, type PanelBuilder } from '../panels.js';
import { highest, lowest, MOST_LINES, series } from '../queries.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';

/** The figures of stores and memory, for a whole fleet. */

const SIZE = series('store_size_bytes');
const WAL = series('store_wal_size_bytes');
const MESSAGES = series('messages');
const COVERAGE = series('trigram_coverage_ratio');
const MEMORY = series('memory_used_percent');
/** The CJK index is optional, and may rightly be partial. */
const COMPLETENESS = series('fts_completeness_ratio', 'index!="cjk"');

const HIGHEST = `The ${MOST_LINES} highest are drawn.`;
const LOWEST = `The ${MOST_LINES} lowest are drawn.`;

export const sizeGraph = (): PanelBuilder =>
  graphPanel({
    title: 'Store size',
    description: `Size of state.db. ${HIGHEST}`,
    unit: 'bytes',
    lines: [[highest(SIZE)]],
    limits: ['store-large', 'store-critical'],
  });

export const walGraph = (): PanelBuilder =>
  graphPanel({
    title: 'WAL size',
    description: `A WAL that rests on 64 MiB was cut back by a checkpoint; one that climbs past it is starved. ${HIGHEST}`,
    unit: 'bytes',
    lines: [[highest(WAL)]],
    limits: ['wal-pinned'],
  });

export const coverageGraph = (): PanelBuilder =>
  graphPanel({
    title: 'Trigram coverage',
    description: `How much of the conversation substring search can see. Over 100% is normal. It has no one limit, since low can be by design. ${LOWEST}`,
    unit: 'percentunit',
    lines: [[lowest(COVERAGE)]],
  });

export const completenessGraph = (): PanelBuilder =>
  graphPanel({
    title: 'Index completeness',
    description: `The share of its intended rows that an index holds. ${LOWEST}`,
    unit: 'percentunit',
    lines: [[lowest(COMPLETENESS), '{{index}}']],
    limits: ['index-completeness'],
  });

export const memoryGraph = (): PanelBuilder =>
  graphPanel({
    title: 'Memory used',
    description: `Each file against its own limit. Hermes refuses a write that would pass 100%. ${HIGHEST}`,
    unit: 'percent',
    lines: [[highest(MEMORY), '{{file}}']],
    limits: ['memory-percent'],
  });

export const storeTotals = (): PanelBuilder[] => [
  statPanel({ title: 'Stored', description: 'The chosen stores together.', expr: `sum(${SIZE})`, ...BYTES }),
  statPanel({ title: 'Messages', description: 'Messages in those stores.', expr: `sum(${MESSAGES})`, ...COUNT }),
  statPanel({
    title: 'Worst index',
    description: 'The lowest completeness of any word or trigram index.',
    expr: `min(${COMPLETENESS})`,
    ...SHARE,
  }),
];

const figuresTable = tablePanel({
  title: 'Figures',
  description:
    'Largest store first. Complete is the worse of the word and trigram indexes, and Memory the fuller file.',
  rows: series('profile_info'),
  columns: [
    ...OWNER_COLUMNS,
    { name: 'Size', expr: SIZE, ...BYTES },
    { name: 'WAL', expr: WAL, ...BYTES },
    { name: 'Messages', expr: MESSAGES, ...COUNT },
    { name: 'Compacted', expr: series('compacted_ratio'), ...SHARE },
    { name: 'Coverage', expr: COVERAGE, ...SHARE },
    { name: 'Complete', expr: `min without (index) (${COMPLETENESS})`, ...SHARE },
    { name: 'Memory', expr: MEMORY, unit: 'percent', decimals: 0 },
  ],
});

export const trends: Section = {
  title: 'Stores and memory',
  strips: [
    [3, ...storeTotals()],
    [10, figuresTable],
    [8, sizeGraph(), walGraph()],
    [8, coverageGraph(), completenessGraph()],
    [
      8,
      graphPanel({
        title: 'Compacted ratio',
        description: `Compaction adds rows and frees no disk, so a low share is no fault. ${HIGHEST}`,
        unit: 'percentunit',
        lines: [[highest(series('compacted_ratio'))]],
      }),
      graphPanel({
        title: 'Message volume',
        description: `Rows of the messages table. Pruning lowers it. ${HIGHEST}`,
        unit: 'short',
        lines: [[highest(MESSAGES)]],
      }),
      memoryGraph(),
    ],
  ],
};
