import { Failure } from '../system/failure.js';
import { cachedReader, MIB, readSmallText } from '../system/files.js';
import { asNumber, asText, asTexts, asTime, isMapping, isTruthy, type Mapping } from '../system/values.js';
import { parseJson } from './formats.js';

export const MAX_JOBS = 2000;
const MAX_JOBS_BYTES = 8 * MIB;
export const JOB_STATES = ['scheduled', 'paused', 'completed', 'error'] as const;

/** Holds no name, prompt or error text, so none can leak. */
export interface CronJob {
  id: string;
  state: (typeof JOB_STATES)[number];
  willFire: boolean;
  /** Undefined for a status that we do not know. */
  failed: boolean | undefined;
  deliveryFailed: boolean;
  failureStreak: number | undefined;
  lastRunAt: number | undefined;
  nextRunAt: number | undefined;
  skills: string[];
  hasWorkdir: boolean;
  model: string | undefined;
}

const FAILED_STATUSES = ['error', 'blocked_config'];
const SOUND_STATUSES = ['ok', 'delivery_failed', 'delivery_queued', 'cancelled'];

const readJobsFile = cachedReader(MAX_JOBS_BYTES, (text, path) => {
  const records = jobRecords(parseJson(text, path), path);
  if (records.length > MAX_JOBS) throw new Failure('too_large', `${path} has over ${MAX_JOBS} jobs`);
  const ids = new Set<string>();
  return records.map((record) => {
    const stated = asText(record.id) ?? 'unknown';
    // Two jobs with one id both run, so both need series.
    let id = stated;
    for (let copy = 2; ids.has(id); copy++) id = `${stated}#${copy}`;
    ids.add(id);
    return toJob(id, record);
  });
});

export function readJobs(home: string): CronJob[] {
  return readJobsFile(`${home}/cron/jobs.json`) ?? [];
}

function jobRecords(file: unknown, path: string): Mapping[] {
  if (!Array.isArray(file) && !isMapping(file))
    throw new Failure('invalid', `${path} holds neither a list nor an object`);
  const jobs: unknown = Array.isArray(file) ? file : file.jobs;
  if (Array.isArray(jobs)) return jobs.filter(isMapping);
  if (!isMapping(jobs)) return [];
  return Object.entries(jobs).flatMap(([key, job]) => (isMapping(job) ? { ...job, id: asText(job.id) ?? key } : []));
}

function toJob(id: string, record: Mapping): CronJob {
  const { enabled = true } = record;
  const willFire = isTruthy(enabled) && record.state !== 'paused' && !isTruthy(record.paused_at);
  const status = asText(record.last_status);
  const knownStatus = status === undefined || [...FAILED_STATUSES, ...SOUND_STATUSES].includes(status);
  const usesAgent = !isTruthy(record.no_agent);
  return {
    id,
    state: record.state === 'completed' || record.state === 'error' ? record.state : willFire ? 'scheduled' : 'paused',
    willFire: willFire && record.state !== 'completed',
    failed: knownStatus ? FAILED_STATUSES.includes(status ?? '') : undefined,
    deliveryFailed: status === 'delivery_failed' || isTruthy(record.last_delivery_error),
    failureStreak: asNumber(record.failure_streak),
    lastRunAt: asTime(record.last_run_at),
    nextRunAt: asTime(record.next_run_at),
    skills: usesAgent ? asTexts(record.skills ?? record.skill) : [],
    hasWorkdir: isTruthy(record.workdir),
    model: usesAgent ? asText(record.model) : undefined,
  };
}

/** Newer versions write the ticker's pid after the time. */
export function readTickerTime(home: string, file: 'ticker_heartbeat' | 'ticker_last_success'): number | undefined {
  const path = `${home}/cron/${file}`;
  const [token] = readSmallText(path)?.trim().split(/\s/) ?? [];
  if (!token) return undefined;
  const time = asNumber(token);
  if (time === undefined) throw new Failure('invalid', `${path} does not start with a time`);
  return time;
}
