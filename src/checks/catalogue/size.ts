import { MIB } from '../../system/files.js';
import {
  action,
  advice,
  command,
  earlier,
  figure,
  gain,
  gainPerDay,
  HERMES,
  HOME,
  metric,
  peak,
  STORE,
  text,
  threshold,
  value,
  type Area,
} from './language/define.js';
import { START_AGAIN, STOP_COMMAND } from './steps.js';

const large = threshold('store-large', 'bytes', 300 * MIB, 'A larger store warns.');
const critical = threshold(
  'store-critical',
  'bytes',
  500 * MIB,
  'The warning for a large store is marked critical above this.',
);
const fast = threshold('store-growth-per-day', 'bytes', 10 * MIB, 'A store that grows by more each day warns.');
const mostlyIndex = threshold(
  'index-share',
  'ratio',
  0.5,
  'A large store warns when its search indexes take more of it.',
);
const mostlyFree = threshold('free-share', 'ratio', 0.25, 'A large store warns when its free pages take more of it.');
const manyBackups = threshold('store-backups', 'bytes', 5 * 1024 * MIB, 'Copies beside a store that take more warn.');
const busy = threshold(
  'compaction-idle-messages',
  'count',
  300,
  'A profile that gains more messages in 48 hours, and compacts none, gets a note.',
);

const bytes = metric('store_size_bytes');
const isLarge = bytes.above(large);
const freeShare = metric('store_free_bytes').over(bytes);
/** Parts that add up to more than the store were measured before it shrank. */
const indexShare = metric('store_part_bytes', { part: ['fts_unicode', 'fts_trigram', 'fts_cjk'] })
  .sumWithout('part')
  .over(bytes)
  .unless(metric('store_part_bytes').sumWithout('part').above(bytes));

export const backupsAreLarge = metric('store_backup_bytes').above(manyBackups);

const messages = metric('messages');
const compacted = metric('compacted_messages');

const PREPARE = text`With room on the disk for a second copy of the store, run ${STOP_COMMAND}, and then`;
const growth = gainPerDay(bytes, '3d', '1d').above(fast);
/** A few hours are enough to go by once they have used up what three days may. */
const earlyGrowth = gainPerDay(bytes, '3d', '1h').above(fast).and(gain(bytes, '3d').over(3).above(fast));
const optimize = text`${PREPARE} ${action`${HERMES} sessions optimize`}.${START_AGAIN}`;
const optimizeStorage = text`${PREPARE} ${action`${HERMES} sessions optimize-storage`}.${START_AGAIN}`;
const shrinkIndexes = text`${optimizeStorage} If it finds nothing to do, ${action`${HERMES} sessions optimize`} merges the indexes.`;
const whereInline = {
  where: 'the indexes are inline, and hold two more copies of every message',
  when: metric('store_info', { fts_layout: 'inline' }),
  then: optimizeStorage,
};

