import fs from 'node:fs';
import { storePath } from '../hermes/profiles.js';
import type { Observation } from '../sqlite/observe.js';
import { entryExists, identity, signature, statIfPresent } from '../system/files.js';
import type { Change, ProfileContext } from './collector.js';
import { refuseIfPaused } from './pause.js';

/** The store as a survey found it. */
interface Surveyed {
  identity: string;
  size: number;
  signature: string;
  isSound: boolean;
}

/** Runs a slow survey of a whole store, which says whether it found that sound, and notes the store for `changeSinceSurvey`. */
export function surveyWholeStore(
  { profile, target, memo }: Pick<ProfileContext, 'profile' | 'target' | 'memo'>,
  survey: (store: Pick<Observation, 'path' | 'checkAllowed'>, stats: fs.Stats) => boolean,
): void {
  const path = storePath(profile);
  const stats = entryExists(path) ? fs.statSync(path) : undefined;
  const surveyed = memo<Surveyed>('surveyed').save({
    identity: identity(stats),
    size: stats?.size ?? 0,
    signature: signature(stats),
    isSound: false,
  });
  if (stats) surveyed.isSound = survey({ path, checkAllowed: () => refuseIfPaused(target, profile) }, stats);
}

/** A sound store is surveyed again when it is replaced or shrinks, and any other when it changes at all. */
export function changeSinceSurvey({ profile, memo }: Pick<ProfileContext, 'profile' | 'memo'>): Change | undefined {
  const surveyed = memo<Surveyed>('surveyed').value;
  if (!surveyed) return undefined;
  const stats = statIfPresent(storePath(profile));
  if (!surveyed.isSound) return signature(stats) === surveyed.signature ? undefined : 'changed';
  return identity(stats) !== surveyed.identity || (stats?.size ?? 0) < surveyed.size ? 'replaced' : undefined;
}
