import { COUNT, SHARE, words, YES_NO } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { series } from '../queries.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';
import { completenessGraph, coverageGraph } from './trends.js';

const indexes = tablePanel({
  title: 'Search indexes',
  description: "Stale and Rebuilding are Hermes's own markers. Blocks are storage, and say nothing of coverage.",
  rows: series('fts_documents'),
  columns: [
    { name: 'Index', key: 'index' },
    ...OWNER_COLUMNS,
    { name: 'Missing rows', expr: series('fts_missing_documents'), ...COUNT },
    { name: 'Complete', expr: series('fts_completeness_ratio'), ...SHARE },
    { name: 'Stale', expr: series('fts_stale'), ...YES_NO },
    { name: 'Rebuilding', expr: series('fts_rebuilding'), ...YES_NO },
    {
      name: 'Triggers',
      expr: series('fts_sync_triggers'),
      mappings: [words(Object.fromEntries([0, 1, 2, 3].map((count) => [count, `${count} of 3`])))],
    },
    { name: 'Blocks', expr: series('fts_blocks'), ...COUNT },
  ],
});

const documents = graphPanel({
  title: 'Search documents',
  description: 'In a rebuild that works, missing documents fall.',
  unit: 'short',
  lines: [
    [series('fts_documents'), '{{index}}'],
    [series('fts_expected_documents'), '{{index}} expected'],
    [series('fts_missing_documents'), '{{index}} missing'],
  ],
});

export const search: Section = {
  title: 'Search',
  strips: [
    [5, indexes],
    [8, coverageGraph(), completenessGraph(), documents],
  ],
};
