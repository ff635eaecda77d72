import fs, { type Stats } from 'node:fs';
import QuickLRU from 'quick-lru';
import { findMaintenance } from '../../hermes/store/maintenance.js';
import { processMark } from '../../platform/processes.js';
import { readWalIndexHeader } from '../../sqlite/inspect.js';
import { identity, look } from '../../system/files.js';
import type { Watch } from '../../system/watch.js';
import type { CheckTask, Outcome } from '../protocol.js';

/** This runs on every scrape, for hundreds of files. So each watch is made into a function once, when it arrives. */

type Holds = () => boolean;
type Look = () => Stats | undefined;

const watchesByJob = new QuickLRU<number, Holds[]>({ maxSize: 50_000 });
const lstatOf = oncePerCheck((path) => look(path, fs.lstatSync));
/** To read a header is to hold the file for a moment. During maintenance it counts as changed, and the collector decides. */
const headerOf = oncePerCheck((path) =>
  findMaintenance(path.replace(/-shm$/, '')) ? undefined : readWalIndexHeader(path).toString('latin1'),
);
let checks = 0;

/** Finds the jobs whose readings rest on something that has changed. */
export function check({ jobs, watches }: CheckTask): Outcome {
  checks++;
  for (const [job, list] of watches) watchesByJob.set(job, list.map(toFunction));
  return { changed: jobs.filter(hasChanged), seconds: 0 };
}

/** Watches are checked in the order of the reading, so a new pause file is seen before any header is opened. */
function hasChanged(job: number): boolean {
  try {
    return !watchesByJob.get(job)?.every((holds) => holds());
  } catch {
    // The collector meets the same error, and says what it means.
    return true;
  }
}

function toFunction([kind, subject, mark]: Watch): Holds {
  if (kind === 'process') return () => processMark(Number(subject)) === mark;
  if (kind === 'header') {
    const header = headerOf(subject);
    return () => header() === mark;
  }

  const lstat = lstatOf(subject);
  const stat: Look = () => (lstat()?.isSymbolicLink() ? look(subject) : lstat());
  if (kind === 'exists') return () => (lstat() !== undefined) === (mark === 'true');
  if (kind === 'identity') return () => identity(stat()) === mark;
  if (kind === 'size') return () => (stat()?.size ?? -1) >= Number(mark);

  const [dev, ino, size, mtimeMs, ctimeMs] = mark.split(':').map(Number);
  const read = kind === 'lstat' ? lstat : stat;
  return () => {
    const now = read();
    if (!now) return mark === '';
    return (
      now.ctimeMs === ctimeMs && now.mtimeMs === mtimeMs && now.size === size && now.ino === ino && now.dev === dev
    );
  };
}

/** Gives all the watches on a path one function, which reads it once in each check. */
function oncePerCheck<T>(read: (path: string) => T): (path: string) => () => T {
  const byPath = new QuickLRU<string, () => T>({ maxSize: 50_000 });
  return (path) => {
    let value: T;
    let readAt = 0;
    const cached = (): T => {
      if (readAt !== checks) value = read(path);
      readAt = checks;
      return value;
    };
    const known = byPath.get(path) ?? cached;
    byPath.set(path, known);
    return known;
  };
}
