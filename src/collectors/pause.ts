import fs from 'node:fs';
import type { Profile } from '../hermes/profiles.js';
import { Failure } from '../system/failure.js';
import { entryExists, statIfPresent } from '../system/files.js';
import type { Target } from './collector.js';

/** The plain file pauses the whole root. With `.NAME` added, it pauses that profile. */
export function pauseFileOf({ pauseFile }: Pick<Target, 'pauseFile'>, profile?: Pick<Profile, 'name'>): string {
  return profile ? `${pauseFile}.${profile.name}` : pauseFile;
}

/** When the root's or the profile's own pause file was made. */
export function pausedSince(target: Target, profile?: Profile): number | undefined {
  const file = pauseFileOf(target, profile);
  const stats = !target.ignorePause && entryExists(file) ? statIfPresent(file, fs.lstatSync) : undefined;
  return stats && stats.mtimeMs / 1000;
}

/** The file that pauses this profile, if there is one. */
export function findPauseFile(target: Target, profile: Profile): string | undefined {
  if (target.ignorePause) return undefined;
  return withOwnUid(() => [pauseFileOf(target), pauseFileOf(target, profile)].find(entryExists));
}

export function refuseIfPaused(target: Target, profile: Profile): void {
  const file = findPauseFile(target, profile);
  if (file !== undefined) throw new Failure('paused', `${file} exists`);
}

/** Root reads a store as its owner, who may not be able to reach the pause file. */
function withOwnUid<T>(read: () => T): T {
  const [own, borrowed] = [process.getuid?.() ?? 0, process.geteuid?.() ?? 0];
  if (own === borrowed) return read();
  process.seteuid?.(own);
  try {
    return read();
  } finally {
    process.seteuid?.(borrowed);
  }
}
