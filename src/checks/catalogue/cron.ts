import { MINUTE } from '../../system/time.js';
import {
  action,
  age,
  command,
  current,
  HERMES,
  HOME,
  metric,
  peak,
  text,
  threshold,
  value,
  when,
  type Area,
} from './language/define.js';
import { isEmergencyStopped, isGatewayStopped, lateness } from './cron-jobs.js';
import { gatewayUp } from './gateway.js';
import { RESTART, START } from './steps.js';

const silent = threshold(
  'ticker-silent',
  'seconds',
  200,
  "The ticker, Hermes's loop that starts due jobs, pages when it is silent for longer.",
);
const failingFor = threshold(
  'ticker-failing',
  'seconds',
  15 * MINUTE,
  'A ticker whose every tick fails for longer warns.',
);
const tooMany = threshold('jobs-vanished', 'count', 2, 'This many jobs that vanish at once warn.');

const heartbeat = current('cron_heartbeat_timestamp_seconds');
const listed = current('cron_jobs').sumWithout('state');
const wereScheduled = peak(current('cron_jobs', { state: 'scheduled' }), '1d').sumWithout('state');
const vanished = current('cron_jobs_vanished').atLeast(listed).atLeast(tooMany);

export const cron: Area = {
  name: 'cron',
  title: 'Cron scheduler',
  file: 'agent',
  checks: [
    {
      alert: 'HermesCronTickerStale',
      waitsForGateway: true,
      summary: 'The cron ticker is dead under a live gateway, so no job fires.',
      measure: ['Silent for', 'seconds'],
      levels: [
        {
          severity: 'page',
          hold: '5m',
          when: age(metric('cron_heartbeat_timestamp_seconds'))
            .above(silent)
            .and(gatewayUp.is(1))
            .unless(metric('gateway_responsive').is(0))
            .excusedBy(metric('filesystem_full')),
        },
      ],
      says: text`The gateway is up, but its cron ticker has been silent for ${value('seconds')}.`,
      next: text`Run ${RESTART}.`,
      since: heartbeat,
      runbook: [
        "Confirm with `hermes cron status`, and look for the ticker's last lines in `logs/gateway.log`. A profile whose `cron.provider` names an external scheduler has no ticker, and never raises this.",
      ],
      explains: [{ alerts: ['HermesCronJobOverdue'] }],
    },
    {
      alert: 'HermesCronTickerFailing',
      waitsForGateway: true,
      summary: 'The cron ticker runs, but every tick fails.',
      measure: ['Time so far', 'seconds'],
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
      runbook: [
        "Check that the gateway's user can read and write `cron/jobs.json`. A `hermes` command run as root can leave that file to root.",
      ],
      explains: [{ alerts: ['HermesCronJobOverdue'] }],
    },
    {
      alert: 'HermesEmergencyStop',
      summary: 'An emergency stop holds back all new work.',
      measure: ['Time so far', 'seconds'],
      levels: [{ severity: 'warning', hold: '15m', when: age(current('emergency_stop_timestamp_seconds')) }],
      since: current('emergency_stop_timestamp_seconds'),
      says: text`An ESTOP file has held back cron jobs and other new work for ${value('seconds')}${when({ profile: 'default' }, ', in every profile that heeds the root')}.`,
      next: text`Read why with ${command`cat ${HOME}/ESTOP`}, and end it with ${action`${HERMES} resume`}.`,
      runbook: [
        "`hermes pause` writes the file. The root's own file holds every profile in newer versions of Hermes, and raises one alert, for `default`. Jobs that it holds back are not reported as overdue.",
      ],
    },
    {
      alert: 'HermesCronJobsHeld',
      summary: 'Cron jobs are due, and the gateway that would run them was stopped on purpose.',
      measure: ['Late by', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: lateness.maxWithout('job_id').and(isGatewayStopped).excusedBy(isEmergencyStopped),
        },
      ],
      says: text`The gateway was stopped on purpose, so no cron job runs. The first was due ${value('seconds')} ago.`,
      next: text`Run ${START}, or pause the jobs in ${command`${HERMES} cron list`}.`,
      runbook: ['Jobs fire only while a gateway runs. This alert stands for all the overdue jobs of the profile.'],
      explains: [{ alerts: ['HermesGatewayStopped'] }],
    },
    {
      alert: 'HermesCronJobsVanished',
      summary: 'Most or all cron jobs of a profile have gone.',
      measure: ['Jobs gone', 'count'],
      levels: [
        { severity: 'warning', hold: '5m', when: vanished.or(wereScheduled.atLeast(tooMany).and(listed.is(0))) },
      ],
      isEvent: true,
      says: text`${value('count')} cron jobs have gone from cron/jobs.json.`,
      next: text`Unless they were removed on purpose, copy back a jobs.json that ${command`find ${HOME}/state-snapshots -name jobs.json`} lists.`,
      runbook: [
        'An update, a migration or a second writer can empty the file, and Hermes then runs nothing and reports no error. The folders under `cron/output/` show which jobs there were, and the files in them hold the prompts.',
        'If the jobs were removed on purpose, delete their output folders. The alert then ends within a day.',
      ],
    },
  ],
};
