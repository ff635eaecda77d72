import type { Stats } from 'node:fs';
import { hasWriteLock, readLocks } from '../platform/locks.js';
import { Failure } from '../system/failure.js';
import { isSettled } from '../system/files.js';
import type { OpenMode } from './connect.js';
import type { Inspection } from './inspect.js';

/** A sidecar that has lain still for this long is no passing state of a writer. */
const LASTING_MS = 1000;

/** No safe way in right now. Unless it is `lasting`, another look in a moment may find one. */
export interface Obstacle {
  failure: Failure;
  lasting: boolean;
}

export interface Circumstances {
  mayLock: boolean;
  /** Whether a writer has committed while we waited or read. */
  sawCommit: boolean;
}

/** The one place that decides how a database may be opened. */
export function chooseOpenMode(seen: Inspection, { mayLock, sawCommit }: Circumstances): OpenMode | Obstacle {
  const { path, wal, journal } = seen;
  const obstacle = (reason: 'busy' | 'needs_recovery', state: string, sidecar?: Stats): Obstacle => ({
    failure: new Failure(reason, `${path} ${state}`),
    lasting: sidecar !== undefined && Date.now() - sidecar.ctimeMs > LASTING_MS,
  });

  if (seen.walHeader) {
    if (!seen.shm) return obstacle('needs_recovery', 'has WAL frames and no -shm, until Hermes next opens it', wal);
    if (mayLock) return 'locked';
    if (!isWholeWithoutWal(seen)) return obstacle('busy', 'is part-way through a checkpoint', wal);
  } else if (mayLock && sawCommit && seen.header.journalMode === 'delete') {
    return 'locked';
  } else if (journal && hasWriteLock(seen.database, readLocks())) {
    return obstacle('busy', 'is in the middle of a write', journal);
  } else if (seen.journalArmed) {
    // The writer may be alive in another PID namespace. SQLite can tell, and leaves the journal alone.
    return mayLock ? 'locked' : obstacle('needs_recovery', 'has a hot journal, until Hermes next opens it', journal);
  }
  return isSettled(seen.database) ? 'immutable' : obstacle('busy', 'is never quiet');
}

/** The main file alone is a whole, if slightly old, snapshot while no checkpoint has stopped half-way. */
function isWholeWithoutWal({ walIndex }: Inspection): boolean {
  if (!walIndex) return false;
  const { frames, checkpointedFrames, attemptedFrames } = walIndex;
  return attemptedFrames === checkpointedFrames && (checkpointedFrames === 0 || checkpointedFrames === frames);
}
