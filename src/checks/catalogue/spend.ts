import {
  action,
  command,
  current,
  figure,
  HERMES,
  labelOf,
  metric,
  overTime,
  raw,
  text,
  threshold,
  value,
  when,
} from '../define.js';
import type { Area, Expression, Matchers, Words } from '../define.js';
import type { Threshold } from '../expression.js';

const dailyCost = threshold('daily-cost', 'usd', 15, 'A profile may spend this much in 24 hours.');
const floor = threshold('runaway-tokens', 'count', 2_500_000, 'No more tokens an hour than this is never a runaway.');
const cronFloor = threshold('runaway-cron-tokens', 'count', 750_000, 'The same, for cron jobs alone.');
const factor = threshold(
  'runaway-factor',
  'factor',
  3,
  'A runaway spends over this many times the rate of busy hours.',
);

/** Names the model and source of the largest series. */
function largestOf(byPair: Expression): Words {
  const largest = byPair.atLeast(byPair.maxWithout('model', 'source'));
  return text`The largest spender is model ${labelOf(largest, 'model')} in ${labelOf(largest, 'source')} sessions`;
}

const costOfNewSessions = metric('session_cost_usd', { window: '1d' }).sumWithout('window');
const costByPair = overTime('increase', metric('cost_usd_total'), '1d');
const costCounted = costByPair.sumWithout('model', 'source');
const costOfTheDay = costCounted
  .above(costOfNewSessions)
  .or(costOfNewSessions)
  .or(costCounted)
  .recorded(
    'profile:hermes_fleet_cost_usd:1d',
    'The greater of two lower bounds: the window misses older sessions, and the counter misses the time when no exporter ran.',
  );

const topOfTheDay = current('session_top_spender_info', { window: '1d' });
const topJob = current('session_top_spender_info', { window: '1d', job_id: { not: '' } });
const largestOfNewSessions = text`The largest spender is model ${labelOf(topOfTheDay, 'model')} in ${labelOf(topOfTheDay, 'source')} sessions${when(topJob, text` of job ${labelOf(topJob, 'job_id')}`)}`;

const tokensByPair = (matchers: Matchers = {}): Expression =>
  overTime('increase', metric('tokens_total', matchers), '30m').sumWithout('kind');
const hourly = (matchers: Matchers = {}): Expression =>
  overTime('increase', metric('tokens_total', matchers), '30m').sumWithout('model', 'source', 'kind').times(2);

const RATE = 'profile:hermes_fleet_tokens:per_hour';
const CRON_RATE = 'profile:hermes_fleet_cron_tokens:per_hour';
const rate = hourly().recorded(RATE, 'Tokens an hour, over the last half hour.');
const cronRate = hourly({ source: 'cron' })
  .or(rate.times(0))
  .recorded(CRON_RATE, 'The same for cron jobs, and 0 with none.');

/** An average would be mostly idle hours, and any afternoon's work would be far above it. */
function busyRate(record: string): Expression {
  return raw(`quantile_over_time(0.97, ${record}[7d] offset 2h)`, ['root', 'profile']).recorded(
    `${record}_when_busy`,
    'The rate that the five busiest hours of the week reached, leaving out the last two hours.',
  );
}

const [usual, cronUsual] = [busyRate(RATE), busyRate(CRON_RATE)];
const runsAway = (now: Expression, least: Threshold, before: Expression): Expression =>
  now.above(least).and(now.over(before).above(factor));
const allRunsAway = runsAway(rate, floor, usual);

export const spend: Area = {
  name: 'spend',
  title: 'Spend',
  file: 'agent',
  checks: [
    {
      alert: 'HermesDailyCostHigh',
      summary: 'A profile has spent a lot in a day.',
      levels: [{ severity: 'warning', hold: '5m', when: costOfTheDay.above(dailyCost) }],
      says: text`It spent about ${value('usd')} in 24 hours, and daily-cost is ${dailyCost}. ${when(
        costCounted.unless(costOfNewSessions.times(2).atLeast(costCounted)),
        largestOf(costByPair),
        largestOfNewSessions,
      )}.`,
      next: text`See where it went with ${command`${HERMES} insights --days 1`}. If that much is meant, raise daily-cost for this profile.`,
      runbook: [
        "The figure is Hermes's estimate and not the bill, and models that Hermes has no price for add nothing to it. `report`, the status page and `hermes insights` see the sessions that started in the last 24 hours. Prometheus also sees what older sessions spent, such as a chat that has gone on for weeks.",
        'For a job, run it less often or on a cheaper model with `hermes cron edit`, or stop it with `hermes cron pause`. For a long chat, `/new` or `/compress` shortens what each call sends. Under a multiplexed gateway, the hosting profile is charged for the jobs of all the profiles that it serves.',
      ],
    },
    {
      alert: 'HermesTokenRunaway',
      summary: 'A profile is using tokens far faster than usual.',
      levels: [
        { severity: 'warning', hold: '1h', when: allRunsAway.or(runsAway(cronRate, cronFloor, cronUsual)).inReport() },
      ],
      says: [
        when(
          allRunsAway,
          text`It is using ${value('count')} tokens an hour, against ${figure(usual, 'count')} in its busy hours. ${largestOf(tokensByPair())}.`,
          text`Its cron jobs are using ${value('count')} tokens an hour, against ${figure(cronUsual, 'count')} in their busy hours. ${largestOf(tokensByPair({ source: 'cron' }))}.`,
        ),
        when(
          topJob,
          text` Of the sessions that started in the last day, those of job ${labelOf(topJob, 'job_id')} spent most.`,
        ),
      ],
      next: text`Look for a loop in ${command`${HERMES} sessions list`}. End a chat's turn with /stop, or a job with ${action`${HERMES} cron pause JOB`}.`,
      runbook: [
        'The usual causes are a retry loop, a tool loop, and a new job that runs too often. The check counts tokens, cached ones included, so it works for models with no price too. Cron jobs have a lower floor of their own, as nobody is watching them.',
        "The usual rate is the one that the profile's five busiest hours of the last week reached. Prometheus needs two hours of history for that, so a loop that was running when it first scraped is not found. After some seven hours a loop becomes the usual rate and the alert ends, so do not take that to mean that it has stopped.",
      ],
    },
  ],
};
