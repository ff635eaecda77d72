import { HOME_PARTS, type HomePart } from '../../hermes/disk.js';
import { MIB } from '../../system/files.js';
import { DAY } from '../../system/time.js';
import {
  action,
  advice,
  command,
  current,
  earlier,
  figure,
  gainPerDay,
  HERMES,
  HOME,
  label,
  labelOf,
  metric,
  RETIRED,
  ROOT,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
  type Words,
} from './language/define.js';
import { backupsAreLarge } from './size.js';

/** What the disk's alerts say of the parts of a home. */

/** How to shrink each part, given its profile's `hermes` command and words for that profile's folder. */
function waysToShrink(hermes: Words, home: Words): Record<HomePart, Words> {
  const list = (folder: string): Words => command`du -ah ${home}${folder} | sort -h | tail`;
  return {
    store: text`See what ${command`${hermes} sessions prune --dry-run`} would remove. To get that space back, Hermes first needs room for two more copies of the store.`,
    logs: text`Find the largest logs with ${list('/logs')}, and empty them with ${action`truncate -s 0 FILE`}. Deleting an open log frees nothing.`,
    checkpoints: text`Run ${action`${hermes} checkpoints prune`}, which gives up old rollback history.`,
    backups: text`Move or delete the old copies that ${command`du -sh ${home}/backups ${home}/state-snapshots ${home}/state.db.*`} lists. Leave state.db and its -wal and -shm.`,
    sessions: text`Delete old request dumps with ${action`find ${home}/sessions -name 'request_dump_*.json' -mtime +0 -delete`}.`,
    cron: text`Find the jobs with the most output with ${list('/cron')}, and lower cron.output_retention in config.yaml.`,
    cache: text`Delete the old media that ${list('/*cache')} lists. Hermes does that only while a gateway runs.`,
    skills: text`Find what is large with ${list('/skills')}. Old copies in .curator_backups can go.`,
    other: text`Find what is large with ${list('')}, and move or delete it.`,
  };
}

/** The largest part of any profile on each disk. */
const largest = metric('home_part_bytes')
  .withLabel('device', metric('filesystem_free_bytes'))
  .topWithout('root', 'profile', 'part');
const located = largest.withLabel('path', metric('root_info'));

const profile = labelOf(largest, 'profile');
const rootPath = labelOf(located, 'path', ROOT);
const isInRoot = largest.and(current('profile_info', { profile: 'default' }));
const ways = waysToShrink(text`HERMES_HOME=${rootPath} hermes -p ${profile}`, [
  rootPath,
  when(isInRoot, '', ['/profiles/', profile]),
]);

const GIB = 1024 * MIB;
const share = largest.over(metric('filesystem_size_bytes'));
/** To shrink a smaller part would not help for long. */
const isToBlame = largest.and(share.above(0.25).or(share.above(0.01).and(largest.above(GIB))));

const LARGEST_PART = when(
  isToBlame,
  text` Hermes's largest part there is ${labelOf(largest, 'part')}, with ${figure(largest, 'bytes')}, in the profile ${profile}${when(located, text` of ${rootPath}`)}.`,
  when(largest, " No part of Hermes's takes much of it."),
);

const SHRINK_LARGEST_PART = advice(
  HOME_PARTS.map((part) => ({
    where: `the largest part is \`${part}\``,
    when: isToBlame.and(metric('home_part_bytes', { part })),
    then: ways[part],
  })),
  text`Find the disk in ${command`df -h`} and what fills it with ${command`du -xh MOUNT | sort -h | tail`}, and move or delete it.`,
);

const lowPercent = threshold(
  'disk-free-percent',
  'percent',
  5,
  'Less free space pages, if it is below `disk-free` too.',
);
const lowBytes = threshold(
  'disk-free',
  'bytes',
  10 * GIB,
  'Less free space pages, if it is below `disk-free-percent` too.',
);
const soon = threshold('disk-full-within', 'seconds', 3 * DAY, 'A disk that would be full sooner warns.');
const roomy = threshold(
  'disk-filling-free-percent',
  'percent',
  50,
  'A filling disk warns only with less than this free.',
);
const vacuumRoom = threshold(
  'vacuum-room',
  'factor',
  2,
  'A disk warns when its free space is less than this many times the size of a store.',
);
const largePart = threshold(
  'home-part-large',
  'bytes',
  5 * GIB,
  'Logs, checkpoints, backups or dumps that take more warn.',
);

const free = metric('filesystem_free_bytes');
const size = metric('filesystem_size_bytes');
const freePercent = free.times(100).over(size);
const store = metric('store_size_bytes');

/** Each profile is judged by its own thresholds, and those that share a disk then raise one alert. */
const perDisk = (condition: Expression): Expression => condition.unless(RETIRED).minWithout('root', 'profile');
const ofDisk = (bytes: Expression): Expression => bytes.minWithout('root', 'profile');

/** The seconds until the disk is full, where that is soon. */
const fullSoonAt = (perDay: Expression): Expression => free.over(perDay.over(-DAY).above(0)).below(soon);

