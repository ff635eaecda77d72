import { STORE_UNREADABLE } from '../../src/checks/catalogue/failures.js';
import { defaultOf } from '../../src/checks/catalogue/index.js';
import { buildDashboard } from './frame.js';
import { graphPanel, statPanel } from './panels.js';
import { alerts, anySeries, countOf, hostSeries, series, UP } from './queries.js';
import { SCALES } from './scales.js';
import { tablePanel } from './tables.js';

const PROFILE_LINK =
  '/d/hermes-profile?${datasource:queryparam}&${job:queryparam}&var-instance=${__data.fields.instance:percentencode}' +
  '&var-profile=${__data.fields.profile}&${__url_time_range}';
const FIRING = 'alertstate="firing"';

/** What is red at once, with no hold time and no rules loaded, and whatever else the rules have decided. */
const RED = [
  `${UP} == 0`,
  `${series('cron_job_missing_skills')} > 0`,
  `${series('fts_completeness_ratio', 'index!="cjk"')} < ${defaultOf('index-completeness')}`,
  `${series('store_wal_size_bytes')} >= ${defaultOf('wal-pinned')}`,
  anySeries('collector_error', 'collector=~"store|discovery"', `reason=~"${STORE_UNREADABLE.reason.join('|')}"`),
  alerts(FIRING, 'severity="page"'),
  alerts(FIRING, 'level="critical"'),
].join(' or ');

