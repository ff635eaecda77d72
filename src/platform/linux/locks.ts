import fs, { type Stats } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { ifReadable } from '../../system/failure.js';
import type { FileLock } from '../os.js';
import { descriptorsOf, readProc } from './proc.js';

/** The kernel gives its first PID namespace this fixed number. */
const HOST_PID_NAMESPACE = 'pid:[4026531836]';
const LOCK_LINE =
  /^\d+: (POSIX|OFDLCK|FLOCK) +\w+ +(READ|WRITE) +(-?\d+) ([\da-f]+):([\da-f]+):(\d+) (\d+) (\d+|EOF)$/gm;

/** Held locks only: the line of a waiting process has an arrow, and does not match. */
export function parseLocks(text: string, types = ['POSIX', 'OFDLCK']): FileLock[] {
  const lines = [...text.matchAll(LOCK_LINE)].filter(([, type = '']) => types.includes(type));
  return lines.map(([, , kind, pid, major = '', minor = '', inode, first, last]) => ({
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

/** Takes no lock, but the kernel makes its reader wait some 10 ms. */
export function readLocks(): FileLock[] | undefined {
  const text = readProc('locks');
  return text === undefined ? undefined : parseLocks(text);
}

/** The locks on whole files, which SQLite does not use. */
export function readFlocks(): FileLock[] {
  return parseLocks(readProc('locks') ?? '', ['FLOCK']);
}

export function isFlocked(file: Stats, flocks: FileLock[]): boolean {
  return flocks.some((lock) => isLockOn(file, lock) !== false);
}

/** The locks of processes outside our PID namespace are hidden. */
export function seesEveryLock(): boolean {
  return ifReadable(() => fs.readlinkSync('/proc/self/ns/pid')) === HOST_PID_NAMESPACE;
}

/**
 * On btrfs a lock names the device of the whole file system, `stat` names that of the subvolume, and subvolumes repeat
 * each other's inodes. There the holder's own descriptor settles it. Undefined where that cannot be seen.
 */
export function isLockOn(file: Stats, lock: FileLock): boolean | undefined {
  if (lock.inode !== file.ino) return false;
  if (lock.device === file.dev) return true;
  if (!isVirtualDevice(file.dev)) return false;
  const devices = devicesLockedBy(lock);
  return devices.length === 0 ? undefined : devices.includes(file.dev);
}

/** Major number 0, as subvolumes and overlays have. */
function isVirtualDevice(device: number): boolean {
  return Math.floor(device / 256) % 4096 === 0;
}

/** What `stat` gives for the descriptors that carry this very lock. No other file is touched, as its mount may hang. */
function devicesLockedBy(lock: FileLock): number[] {
  return descriptorsOf(lock.pid).flatMap((descriptor) => {
    const carried = parseLocks(readProc(`${lock.pid}/fdinfo/${descriptor}`)?.replaceAll('lock:\t', '') ?? '');
    if (!carried.some((other) => isDeepStrictEqual(other, lock))) return [];
    return ifReadable(() => fs.statSync(`/proc/${lock.pid}/fd/${descriptor}`).dev) ?? [];
  });
}
