import { buildDashboard } from './frame.js';
import { graphPanel, statPanel } from './panels.js';
import { anySeries, hostSeries, series } from './queries.js';
import { SCALES } from './scales.js';
import { tablePanel } from './tables.js';

const PROFILE = ['profile', 'instance'];
const age = (timestamps: string): string => `time() - ${timestamps}`;

export const profile = buildDashboard({
  uid: 'hermes-profile',
  title: 'Hermes / Profile',
  description: "One profile in detail, and the exporter's own health.",
  shelves: [
    [
      4,
      statPanel({
        title: 'Size',
        description: 'Size of state.db; the largest, with several profiles chosen.',
        unit: 'bytes',
        expr: `max(${series('store_size_bytes')})`,
        scale: SCALES.size,
      }),
      statPanel({
        title: 'WAL',
        description: 'Size of state.db-wal; the largest, with several chosen.',
        unit: 'bytes',
        expr: `max(${series('store_wal_size_bytes')})`,
        scale: SCALES.wal,
      }),
      statPanel({
        title: 'Coverage',
        description: 'Trigram coverage; the lowest, with several chosen.',
        unit: 'percentunit',
        expr: `min(${series('trigram_coverage_ratio')})`,
        scale: SCALES.coverage,
      }),
      statPanel({
        title: 'Memory',
        description: 'The fullest memory file.',
        unit: 'percent',
        expr: `max(${series('memory_used_percent')})`,
        scale: SCALES.memory,
      }),
      statPanel({
        title: 'Gateway up',
        description: 'Unknown where there never was a gateway, or it was stopped on purpose.',
        unit: 'none',
        expr: `min(${series('gateway_up')})`,
        scale: SCALES.noneIsBad,
      }),
      statPanel({
        title: 'Last message',
        description: 'Age of the newest message.',
        unit: 's',
        expr: `min(${age(series('newest_message_timestamp_seconds'))})`,
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Where the bytes are',
        description:
          'Much free space calls for VACUUM, and large indexes for optimize-storage. Parts are measured hourly.',
        unit: 'bytes',
        lines: [
          [series('store_part_bytes'), '{{part}}'],
          [series('store_free_bytes'), 'free'],
          [series('store_backup_bytes'), 'backups'],
        ],
      }),
      graphPanel({
        title: 'Index and free share',
        description: 'Search indexes, and free pages, as shares of the store.',
        unit: 'percentunit',
        lines: [
          [
            `sum without (part) (${series('store_part_bytes', 'part=~"fts_.+"')}) / ${series('store_size_bytes')}`,
            'indexes',
          ],
          [`${series('store_free_bytes')} / ${series('store_size_bytes')}`, 'free'],
        ],
        limits: SCALES.indexShare,
      }),
      graphPanel({
        title: 'Growth',
        description: 'Change in size over the last day, or over as much of it as was scraped.',
        unit: 'bytes',
        lines: [[`delta(${series('store_size_bytes')}[1d])`]],
      }),
    ],
    [
      8,
      graphPanel({
        title: 'WAL frames',
        description:
          'A healthy WAL is a sawtooth. Frames that climb past the line, away from those checkpointed, are starved.',
        unit: 'short',
        lines: [
          [series('store_wal_frames'), 'in use'],
          [series('store_wal_checkpointed_frames'), 'checkpointed'],
        ],
        limits: SCALES.walFrames,
      }),
      graphPanel({
        title: 'Processes in the way',
        description: 'Readers that hold checkpoints back, and holders of a deleted WAL.',
        unit: 'none',
        lines: [
          [series('store_wal_blocking_readers'), 'blocking readers'],
          [series('store_deleted_wal_holders'), 'deleted WAL'],
        ],
      }),
    ],
    [
      8,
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
    ],
    [
      8,
      graphPanel({
        title: 'Search documents',
        description: 'In a rebuild that works, missing documents fall.',
        unit: 'short',
        lines: [
          [series('fts_documents'), '{{index}}'],
          [series('fts_expected_documents'), '{{index}} expected'],
          [series('fts_missing_documents'), '{{index}} missing'],
        ],
      }),
      tablePanel({
        title: 'Search indexes',
        description: "Hermes's own markers. Blocks are storage, and say nothing of coverage.",
        by: [...PROFILE, 'index'],
        columns: [
          { name: 'Missing', scale: SCALES.anyWarns, expr: series('fts_missing_documents') },
          { name: 'Stale', scale: SCALES.anyIsBad, expr: series('fts_stale') },
          { name: 'Rebuilding', expr: series('fts_rebuilding') },
          { name: 'Triggers', scale: ['red', [3, 'green']], expr: series('fts_sync_triggers') },
          { name: 'Blocks', expr: series('fts_blocks') },
        ],
      }),
    ],
    [
      8,
      tablePanel({
        title: 'Cron jobs',
        description: 'Jobs that will fire. One that lacks a skill can still report ok.',
        by: [...PROFILE, 'job_id'],
        columns: [
          { name: 'Lost skills', scale: SCALES.anyIsBad, expr: series('cron_job_missing_skills') },
          { name: 'Failed', scale: SCALES.anyWarns, expr: series('cron_job_failed') },
          { name: 'Streak', expr: series('cron_job_failure_streak') },
          { name: 'Undelivered', scale: SCALES.anyWarns, expr: series('cron_job_delivery_failed') },
          { name: 'Last run', unit: 'hours', expr: age(series('cron_job_last_run_timestamp_seconds')) },
          {
            name: 'Due in',
            unit: 'hours',
            scale: SCALES.overdue,
            expr: `${series('cron_job_next_run_timestamp_seconds')} - time()`,
          },
        ],
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Cron ticker',
        description: 'Time since its last loop, and since its last good tick. Past the line, it is stale.',
        unit: 's',
        lines: [
          [age(series('cron_heartbeat_timestamp_seconds')), 'heartbeat'],
          [age(series('cron_last_success_timestamp_seconds')), 'good tick'],
        ],
        limits: SCALES.ticker,
      }),
      graphPanel({
        title: 'Jobs by state',
        description: 'A job in error has no next run.',
        unit: 'none',
        lines: [[series('cron_jobs'), '{{state}}']],
      }),
      graphPanel({
        title: 'Gateway',
        description: '1 while a live gateway serves the profile.',
        unit: 'none',
        lines: [[series('gateway_up')]],
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Memory characters',
        description: 'Hermes refuses a write that would pass the limit.',
        unit: 'locale',
        lines: [
          [series('memory_characters'), '{{file}}'],
          [series('memory_limit_characters'), '{{file}} limit'],
        ],
      }),
      graphPanel({
        title: 'Skills',
        description: "Skills in the profile's own folder. Archiving lowers it.",
        unit: 'none',
        lines: [[series('skills')]],
      }),
      tablePanel({
        title: 'Models',
        description: "Each profile's main model.",
        by: [...PROFILE, 'model', 'provider'],
        columns: [{ name: 'Set', expr: series('model_info') }],
      }),
    ],
    [
      8,
      tablePanel({
        title: 'Config and upkeep',
        description: 'The two integrity columns are empty unless that collector is on.',
        by: PROFILE,
        columns: [
          {
            name: 'Config behind',
            scale: SCALES.anyWarns,
            expr: `${hostSeries('config_latest_version')} - ignoring (profile) group_right () ${series('config_version')}`,
          },
          {
            name: 'Retired models',
            scale: SCALES.anyWarns,
            expr: `sum without (model) (${series('retired_model_references')})`,
          },
          { name: 'Compression', scale: SCALES.noneWarns, expr: series('compression_enabled') },
          {
            name: 'Data sound',
            scale: SCALES.noneIsBad,
            expr: series('store_integrity_ok', 'part="data"'),
          },
          {
            name: 'Search sound',
            scale: SCALES.noneWarns,
            expr: series('store_integrity_ok', 'part="fts"'),
          },
          { name: 'Schema', expr: series('store_schema_version') },
          { name: 'Last prune', unit: 'days', expr: age(series('maintenance_timestamp_seconds', 'task="prune"')) },
          { name: 'Last vacuum', unit: 'days', expr: age(series('maintenance_timestamp_seconds', 'task="vacuum"')) },
          { name: 'Skill files', unit: 'MiB', expr: series('skills_size_bytes') },
        ],
      }),
    ],
    [
      9,
      tablePanel({
        title: 'Collectors',
        description:
          'A row with no profile is for the host. The status page and the log give the reason for a failure.',
        by: [...PROFILE, 'collector'],
        columns: [
          { name: 'Failing', scale: SCALES.anyWarns, expr: `1 - ${anySeries('collector_success')}` },
          { name: 'Age (s)', expr: age(anySeries('collector_last_success_timestamp_seconds')) },
        ],
      }),
      graphPanel({
        title: 'Sample time',
        description: 'How long each collector took, the last time that it ran.',
        unit: 's',
        lines: [[series('collector_duration_seconds'), '{{collector}}']],
      }),
    ],
  ],
});
