import { Failure } from '../../system/failure.js';
import { cachedReader, MIB, readSmallText, statIfPresent } from '../../system/files.js';
import {
  asMapping,
  asNumber,
  asText,
  asTexts,
  asTime,
  isMapping,
  isTruthy,
  type Mapping,
} from '../../system/values.js';
import { classifyFailure, type FailureClass } from '../answers/failures.js';
import { needsEnvironment } from '../config.js';
import { parseJson } from '../formats.js';

export const MAX_JOBS = 2000;
const MAX_JOBS_BYTES = 8 * MIB;
const MAX_NAME_CHARACTERS = 100;
export const JOB_STATES = ['scheduled', 'paused', 'completed', 'error'] as const;

export const HALTS = ['paused', 'completed'] as const;

export type Schedule =
  | { kind: 'cron'; expression: string }
  | { kind: 'interval'; seconds: number }
  | { kind: 'once'; at: number | undefined }
  /** `empty` gives Hermes no time, `malformed` makes it raise an error, and `absent` is no `schedule` key at all. */
  | { kind: 'absent' | 'empty' | 'malformed' };

/** Holds no prompt or error text, so none can leak. */
export interface CronJob {
  id: string;
  /** False where we made the id up, as the job has none or shares it. No command can name such a job. */
  hasOwnId: boolean;
  /** Often the start of the prompt, so it is shown only on request. */
  name: string | undefined;
  state: (typeof JOB_STATES)[number];
  isEnabled: boolean;
  schedule: Schedule;
  /** Undefined for a status that we do not know. */
  failed: boolean | undefined;
  /** Of its last error, where that is the provider's. */
  failure: FailureClass | undefined;
  deliveryFailed: boolean;
  /** Its result went to the chat, but not to the thread that it names. */
  missedThread: boolean;
  /** How Hermes stopped it, where its owner did not. */
  halt: (typeof HALTS)[number] | undefined;
  failureStreak: number | undefined;
  /** Hermes skips its slots until then, as it keeps failing or a quota is spent. */
  heldUntil: number | undefined;
  createdAt: number | undefined;
  lastRunAt: number | undefined;
  nextRunAt: number | undefined;
  /** The offsets from UTC, in seconds, with which Hermes wrote those times. They show its time zone. */
  offsets: { lastRun: number | undefined; nextRun: number | undefined };
  /** When a run last claimed the job. A live run renews its claim every minute. */
  claimedAt: number | undefined;
  skills: string[];
  hasWorkdir: boolean;
  usesAgent: boolean;
  hasScript: boolean;
  model: string | undefined;
}

const FAILED_STATUSES = ['error', 'blocked_config'];
const SOUND_STATUSES = ['ok', 'delivery_failed', 'delivery_queued', 'cancelled'];

const SCHEDULER_PAUSE =
  /^(?:Auto-paused by scheduler:|Canonical cron unknown|Cron execution unverified|cron admission identity conflict)/;
/** Each target that failed adds its own clause, so this must be all that the error says. */
const ONLY_MISSED_THREADS = /^(?:(?:[^;]*;)?[^;]*delivered without thread_id(?:;|$))+$/;

const readJobsFile = cachedReader(MAX_JOBS_BYTES, (text, path) => {
  const records = jobRecords(parseJson(text, path), path);
  if (records.length > MAX_JOBS) throw new Failure('too_large', `${path} has over ${MAX_JOBS} jobs`);
  const ids = new Set<string>();
  return records.map((record) => {
    const own = asText(record.id) ?? asText(record.job_id);
    const stated = own ?? 'unknown';
    // Two jobs with one id both run, so both need series.
    let id = stated;
    for (let copy = 2; ids.has(id); copy++) id = `${stated}#${copy}`;
    ids.add(id);
    return { ...toJob(id, record), hasOwnId: id === own };
  });
});

export const jobsPath = (home: string): string => `${home}/cron/jobs.json`;

export function readJobs(home: string): CronJob[] {
  return readJobsFile(jobsPath(home)) ?? [];
}

function jobRecords(file: unknown, path: string): Mapping[] {
  if (!Array.isArray(file) && !isMapping(file))
    throw new Failure('invalid', `${path} holds neither a list nor an object`);
  const jobs: unknown = Array.isArray(file) ? file : file.jobs;
  if (Array.isArray(jobs)) return jobs.filter(isMapping);
  if (!isMapping(jobs)) return [];
  return Object.entries(jobs).flatMap(([key, job]) => (isMapping(job) ? { ...job, id: asText(job.id) ?? key } : []));
}

