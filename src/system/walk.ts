import fs, { type Dirent, type Stats } from 'node:fs';
import { Failure, ifReadable } from './failure.js';
import { inodeKey, statIfPresent } from './files.js';

export const MAX_WALK_ENTRIES = 100_000;
const MAX_WALK_DEPTH = 32;

export interface Folder {
  path: string;
  /** The names that lead from the top of the walk to here. */
  trail: string[];
  files: string[];
  /** Remove a name to keep the walk out of it. */
  folders: string[];
}

/** Visits each folder once, top down, so that a cycle of links ends. */
export function* walk(top: string, { followLinks }: { followLinks: boolean }): Generator<Folder> {
  const seen = new Set<string>();
  const waiting = [{ path: top, trail: [] as string[] }];
  let entries = 0;

  for (const { path, trail } of waiting) {
    const stats = statIfPresent(path);
    if (!stats?.isDirectory() || seen.has(inodeKey(stats))) continue;
    seen.add(inodeKey(stats));
    if (trail.length > MAX_WALK_DEPTH) throw new Failure('too_large', `${top} is over ${MAX_WALK_DEPTH} folders deep`);

    const folder: Folder = { path, trail, files: [], folders: [] };
    for (const entry of readEntries(path, stats)) {
      if (++entries > MAX_WALK_ENTRIES) throw new Failure('too_large', `${top} has over ${MAX_WALK_ENTRIES} entries`);
      const kind =
        followLinks && entry.isSymbolicLink() ? ifReadable(() => fs.statSync(`${path}/${entry.name}`)) : entry;
      if (kind?.isDirectory()) folder.folders.push(entry.name);
      else if (kind?.isFile()) folder.files.push(entry.name);
    }
    yield folder;
    for (const name of folder.folders.sort()) waiting.push({ path: `${path}/${name}`, trail: [...trail, name] });
  }
}

/** The size of a folder's own listing. */
const LARGE_FOLDER_BYTES = 64 * 1024;

/** A large folder is streamed, so that one of millions is refused before it fills memory. That costs twice as much. */
export function readEntries(path: fs.PathLike, { size }: Stats, encoding: BufferEncoding = 'utf8'): Iterable<Dirent> {
  return size > 0 && size < LARGE_FOLDER_BYTES
    ? fs.readdirSync(path, { encoding, withFileTypes: true })
    : stream(fs.opendirSync(path, { encoding }));
}

function* stream(folder: fs.Dir): Generator<Dirent> {
  try {
    for (let entry = folder.readSync(); entry; entry = folder.readSync()) yield entry;
  } finally {
    folder.closeSync();
  }
}

export function filesSize({ path, files }: Folder): number {
  return files.reduce((sum, name) => sum + (statIfPresent(`${path}/${name}`)?.size ?? 0), 0);
}

/** The size of a file, or of all files below a folder. */
export function treeSize(path: string): number {
  const stats = statIfPresent(path);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  let bytes = 0;
  for (const folder of walk(path, { followLinks: false })) bytes += filesSize(folder);
  return bytes;
}
