import fs, { type Dirent, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import QuickLRU from 'quick-lru';
import { errorCode, Failure } from './failure.js';

export const MIB = 1024 * 1024;

/** Undefined only where nothing is there: a file that we may not see is an error. */
export function statIfPresent(path: string, stat: fs.StatSyncFn = fs.statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Like `statIfPresent`, but a dangling link on the way is an error: what cannot be reached may still exist. */
export function statIfReachable(path: string): Stats | undefined {
  const stats = statIfPresent(path);
  if (stats) return stats;

  let nearest = path;
  let entry;
  while (!(entry = statIfPresent(nearest, fs.lstatSync))) nearest = dirname(nearest);
  if (entry.isSymbolicLink() && !statIfPresent(nearest))
    throw new Failure('missing', `${nearest} is a link to something that is gone`);
  return undefined;
}

/** True for a dangling link too. */
export function entryExists(path: string): boolean {
  return statIfPresent(path, fs.lstatSync) !== undefined;
}

export function listFolder(path: string): Dirent[] {
  if (!statIfReachable(path)?.isDirectory()) return [];
  return fs.readdirSync(path, { withFileTypes: true });
}

/** Up to `length` bytes from `position`. O_NONBLOCK keeps a FIFO or a leased file from hanging the open. */
export function readBytes(path: string, length: number, position = 0): Buffer {
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
  } finally {
    fs.closeSync(descriptor);
  }
}

export function signature(stats: Stats | undefined): string {
  return stats ? `${stats.dev}:${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : '';
}

/** Equal for two paths to one file. */
export function inodeKey({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/** Stays the same while a file changes, and differs for a new one, even if that reuses the inode. */
export function identity(stats: Stats | undefined): string {
  return stats ? `${stats.dev}:${stats.ino}:${stats.birthtimeMs}` : '';
}

/** The same without the device, whose number can change at a boot. */
export function lastingIdentity({ ino, birthtimeMs, ctimeMs }: Stats, earlier: string | undefined): string {
  // Where Node cannot ask for a time of birth, it gives that of the last change.
  return birthtimeMs === ctimeMs && earlier?.startsWith(`${ino}:`) ? earlier : `${ino}:${birthtimeMs}`;
}

/** Whether one more write would be sure to move the file's times. Times in whole seconds mean a coarse file system. */
export function isSettled({ mtimeMs, ctimeMs }: Stats): boolean {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  const now = Date.now();
  return Math.abs(now - mtimeMs) > tickMs && Math.abs(now - ctimeMs) > tickMs;
}

/** A memo's key that changes with any of these files. Undefined while one could still change unnoticed. */
export function keyOfFiles(files: (Stats | undefined)[]): string | undefined {
  return files.every((stats) => !stats || isSettled(stats)) ? files.map(signature).join() : undefined;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** As Python reads text: strict UTF-8, with one BOM dropped and every line ending as LF. */
export function decodeText(bytes: Uint8Array): string {
  return utf8.decode(bytes).replace(/\r\n?/g, '\n');
}

function readText(path: string, stats: Stats, maxBytes: number): string {
  if (!stats.isFile()) throw new Failure('invalid', `${path} is not a regular file`);
  if (stats.size > maxBytes) throw new Failure('too_large', `${path} is over the limit of ${maxBytes / MIB} MiB`);
  const bytes = fs.readFileSync(path, { flag: fs.constants.O_RDONLY | fs.constants.O_NONBLOCK } as object);
  try {
    return decodeText(bytes);
  } catch {
    throw new Failure('invalid', `${path} is not UTF-8 text; save it as UTF-8`);
  }
}

/** Makes a reader of text files that parses each one again only once it has changed. A missing file is undefined. */
export function cachedReader<T>(
  maxBytes: number,
  parse: (text: string, path: string, stats: Stats) => T,
): (path: string) => T | undefined {
  const cache = new QuickLRU<string, { signature: string; parsed: T | Failure }>({ maxSize: 4096 });

  function load(path: string, stats: Stats): T | Failure {
    try {
      return parse(readText(path, stats, maxBytes), path, stats);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  }

  return (path) => {
    const stats = statIfReachable(path);
    if (!stats) return undefined;
    let entry = cache.get(path);
    if (entry?.signature !== signature(stats)) {
      const settled = isSettled(stats);
      entry = { signature: signature(stats), parsed: load(path, stats) };
      if (settled) cache.set(path, entry);
    }
    if (entry.parsed instanceof Failure) throw entry.parsed;
    return entry.parsed;
  };
}

export const readSmallText = cachedReader(MIB, (text) => text);
