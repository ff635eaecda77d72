import type { Stats } from 'node:fs';
import { commandOf, hasWriteLock, isSibling, locksOn, readLocks, type Locks } from '../platform/locks.js';
import type { FileLock } from '../platform/os.js';
import { Failure } from '../system/failure.js';
import { isSettled } from '../system/files.js';
import { isWholeWithoutWal } from './checkpoint.js';
import type { OpenMode } from './connect.js';
import type { Inspection, WalIndex } from './inspect.js';

export interface BlockingReader {
  pid: number;
  command: string;
}

const FIRST_READ_MARK_BYTE = 123;
const ATTACHED_BYTE = 128;

/** Undefined where nobody is seen attached, since locks are hidden on macOS and from another PID namespace. */
export function blockingReaders(shm: Stats, index: WalIndex, locks: Locks): BlockingReader[] | undefined {
  const covers = (lock: FileLock, byte: number): boolean => lock.first <= byte && byte <= lock.last;
  const held = locksOn(shm, locks)?.filter((lock) => !lock.write);
  // The exporter's other children read for milliseconds, and are not what an operator looks for.
  if (!held?.some((lock) => covers(lock, ATTACHED_BYTE) && !isSibling(lock.pid))) return undefined;

  const blocks = (mark: number, slot: number): boolean => (slot === 0 ? index.checkpointedFrames : mark) < index.frames;
  const blockingBytes = index.readMarks.flatMap((mark, slot) =>
    blocks(mark, slot) ? FIRST_READ_MARK_BYTE + slot : [],
  );
  const pids = held.filter((lock) => blockingBytes.some((byte) => covers(lock, byte))).map((lock) => lock.pid);
  return [...new Set(pids)].filter((pid) => !isSibling(pid)).map((pid) => ({ pid, command: commandOf(pid) }));
}

/** A sidecar that is unchanged for this long will not go away if we wait a moment. */
const LASTING_MS = 1000;

/** No safe way in right now. Unless it is `lasting`, another look in a moment may find one. */
export interface Obstacle {
  failure: Failure;
  lasting: boolean;
}

export interface OpenOptions {
  mayLock: boolean;
  /** Whether a writer has committed while we waited or read. */
  sawCommit: boolean;
}

/** The one place that decides how a database may be opened. */
export function chooseOpenMode(seen: Inspection, { mayLock, sawCommit }: OpenOptions): OpenMode | Obstacle {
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
  } else if (journal) {
    const hasWriter = hasWriteLock(seen.database, readLocks());
    if (hasWriter) return obstacle('busy', 'is in the middle of a write', journal);
    if (seen.journalHeaderWritten) {
      // SQLite can tell a live writer that we cannot see from a dead one, and leaves the journal alone.
      if (mayLock) return 'locked';
      return hasWriter === undefined
        ? obstacle('busy', 'has a journal, and its writer may be alive', journal)
        : obstacle('needs_recovery', 'has a hot journal, until Hermes next opens it', journal);
    }
  }
  return isSettled(seen.database) ? 'immutable' : obstacle('busy', 'is never quiet');
}
