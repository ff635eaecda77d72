import { HOUR, MINUTE } from '../../system/time.js';
import {
  action,
  age,
  command,
  current,
  figure,
  HERMES,
  HOME,
  label,
  labelOf,
  metric,
  sinceNow,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
  type Words,
} from './language/define.js';

const late = threshold('job-overdue', 'seconds', 15 * MINUTE, 'A job that is later than this warns.');
const longest = threshold('job-running', 'seconds', 3 * HOUR, 'A run that takes longer warns.');
const often = threshold('job-failures', 'count', 3, 'This many failed runs in a day warn, and fewer are a note.');
const share = threshold(
  'job-failure-share',
  'ratio',
  0.2,
  "Failed runs warn only if they are more than this share of the day's.",
);

const manyEmpty = threshold('job-empty-runs', 'count', 3, 'A job that gives no answer this many times in a row warns.');

// A job's series vanish when it is paused or removed.
const nextRun = current('cron_job_next_run_timestamp_seconds');
const runStart = current('cron_job_run_start_timestamp_seconds');
const broken = current('cron_job_schedule_broken');
const failed = current('cron_job_failed').is(1);
const period = current('cron_job_period_seconds');
const streak = current('cron_job_failure_streak');
const lastRun = current('cron_job_last_run_timestamp_seconds');
/** The streak counts runs, and four can be a month. */
const failingSince = lastRun.minus(period.times(streak.minus(1)));
const emptyRuns = current('cron_job_empty_runs');
const missed = current('cron_job_missed_runs');
const skipped = age(current('cron_job_skipped_run_timestamp_seconds')).above(late);
const allRuns = current('cron_job_runs').sumWithout('status');
const runs = (status: string): Expression => current('cron_job_runs', { status }).sumWithout('status');
const failures = runs('failed').above(0).and(current('cron_job_failed'));
const failsOften = failures.atLeast(often).and(runs('failed').over(allRuns).above(share));
/** No run has succeeded since the first of the day's failures. */
const failsAlways = failures.atMost(streak).and(failed);
const skills = current('cron_job_missing_skills_info');

export const lateness = age(nextRun).above(late).unless(runStart);
export const isEmergencyStopped = current('emergency_stop').is(1);
export const isGatewayStopped = current('gateway_stopped').is(1);
/** A multiplexer's fault is raised for its host alone, so it cannot explain away the alerts of the others. */
const isHostAway = metric('gateway_up').is(0).or(metric('gateway_responsive').is(0)).and(current('gateway_served_by'));

const info = current('cron_job_info');
const id = label('job_id');
const job = text`${id}${when(info, text` (${labelOf(info, 'name')})`)}`;
/** A step whose command names the job. */
const byId = (step: Words): Words =>
  when(
    current('cron_job_lacks_id'),
    text`No command can name this job, as it has no id of its own. Give it one in ${HOME}/cron/jobs.json.`,
    step,
  );

const listAll = command`${HERMES} cron list --all`;
const outputs = command`ls -t ${HOME}/cron/output/${id}`;

const runNow = action`${HERMES} cron run ${id}`;
const history = command`${HERMES} cron runs ${id}`;
const reschedule = action`${HERMES} cron edit ${id} --schedule "SCHEDULE"`;

