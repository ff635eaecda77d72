import { Failure } from '../system/failure.js';
import { signature, statIfPresent } from '../system/files.js';
import { monotonicMs, sleepSync } from '../system/time.js';
import { sqliteFailure, withConnection, type OpenMode } from './connect.js';
import type { Connection } from './driver.js';
import { withSafeUid } from './identity.js';
import { inspect, statDatabase, type Inspection } from './inspect.js';
import { chooseOpenMode } from './open-policy.js';

const RETRY_MS = 3;
const LOCKED_STRETCH_MS = 4;
/** Shorter gaps starve a writer that waits to truncate the WAL. */
const WRITER_GAP_MS = 5;

export interface Reader {
  /** The files as they were just before the connection opened. */
  seen: Inspection;
  /** Runs one short read. What it returns is true of one moment; anything else throws. */
  snapshot<T>(read: (connection: Connection) => T): T;
  /** The same, but it does not extend `patienceMs`. For reads that every fresh connection repeats. */
  peek<T>(read: (connection: Connection) => T): T;
}

export interface Observation {
  path: string;
  mayLock: boolean;
  /** How long to go on trying with no snapshot taken. */
  patienceMs: number;
  /** Throws where the database must be left alone. It is asked before every open and every snapshot. */
  checkAllowed: () => void;
}

/**
 * Reads someone else's database without harming it. If a writer interferes, `use` runs again on a fresh connection, so it
 * should keep what its snapshots returned, and go on from there.
 */
export function observe<T>(observation: Observation, use: (reader: Reader) => T): T {
  const { path, mayLock, patienceMs, checkAllowed } = observation;
  let giveUpAt = monotonicMs() + patienceMs;
  let firstSignature: string | undefined;
  let suspected: string | undefined;

  for (; ; sleepSync(RETRY_MS)) {
    checkAllowed();
    const files = statDatabase(path);
    if (!files) throw new Failure('missing', `${path} is gone`);
    const seen = inspect(files);
    firstSignature ??= signature(seen.database);
    const mode = chooseOpenMode(seen, { mayLock, sawCommit: signature(seen.database) !== firstSignature });
    if (typeof mode !== 'string') {
      if (mode.lasting || monotonicMs() > giveUpAt) throw mode.failure;
      continue;
    }

    try {
      return withSafeUid(seen, () =>
        withConnection(seen.path, mode, (connection) => {
          const peek = snapshotter(connection, mode, seen);
          return use({
            seen,
            peek,
            snapshot(read) {
              checkAllowed();
              const value = peek(read);
              giveUpAt = monotonicMs() + patienceMs;
              return value;
            },
          });
        }),
      );
    } catch (error) {
      const failure = isDisturbed(seen, mode) ? disturbance(seen) : sqliteFailure(error, path);
      if (failure.reason === 'busy') {
        if (monotonicMs() > giveUpAt) throw failure;
      } else if (error instanceof Failure || suspected === failure.reason) {
        throw failure;
      } else {
        // What SQLite calls damage can be a race, so it counts only when a fresh connection agrees.
        suspected = failure.reason;
      }
    }
  }
}

function snapshotter(connection: Connection, mode: OpenMode, seen: Inspection): Reader['snapshot'] {
  let lockedMs = 0;
  return (read) => {
    if (lockedMs >= LOCKED_STRETCH_MS) {
      sleepSync(WRITER_GAP_MS);
      lockedMs = 0;
    }
    const start = monotonicMs();
    connection.exec('BEGIN');
    const value = read(connection);
    connection.exec('ROLLBACK');
    if (mode === 'locked') lockedMs += monotonicMs() - start;
    if (isDisturbed(seen, mode)) throw disturbance(seen);
    return value;
  };
}

/**
 * Without locks, any write to the main file may have mixed two states; commits that only reach a WAL cannot. With
 * locks, only a replaced file can mislead. This uses `stat` alone, as the connection may still be open.
 */
function isDisturbed({ path, database }: Inspection, mode: OpenMode): boolean {
  const now = statIfPresent(path);
  return mode === 'immutable' ? signature(now) !== signature(database) : now?.ino !== database.ino;
}

function disturbance({ path }: Inspection): Failure {
  return new Failure('busy', `${path} kept changing while it was read`);
}
