import type { Stats } from 'node:fs';
import { commandOf, isSibling, locksOn, type Locks } from '../platform/locks.js';
import type { FileLock } from '../platform/types.js';
import type { WalIndex } from './headers.js';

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
