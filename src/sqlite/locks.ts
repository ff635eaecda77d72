import type { Stats } from 'node:fs';
import { processStat, readProc } from '../system/processes.js';
import type { WalIndex } from './headers.js';

export interface FileLock {
  write: boolean;
  /** -1 for a lock that belongs to a descriptor and not to a process. */
  pid: number;
  device: number;
  inode: number;
  first: number;
  last: number;
}

export interface BlockingReader {
  pid: number;
  command: string;
}

const FIRST_READ_MARK_BYTE = 123;
const ATTACHED_BYTE = 128;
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

function locksOn(file: Stats, locks: FileLock[]): FileLock[] {
  return locks.filter((lock) => lock.inode === file.ino && lock.device === file.dev);
}

export function hasWriteLock(file: Stats, locks: FileLock[]): boolean {
  return locksOn(file, locks).some((lock) => lock.write);
}

/** Undefined where nobody is seen attached, since locks from another PID namespace are hidden. */
export function blockingReaders(shm: Stats, index: WalIndex, locks: FileLock[]): BlockingReader[] | undefined {
  const covers = (lock: FileLock, byte: number): boolean => lock.first <= byte && byte <= lock.last;
  // The exporter's other children read for milliseconds, and are not what an operator looks for.
  const held = locksOn(shm, locks).filter((lock) => !lock.write && !isSibling(lock.pid));
  if (!held.some((lock) => covers(lock, ATTACHED_BYTE))) return undefined;

  const blocks = (mark: number, slot: number): boolean => (slot === 0 ? index.checkpointedFrames : mark) < index.frames;
  const blockingBytes = index.readMarks.flatMap((mark, slot) =>
    blocks(mark, slot) ? FIRST_READ_MARK_BYTE + slot : [],
  );
  const pids = held.filter((lock) => blockingBytes.some((byte) => covers(lock, byte))).map((lock) => lock.pid);
  return [...new Set(pids)].map((pid) => ({ pid, command: processStat(pid)?.command ?? 'unknown' }));
}

function isSibling(pid: number): boolean {
  const other = processStat(pid);
  return other?.parent === process.ppid && other.command === processStat(process.pid)?.command;
}
