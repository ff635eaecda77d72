import { COUNT, moment, named } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { statPanel } from '../panels.js';
import { series } from '../queries.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';
import { sizeGraph, storeTotals, walGraph } from './trends.js';

const SIZE = series('store_size_bytes');
const SOUND = named('damaged', 'sound');

const lastMessage = statPanel({
  title: 'Last message',
  description: 'The newest message in the chosen stores.',
  ...moment(`max(${series('newest_message_timestamp_seconds')})`),
});

const upkeep = tablePanel({
  title: 'Upkeep',
  description: 'Data and Search data need --collector.integrity. Quarantined is when Hermes last set a store aside.',
  rows: series('profile_info'),
  columns: [
    ...OWNER_COLUMNS,
    { name: 'Store', expr: series('store_missing'), ...named('present', 'missing') },
    { name: 'Data', expr: series('store_integrity_ok', 'part="data"'), ...SOUND },
    { name: 'Search data', expr: series('store_integrity_ok', 'part="fts"'), ...SOUND },
    { name: 'Schema', expr: series('store_schema_version'), ...COUNT },
    { name: 'Last prune', ...moment(series('maintenance_timestamp_seconds', 'task="prune"')) },
    { name: 'Last vacuum', ...moment(series('maintenance_timestamp_seconds', 'task="vacuum"')) },
    { name: 'Quarantined', ...moment(series('store_quarantine_timestamp_seconds')) },
  ],
});

const bytes = [
  graphPanel({
    title: 'Where the bytes are',
    description: 'Much free space calls for VACUUM, and large indexes for optimize-storage. Parts are measured hourly.',
    unit: 'bytes',
    lines: [
      [series('store_part_bytes'), '{{part}}'],
      [series('store_free_bytes'), 'free'],
      [series('store_backup_bytes'), 'backups'],
    ],
  }),
  graphPanel({
    title: 'Index and free share',
    description: 'Search indexes, and free pages, as shares of the store. Only a large store warns of either.',
    unit: 'percentunit',
    lines: [
      [`sum without (part) (${series('store_part_bytes', 'part=~"fts_.+"')}) / ${SIZE}`, 'indexes'],
      [`${series('store_free_bytes')} / ${SIZE}`, 'free'],
    ],
    limits: ['index-share', 'free-share'],
  }),
];

const growth = graphPanel({
  title: 'Growth',
  description: 'Change in size over the last day, or over as much of it as was scraped.',
  unit: 'bytes',
  lines: [[`delta(${SIZE}[1d])`]],
  limits: ['store-growth-per-day'],
});

const wal = [
  graphPanel({
    title: 'WAL frames',
    description:
      'A healthy WAL is a sawtooth. Frames that climb past the line, away from those checkpointed, are starved.',
    unit: 'short',
    lines: [
      [series('store_wal_frames'), 'in use'],
      [series('store_wal_checkpointed_frames'), 'checkpointed'],
    ],
    limits: ['wal-stalled-frames'],
  }),
  graphPanel({
    title: 'Processes in the way',
    description: 'Readers that hold checkpoints back, and holders of a deleted WAL.',
    unit: 'locale',
    lines: [
      [series('store_wal_blocking_readers'), 'blocking readers'],
      [series('store_deleted_wal_holders'), 'deleted WAL'],
    ],
  }),
];

const contents = [
  graphPanel({
    title: 'Messages by role',
    description: 'Tool output is most of a store.',
    unit: 'short',
    lines: [
      [series('role_messages'), '{{role}}'],
      [series('compacted_messages'), 'compacted'],
    ],
  }),
  graphPanel({
    title: 'Sessions by source',
    description: 'Newer stores leave cron and subagent sessions out of the trigram index.',
    unit: 'short',
    lines: [[series('sessions'), '{{source}}']],
  }),
  graphPanel({
    title: 'Sessions by age',
    description: 'Active under 7 days, recent under 30, archive under 90, then expired.',
    unit: 'short',
    lines: [[series('aged_sessions'), '{{tier}}']],
  }),
];

export const store: Section = {
  title: 'Store',
  strips: [
    [3, ...storeTotals(), lastMessage],
    [4, upkeep],
    [8, sizeGraph(), growth],
    [8, ...bytes],
    [8, walGraph(), ...wal],
    [8, ...contents],
  ],
};
