import fs from 'node:fs';
import QuickLRU from 'quick-lru';
import { processMark } from '../../platform/processes.js';
import { readWalIndexHeader } from '../../sqlite/inspect.js';
import { identity, look, signature } from '../../system/files.js';
import type { Watch, WatchKind } from '../../system/watch.js';
import type { CheckTask, Outcome } from '../protocol.js';

const watchesByJob = new QuickLRU<number, Watch[]>({ maxSize: 50_000 });

/** Finds the jobs whose readings rest on something that has changed. Each file is looked at once. */
export function check({ jobs, watches }: CheckTask): Outcome {
  for (const [job, list] of watches) watchesByJob.set(job, list);
  const lstat = once((path) => look(path, fs.lstatSync));
  const stat = once((path) => (lstat(path)?.isSymbolicLink() ? look(path) : lstat(path)));
  const header = once((path) => readWalIndexHeader(path).toString('latin1'));
  const holds: Record<WatchKind, (subject: string, mark: string) => boolean> = {
    stat: (path, mark) => signature(stat(path)) === mark,
    lstat: (path, mark) => signature(lstat(path)) === mark,
    exists: (path, mark) => String(lstat(path) !== undefined) === mark,
    identity: (path, mark) => identity(stat(path)) === mark,
    size: (path, least) => (stat(path)?.size ?? -1) >= Number(least),
    header: (path, mark) => header(path) === mark,
    process: (pid, mark) => processMark(Number(pid)) === mark,
  };

  // Watches are checked in the order of the reading, so a new pause file is seen before any header is opened.
  const isUnchanged = (job: number): boolean => {
    try {
      return watchesByJob.get(job)?.every(([kind, subject, mark]) => holds[kind](subject, mark)) ?? false;
    } catch {
      // The collector meets the same error, and says what it means.
      return false;
    }
  };
  return { changed: jobs.filter((job) => !isUnchanged(job)), seconds: 0 };
}

function once<T>(read: (path: string) => T): (path: string) => T {
  const seen = new Map<string, T>();
  return (path) => {
    if (!seen.has(path)) seen.set(path, read(path));
    return seen.get(path) as T;
  };
}
