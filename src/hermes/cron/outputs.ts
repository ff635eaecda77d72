import fs, { type Stats } from 'node:fs';
import { isSettled, look, signature, statIfPresent } from '../../system/files.js';
import { DAY, HOUR, MINUTE } from '../../system/time.js';
import { MAX_JOBS, type CronJob } from './jobs.js';
import { judgeOutputFile, showsScriptError, type OutputKind } from './output-file.js';

/** Hermes keeps 50 for each job, unless told otherwise. */
const MAX_OUTPUTS_READ = 200;
/** Long enough for a weekly job to have run. */
const LEFTOVER_SECONDS = 8 * DAY;

interface Output {
  name: string;
  signature: string;
  kind: OutputKind;
  scriptFailed: boolean;
}

/** What is known of a job's folder, so that a file is judged again only when it has changed. */
export interface Outputs {
  /** Newest first, as far as the first that gave something to read. */
  files: Output[];
  /** Kept after the file is gone, since Hermes prunes it as silent runs add newer ones. */
  lastReal?: { name: string; at: number };
}

/** Only the newest file is watched. A new one needs no watch, as Hermes saves it just before it updates jobs.json. */
export function readOutputs(home: string, job: CronJob, known: Outputs | undefined): Outputs {
  const folder = `${home}/cron/output/${job.id}`;
  if (/^\.\.?$|[/\\\0]|^.{200}/s.test(job.id) || !look(folder)?.isDirectory()) return { files: [] };
  const files: Output[] = [];
  for (const name of outputNames(folder).slice(0, MAX_OUTPUTS_READ)) {
    const [path, isNewest] = [`${folder}/${name}`, files.length === 0];
    const stats = (isNewest ? statIfPresent : look)(path, fs.lstatSync);
    if (!stats?.isFile()) continue;
    const same = known?.files.find((file) => file.name === name && file.signature === signature(stats));
    const kind = same?.kind ?? judgeOutputFile(path);
    if (!kind) continue;
    const scriptFailed =
      same?.scriptFailed ?? (isNewest && job.hasScript && job.usesAgent && showsScriptError(path, stats.size));
    files.push({ name, signature: isSettled(stats) ? signature(stats) : '', kind, scriptFailed });
    if (kind === 'real') return { files, lastReal: { name, at: writtenAt(name, stats, job) } };
  }
  return { files, lastReal: files.some(({ name }) => name === known?.lastReal?.name) ? undefined : known?.lastReal };
}

/** How many of the newest runs in a row gave no answer. A script that prints nothing is meant to. */
export function countEmptyRuns({ usesAgent }: CronJob, { files }: Outputs): number | undefined {
  if (!usesAgent || files.length === 0) return undefined;
  const answered = files.findIndex(({ kind }) => kind !== 'empty');
  return answered < 0 ? files.length : answered;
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
