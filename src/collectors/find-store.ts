import { storePath } from '../hermes/profiles.js';
import { inspect, statDatabase, type Inspection } from '../sqlite/inspect.js';
import type { Observation } from '../sqlite/observe.js';
import type { ProfileContext } from './collector.js';
import { refuseIfPaused } from './pause.js';

const PATIENCE_MS = 1000;

export interface Store extends Observation {
  seen: Inspection;
}

/** The profile's store as its headers show it, ready for `observe`. Undefined where there is none. Throws in a pause. */
export function findStore({ profile, target }: Pick<ProfileContext, 'profile' | 'target'>): Store | undefined {
  const path = storePath(profile);
  const files = statDatabase(path);
  if (!files) return undefined;
  const checkAllowed = (): void => refuseIfPaused(target, profile);
  checkAllowed();
  return { path, mayLock: true, patienceMs: PATIENCE_MS, checkAllowed, seen: inspect(files) };
}
