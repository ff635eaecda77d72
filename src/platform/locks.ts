import fs, { type Stats } from 'node:fs';
import path from 'node:path';
import { statIfPresent } from '../system/files.js';
import * as linuxHolders from './linux/holders.js';
import * as linux from './linux/locks.js';
import { processStat } from './linux/proc.js';
import * as macos from './macos.js';
import { isMacos, type FileLock, type Holder, type HolderScan } from './os.js';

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

export function scanHolders(): HolderScan {
  return (isMacos() ? macos : linuxHolders).scanHolders();
}

/** Undefined where none was found, and there is no database or its owner's processes cannot be seen. */
export function findDeletedHolders(database: string, scan: HolderScan): Holder[] | undefined {
  const stats = statIfPresent(database);
  const real = stats
    ? fs.realpathSync.native(database)
    : path.join(fs.realpathSync.native(path.dirname(database)), path.basename(database));
  const found = scan.deletedHolders(real);
  const seesOwner = stats && [0, stats.uid].includes(process.geteuid?.() ?? -1) && !scan.isHidden(stats.uid);
  return found.length > 0 || seesOwner ? found : undefined;
}
