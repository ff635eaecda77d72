import { HOME_PARTS, type HomePart } from '../../hermes/disk-parts.js';
import { action, advice, command, figure, labelOf, metric, text, when, type Words } from '../define.js';

/** What the disk's alerts say of the parts of a home. */

/** How to shrink each part, given its profile's `hermes` command and words for that profile's folder. */
export function waysToShrink(hermes: Words, home: Words): Record<HomePart, Words> {
  const list = (folder: string): Words => command`du -ah ${folder} | sort -h | tail`;
  return {
    store: text`Make room elsewhere for two more copies of the store. Then stop Hermes on that profile, run ${action`${hermes} sessions prune`}, and repeat that with optimize in place of prune.`,
    logs: text`In ${home}, find the largest logs with ${list('logs')}, and empty them with ${action`truncate -s 0 FILE`}. Deleting an open log frees nothing.`,
    checkpoints: text`Run ${action`${hermes} checkpoints prune`}, which gives up old rollback history.`,
    backups: text`In ${home}, move or delete the old copies in backups, in state-snapshots and beside state.db. Leave state.db and its -wal and -shm.`,
    sessions: text`In ${home}, delete old request dumps with ${action`find sessions -name 'request_dump_*.json' -mtime +0 -delete`}.`,
    cron: text`In ${home}, find the jobs with the most output with ${list('cron')}, and lower cron.output_retention in config.yaml.`,
    cache: text`In ${home}, delete old media from the cache folders. Hermes does that only while a gateway runs.`,
    skills: text`In ${home}, find what is large with ${list('skills')}. Old copies in .curator_backups can go.`,
    other: text`In ${home}, find what is large with ${list('.')}, and move or delete it.`,
  };
}

const largest = metric('home_part_bytes')
  .withLabel('device', metric('filesystem_free_bytes'))
  .topWithout('root', 'profile', 'part')
  .recorded('device:hermes_fleet_home_part_bytes:top', 'The largest part of any profile on each disk.');
const located = largest
  .withLabel('path', metric('root_info'))
  .recorded('device_path:hermes_fleet_home_part_bytes:top', "The same, with the path of that profile's root.");

const [profile, rootPath] = [labelOf(largest, 'profile'), labelOf(located, 'path')];
const amongSeveralRoots = largest.and(metric('root_info', { root: { not: '' } }));
const hermes = text`${when(amongSeveralRoots, text`HERMES_HOME=${rootPath} `)}hermes -p ${profile}`;
const ways = waysToShrink(hermes, "that profile's folder");

export const LARGEST_PART = when(
  largest,
  text` Hermes's largest part there is ${labelOf(largest, 'part')}, with ${figure(largest, 'bytes')}, in the profile ${profile}${when(located, text` of ${rootPath}`)}.`,
);

export const SHRINK_LARGEST_PART = advice(
  HOME_PARTS.map((part) => ({
    where: `the largest part is \`${part}\``,
    when: largest.and(metric('home_part_bytes', { part })),
    then: ways[part],
  })),
  text`Find what fills the disk with ${command`du -xh`}, and move or delete it.`,
);
