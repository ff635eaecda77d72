import fs, { type Dirent, type Stats, type StatsFs } from 'node:fs';
import { errorCode, Failure } from './failure.js';
import { inodeKey, MIB } from './files.js';
import { readEntries } from './walk.js';

/** Counts as `du` does: allocated blocks, folders and links included, each hard-linked file once. It opens no file. */

export const MAX_COUNTED_ENTRIES = 1_000_000;
/** Waiting paths are copied between processes at each turn, so they have a lower limit. */
export const MAX_WAITING_PATHS = 100_000;
const BLOCK_BYTES = 512;

/** A path with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string;

export const toRawPath = (path: string): RawPath => Buffer.from(path).toString('latin1');
const toBytes = (path: RawPath): Buffer => Buffer.from(path, 'latin1');

/** A count in progress. It is plain data, so that another process can go on with it. */
export interface Count {
  waiting: RawPath[];
  bytes: number;
  entries: number;
}

export const allocatedBytes = ({ blocks }: Stats): number => blocks * BLOCK_BYTES;

/**
 * Counts the next waiting path and, for a folder, the files directly in it. `skip` holds the inodes to leave out, and
 * gains each hard-linked file. Throws past a limit, or at `deadlineMs` on the clock of `performance.now()`.
 */
export function countNext(count: Count, skip: Set<string>, deadlineMs: number): void {
  const add = (path: RawPath): Stats | undefined => {
    if (++count.entries > MAX_COUNTED_ENTRIES) throw new Failure('too_large', 'too many files to count');
    if (performance.now() >= deadlineMs) throw new Failure('timeout', 'no time left to count files');
    const stats = fs.lstatSync(toBytes(path), { throwIfNoEntry: false });
    if (!stats || ((stats.nlink > 1 || stats.isDirectory()) && skip.has(inodeKey(stats)))) return undefined;
    if (stats.nlink > 1 && !stats.isDirectory()) skip.add(inodeKey(stats));
    count.bytes += allocatedBytes(stats);
    return stats;
  };

  const next = count.waiting.pop();
  const stats = next === undefined ? undefined : add(next);
  if (next === undefined || !stats?.isDirectory()) return;
  for (const entry of rawEntries(next, stats)) {
    const path = `${next}/${entry.name}`;
    if (!entry.isDirectory()) add(path);
    else if (count.waiting.push(path) > MAX_WAITING_PATHS) throw new Failure('too_large', 'too many folders to count');
  }
}

/** A folder that was just deleted is empty. */
export function rawEntries(path: RawPath, stats: Stats): Iterable<Dirent> {
  try {
    return readEntries(toBytes(path), stats, 'latin1');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

const FUSE = 0x65735546;
const USUAL_BLOCK_BYTES = 4096;

export interface Space {
  /** What a user other than root may still write. */
  freeBytes: number;
  sizeBytes: number;
}

/** A file system can refuse writes while it still counts a few blocks as free. */
export function isFull(space: Space | undefined): boolean {
  return space !== undefined && space.freeBytes < MIB;
}

export function readSpace(path: string): Space | undefined {
  return toSpace(fs.statfsSync(path));
}

/** Undefined for a file system that gives no size, or whose unit cannot be known. */
export function toSpace({ type, blocks, bavail, bsize, frsize }: StatsFs & { frsize?: number }): Space | undefined {
  // Blocks are in units of frsize, which older Nodes leave out. Docker Desktop's mounts have a bsize 256 times that.
  if (blocks === 0 || (!frsize && type === FUSE && bsize > USUAL_BLOCK_BYTES)) return undefined;
  const unit = frsize || bsize;
  return { freeBytes: bavail * unit, sizeBytes: blocks * unit };
}
