import type { Stats } from 'node:fs';
import * as linux from './linux/locks.js';
import { processStat } from './linux/proc.js';
import { isMacos } from './os.js';
import type { FileLock } from './types.js';

/** Undefined where the system lists no locks. */
export type Locks = FileLock[] | undefined;

export function readLocks(): Locks {
  return isMacos() ? undefined : linux.readLocks();
}

/** The visible locks on a file. Undefined where one of them may or may not be on it. */
export function locksOn(file: Stats, locks: Locks): Locks {
  const verdicts = locks?.map((lock) => linux.isLockOn(file, lock));
  return verdicts?.includes(undefined) ? undefined : locks?.filter((_, position) => verdicts?.[position]);
}

/** Undefined where none is seen and one could be hidden. */
export function hasWriteLock(file: Stats, locks: Locks): boolean | undefined {
  const isSeen = locksOn(file, locks)?.some((lock) => lock.write);
  return isSeen === false && !linux.seesEveryLock() ? undefined : isSeen;
}

/** The name of a lock's holder. */
export function commandOf(pid: number): string {
  return processStat(pid)?.command ?? 'unknown';
}

/** Whether a lock's holder is another of the exporter's sampling processes. */
export function isSibling(pid: number): boolean {
  const other = processStat(pid);
  return other?.parent === process.ppid && other.command === commandOf(process.pid);
}
