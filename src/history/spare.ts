import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ifReadable } from '../system/failure.js';
import { MINUTE } from '../system/time.js';
import type { Dated } from './tables.js';

/** Each file has at least this much room to spare, and is written in place, so that a full disk does not stop it. */
const ROOM_BYTES = 64 * 1024;

interface SpareFiles {
  folder: string;
  /** Tells this history and its roots from any other. */
  key: string;
  isReadOnly: boolean;
}

/**
 * A second copy of the few notes that messages depend on, for when the history is full, locked or damaged.
 * It is in memory and, so that it outlives the process, in private files.
 */
export class Spare {
  private readonly notes = new Map<string, Dated<object>>();
  /** Whether the last note that was written reached its file. */
  isLasting = false;

  constructor(private readonly files?: SpareFiles) {}

  /** The newest of the history's note and the copies. */
  newest<T>(name: string, now: number, stored?: Dated<T>): Dated<T> | undefined {
    // A time far ahead is from before the clock was set back.
    const rank = ({ at }: Dated<unknown>): number => (at > now + MINUTE ? 0 : at);
    const notes = [this.notes.get(name), this.files && readFile(this.files, name), stored].filter(
      (note) => note !== undefined,
    );
    return notes.sort((a, b) => rank(b) - rank(a))[0] as Dated<T> | undefined;
  }

  write(name: string, note: Dated<object>): void {
    const text = JSON.stringify(note);
    this.notes.set(name, JSON.parse(text) as Dated<object>);
    const { files } = this;
    this.isLasting = files?.isReadOnly === false && (ifReadable(() => writeFile(files, name, text)) ?? false);
  }
}

function readFile(files: SpareFiles, name: string): Dated<object> | undefined {
  try {
    const file = fileOf(files, name);
    return file === undefined ? undefined : (JSON.parse(fs.readFileSync(file, 'utf8')) as Dated<object>);
  } catch {
    return undefined;
  }
}

function writeFile(files: SpareFiles, name: string, text: string): boolean {
  fs.mkdirSync(files.folder, { recursive: true, mode: 0o700 });
  const file = fileOf(files, name);
  if (file === undefined) return false;
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const length = Buffer.byteLength(text);
  // It grows first, so that a disk with no room leaves the old note whole.
  if (size < length + ROOM_BYTES / 2)
    ifReadable(() => fs.appendFileSync(file, ' '.repeat(length + ROOM_BYTES - size), { mode: 0o600 }));
  const padded = Buffer.alloc(fs.statSync(file).size, ' ');
  if (padded.length < length) return false;
  padded.write(text);
  fs.writeFileSync(file, padded, { flag: 'r+' });
  return true;
}

/** Undefined unless the folder is this user's alone, as anyone can make one in a shared temporary folder. */
function fileOf({ folder, key }: SpareFiles, name: string): string | undefined {
  const stats = fs.lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.geteuid?.() || stats.mode & 0o077) return undefined;
  const digest = createHash('sha256').update(`${key}\0${name}`).digest('hex');
  return path.join(folder, `${digest.slice(0, 24)}.json`);
}
