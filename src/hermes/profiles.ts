import fs from 'node:fs';
import { Failure, ifReadable } from '../system/failure.js';
import { entryExists, listFolder, statIfPresent } from '../system/files.js';

export const MAX_PROFILES = 1000;
export const IGNORED_REASONS = ['decoy', 'deleted', 'ghost', 'invalid_name', 'not_a_profile'] as const;
export type IgnoredReason = (typeof IGNORED_REASONS)[number];

export interface Profile {
  name: string;
  home: string;
}

export interface Fleet {
  profiles: Profile[];
  ignored: Record<IgnoredReason, number>;
}

const VALID_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
const MARKERS = ['config.yaml', 'state.db', '.env', 'SOUL.md', 'profile.yaml', 'auth.json'];
const HOME_SUBFOLDERS = new Set(
  'audio_cache backups cache cron hooks image_cache logs memories pairing plugins sessions skills'.split(' '),
);

export function storePath({ home }: Profile): string {
  return `${home}/state.db`;
}

export function discoverFleet(root: string): Fleet {
  const rootStats = statIfPresent(root);
  if (!rootStats?.isDirectory()) throw new Failure('missing', `the Hermes home ${root} is not a folder`);

  const fleet: Fleet = {
    profiles: [{ name: 'default', home: root }],
    ignored: { decoy: 0, deleted: 0, ghost: 0, invalid_name: 0, not_a_profile: 0 },
  };
  const deleted = new Set(ifReadable(() => listFolder(`${root}/profiles/.deleted`))?.map((entry) => entry.name));
  const seen = new Set([`${rootStats.dev}:${rootStats.ino}`]);
  // Real folders come first, so that a link to one of them is the duplicate.
  const entries = listFolder(`${root}/profiles`).sort(
    (a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()),
  );

  for (const { name } of entries) {
    const home = `${root}/profiles/${name}`;
    const stats = ifReadable(() => fs.statSync(home));
    if (name === '.deleted' || !stats?.isDirectory()) continue;

    const identity = `${stats.dev}:${stats.ino}`;
    const reason = whyIgnored({ name, home }, deleted) ?? (seen.has(identity) ? 'not_a_profile' : undefined);
    if (reason) {
      fleet.ignored[reason]++;
      continue;
    }
    seen.add(identity);
    if (fleet.profiles.push({ name, home }) > MAX_PROFILES) {
      throw new Failure('too_large', `${root} has over ${MAX_PROFILES} profiles`);
    }
  }
  return fleet;
}

function whyIgnored({ name, home }: Profile, deleted: Set<string>): IgnoredReason | undefined {
  if (name === 'default') return 'decoy';
  if (!VALID_NAME.test(name)) return 'invalid_name';
  if (deleted.has(name)) return 'deleted';
  // A folder that we may not enter stays a profile, so that its collectors say why they fail.
  const has = (file: string): boolean => ifReadable(() => entryExists(`${home}/${file}`)) ?? true;
  if (!MARKERS.some(has)) return 'ghost';
  return HOME_SUBFOLDERS.has(name) && !has('config.yaml') ? 'not_a_profile' : undefined;
}