function toJob(id: string, record: Mapping): Omit<CronJob, 'hasOwnId'> {
  const deliveryError = asText(record.last_delivery_error) ?? '';
  const missedThread = deliveryError.length < 1000 && ONLY_MISSED_THREADS.test(deliveryError);
  const state = stateOf(record);
  const name = asText(record.name);
  const status = asText(record.last_status);
  const knownStatus = status === undefined || [...FAILED_STATUSES, ...SOUND_STATUSES].includes(status);
  const usesAgent = !isTruthy(record.no_agent);
  const claims = [record.fire_claim, record.run_claim].flatMap((claim) => asTime(asMapping(claim).at) ?? []);
  return {
    id,
    name:
      name &&
      Array.from(name.slice(0, 2 * MAX_NAME_CHARACTERS))
        .slice(0, MAX_NAME_CHARACTERS)
        .join(''),
    state,
    isEnabled: state === 'scheduled' || state === 'error',
    schedule: toSchedule(record.schedule),
    failed: knownStatus ? FAILED_STATUSES.includes(status ?? '') : undefined,
    deliveryFailed: !missedThread && (status === 'delivery_failed' || isTruthy(record.last_delivery_error)),
    failure: usesAgent
      ? [classifyFailure(asText(record.last_error) ?? '')].find((one) => one !== 'unknown')
      : undefined,
    missedThread,
    halt: haltOf(state, record),
    failureStreak: asNumber(record.failure_streak),
    heldUntil: asTime(isTruthy(record.failure_backoff_skips) ? record.next_run_at : record.quota_hold_until),
    createdAt: asTime(record.created_at),
    lastRunAt: asTime(record.last_run_at),
    nextRunAt: asTime(record.next_run_at),
    offsets: { lastRun: offsetOf(record.last_run_at), nextRun: offsetOf(record.next_run_at) },
    claimedAt: claims.length > 0 ? Math.max(...claims) : undefined,
    skills: usesAgent ? asTexts(record.skills ?? record.skill) : [],
    hasWorkdir: isTruthy(record.workdir),
    usesAgent,
    hasScript: isTruthy(record.script),
    model: usesAgent ? asText(record.model) : undefined,
  };
}

function stateOf({ enabled = true, state, paused_at }: Mapping): CronJob['state'] {
  if (state === 'completed') return state;
  if (!isTruthy(enabled) || state === 'paused' || isTruthy(paused_at)) return 'paused';
  return state === 'error' ? state : 'scheduled';
}

function haltOf(state: CronJob['state'], { paused_reason: reason, schedule, repeat }: Mapping): CronJob['halt'] {
  if (state === 'paused') return SCHEDULER_PAUSE.test(asText(reason) ?? '') ? state : undefined;
  const repeatsForEver = ['cron', 'interval'].includes(toSchedule(schedule).kind) && !asMapping(repeat).times;
  return state === 'completed' && repeatsForEver ? state : undefined;
}

/** Hermes reads only an object here. Its tick replaces anything else, a bare cron expression included, with `{}`. */
function toSchedule(value: unknown): Schedule {
  if (value === undefined) return { kind: 'absent' };
  const { kind, expr, minutes = null, run_at } = asMapping(value);
  if (kind === 'once') return { kind, at: asTime(run_at) };
  if (kind === 'cron' && isTruthy(expr))
    return typeof expr === 'string' ? { kind, expression: expr } : { kind: 'malformed' };
  if (kind === 'interval' && minutes !== null)
    return typeof minutes === 'number' ? { kind, seconds: 60 * minutes } : { kind: 'malformed' };
  return { kind: 'empty' };
}

function offsetOf(time: unknown): number | undefined {
  const [, zone, hours = 0, minutes = 0] = /:[\d.]+(Z|[-+])(?:(\d\d):?(\d\d))?$/.exec(asText(time) ?? '') ?? [];
  return zone === undefined ? undefined : (zone === '-' ? -60 : 60) * (60 * Number(hours) + Number(minutes));
}

const BUILT_IN_PROVIDERS = ['builtin', 'in-process', 'inprocess'];

export type TickerFile = 'ticker_heartbeat' | 'ticker_last_success';

/** Newer versions write the ticker's pid after the time. */
export function readTickerTime(home: string, file: TickerFile): number | undefined {
  const path = `${home}/cron/${file}`;
  const [token] = readSmallText(path)?.trim().split(/\s/) ?? [];
  if (!token) return undefined;
  const time = asNumber(token);
  if (time === undefined) throw new Failure('invalid', `${path} does not start with a time`);
  return time;
}

/** Such a provider fires the jobs from outside, and the ticker's files stay as they were. */
export function hasExternalScheduler(config: Mapping): boolean {
  const provider = asText(asMapping(config.cron).provider);
  return provider !== undefined && !needsEnvironment(provider) && !BUILT_IN_PROVIDERS.includes(provider);
}

/** When `hermes pause` wrote the file in this folder. Whatever it holds, it stops new work. */
export function emergencyStopTime(folder: string): number | undefined {
  const stats = statIfPresent(`${folder}/ESTOP`);
  return stats && stats.mtimeMs / 1000;
}