export const cronJobs: Area = {
  name: 'jobs',
  title: 'Cron jobs',
  file: 'agent',
  checks: [
    {
      alert: 'HermesCronSkillMissing',
      summary: 'A cron job runs without a skill that it names, and can still report ok.',
      measure: ['Skills missing', 'count'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          labels: { level: 'critical' },
          when: current('cron_job_missing_skills').above(0),
        },
      ],
      says: text`Job ${job} cannot load ${when(skills, labelOf(skills, 'skills'), text`${value('count')} of its skills`)}, and may report ok all the same.`,
      next: byId(
        text`Restore or enable the skill, or take it off the job with ${action`${HERMES} cron edit ${id} --remove-skill ${when(current('cron_job_missing_skills').is(1).and(skills), labelOf(skills, 'skills'), 'SKILL')}`}.`,
      ),
      runbook: [
        'The skill is missing, archived, disabled, ambiguous or for another platform, so a watchdog may be watching nothing. Some versions of Hermes block the job instead. For an archived skill, run `hermes curator restore <skill>`, and `hermes curator pin <skill>` so that it stays.',
      ],
    },
    {
      alert: 'HermesCronJobFailed',
      summary: 'The last run of a cron job failed.',
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: failed.withLabel('failure', current('cron_job_failure_info')).or(failed, ['root', 'profile', 'job_id']),
        },
      ],
      says: [
        when(
          streak.above(1),
          text`The last ${figure(streak, 'count')} runs of job ${job} failed.`,
          text`The last run of job ${job} failed.`,
        ),
        when(
          period,
          text` It runs every ${figure(period, 'seconds')}${when(streak.above(1), text`, and the first of those failures was about ${figure(sinceNow(failingSince), 'seconds')} ago`)}.`,
        ),
      ],
      since: failingSince.and(streak.above(1)).or(lastRun),
      worsens: { by: streak },
      next: [
        text`Read the error in ${listAll}.`,
        [
          ' ',
          when(
            current('cron_job_failed').unless(broken.or(nextRun)),
            'Hermes will not try this job again, so create it anew.',
            byId(text`Once its cause is gone, try the job with ${runNow}.`),
          ),
        ],
      ],
      runbook: [
        'A run that its config blocked counts too. Hermes marks a one-shot job completed even when it fails; its alert lasts a day. The exporter never publishes the error.',
      ],
      explains: [
        { alerts: ['HermesCronRunsFailing'], labels: { cause: 'streak' } },
        { alerts: ['HermesCronJobEmpty'] },
      ],
    },
    {
      alert: 'HermesCronScriptFailed',
      summary: 'The script of a cron job failed, and the job still reports ok.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_job_script_failed').is(1) }],
      since: lastRun,
      says: text`The script of job ${job} failed in its last run, so the agent had no data to work on.`,
      next: text`Read the error under "Script Error" in the first file of ${outputs}.`,
      runbook: [
        "Hermes hands a script's failure to the agent, and counts the agent's report of it as a successful run.",
      ],
    },
    {
      alert: 'HermesCronJobEmpty',
      summary: 'A cron job reports ok, and its agent gives no answer.',
      measure: ['Runs in a row', 'count'],
      levels: [{ severity: 'warning', hold: '5m', when: emptyRuns.atLeast(manyEmpty) }],
      says: text`The last ${value('count')} runs of job ${job} gave no answer.`,
      next: text`See what its model did in ${command`tail -n 50 ${HOME}/logs/agent.log`}. A job with nothing to say should use Hermes's silence marker.`,
      runbook: [
        'Hermes saves such a run as `(No response generated)`, and delivers nothing. The usual causes are a model that ends on a tool call, and one that has used up its output limit. `[SILENT]`, and a script that prints nothing, are healthy.',
      ],
    },
    {
      alert: 'HermesCronJobHalted',
      summary: 'Hermes has stopped running a cron job that its owner did not stop.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_job_halted').is(1) }],
      says: when(
        { state: 'paused' },
        text`The scheduler has paused job ${job} by itself.`,
        text`Job ${job} should repeat for ever, but is marked completed and will not run again.`,
      ),
      next: byId(text`Read why in ${listAll}, and start it again with ${action`${HERMES} cron resume ${id}`}.`),
      runbook: [
        "The scheduler pauses a job that it cannot run, and notes why as `paused_reason` in `cron/jobs.json`. Some releases mark a repeating job `completed` when they cannot work out its next time. The job's status can be `ok` in both cases. If you no longer need the job, remove it.",
      ],
    },
    {
      alert: 'HermesCronDeliveryFailed',
      summary: 'The result of a cron job was not delivered.',
      levels: [
        { severity: 'warning', hold: '5m', when: current('cron_job_delivery_failed').is(1) },
        {
          severity: 'warning',
          hold: '5m',
          labels: { cause: 'wrong_thread' },
          when: current('cron_job_missed_thread').is(1).unless(current('cron_job_delivery_failed').is(1)),
          summary: 'The result of a cron job went to its chat, but not to its thread.',
          says: text`The last result of job ${job} went to the wrong thread: the chat's main one.`,
          next: byId(
            text`Its own thread is gone. Name another with ${action`${HERMES} cron edit ${id} --deliver PLATFORM:CHAT:THREAD`}.`,
          ),
        },
      ],
      since: lastRun,
      says: text`The last result of job ${job} was not delivered.`,
      next: text`Read the error in ${listAll}.`,
      runbook: [
        'Its status may be `ok` all the same. Check that the chat still exists and that the platform is connected. The result itself is under `cron/output/`.',
      ],
    },
    {
      alert: 'HermesCronScheduleBroken',
      summary: 'A cron job looks enabled, and Hermes will never run it.',
      levels: [{ severity: 'warning', hold: '5m', when: broken.is(1) }],
      says: text`Job ${job} is enabled, but Hermes can get no time from its schedule and will never run it.`,
      next: byId(text`Give it a schedule with ${reschedule}, such as "every 4h" or "0 7 * * *".`),
      runbook: [
        "The usual cause is an edit of `cron/jobs.json` that gives `schedule` as a bare string, where Hermes needs an object. [These cases](collectors/cron.md#broken-schedules) count. If the schedule is sound and the job's state is `error`, Hermes's Python lacks `croniter`.",
      ],
    },
    {
      alert: 'HermesCronScheduleEnding',
      summary: 'A cron job will run once more and then stop, as its schedule is unusable.',
      levels: [{ severity: 'warning', hold: '5m', when: current('cron_job_schedule_ending').is(1) }],
      says: text`Job ${job} will run at its stored time and never again, as Hermes can get no other from its schedule.`,
      next: byId(text`Give it a schedule with ${reschedule}.`),
      runbook: ['Hermes goes by `next_run_at` until that run, so nothing looks wrong before it or after it.'],
    },
    {
      alert: 'HermesCronJobOverdue',
      waitsForGateway: true,
      summary: 'A cron job is overdue.',
      measure: ['Late by', 'seconds'],
      levels: [
        {
          severity: 'warning',
          hold: '5m',
          when: lateness.excusedBy(isEmergencyStopped).excusedBy(isGatewayStopped).excusedBy(isHostAway),
        },
      ],
      says: text`Job ${job} was due ${value('seconds')} ago.`,
      since: nextRun,
      next: text`Run ${command`${HERMES} cron status`}; jobs fire only while a gateway runs.`,
      runbook: [
        'If a gateway runs, look in `hermes cron list` for a job that is stuck. A job whose run is in progress is not overdue.',
      ],
    },
    {
      alert: 'HermesCronRunMissed',
      summary: 'A cron job did not run when it was due, and Hermes has moved on.',
      measure: ['Time since', 'seconds'],
      levels: [
        { severity: 'warning', hold: '5m', when: skipped },
        {
          severity: 'info',
          hold: '15m',
          when: missed.above(0).unless(skipped).unless(age(nextRun).above(0)),
          summary: 'A cron job has missed a run, unless it was paused at the time.',
          measure: ['Runs missed', 'count'],
          says: text`Job ${job} has not run at ${when(missed.is(1), 'its last scheduled time', text`its last ${value('count')} scheduled times`)}. That is no fault if it was paused or rescheduled since its last run.`,
        },
      ],
      says: text`Job ${job} was enabled and due ${value('seconds')} ago, and Hermes skipped that run.`,
      next: byId(text`To make up for it, run ${runNow}.`),
      isEvent: true,
      runbook: [
        "Hermes records no missed run, and the job's status stays as it was. Look in `logs/gateway.log` for a restart at that time. The alert ends with the job's next run.",
        'Pausing and resuming a job leaves the same record. So this warns only where a running exporter [saw the job enabled](collectors/cron.md#missed-runs) as the time passed.',
      ],
    },
    {
      alert: 'HermesCronRunLost',
      summary: 'A run of a cron job was cut off when its process died.',
      measure: ['Runs lost in the last day', 'count'],
      levels: [{ severity: 'warning', hold: '5m', when: runs('unknown').above(0) }],
      says: text`Job ${job} lost ${when(runs('unknown').is(1), 'a run', text`${value('count')} runs`)} in the last day, when the scheduler died in the middle.`,
      next: byId(text`See when with ${history}. Check what the run had already done before you repeat it.`),
      isEvent: true,
      worsens: {},
      runbook: [
        "Hermes neither repeats such a run nor changes the job's status. The usual cause is a gateway that was restarted or killed. The alert lasts a day.",
      ],
    },
    {
      alert: 'HermesCronRunsFailing',
      summary: 'A cron job fails often.',
      measure: ['Failed runs in the last day', 'count'],
      levels: [
        { severity: 'warning', hold: '15m', when: failsOften.unless(failsAlways) },
        {
          severity: 'warning',
          hold: '15m',
          labels: { cause: 'streak' },
          when: failsOften.and(failsAlways),
          summary: 'A cron job has failed many times in a row.',
        },
        {
          severity: 'info',
          hold: '15m',
          when: failures.unless(failsOften).unless(failed),
          summary: 'A cron job failed in the last day, and has succeeded since.',
        },
      ],
      says: text`Job ${job} ${when(failed, 'keeps failing:', 'reports ok, but')} ${value('count')} of its ${figure(allRuns, 'count')} runs in the last day failed.`,
      next: byId(text`Read the errors with ${history}.`),
      isEvent: true,
      worsens: {},
      runbook: [
        "Each success erases the job's last error, so `hermes cron list` shows none of them. A job that fails on and off is told as this alert, and one that has failed ever since it began to as [HermesCronJobFailed](#hermescronjobfailed).",
      ],
      explains: [{ when: { severity: 'warning', cause: '' }, alerts: ['HermesCronJobFailed'] }],
    },
    {
      alert: 'HermesCronRunStuck',
      summary: 'A run of a cron job has not ended.',
      measure: ['Time so far', 'seconds'],
      levels: [
        { severity: 'warning', hold: '5m', when: age(runStart).above(longest).excusedBy(metric('gateway_up').is(0)) },
      ],
      says: text`A run of job ${job} began ${value('seconds')} ago and has not ended. The job cannot run again until it does.`,
      since: runStart,
      next: text`Look for its last step in ${command`tail ${HOME}/logs/agent.log`}. Restarting the gateway ends it.`,
      runbook: ['If the job is meant to take this long, raise the threshold for its profile.'],
    },
  ],
};
