import { FAILURE_CLASSES } from '../hermes/answers/failures.js';
import { readConfig } from '../hermes/config.js';
import {
  emergencyStopTime,
  HALTS,
  hasExternalScheduler,
  JOB_STATES,
  readJobs,
  readTickerTime,
  type CronJob,
  type TickerFile,
} from '../hermes/cron/jobs.js';
import { countRuns, readActivity, RUN_OUTCOMES, type Activity } from '../hermes/cron/ledger.js';
import { countEmptyRuns, countLeftoverFolders, readAllOutputs, type OutputKind } from '../hermes/cron/outputs.js';
import { findMissedRuns, MAX_MISSED_RUNS, outlookOf, runningSince, type Sighting } from '../hermes/cron/progress.js';
import { periodOfJob } from '../hermes/cron/slots.js';
import { judgeSkillReferences, readSkillSettings, type SkillStatus } from '../hermes/skills/references.js';
import { ifReadable, toFailure } from '../system/failure.js';
import { DAY, nowSeconds } from '../system/time.js';
import { asText } from '../system/values.js';
import { defineCollector, type Notes, type ProfileContext } from './collector.js';
import { refuseIfPaused } from './pause.js';

const labels = { job_id: 'the id of an enabled job' };
const recent = { job_id: 'the id of a job that is enabled, or that completed within a day' };

export const metrics = {
  cron_jobs: { help: 'Jobs by state. A job that is switched off counts as paused.', labels: { state: JOB_STATES } },
  cron_jobs_vanished: {
    help: 'Repeating jobs that have lately gone from jobs.json, with signs that nobody removed them.',
  },
  cron_job_info: {
    help: "Always 1; gives the job's name. Only under --cron.job-names.",
    labels: { job_id: 'the id of any job', name: 'the first 100 characters of its name' },
  },
  cron_job_failed: { help: "1 if the job's last run failed, or was blocked by its config.", labels: recent },
  cron_job_delivery_failed: {
    help: "1 if the job's last result was not delivered, whatever its status.",
    labels: recent,
  },
  cron_job_failure_info: {
    help: "Always 1; gives the class of the provider's error that the job's last run met. Absent for any other error.",
    labels: { ...recent, failure: FAILURE_CLASSES },
  },
  cron_job_period_seconds: {
    help: 'The usual time between the runs of a job that has failed.',
    labels: recent,
    unpublished: true,
  },
  cron_job_missed_thread: {
    help: "1 if the job's last result reached its chat, but not the thread that it names. Absent otherwise.",
    labels: recent,
    onlyOnFault: true,
  },
  cron_job_halted: {
    help: '1 if the scheduler paused the job by itself, or marked one that repeats for ever as completed. Absent otherwise.',
    labels: { job_id: 'the id of any job', state: HALTS },
    onlyOnFault: true,
  },
  cron_job_lacks_id: {
    help: "1 if the job has no id of its own, so that its job_id is the exporter's. Absent otherwise.",
    labels: { job_id: '`unknown`, or an id with `#2` added' },
  },
  cron_job_empty_runs: { help: 'The newest runs in a row in which the agent gave no answer.', labels: recent },
  cron_job_script_failed: {
    help: "1 if the script that feeds the job's agent failed in the newest run, whatever the job's status.",
    labels: recent,
  },
  cron_job_failure_streak: { help: 'Runs of the job that have failed in a row.', labels: recent },
  cron_job_last_run_timestamp_seconds: { help: "When the job's last run ended.", labels: recent },
  cron_job_next_run_timestamp_seconds: { help: 'When the job is next due. Absent if it will never run.', labels },
  cron_job_schedule_broken: { help: '1 if the job is enabled and Hermes will never run it.', labels },
  cron_job_schedule_ending: {
    help: '1 if the job will run at its stored time and then never, as its schedule is unusable. Absent otherwise.',
    labels,
    onlyOnFault: true,
  },
  cron_job_runs: {
    help: 'Runs that ended in the last 24 hours, among the 1,000 that executions.db keeps. A run is unknown if its process died.',
    labels: { job_id: 'the id of a job that is enabled, or has such runs', status: RUN_OUTCOMES },
  },
  cron_job_run_start_timestamp_seconds: { help: 'When the run in progress began. Absent when there is none.', labels },
  cron_job_missed_runs: {
    help: `Slots of the job's schedule since its last run that passed with no run, counted up to ${MAX_MISSED_RUNS}.`,
    labels,
  },
  cron_job_skipped_run_timestamp_seconds: {
    help: 'The first missed slot that passed while this exporter saw the job enabled, once Hermes has moved on from it.',
    labels,
  },
  cron_job_last_output_timestamp_seconds: {
    help: 'When a run last gave something to read: not empty, not a silence marker, and not a failure.',
    labels: recent,
  },
  cron_job_missing_skills: {
    help: 'Skills that the job names and Hermes would skip: missing, archived, disabled, ambiguous or for another platform.',
    labels,
  },
  cron_job_missing_skills_info: {
    help: 'Always 1; names those skills. Absent when there are none.',
    labels: { ...labels, skills: 'their names, between commas' },
  },
  cron_job_undecided_skills: {
    help: 'Skills that the job names and that cannot be judged from outside. Absent when there are none.',
    labels,
  },
  cron_heartbeat_timestamp_seconds: {
    help: 'When the cron ticker last ran its loop. Absent under an external scheduler.',
  },
  cron_last_success_timestamp_seconds: {
    help: 'When the cron ticker last ended a tick with no error. Absent under an external scheduler.',
  },
  emergency_stop: { help: "1 while an ESTOP file, in the profile's folder or the root, holds its jobs back." },
  emergency_stop_timestamp_seconds: {
    help: "When the ESTOP file in the profile's own folder was written.",
    onlyOnFault: true,
  },
} as const;

