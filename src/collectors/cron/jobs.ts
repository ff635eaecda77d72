import { JOB_STATES, readJobs, type CronJob } from '../../hermes/cron/jobs.js';
import { outlookOf } from '../../hermes/cron/outlook.js';
import { periodOfJob } from '../../hermes/cron/slots.js';
import { DAY, nowSeconds } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import type { CronContext } from './metrics.js';

export function collectJobs({ profile, target, emit }: CronContext): void {
  const [jobs, now] = [readJobs(profile.home), nowSeconds()];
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
export function isEnabledOrJustCompleted({ state, isEnabled, lastRunAt = -Infinity }: CronJob, now: number): boolean {
  if (state !== 'completed' || lastRunAt + DAY <= now) return isEnabled;
  holdsUntil(lastRunAt + DAY);
  return true;
}
