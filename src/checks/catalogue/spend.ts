import { dayOf, startOfMonth } from '../../system/time.js';
import {
  action,
  busiest,
  command,
  current,
  detail,
  figure,
  HERMES,
  labelOf,
  metric,
  raised,
  text,
  threshold,
  value,
  when,
  type Area,
  type Expression,
} from './language/define.js';
import type { Threshold } from './language/expression.js';

const dailyCost = threshold('daily-cost', 'usd', 15, 'A profile that spends more in 24 hours warns.');
const floor = threshold('runaway-tokens', 'count', 2_500_000, 'A runaway warns only above this many tokens an hour.');
const cronFloor = threshold(
  'runaway-cron-tokens',
  'count',
  750_000,
  'A runaway of cron jobs warns only above this many tokens an hour.',
);
const factor = threshold(
  'runaway-factor',
  'factor',
  3,
  'A runaway warns only above this many times the rate of busy hours.',
);

const costOfNewSessions = metric('session_cost_usd', { window: '1d' }).sumWithout('window');
const spent = metric('spent_usd', { window: '1d', bound: 'least' }).sumWithout('window', 'bound');
/** The greater of two lower bounds: one misses older sessions, and the other what a long chat spent before anyone looked. */
const costOfTheDay = spent.above(costOfNewSessions).or(costOfNewSessions).or(spent);

const topOfTheDay = current('session_top_spender_info', { window: '1d' });
const topJob = current('session_top_spender_info', { window: '1d', job_id: { not: '' } });
const largestOfNewSessions = text`The largest spender is model ${labelOf(topOfTheDay, 'model')} in ${labelOf(topOfTheDay, 'source')} sessions${when(topJob, text` of job ${labelOf(topJob, 'job_id')}`)}`;

const hourly = (spender: string): Expression => current('tokens_per_hour', { spender }).sumWithout('spender');

const rate = hourly('all').recorded('profile:hermes_fleet_tokens:per_hour');
const cronRate = hourly('cron').or(rate.times(0)).recorded('profile:hermes_fleet_cron_tokens:per_hour');

/**
 * An average would be mostly idle hours, and any afternoon's work would be far above it. This stands still during a
 * runaway, which would otherwise become the usual rate.
 */
function busyRate(of: Expression, name: string): Expression {
  const isRaised = raised('HermesTokenRunaway', ['root', 'profile']);
  return busiest(of).recorded(`profile:hermes_fleet_${name}:per_hour_when_busy`, isRaised);
}

const usual = busyRate(rate, 'tokens');
const cronUsual = busyRate(cronRate, 'cron_tokens');
const runsAway = (now: Expression, least: Threshold, before: Expression): Expression =>
  now.above(least).and(now.over(before).above(factor));
const allRunsAway = runsAway(rate, floor, usual);

const budget: Threshold = {
  ...threshold(
    'monthly-cost',
    'usd',
    undefined,
    "A calendar month that costs more, or is on course to, warns. At the top level it is the whole fleet's.",
  ),
  isOfFleet: true,
};
const removed = current('removed_spent_usd', { window: 'month', bound: 'least' }).sumWithout('window', 'bound');
/** Only the history knows what deleted profiles had spent. */
function withFleet(each: Expression): Expression {
  const ofFleet = each.sumWithout('root', 'profile');
  return each.or(ofFleet.plus(removed.sumWithout('root')).or(ofFleet));
}
const ofTheMonth = withFleet(metric('spent_usd', { window: 'month', bound: 'least' }).sumWithout('window', 'bound'));
const isOverBudget = ofTheMonth.above(budget);
const who = when({ profile: '' }, 'The fleet', 'It');
const dayOfOverrun = detail(({ now, value: forecast, thresholdOf }) => {
  const start = startOfMonth(now);
  const end = startOfMonth(now, 1);
  return dayOf(start + ((end - start) * (thresholdOf(budget) ?? 0)) / forecast);
});