type CronContext = ProfileContext<keyof typeof metrics>;

function collectJobs({ profile, target, emit }: CronContext): void {
  const jobs = readJobs(profile.home);
  const now = nowSeconds();
  for (const state of JOB_STATES) emit('cron_jobs', jobs.filter((job) => job.state === state).length, { state });
  for (const job of jobs) {
    const id = { job_id: job.id };
    if (target.jobNames && job.name !== undefined) emit('cron_job_info', 1, { ...id, name: job.name });
    if (!job.hasOwnId) emit('cron_job_lacks_id', 1, id);
    if (job.halt) emit('cron_job_halted', 1, { ...id, state: job.halt });
    if (!isEnabledOrJustCompleted(job, now)) continue;
    if (job.missedThread) emit('cron_job_missed_thread', 1, id);
    emit('cron_job_failed', job.failed, id);
    if (job.failed && job.failure) emit('cron_job_failure_info', 1, { ...id, failure: job.failure });
    if (job.failed) emit('cron_job_period_seconds', periodOfJob(job), id);
    emit('cron_job_delivery_failed', job.deliveryFailed, id);
    emit('cron_job_failure_streak', job.failureStreak, id);
    emit('cron_job_last_run_timestamp_seconds', job.lastRunAt, id);
    if (!job.isEnabled) continue;

    const outlook = outlookOf(job, now);
    emit('cron_job_schedule_broken', outlook === 'never', id);
    if (outlook === 'last-run') emit('cron_job_schedule_ending', 1, id);
    if (outlook !== 'never') emit('cron_job_next_run_timestamp_seconds', job.nextRunAt, id);
  }
}

/** Hermes marks a job completed after its last run, even a failed one, so that outcome is shown for a day. */
function isEnabledOrJustCompleted({ state, isEnabled, lastRunAt = -Infinity }: CronJob, now: number): boolean {
  return isEnabled || (state === 'completed' && lastRunAt + DAY > now);
}

function tickerPart(metric: keyof typeof metrics, file: TickerFile): (context: CronContext) => void {
  return ({ profile: { home }, target, emit }) => {
    const time = readTickerTime(home, file);
    if (time === undefined) return;
    // With a broken config Hermes starts on its defaults, and so with the ticker.
    const config = ifReadable(() => readConfig(home, target.managedConfig)) ?? {};
    if (!hasExternalScheduler(config)) emit(metric, time);
  };
}

function collectEmergencyStop({ profile, target, emit }: CronContext): void {
  const own = emergencyStopTime(profile.home);
  emit('emergency_stop', (own ?? emergencyStopTime(target.root)) !== undefined);
  emit('emergency_stop_timestamp_seconds', own);
}

function collectRuns({ profile, target, emit, memo }: CronContext): void {
  const jobs = ifReadable(() => readJobs(profile.home));
  if (jobs?.length === 0) return;
  const counts = countRuns(profile.home, nowSeconds() - DAY, memo, () => refuseIfPaused(target, profile));
  if (!counts) return;

  const runs = new Map(counts.map((count) => [`${count.status} ${count.jobId}`, count.runs]));
  const withRuns = new Set(counts.map((count) => count.jobId));
  // Where jobs.json cannot be read, the ledger supplies the ids.
  const ids = jobs?.filter((job) => job.isEnabled || withRuns.has(job.id)).map((job) => job.id) ?? withRuns;
  for (const id of ids)
    for (const status of RUN_OUTCOMES) emit('cron_job_runs', runs.get(`${status} ${id}`) ?? 0, { job_id: id, status });
}