export const size: Area = {
  name: 'size',
  title: 'The size of the store',
  file: 'storage',
  checks: [
    {
      alert: 'HermesStoreLarge',
      summary: 'A store is large.',
      measure: ['Size', 'bytes'],
      levels: [
        { severity: 'warning', hold: '15m', when: isLarge.atMost(critical) },
        {
          severity: 'warning',
          hold: '15m',
          labels: { level: 'critical' },
          summary: 'A store is very large.',
          when: isLarge.above(critical),
        },
      ],
      says: text`The store is ${value('bytes')}.`,
      worsens: {},
      next: advice(
        [
          whereInline,
          { where: 'it is mostly search index', when: indexShare.above(mostlyIndex), then: shrinkIndexes },
          { where: 'much of it is free pages', when: freeShare.above(mostlyFree), then: optimize },
        ],
        text`See what ${command`${HERMES} sessions prune --dry-run`} would remove.`,
      ),
      runbook: [
        'The profile dashboard, or `report --collector.pages`, shows where the bytes go. To prune, [stop the profile](#stopping-a-profile-for-maintenance), and run `hermes sessions prune` and then `hermes sessions optimize`: only the second gives the space back. Compaction frees no disk.',
      ],
      // Its step is theirs wherever they hold.
      explains: [{ alerts: ['HermesIndexShareHigh', 'HermesFreePagesHigh'] }],
    },
    {
      alert: 'HermesStoreGrowingFast',
      summary: 'A store is growing fast.',
      measure: ['Growth in a day', 'bytes'],
      levels: [{ severity: 'warning', hold: '15m', when: growth.or(earlyGrowth) }],
      says: text`The store grows by ${value('bytes')} a day, and is now ${figure(bytes, 'bytes')}.`,
      isEvent: true,
      worsens: {},
      next: text`See what writes so much with ${command`${HERMES} insights`}. Run a job that writes much less often, or keep less history with ${action`${HERMES} config set sessions.retention_days 30`}.`,
      runbook: [
        "The growth is that of the last 3 days. Until the history has those, it is that of a day at least, or of an hour once the store has grown by what three days may. A frequent cron job with long tool output is the usual cause; the profile dashboard's sessions by source and messages by role show it.",
      ],
    },
    {
      alert: 'HermesIndexShareHigh',
      summary: 'Search indexes take much of a large store.',
      measure: ['Their share', 'ratio'],
      levels: [{ severity: 'warning', hold: '15m', when: indexShare.above(mostlyIndex).and(isLarge) }],
      says: text`Search indexes take ${value('ratio')} of the store's ${figure(bytes, 'bytes')}.`,
      next: advice([whereInline], shrinkIndexes),
      runbook: [
        'Where `hermes_fleet_store_info` has `fts_layout="inline"`, the indexes hold two more copies of every message. On a profile that mostly runs cron jobs, expect coverage to fall by design afterwards.',
      ],
    },
    {
      alert: 'HermesFreePagesHigh',
      summary: 'VACUUM would give back much of a large store.',
      measure: ['Free pages', 'ratio'],
      levels: [{ severity: 'warning', hold: '15m', when: freeShare.above(mostlyFree).and(isLarge) }],
      says: text`Free pages take ${value('ratio')} of the store's ${figure(bytes, 'bytes')}.`,
      next: optimize,
      runbook: ['Hermes skips its own VACUUM while anything else holds the store.'],
    },
    {
      alert: 'HermesStoreBackupsLarge',
      summary: 'Copies of a store take a lot of disk.',
      measure: ['Size', 'bytes'],
      levels: [{ severity: 'warning', hold: '15m', when: backupsAreLarge }],
      worsens: {},
      says: text`Backups and quarantined copies beside the store take ${value('bytes')}.`,
      next: text`List them with ${command`du -sh ${STORE}.* ${HOME}/state-snapshots`}. Once the store is sound, move or remove the old ones.`,
      runbook: [
        'Hermes copies the store before each repair, so a repair that keeps failing can fill the disk. Check the store with `hermes-fleet-exporter report --collector.integrity` first, and keep the newest good copy. `state.db-wal` and `state.db-shm` are no backups: leave them.',
      ],
    },
    {
      alert: 'HermesCompactionIdle',
      summary: 'A busy profile has compacted nothing for 48 hours.',
      measure: ['Messages gained', 'count'],
      levels: [
        {
          severity: 'info',
          hold: '15m',
          when: gainPerDay(messages, '2d')
            .times(2)
            .above(busy)
            .and(peak(compacted, '2d').atMost(earlier(compacted, '2d'))),
        },
      ],
      isEvent: true,
      says: text`The store gained ${value('count')} messages in 48 hours, and none was compacted.`,
      next: text`If long conversations hit the context limit, check the compression settings with ${command`${HERMES} config show`}.`,
      runbook: ['That is normal for short sessions, and with `compression.in_place: false`. Compaction frees no disk.'],
    },
  ],
};
