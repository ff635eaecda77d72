import { cronJobs } from '../../../src/checks/catalogue/cron-jobs.js';
import { COUNT, moment, named, words } from '../display.js';
import type { Section } from '../frame.js';
import { graphPanel } from '../graphs.js';
import { age, aggregate, either, having, PROFILE, series, valued } from '../queries.js';
import { itemStatus, STATUS } from '../status.js';
import { OWNER_COLUMNS, tablePanel } from '../tables.js';

const JOB = [...PROFILE, 'job_id'];
/** Every enabled job has this one, and so has one that ended within a day. */
const JOBS = series('cron_job_delivery_failed');
const LAST_RUN = series('cron_job_last_run_timestamp_seconds');
const ofJobs = (expr: string): string => having(expr, JOB, JOBS);

const RUNNING = 1;
const NEVER = 2;
const next = moment(series('cron_job_next_run_timestamp_seconds'));
const due = {
  ...next,
  expr: either(
    valued(RUNNING, JOB, series('cron_job_run_start_timestamp_seconds')),
    valued(NEVER, JOB, `${series('cron_job_schedule_broken')} == 1`),
    aggregate('max', JOB, next.expr),
  ),
  mappings: [words({ [RUNNING]: 'running', [NEVER]: 'never' })],
};

const jobsTable = tablePanel({
  title: 'Cron jobs',
  description:
    'Jobs that are enabled, or ended within a day. One that lacks a skill can still end ok. Last output is the newest run that gave something to read. Names need --cron.job-names.',
  subjects: JOBS,
  columns: [
    { name: 'Job', key: 'job_id', width: 130 },
    { name: 'Name', expr: ofJobs(series('cron_job_info')), label: 'name' },
    ...OWNER_COLUMNS,
    { name: 'Status', expr: itemStatus(JOBS, 'job_id', cronJobs), ...STATUS },
    { name: 'Last run', ...moment(LAST_RUN) },
    { name: 'Ended', expr: `${series('cron_job_failed')} and ${LAST_RUN}`, ...named('ok', 'failed') },
    { name: 'Failed in a row', expr: series('cron_job_failure_streak'), ...COUNT },
    { name: 'Delivery', expr: `${JOBS} and ${LAST_RUN}`, ...named('ok', 'failed') },
    { name: 'Last output', ...moment(series('cron_job_last_output_timestamp_seconds')) },
    { name: 'Due', ...due },
    { name: 'Missed runs', expr: series('cron_job_missed_runs'), ...COUNT },
    { name: 'Lost skills', expr: series('cron_job_missing_skills'), ...COUNT },
    { name: 'Which', expr: series('cron_job_missing_skills_info'), label: 'skills' },
  ],
});

const runsTable = tablePanel({
  title: 'Runs, 24 hours',
  description: "From Hermes's ledger. A run that was lost has no recorded outcome, as after a crash.",
  columns: [
    { name: 'Job', key: 'job_id', width: 130 },
    ...OWNER_COLUMNS,
    { name: 'Failed', expr: series('cron_job_runs', 'status="failed"'), ...COUNT },
    { name: 'Lost', expr: series('cron_job_runs', 'status="unknown"'), ...COUNT },
    { name: 'Completed', expr: series('cron_job_runs', 'status="completed"'), ...COUNT },
  ],
});

const ticker = graphPanel({
  title: 'Cron ticker',
  description: 'Time since its last loop, and since its last good tick.',
  unit: 's',
  lines: [
    [age(series('cron_heartbeat_timestamp_seconds')), 'heartbeat'],
    [age(series('cron_last_success_timestamp_seconds')), 'good tick'],
  ],
  limits: ['ticker-silent', 'ticker-failing'],
});

const states = graphPanel({
  title: 'Jobs by state',
  description: 'A job in error has no next run. The emergency stop is 1 while an ESTOP file holds every job back.',
  unit: 'locale',
  lines: [
    [series('cron_jobs'), '{{state}}'],
    [series('emergency_stop'), 'emergency stop'],
  ],
});

export const jobs: Section = {
  title: 'Jobs',
  strips: [
    [8, jobsTable],
    [6, runsTable],
    [7, ticker, states],
  ],
};
