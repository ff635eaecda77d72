import fs, { type Stats } from 'node:fs';
import { isSettled, look, signature } from '../../system/files.js';
import { DAY, HOUR, MINUTE } from '../../system/time.js';
import { MAX_JOBS, type CronJob } from './jobs.js';
import { judgeOutputFile, type OutputKind } from './output-file.js';

/** Nothing here records a watch. Hermes saves a run's output just before it updates jobs.json, which is watched. */

/** Hermes keeps 50 for each job, unless told otherwise. */
const MAX_OUTPUTS_READ = 200;
/** Long enough for a weekly job to have run. */
const LEFTOVER_SECONDS = 8 * DAY;

/** What is known of a job's folder, so that each file is judged once. */
export interface Outputs {
  folder: string | undefined;
  newest: { name: string; kind: OutputKind } | undefined;
  /** Kept after the file is gone, since Hermes prunes it as silent runs add newer ones. */
  lastRealAt: number | undefined;
}

export function readOutputs(home: string, job: CronJob, known: Outputs | undefined): Outputs {
  const path = `${home}/cron/output/${job.id}`;
  const stats = /^\.\.?$|[/\\\0]|^.{200}/s.test(job.id) ? undefined : look(path);
  if (!stats?.isDirectory()) return { folder: undefined, newest: undefined, lastRealAt: undefined };
  if (known?.folder === signature(stats)) return known;

  const outputs: Outputs = {
    folder: isSettled(stats) ? signature(stats) : undefined,
    newest: undefined,
    lastRealAt: known?.lastRealAt,
  };
  // The newest known file is judged again, as a second run within one second replaces it.
  const names = outputNames(path);
  const from = known?.newest && names.includes(known.newest.name) ? known.newest.name : '';
  for (const name of names.filter((one) => one >= from).slice(0, MAX_OUTPUTS_READ)) {
    const kind = judgeOutputFile(`${path}/${name}`);
    if (kind) outputs.newest ??= { name, kind };
    const file = kind === 'real' && look(`${path}/${name}`);
    if (file) return { ...outputs, lastRealAt: writtenAt(name, file, job) };
  }
  return outputs;
}

/**
 * Counts the folders of repeating jobs that ran lately and that jobs.json no longer lists. Removing a job through
 * Hermes deletes its folder, so these were lost some other way.
 */
export function countLeftoverFolders(home: string, jobs: CronJob[], now: number): number {
  const top = `${home}/cron/output`;
  if (!look(top)?.isDirectory()) return 0;
  const ids = new Set(jobs.map((job) => job.id));
  const unlisted = fs.readdirSync(top).filter((name) => !ids.has(name));
  return unlisted.slice(0, MAX_JOBS).filter((name) => {
    const stats = look(`${top}/${name}`);
    const isRecent = stats?.isDirectory() && now - stats.mtimeMs / 1000 < LEFTOVER_SECONDS;
    return isRecent && outputNames(`${top}/${name}`).filter((file) => namedTime(file)).length > 1;
  }).length;
}

/** Newest first, as each is named after its time. */
function outputNames(folder: string): string[] {
  return fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.md') && !name.startsWith('.'))
    .sort()
    .reverse();
}

/** The name is a reading of Hermes's wall clock. The file's own time is exact, unless a copy or a restore has reset it. */
function writtenAt(name: string, { mtimeMs }: Stats, { offsets }: CronJob): number {
  const [wallTime, modifiedAt] = [namedTime(name), mtimeMs / 1000];
  if (wallTime === undefined) return modifiedAt;
  const gap = wallTime - modifiedAt;
  const nearestOffset = 15 * MINUTE * Math.round(gap / (15 * MINUTE));
  if (Math.abs(nearestOffset) <= 14 * HOUR && Math.abs(gap - nearestOffset) < 2) return modifiedAt;
  return wallTime - (offsets.lastRun ?? offsets.nextRun ?? -MINUTE * new Date(mtimeMs).getTimezoneOffset());
}

function namedTime(name: string): number | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)_(\d\d-\d\d-\d\d)/.exec(name) ?? [];
  return (time && Date.parse(`${day ?? ''}T${time.replaceAll('-', ':')}Z`) / 1000) || undefined;
}
