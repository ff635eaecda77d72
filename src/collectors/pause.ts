import fs from 'node:fs';
import { storePath, type Profile } from '../hermes/profiles.js';
import { findMaintenance } from '../hermes/store/maintenance.js';
import { Failure } from '../system/failure.js';
import { entryExists, statIfPresent } from '../system/files.js';
import { defineCollector, type Target } from './collector.js';

/** The plain file pauses the whole root. With `.NAME` added, it pauses that profile. */
export function pauseFileOf({ pauseFile }: Pick<Target, 'pauseFile'>, profile?: Pick<Profile, 'name'>): string {
  return profile ? `${pauseFile}.${profile.name}` : pauseFile;
}

/** When the root's or the profile's own pause file was made. */
export function pausedSince(target: Target, profile?: Profile): number | undefined {
  const file = pauseFileOf(target, profile);
  const stats = target.ignorePause ? undefined : statIfPresent(file, fs.lstatSync);
  return stats && stats.mtimeMs / 1000;
}

/** Why no store of this profile may be opened now: a pause file, or maintenance by Hermes. */
export function whyStandBack(target: Target, profile: Profile): string | undefined {
  return withOwnUid(() => {
    const file = !target.ignorePause && [pauseFileOf(target), pauseFileOf(target, profile)].find(entryExists);
    return file ? `${file} exists` : findMaintenance(storePath(profile), target.root)?.what;
  });
}

export function refuseIfPaused(target: Target, profile: Profile): void {
  const why = whyStandBack(target, profile);
  if (why !== undefined) throw new Failure('paused', why);
}

/** Asks whether to stand back, on behalf of a child that is busy with a store. It has no figures, so it is not in the list. */
export const lookout = defineCollector({
  name: 'lookout',
  summary: 'Whether a read that is under way must end.',
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {},
  collect: ({ target, profile }) => refuseIfPaused(target, profile),
});

/** Root reads a store as its owner, who may not be able to reach the pause file. */
function withOwnUid<T>(read: () => T): T {
  const own = process.getuid?.() ?? 0;
  const borrowed = process.geteuid?.() ?? 0;
  if (own === borrowed) return read();
  process.seteuid?.(own);
  try {
    return read();
  } finally {
    process.seteuid?.(borrowed);
  }
}
