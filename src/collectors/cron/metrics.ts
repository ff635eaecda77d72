import { FAILURE_CLASSES } from '../../hermes/answers/failures.js';
import { HALTS, JOB_STATES } from '../../hermes/cron/jobs.js';
import { RUN_OUTCOMES } from '../../hermes/cron/ledger.js';
import { MAX_MISSED_RUNS } from '../../hermes/cron/progress.js';
import type { ProfileContext } from '../collector.js';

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

export type CronContext<Memo = unknown> = ProfileContext<keyof typeof metrics, Memo>;