export const spend: Area = {
  name: 'spend',
  title: 'Spend',
  file: 'agent',
  checks: [
    {
      alert: 'HermesDailyCostHigh',
      summary: 'A profile has spent a lot in a day.',
      measure: ['Spent in 24 hours', 'usd'],
      levels: [{ severity: 'warning', hold: '5m', when: costOfTheDay.above(dailyCost) }],
      says: text`It spent about ${value('usd')} in 24 hours, and daily-cost is ${dailyCost}.${when(topOfTheDay.and(costOfNewSessions.times(2).atLeast(costOfTheDay)), text` ${largestOfNewSessions}.`, ' Most of that went to sessions that began earlier, such as a long chat.')}`,
      isEvent: true,
      worsens: {},
      next: text`See where it went with ${command`${HERMES} insights --days 1`}. If that much is meant, set a higher daily-cost under thresholds in the exporter's config file, by default ~/.config/hermes-fleet-exporter/config.yml.`,
      runbook: [
        "The figure is Hermes's estimate and not the bill, and models that Hermes has no price for add nothing to it. It goes by when the money was spent. `hermes insights` goes by when a session began, and so misses a chat that has gone on for weeks.",
        'For a job, run it less often or on a cheaper model with `hermes cron edit`, or stop it with `hermes cron pause`. For a long chat, `/new` or `/compress` shortens what each call sends. Under a multiplexed gateway, the hosting profile is charged for the jobs of all the profiles that it serves.',
      ],
    },
    {
      alert: 'HermesMonthlyCostHigh',
      summary: "The month's cost is over its budget.",
      measure: ['Spent so far', 'usd'],
      levels: [
        { severity: 'warning', hold: '5m', labels: { level: 'critical' }, when: isOverBudget },
        {
          severity: 'warning',
          hold: '1h',
          when: withFleet(metric('month_forecast_usd')).above(budget).unless(isOverBudget),
          summary: "The month's cost is on course to pass its budget.",
          measure: ['Forecast', 'usd'],
          says: text`${who} has spent ${figure(ofTheMonth, 'usd')} this month. At that rate it passes its budget of ${budget} on ${dayOfOverrun}, and ends at ${value('usd')}.`,
        },
      ],
      isEvent: true,
      worsens: {},
      says: text`${who} has spent ${value('usd')} this month, and its budget is ${budget}.`,
      next: when(
        { profile: '' },
        'See who spends it under Spenders, in the report or on the status page.',
        text`See where it went with ${command`${HERMES} insights --days 30`}.`,
      ),
      runbook: [
        "This is off until the [policy](policy.md) sets `monthly-cost`, for a profile or for the fleet. The month is the host's, and the cost is Hermes's estimate. There is no forecast in a month's first week.",
      ],
    },
    {
      alert: 'HermesTokenRunaway',
      summary: 'A profile is using tokens far faster than usual.',
      measure: ['Tokens an hour', 'count'],
      levels: [{ severity: 'warning', hold: '1h', when: allRunsAway.or(runsAway(cronRate, cronFloor, cronUsual)) }],
      says: [
        when(
          allRunsAway,
          text`It is using ${value('count')} tokens an hour, against ${figure(usual, 'count')} in its busy hours.`,
          text`Its cron jobs are using ${value('count')} tokens an hour, against ${figure(cronUsual, 'count')} in their busy hours.`,
        ),
        when(
          topJob,
          text` Of the sessions that started in the last day, those of job ${labelOf(topJob, 'job_id')} spent most.`,
        ),
      ],
      worsens: {},
      next: text`Look for a loop in ${command`${HERMES} sessions list`}. End a chat's turn with /stop, or a job with ${action`${HERMES} cron pause JOB`}.`,
      runbook: [
        'The usual causes are a retry loop, a tool loop, and a new job that runs too often. The check counts tokens, cached ones included, so it works for models with no price too. Cron jobs have a lower floor of their own, as nobody is watching them.',
        "The usual rate is the one that the profile's five busiest hours of the last week reached. That needs three hours of history, so a loop that was running at the first sample is not found. The usual rate stands still while the alert lasts.",
      ],
    },
  ],
};