const lastHour = gainPerDay(free, '1h');
const lastHours = gainPerDay(free, '6h', '2h');
const lastDay = gainPerDay(free, '1d');
const dayBefore = earlier(free, '1d').minus(earlier(free, '2d'));
/** One large download also makes a steep trend, so each needs a second period to confirm it. */
const fillsSteadily = fullSoonAt(lastHours).and(fullSoonAt(lastHour));
const fillsDaily = fullSoonAt(lastDay).and(fullSoonAt(dayBefore));

const largestStore = store.unless(RETIRED).withLabel('device', free).topWithout('root', 'profile');

const isLow = free.below(lowBytes).and(freePercent.below(lowPercent));
const isFull = perDisk(free.and(metric('filesystem_full')));

const UNBOUNDED_PARTS = ['logs', 'checkpoints', 'backups', 'sessions'] as const;
const ownWays = waysToShrink(HERMES, HOME);

export const disk: Area = {
  name: 'disk',
  title: 'Disk',
  file: 'storage',
  checks: [
    {
      alert: 'HermesDiskNearlyFull',
      summary: 'A disk that holds a store is nearly full.',
      measure: ['Free', 'bytes'],
      levels: [
        {
          severity: 'page',
          hold: '1m',
          labels: { level: 'critical' },
          when: isFull,
          summary: 'A disk that holds a store is full.',
          says: text`The disk of ${figure(ofDisk(size), 'bytes')} is full, so Hermes can save nothing.${LARGEST_PART}`,
        },
        { severity: 'page', hold: '5m', when: perDisk(isLow).unless(isFull) },
      ],
      worsens: { isFalling: true },
      says: text`The disk has ${value('bytes')} free of ${figure(ofDisk(size), 'bytes')}.${LARGEST_PART}`,
      next: SHRINK_LARGEST_PART,
      runbook: [
        'On a full disk Hermes cannot save messages, memories or cron jobs. Profiles on one disk raise one alert. Never delete `state.db-wal` to make room.',
        'If Hermes takes little of it, something else fills the disk: it may be other software, or a part that was [too large to count](collectors/disk.md#when-a-part-is-absent). If `df` shows far more in use than `du` finds, `lsof +L1` lists the deleted files that are still open.',
      ],
      explains: [{ alerts: ['HermesDiskFillingUp', 'HermesNoRoomToVacuum'] }],
    },
    {
      alert: 'HermesDiskFillingUp',
      summary: 'A disk that holds a store will soon be full.',
      measure: ['Time left', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '2h',
          when: perDisk(fillsSteadily.or(fillsDaily).and(freePercent.below(roomy))),
        },
      ],
      isEvent: true,
      says: text`At this rate, the disk's ${figure(ofDisk(free), 'bytes')} of free space will be gone in ${value('seconds')}.${LARGEST_PART}`,
      next: SHRINK_LARGEST_PART,
      runbook: [
        'The fall must show over both the last 6 hours and the last hour, or on each of the last two days, so one large download does not warn. With samples that are further apart, the rate is that since the last one. The largest part may not be the one that grows: graph `hermes_fleet_home_part_bytes` to see which does.',
      ],
    },
    {
      alert: 'HermesNoRoomToVacuum',
      summary: 'A disk has too little room to VACUUM a store.',
      measure: ['Free', 'bytes'],
      levels: [{ severity: 'warning', hold: '15m', when: perDisk(free.and(free.over(store).below(vacuumRoom))) }],
      says: text`The disk's ${value('bytes')} of free space may not be enough to VACUUM the ${figure(largestStore, 'bytes')} store of ${labelOf(largestStore, 'profile')}.${LARGEST_PART}`,
      next: SHRINK_LARGEST_PART,
      runbook: [
        'VACUUM writes a temporary copy of the store, and then writes that again through the WAL. Hermes may run it by itself after a prune, and can fill the disk that way. Make room, or move the home to a larger disk, before you run `hermes sessions optimize`.',
      ],
    },
    {
      alert: 'HermesHomePartLarge',
      summary: "A profile's logs, checkpoints, backups or dumps take a lot of disk.",
      measure: ['Size', 'bytes'],
      levels: [
        {
          severity: 'warning',
          hold: '15m',
          when: metric('home_part_bytes', { part: UNBOUNDED_PARTS })
            .above(largePart)
            .unless(metric('home_part_bytes', { part: 'backups' }).and(backupsAreLarge)),
        },
      ],
      worsens: {},
      says: text`The ${label('part')} in the profile's folder take ${value('bytes')}.`,
      next: advice(
        UNBOUNDED_PARTS.map((part) => ({ where: `the part is \`${part}\``, when: { part }, then: ownWays[part] })),
        text`Find what is large with ${command`du -h ${HOME}`}.`,
      ),
      runbook: [
        'Hermes never rotates `mcp-stderr.log`, `gateway.error.log` or `gateway-exit-diag.log`. If one of them is large, read its end first: a failing MCP server or a crash loop will fill it again. Backups raise no alert here while [HermesStoreBackupsLarge](#hermesstorebackupslarge) covers them.',
      ],
    },
  ],
};
