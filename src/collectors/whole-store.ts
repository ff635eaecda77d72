import fs from 'node:fs';
import { storePath } from '../hermes/profiles.js';
import type { Observation } from '../sqlite/observe.js';
import { identity, look, signature } from '../system/files.js';
import type { ProfileContext } from './collector.js';
import { refuseIfPaused } from './pause.js';

/**
 * Runs a slow survey of a whole store, and asks for an early rerun if the result may have changed. A store that
 * is replaced or shrinks loses its figures until then. One that was not found sound is read again when it changes.
 */
export function surveyUntilChange(
  { profile, target, runAgainOn }: Pick<ProfileContext, 'profile' | 'target' | 'runAgainOn'>,
  survey: (store: Pick<Observation, 'path' | 'checkAllowed'>, stats: fs.Stats) => { isSound: boolean },
): void {
  const path = storePath(profile);
  const before = look(path, fs.lstatSync) && fs.statSync(path);
  let isSound = false;
  try {
    if (before) ({ isSound } = survey({ path, checkAllowed: () => refuseIfPaused(target, profile) }, before));
  } finally {
    if (before && isSound) {
      runAgainOn(['identity', path, identity(before)], { drop: true });
      runAgainOn(['size', path, String(before.size)]);
    } else {
      runAgainOn(['stat', path, signature(before)]);
    }
  }
}
