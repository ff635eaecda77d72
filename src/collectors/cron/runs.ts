import { readConfig } from '../../hermes/config.js';
import { readJobs, type CronJob } from '../../hermes/cron/jobs.js';
import { countRuns, readActivity, RUN_OUTCOMES, type Activity } from '../../hermes/cron/ledger.js';
import { outlookOf } from '../../hermes/cron/outlook.js';
import { findMissedRuns, runningSince, type Sighting } from '../../hermes/cron/progress.js';
import { ifReadable, toFailure } from '../../system/failure.js';
import { DAY, nowSeconds } from '../../system/time.js';
import { asText } from '../../system/values.js';
import { holdsUntil } from '../../system/watch.js';
import { refuseIfPaused } from '../pause.js';
import type { CronContext } from './metrics.js';

export function collectRuns({ profile, target, emit }: CronContext): void {
  const jobs = ifReadable(() => readJobs(profile.home));
  if (jobs?.length === 0) return;
  const counts = countRuns(profile.home, nowSeconds() - DAY, () => refuseIfPaused(target, profile));
  if (!counts) return;
  for (const { oldest } of counts) holdsUntil(oldest + DAY);

  const runs = new Map(counts.map((count) => [`${count.status} ${count.jobId}`, count.runs]));
  const withRuns = new Set(counts.map((count) => count.jobId));
  // Where jobs.json cannot be read, the ledger supplies the ids.
  const ids = jobs?.filter((job) => job.isEnabled || withRuns.has(job.id)).map((job) => job.id) ?? withRuns;
  for (const id of ids)
    for (const status of RUN_OUTCOMES) emit('cron_job_runs', runs.get(`${status} ${id}`) ?? 0, { job_id: id, status });
}

export function collectProgress(context: CronContext<Map<string, Sighting>>): void {
  const { profile, target, emit, memo, saveMemo, confirmedAt } = context;
  const now = nowSeconds();
  const jobs = readJobs(profile.home).filter((job) => job.isEnabled && outlookOf(job, now) !== 'never');
  const activities = jobs.length > 0 ? activityIfReadable(jobs, context) : undefined;
  let zone: { name: string | undefined } | undefined;
  const zoneName = (): string | undefined =>
    (zone ??= { name: asText(ifReadable(() => readConfig(profile.home, target.managedConfig))?.timezone) }).name;

  const sightings = new Map<string, Sighting>();
  for (const job of jobs) {
    const [id, activity] = [{ job_id: job.id }, activities?.get(job.id)];
    const startedAt = runningSince(job, activity, now);
    const progress = findMissedRuns(job, { now, activity, zoneName, sighting: memo?.get(job.id), confirmedAt });
    emit('cron_job_run_start_timestamp_seconds', startedAt, id);
    // Hermes passes over the slots that come during a run.
    emit('cron_job_missed_runs', progress.missedRuns && (startedAt === undefined ? progress.missedRuns : 0), id);
    if (startedAt !== undefined) continue;
    emit('cron_job_skipped_run_timestamp_seconds', progress.skippedAt, id);
    sightings.set(job.id, progress.sighting);
  }
  saveMemo(sightings);
}

/** With a damaged ledger or a pause, go by the claims in jobs.json alone: old figures would show a run as stuck. */
function activityIfReadable(
  jobs: CronJob[],
  { profile, target }: Pick<CronContext, 'profile' | 'target'>,
): Map<string, Activity> | undefined {
  try {
    return readActivity(
      profile.home,
      jobs.map((job) => job.id),
      () => refuseIfPaused(target, profile),
    );
  } catch (error) {
    if (['busy', 'crashed'].includes(toFailure(error).reason)) throw error;
    return undefined;
  }
}