export const fleet = buildDashboard({
  uid: 'hermes-fleet',
  title: 'Hermes / Fleet',
  description: 'What needs attention, across every host and profile.',
  shelves: [
    [
      4,
      statPanel({
        title: 'Need attention',
        description:
          'Profiles and hosts with a page or a critical warning, a job that lacks a skill, a broken index, a pinned WAL or an unreadable store.',
        unit: 'none',
        expr: countOf(`count by (instance, profile) (${RED})`),
        scale: SCALES.anyIsBad,
      }),
      statPanel({
        title: 'Warnings',
        description: 'Warnings that are firing.',
        unit: 'none',
        expr: countOf(alerts(FIRING, 'severity="warning"')),
        scale: SCALES.anyWarns,
      }),
      statPanel({
        title: 'Failing collectors',
        description: 'Their figures are absent from every panel, and from the totals here.',
        unit: 'none',
        expr: countOf(`${anySeries('collector_success')} == 0`),
        scale: SCALES.anyWarns,
      }),
      statPanel({
        title: 'Profiles',
        description: 'Profiles found.',
        unit: 'none',
        expr: `count(${series('profile_info')})`,
      }),
      statPanel({
        title: 'Stored',
        description: 'All stores together.',
        unit: 'bytes',
        expr: `sum(${series('store_size_bytes')})`,
      }),
      statPanel({
        title: 'Messages',
        description: 'Messages in all stores.',
        unit: 'short',
        expr: `sum(${series('messages')})`,
      }),
      statPanel({
        title: 'Worst index',
        description: 'The lowest completeness of any word or trigram index.',
        unit: 'percentunit',
        expr: `min(${series('fts_completeness_ratio', 'index!="cjk"')})`,
        scale: SCALES.completeness,
      }),
      statPanel({
        title: 'Commits behind',
        description: 'For the host that is furthest behind.',
        unit: 'locale',
        expr: `max(${hostSeries('commits_behind')})`,
        scale: SCALES.commitsBehind,
      }),
    ],
    [
      15,
      tablePanel({
        title: 'Profiles',
        description: "Coloured by the alerts' thresholds. A dash is unknown. Click a row for its detail.",
        by: ['profile', 'instance'],
        rowLink: PROFILE_LINK,
        columns: [
          {
            name: 'Alerts',
            scale: SCALES.anyWarns,
            expr: `count by (profile, instance) (${alerts(FIRING, 'severity!="info"')} and on (profile, instance) ${series('profile_info')}) or on (profile, instance) 0 * ${series('profile_info')}`,
          },
          { name: 'Size', unit: 'MiB', scale: SCALES.size, expr: series('store_size_bytes') },
          { name: 'WAL', unit: 'MiB', scale: SCALES.wal, expr: series('store_wal_size_bytes') },
          { name: 'Messages', expr: series('messages') },
          { name: 'Compacted', unit: '%', expr: series('compacted_ratio') },
          { name: 'Coverage', unit: '%', scale: SCALES.coverage, expr: series('trigram_coverage_ratio') },
          {
            name: 'Complete',
            unit: '%',
            scale: SCALES.completeness,
            expr: series('fts_completeness_ratio', 'index="trigram"'),
          },
          { name: 'Memory (%)', scale: SCALES.memory, expr: series('memory_used_percent') },
          { name: 'Gateway', scale: SCALES.noneIsBad, expr: series('gateway_up') },
          {
            name: 'Lost skills',
            scale: SCALES.anyIsBad,
            expr: `sum without (job_id) (${series('cron_job_missing_skills')})`,
          },
        ],
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Store size',
        description: 'Size of state.db. The lines are the two warnings.',
        unit: 'bytes',
        lines: [[series('store_size_bytes')]],
        limits: SCALES.size,
      }),
      graphPanel({
        title: 'WAL size',
        description:
          "The line is Hermes's 64 MiB limit. A WAL that rests on it was cut back by a checkpoint; one that climbs past it is starved.",
        unit: 'bytes',
        lines: [[series('store_wal_size_bytes')]],
        limits: SCALES.wal,
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Trigram coverage',
        description:
          'How much of the conversation substring search can see. Over 100% is normal, and low can be by design.',
        unit: 'percentunit',
        lines: [[series('trigram_coverage_ratio')]],
        limits: SCALES.coverage,
      }),
      graphPanel({
        title: 'Index completeness',
        description: 'The share of its intended rows that an index holds. Under 100%, it is broken.',
        unit: 'percentunit',
        lines: [[series('fts_completeness_ratio'), '{{index}}']],
        limits: SCALES.completeness,
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Compacted ratio',
        description: 'Compaction adds rows and frees no disk, so a low share is no fault.',
        unit: 'percentunit',
        lines: [[series('compacted_ratio')]],
      }),
      graphPanel({
        title: 'Message volume',
        description: 'Rows of the messages table. Pruning lowers it.',
        unit: 'short',
        lines: [[series('messages')]],
      }),
    ],
    [
      8,
      graphPanel({
        title: 'Memory used',
        description: 'Each file against its own limit.',
        unit: 'percent',
        lines: [[series('memory_used_percent'), '{{file}}']],
        limits: SCALES.memory,
      }),
      graphPanel({
        title: 'Commits behind, by host',
        description: 'A gap is a time with no trustworthy evidence.',
        unit: 'locale',
        ofHost: true,
        lines: [[hostSeries('commits_behind')]],
        limits: SCALES.commitsBehind,
      }),
    ],
    [
      9,
      tablePanel({
        title: 'Alerts',
        description: 'What is firing, and what is waiting out its hold time.',
        by: ['severity', 'alertname', 'profile', 'instance'],
        columns: [
          {
            name: 'Firing',
            scale: SCALES.anyWarns,
            expr: `${alerts(FIRING)} or 0 * ${alerts('alertstate="pending"')}`,
          },
        ],
      }),
      tablePanel({
        title: 'Hosts',
        description: 'The exporter, the install and OpenClaw on each host.',
        by: ['instance'],
        columns: [
          { name: 'Up', scale: SCALES.noneIsBad, expr: UP },
          { name: 'Paused', scale: SCALES.anyWarns, expr: hostSeries('paused') },
          { name: 'Update', expr: hostSeries('update_available') },
          { name: 'Checked', unit: 'hours', expr: `time() - ${hostSeries('update_check_timestamp_seconds')}` },
          {
            name: 'Ignored folders',
            expr: `sum without (reason) (${hostSeries('ignored_directories')})`,
          },
          { name: 'OpenClaw', unit: 'MiB', expr: hostSeries('openclaw_size_bytes') },
          {
            name: 'Abandoned',
            scale: SCALES.anyWarns,
            expr: hostSeries('openclaw_state', 'state="abandoned"'),
          },
        ],
      }),
    ],
  ],
});
