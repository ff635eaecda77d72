import { MINUTE } from '../../system/time.js';
import { age, command, current, figure, HERMES, HOME, label, metric } from '../define.js';
import { text, threshold, value, when, type Area } from '../define.js';
import { gatewayUp } from './gateway.js';

const silent = threshold('ticker-silent', 'seconds', 200, 'A ticker that is silent for longer is dead.');
const failingFor = threshold('ticker-failing', 'seconds', 15 * MINUTE, 'How long every tick may fail.');
const late = threshold('job-overdue', 'seconds', 15 * MINUTE, 'How late a job may be.');

// A job's series vanish when it is paused or removed, so the checks on jobs bridge no gap.
const heartbeat = current('cron_heartbeat_timestamp_seconds');
const streak = current('cron_job_failure_streak');
const job = label('job_id');
const list = command`${HERMES} cron list`;

export const cron: Area = {
  name: 'cron',
  title: 'Cron',
  file: 'agent',
  checks: [
    {
      alert: 'HermesCronTickerStale',
      summary: 'The cron ticker is dead under a live gateway, so no job fires.',
      levels: [
        {
          severity: 'page',
          hold: '5m',
          when: age(metric('cron_heartbeat_timestamp_seconds')).above(silent).and(gatewayUp.is(1)),
        },
      ],
      says: text`The gateway is up, but its cron ticker has been silent for ${value('seconds')}.`,
      next: text`Run ${command`${HERMES} gateway restart`}.`,
      runbook: ["Confirm with `hermes cron status`, and look for the ticker's last lines in `logs/gateway.log`."],
      explains: [{ alerts: ['HermesCronJobOverdue'] }],
    },
    {
      alert: 'HermesCronTickerFailing',
      summary: 'The cron ticker runs, but every tick fails.',
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: heartbeat
            .minus(current('cron_last_success_timestamp_seconds'))
            .above(failingFor)
            .and(age(heartbeat).atMost(silent)),
        },
      ],
      says: text`Every cron tick has failed for ${value('seconds')}.`,
      next: text`Read the error with ${command`cat ${HOME}/cron/ticker_last_error`}.`,
      runbook: ["Check that the gateway's user can read and write `cron/jobs.json`."],
    },
    {
      alert: 'HermesCronSkillMissing',
      summary: 'A cron job runs without a skill that it names, and can still report ok.',
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          labels: { level: 'critical' },
          when: current('cron_job_missing_skills').above(0),
        },
      ],
      says: text`Job ${job} runs without ${value('count')} of its skills, and can still report ok.`,
      next: text`Restore or enable the skill, or take it off the job with ${command`${HERMES} cron edit ${job} --remove-skill SKILL`}.`,
      runbook: [
        'The skill is missing, archived, disabled, ambiguous or for another platform, so a watchdog may be watching nothing. Compare the skills in `hermes cron list` with `hermes skills list`. For an archived skill, run `hermes curator restore <skill>`, and `hermes curator pin <skill>` so that it stays.',
      ],
    },
    {
      alert: 'HermesCronJobFailed',
      summary: 'The last run of a cron job failed.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_job_failed').is(1) }],
      says: text`The last run of job ${job} failed.${when(streak.above(1), text` Failures in a row: ${figure(streak, 'count')}.`)}`,
      next: text`Read the error in ${list}, put that right, and try it with ${command`${HERMES} cron run ${job}`}.`,
      runbook: ['A run that its config blocked counts too. The exporter never publishes the error.'],
    },
    {
      alert: 'HermesCronDeliveryFailed',
      summary: 'The result of a cron job was not delivered.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_job_delivery_failed').is(1) }],
      says: text`The last result of job ${job} was not delivered.`,
      next: text`Read the error in ${list}.`,
      runbook: [
        'Its status may be `ok` all the same. Check that the chat still exists and that the platform is connected. The result itself is under `cron/output/`.',
      ],
    },
    {
      alert: 'HermesCronJobOverdue',
      summary: 'A cron job is overdue.',
      levels: [
        { severity: 'warning', hold: '5m', when: age(current('cron_job_next_run_timestamp_seconds')).above(late) },
      ],
      says: text`Job ${job} was due ${value('seconds')} ago.`,
      next: text`Run ${command`${HERMES} cron status`}; jobs fire only while a gateway runs.`,
      runbook: ['If a gateway runs, look in `hermes cron list` for a job that is stuck.'],
    },
    {
      alert: 'HermesCronScheduleBroken',
      summary: 'Hermes cannot work out when a cron job should next run.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_jobs', { state: 'error' }).above(0) }],
      says: text`Jobs whose next run Hermes cannot work out: ${value('count')}.`,
      next: text`Find them in ${list}, and give each a schedule anew with ${command`${HERMES} cron edit JOB --schedule "every 4h"`}.`,
      runbook: ['Such a job will not fire again.'],
    },
  ],
};
