import { HOME_PARTS, type HomePart } from '../../hermes/disk-parts.js';
import { NAME } from '../../version.js';
import {
  action,
  advice,
  command,
  current,
  exactly,
  figure,
  labelOf,
  metric,
  ROOT,
  text,
  when,
  type Words,
} from '../define.js';

/** What the disk's alerts say of the parts of a home. */

/** How to shrink each part, given its profile's `hermes` command and words for that profile's folder. */
export function waysToShrink(hermes: Words, home: Words): Record<HomePart, Words> {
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

const largest = metric('home_part_bytes')
  .withLabel('device', metric('filesystem_free_bytes'))
  .topWithout('root', 'profile', 'part')
  .recorded('device:hermes_fleet_home_part_bytes:top', 'The largest part of any profile on each disk.');
const located = largest
  .withLabel('path', metric('root_info'))
  .recorded('device_path:hermes_fleet_home_part_bytes:top', "The same, with the path of that profile's root.");

const [profile, rootPath] = [labelOf(largest, 'profile'), labelOf(located, 'path', ROOT)];
const isInRoot = largest.and(current('profile_info', { profile: 'default' }));
const ways = waysToShrink(text`HERMES_HOME=${rootPath} hermes -p ${profile}`, [
  rootPath,
  when(isInRoot, '', ['/profiles/', profile]),
]);

export const LARGEST_PART = when(
  largest,
  text` Hermes's largest part there is ${labelOf(largest, 'part')}, with ${figure(largest, 'bytes')}, in the profile ${profile}${when(located, text` of ${rootPath}`)}.`,
);

export const SHRINK_LARGEST_PART = exactly(
  advice(
    HOME_PARTS.map((part) => ({
      where: `the largest part is \`${part}\``,
      when: largest.and(metric('home_part_bytes', { part })),
      then: ways[part],
    })),
    text`Find what fills the disk with ${command`du -xh`}, and move or delete it.`,
  ),
  text`See what is largest there, and how to shrink it, with ${command`${NAME} report --hermes.home ${rootPath}`}.`,
);
