import fs, { type Stats } from 'node:fs';
import { errorCode } from '../../system/failure.js';
import { isSettled, keyOfFiles, MIB, readBytes, signature, statIfPresent } from '../../system/files.js';
import { RECHECK_SECONDS, type OpenMemo } from '../../system/memo.js';
import { DAY, HOUR, MINUTE } from '../../system/time.js';
import { jobsPath, MAX_JOBS, type CronJob } from './jobs.js';

/** What a run left: something to read, a deliberate silence, the report of a failure, or nothing. */
export type OutputKind = 'real' | 'silent' | 'failed' | 'empty';

/** The prompt comes between the heading and the answer, and can be long. */
const HEAD_BYTES = 2048;
const TAIL_BYTES = 8192;

const MARKER_LINE = /^[\s.*_`"'!]*(?:\[SILENT\]|SILENT|NO[_ ]REPLY|\[?(?:静默|沉默)\]?)[\s.*_`"'!。]*$/i;
const MARKER_OPENING = /^\[(?:SILENT|静默|沉默)\]/i;
const NO_ANSWER = '(No response generated)';

/** The file was just pruned, or is a link, a folder or a pipe. */
const NOT_AN_OUTPUT = ['ENOENT', 'ELOOP', 'EISDIR', 'ESPIPE', 'ENXIO'];
const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
/** Shared, since a first look at a silent job reads all 50 of its files. */
const buffer = Buffer.alloc(HEAD_BYTES + TAIL_BYTES);

/** Reads the two ends of a file in cron/output/. None of its text leaves this module. */
function judgeOutputFile(path: string): OutputKind | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    const length = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
    if (length < buffer.length) return judgeOutput(textOf(0, length));
    fs.readSync(descriptor, buffer, HEAD_BYTES, TAIL_BYTES, fs.fstatSync(descriptor).size - TAIL_BYTES);
    return judgeOutput(textOf(0, length), textOf(HEAD_BYTES, length));
  } catch (error) {
    if (NOT_AN_OUTPUT.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function textOf(start: number, end: number): string {
  return buffer.toString('utf8', start, end).replaceAll('\r\n', '\n');
}

/** `tail` is given where the middle of the file was left out. */
function judgeOutput(whole: string, tail?: string): OutputKind {
  const text = whole.replace(/^\ufeff/, '');
  if (!text.startsWith('# Cron Job')) return judgeAnswer(text);
  const divider = /^(?:---$|## )/m.exec(text);
  const header = text.slice(0, divider?.index);
  if (/\(FAILED\)$|^\*\*Status:\*\* (?!silent|no_change)/m.test(header)) return 'failed';
  if (/^\*\*Status:\*\*|wakeAgent=false/m.test(header)) return 'silent';
  if (!divider) return 'empty';
  if (divider[0] === '---') return judgeAnswer(text.slice(divider.index + 3));

  // A prompt can quote an earlier output, heading and all, and always mentions the marker.
  const sections = text.split(/^## Response$/m);
  if (sections.length > 1) return judgeAnswer(sections.at(-1) ?? '');
  // The answer of a long file may begin in the part that was left out.
  return tail === undefined ? 'empty' : judgeAnswer(`…${tail}`);
}

/** Hermes delivers nothing where a marker opens the answer, or is the whole of its first or last line. */
function judgeAnswer(text: string): OutputKind {
  const answer = text.trim();
  if (answer === '' || answer === NO_ANSWER) return 'empty';
  if (MARKER_OPENING.test(answer)) return 'silent';
  const lines = answer.split('\n');
  const isMarker = (line = ''): boolean => line.length <= 64 && MARKER_LINE.test(line);
  return isMarker(lines[0]) || isMarker(lines.at(-1)) ? 'silent' : 'real';
}

/** Skills can put the script's part far into the prompt. */
const MAX_PROMPT_BYTES = 4 * MIB;
const LANDMARK =
  /^(?:```|# Cron Job|## Response$|\[\.\.\. output truncated|## Script Error\n+The data-collection script failed)/gm;

/**
 * Whether the run's own script failed. Hermes puts that into the prompt, and counts the agent's report of it as a
 * success. The answer can quote the same words, and so can an output that the prompt borrows, between fences.
 */
function showsScriptError(path: string, size: number): boolean {
  const text = readBytes(path, Math.min(size, MAX_PROMPT_BYTES)).toString().replaceAll('\r\n', '\n');
  let isFenced = false;
  let borrowed = 0;
  for (const { 0: landmark, index } of text.matchAll(LANDMARK)) {
    if (landmark === '```') isFenced = !isFenced;
    else if (landmark === '# Cron Job') borrowed += Number(index > 0);
    else if (landmark.startsWith('[')) {
      isFenced = borrowed > 0 || isFenced;
      borrowed = 0;
    } else if (!isFenced && borrowed === 0) return landmark !== '## Response';
    else if (landmark === '## Response') borrowed = Math.max(0, borrowed - 1);
  }
  return false;
}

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

/** By job id. They are read again when the jobs, a job's folder or its newest file has changed. */
export function readAllOutputs(home: string, jobs: CronJob[], memo: OpenMemo): Map<string, Outputs> {
  const { value: known, reuse } = memo<Map<string, Outputs>>('outputs', 'notify');
  const paths = jobs.flatMap((job) => {
    const folder = folderOf(home, job);
    const newest = known?.get(job.id)?.files[0]?.name;
    if (folder === undefined) return [];
    return newest === undefined ? folder : [folder, `${folder}/${newest}`];
  });
  return reuse(
    keyOfFiles([jobsPath(home), ...paths].map((path) => statIfPresent(path))),
    RECHECK_SECONDS,
    () => new Map(jobs.map((job) => [job.id, readOutputs(home, job, known?.get(job.id))])),
  );
}

/** Undefined for an id that is no plain name of a folder. */
function folderOf(home: string, { id }: CronJob): string | undefined {
  return /^\.\.?$|[/\\\0]|^.{200}/s.test(id) ? undefined : `${home}/cron/output/${id}`;
}

function readOutputs(home: string, job: CronJob, known: Outputs | undefined): Outputs {
  const folder = folderOf(home, job);
  if (folder === undefined || !statIfPresent(folder)?.isDirectory()) return { files: [] };
  const files: Output[] = [];
  for (const name of outputNames(folder).slice(0, MAX_OUTPUTS_READ)) {
    const path = `${folder}/${name}`;
    const isNewest = files.length === 0;
    const stats = statIfPresent(path, fs.lstatSync);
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
  if (!statIfPresent(top)?.isDirectory()) return 0;
  const ids = new Set(jobs.map((job) => job.id));
  const unlisted = fs.readdirSync(top).filter((name) => !ids.has(name));
  return unlisted.slice(0, MAX_JOBS).filter((name) => {
    const stats = statIfPresent(`${top}/${name}`);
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
  const wallTime = namedTime(name);
  const modifiedAt = mtimeMs / 1000;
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
