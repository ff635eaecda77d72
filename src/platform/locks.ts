import type { Stats } from 'node:fs';
import { readProc } from './linux/proc.js';

export interface FileLock {
  write: boolean;
  /** -1 for a lock that belongs to a descriptor and not to a process. */
  pid: number;
  device: number;
  inode: number;
  first: number;
  last: number;
}

const LOCK_LINE = /^\d+: (?:POSIX|OFDLCK) +\w+ +(READ|WRITE) +(-?\d+) ([\da-f]+):([\da-f]+):(\d+) (\d+) (\d+|EOF)$/gm;

/** Held locks only: the line of a waiting process has an arrow, and does not match. */
export function parseLocks(text: string): FileLock[] {
  return [...text.matchAll(LOCK_LINE)].map(([, kind, pid, major = '', minor = '', inode, first, last]) => ({
    write: kind === 'WRITE',
    pid: Number(pid),
    device: deviceNumber(parseInt(major, 16), parseInt(minor, 16)),
    inode: Number(inode),
    first: Number(first),
    last: last === 'EOF' ? Infinity : Number(last),
  }));
}

/** Linux's layout of st_dev. */
function deviceNumber(major: number, minor: number): number {
  return (minor % 256) + major * 256 + Math.floor(minor / 256) * 2 ** 20;
}

/** Takes no lock, but the kernel makes its reader wait some 10 ms. Empty where there is no /proc. */
export function readLocks(): FileLock[] {
  return parseLocks(readProc('locks') ?? '');
}

export function locksOn(file: Stats, locks: FileLock[]): FileLock[] {
  return locks.filter((lock) => lock.inode === file.ino && lock.device === file.dev);
}

export function hasWriteLock(file: Stats, locks: FileLock[]): boolean {
  return locksOn(file, locks).some((lock) => lock.write);
}
