import { readConfig } from '../hermes/config.js';
import { JOB_STATES, readJobs, readTickerTime } from '../hermes/cron.js';
import { judgeSkillReferences, type Verdict } from '../hermes/skills/references.js';
import { readSkillSettings } from '../hermes/skills/settings.js';
import { defineCollector } from './collector.js';

const labels = { job_id: 'the id of a job that will fire' };

export const cron = defineCollector({
  name: 'cron',
  summary: "Cron jobs, the skills that they name, and the ticker's heartbeat.",
  enabledByDefault: true,
  intervalSeconds: 0,
  metrics: {
    cron_jobs: { help: 'Jobs by state. A job that is switched off counts as paused.', labels: { state: JOB_STATES } },
    cron_job_failed: { help: "1 if the job's last run failed, or was blocked by its config.", labels },
    cron_job_delivery_failed: { help: "1 if the job's last result was not delivered, whatever its status.", labels },
    cron_job_failure_streak: { help: 'Runs of the job that have failed in a row.', labels },
    cron_job_last_run_timestamp_seconds: { help: "When the job's last run ended.", labels },
    cron_job_next_run_timestamp_seconds: { help: 'When the job is next due.', labels },
    cron_job_missing_skills: {
      help: 'Skills that the job names and Hermes would skip: missing, archived, disabled, ambiguous or for another platform.',
      labels,
    },
    cron_job_undecided_skills: {
      help: 'Skills that the job names and that cannot be judged from outside. Absent when there are none.',
      labels,
    },
    cron_heartbeat_timestamp_seconds: { help: 'When the cron ticker last ran its loop.' },
    cron_last_success_timestamp_seconds: { help: 'When the cron ticker last ended a tick with no error.' },
  },
  collect({ profile: { home }, target, emit }) {
    const jobs = readJobs(home);
    for (const state of JOB_STATES) emit('cron_jobs', jobs.filter((job) => job.state === state).length, { state });
    emit('cron_heartbeat_timestamp_seconds', readTickerTime(home, 'ticker_heartbeat'));
    emit('cron_last_success_timestamp_seconds', readTickerTime(home, 'ticker_last_success'));

    const live = jobs.filter((job) => job.willFire);
    const verdicts = live.some((job) => job.skills.length > 0)
      ? judgeSkillReferences(live, readSkillSettings(home, readConfig(home, target.managedConfig)))
      : undefined;
    for (const job of live) {
      const id = { job_id: job.id };
      emit('cron_job_failed', job.failed, id);
      emit('cron_job_delivery_failed', job.deliveryFailed, id);
      emit('cron_job_failure_streak', job.failureStreak, id);
      emit('cron_job_last_run_timestamp_seconds', job.lastRunAt, id);
      emit('cron_job_next_run_timestamp_seconds', job.nextRunAt, id);

      const count = (wanted: Verdict): number =>
        verdicts?.get(job)?.filter((verdict) => verdict === wanted).length ?? 0;
      const [skipped, undecided] = [count('skipped'), count('undecided')];
      if (skipped > 0 || undecided === 0) emit('cron_job_missing_skills', skipped, id);
      if (undecided > 0) emit('cron_job_undecided_skills', undecided, id);
    }
  },
});