function collectProgress(context: CronContext): void {
  const { profile, target, emit, memo } = context;
  const { value: seen, at: sightedAt, save } = memo<Map<string, Sighting>>('sightings');
  const now = nowSeconds();
  const jobs = readJobs(profile.home).filter((job) => job.isEnabled && outlookOf(job, now) !== 'never');
  const activities = jobs.length > 0 ? activityIfReadable(jobs, context) : undefined;
  let zone: { name: string | undefined } | undefined;
  const zoneName = (): string | undefined =>
    (zone ??= { name: asText(ifReadable(() => readConfig(profile.home, target.managedConfig))?.timezone) }).name;

  const sightings = new Map<string, Sighting>();
  for (const job of jobs) {
    const id = { job_id: job.id };
    const activity = activities?.get(job.id);
    const startedAt = runningSince(job, activity, now);
    const progress = findMissedRuns(job, { now, activity, zoneName, sighting: seen?.get(job.id), sightedAt });
    emit('cron_job_run_start_timestamp_seconds', startedAt, id);
    // Hermes passes over the slots that come during a run.
    emit('cron_job_missed_runs', progress.missedRuns && (startedAt === undefined ? progress.missedRuns : 0), id);
    if (startedAt !== undefined) continue;
    emit('cron_job_skipped_run_timestamp_seconds', progress.skippedAt, id);
    sightings.set(job.id, progress.sighting);
  }
  save(sightings);
}

/** With a damaged ledger or a pause, go by the claims in jobs.json alone: old figures would show a run as stuck. */
function activityIfReadable(
  jobs: CronJob[],
  { profile, target, memo }: CronContext,
): Map<string, Activity> | undefined {
  try {
    return readActivity(
      profile.home,
      jobs.map((job) => job.id),
      memo,
      () => refuseIfPaused(target, profile),
    );
  } catch (error) {
    if (['busy', 'crashed'].includes(toFailure(error).reason)) throw error;
    return undefined;
  }
}

declare module './collector.js' {
  interface Notes {
    /** By job id, what the newest file in its output folder holds. A job with no such file has `none`. */
    newestOutputs?: Record<string, OutputKind | 'none'>;
  }
}

function collectOutputs({ profile: { home }, emit, note, memo }: CronContext): void {
  const jobs = readJobs(home);
  const now = nowSeconds();
  const current = jobs.filter((job) => isEnabledOrJustCompleted(job, now));
  const outputs = readAllOutputs(home, current, memo);
  const newestOutputs: Notes['newestOutputs'] = {};
  for (const job of current) {
    const own = outputs.get(job.id) ?? { files: [] };
    const id = { job_id: job.id };
    emit('cron_job_last_output_timestamp_seconds', own.lastReal?.at, id);
    emit('cron_job_empty_runs', countEmptyRuns(job, own), id);
    if (job.hasScript && job.usesAgent) emit('cron_job_script_failed', own.files[0]?.scriptFailed, id);
    newestOutputs[job.id] = own.files[0]?.kind ?? 'none';
  }
  if (current.length > 0) note({ newestOutputs });

  // How many repeating jobs jobs.json listed when it last had any job, and when that was.
  const listed = memo<number>('repeating jobs');
  if (jobs.length > 0)
    listed.save(jobs.filter(({ state, schedule }) => state !== 'completed' && schedule.kind !== 'once').length);
  const seenToGo = jobs.length === 0 && now < (listed.at ?? 0) + DAY ? (listed.value ?? 0) : 0;
  emit('cron_jobs_vanished', Math.max(seenToGo, countLeftoverFolders(home, jobs, now)));
}

const MAX_LIST_LENGTH = 200;

function collectSkills({ profile: { home }, target, emit, memo }: CronContext): void {
  const jobs = readJobs(home).filter((job) => job.isEnabled);
  const statuses = jobs.some((job) => job.skills.length > 0)
    ? judgeSkillReferences(jobs, readSkillSettings(home, readConfig(home, target.managedConfig)), memo)
    : undefined;
  for (const job of jobs) {
    const id = { job_id: job.id };
    const named = (wanted: SkillStatus): string[] =>
      [...(statuses?.get(job) ?? [])].flatMap(([skill, status]) => (status === wanted ? skill : []));
    const skipped = named('skipped');
    const undecided = named('undecided');
    if (skipped.length > 0 || undecided.length === 0) emit('cron_job_missing_skills', skipped.length, id);
    if (skipped.length > 0) emit('cron_job_missing_skills_info', 1, { ...id, skills: shorten(skipped.join(', ')) });
    if (undecided.length > 0) emit('cron_job_undecided_skills', undecided.length, id);
  }
}

function shorten(list: string): string {
  return list.length > MAX_LIST_LENGTH ? `${list.slice(0, MAX_LIST_LENGTH)}…` : list;
}

export const cron = defineCollector({
  name: 'cron',
  summary: "Cron jobs, their runs and output, the skills that they name, and the ticker's heartbeat.",
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics,
  collect: {
    jobs: collectJobs,
    runs: collectRuns,
    progress: collectProgress,
    outputs: collectOutputs,
    skills: collectSkills,
    heartbeat: tickerPart('cron_heartbeat_timestamp_seconds', 'ticker_heartbeat'),
    success: tickerPart('cron_last_success_timestamp_seconds', 'ticker_last_success'),
    stop: collectEmergencyStop,
  },
});
