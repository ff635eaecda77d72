import { MAX_JOBS, readJobs } from '../hermes/cron/jobs.js';
import { SESSION_SOURCES } from '../hermes/store/overview.js';
import { MAX_NAMED_PAIRS } from '../hermes/usage/counters.js';
import {
  noAmounts,
  OTHER,
  TASKS,
  TOKEN_KINDS,
  type Amounts,
  type Field,
  type Spender,
} from '../hermes/usage/entries.js';
import { sampleUsage, type UsageSample } from '../hermes/usage/sample.js';
import { SPENT_WINDOWS, spentInWindows, tokenRatesSince } from '../hermes/usage/spending.js';
import { SHARE_WINDOWS, spendByJob, spendersBy, WINDOW_NAMES, type JobFacts } from '../hermes/usage/summary.js';
import { ifReadable } from '../system/failure.js';
import { DAY, HOUR, MINUTE, nowSeconds, startOfMonth } from '../system/time.js';
import { defineCollector, type CombineContext, type Labels, type ProfileContext } from './collector.js';
import { findStore } from './find-store.js';

declare module './collector.js' {
  interface Notes {
    /** The largest among the sessions that started in the last 7 days. */
    spenders?: { models: Spender[]; sources: Spender[]; tasks?: Spender[] };
    jobSpenders?: Spender[];
  }
}

const SPENDERS_NOTED = 5;
const RATE_SECONDS = 30 * MINUTE;

const byWindow = { window: WINDOW_NAMES };
const byBound = { window: SPENT_WINDOWS, bound: ['least', 'most'] };
const byModel = { model: "The model's name, or `other`.", source: SESSION_SOURCES };
const byTask = { task: ['main', ...TASKS, OTHER] };
const byJob = { job_id: "The job's id." };
const metrics = {
  session_tokens: {
    help: 'Tokens of the sessions that started within the window. The kinds do not overlap.',
    labels: { ...byWindow, kind: TOKEN_KINDS },
  },
  session_cost_usd: {
    help: 'Cost of the sessions that started within the window, as Hermes estimated it.',
    labels: byWindow,
  },
  session_api_calls: { help: 'Model calls of the sessions that started within the window.', labels: byWindow },
  session_unpriced_tokens: {
    help: "Those of the window's tokens that Hermes had no price for. They add nothing to the cost, and are not free.",
    labels: byWindow,
  },
  session_top_spender_info: {
    help: "Always 1; the labels give the model, source and job that cost most in the window's sessions.",
    labels: { window: SHARE_WINDOWS, ...byModel, job_id: "The job's id, or empty." },
  },
  tokens_total: {
    help: 'Tokens spent while this exporter ran, in sessions of any age.',
    labels: { ...byModel, kind: TOKEN_KINDS },
    type: 'counter',
  },
  cost_usd_total: {
    help: 'Estimated cost of what was spent while this exporter ran.',
    labels: byModel,
    type: 'counter',
  },
  api_calls_total: { help: 'Model calls made while this exporter ran.', labels: byModel, type: 'counter' },
  spent_usd: {
    help: 'Estimated cost of the calls made within the window, in sessions of any age. The two bounds meet once the history covers the window. `most` is absent where no call had a price.',
    labels: byBound,
  },
  month_forecast_usd: {
    help: "What the calendar month will cost at its rate so far, at least. Absent in the month's first week.",
  },
  session_task_tokens: { help: "Tokens of the last 7 days' sessions by task, for each that occurs.", labels: byTask },
  session_task_cost_usd: { help: 'Their estimated cost.', labels: byTask },
  tokens_per_hour: {
    help: 'The rate of the last half hour, which unlike a counter needs no running exporter.',
    labels: { spender: ['all', 'cron'] },
    unpublished: true,
  },
  cron_job_cost_usd: {
    help: "Estimated cost of the job's runs of the last 7 days, with their subagents.",
    labels: byJob,
  },
  cron_job_tokens: { help: "Tokens of the job's runs of the last 7 days, with their subagents.", labels: byJob },
  cron_job_unpriced_tokens: { help: "Those of the job's tokens that Hermes had no price for.", labels: byJob },
} as const;

type Metric = keyof typeof metrics;
type Context = ProfileContext<Metric>;

const GAUGES = { tokens: 'session_tokens', cost: 'session_cost_usd', calls: 'session_api_calls' } as const;
const COUNTERS = { tokens: 'tokens_total', cost: 'cost_usd_total', calls: 'api_calls_total' } as const;

export const usage = defineCollector({
  name: 'usage',
  summary: 'Tokens and estimated cost, by window, model, source and cron job, from `state.db`.',
  enabledByDefault: true,
  intervalSeconds: 0,
  readsStore: true,
  outlivesProfile: true,
  metrics,
  rootMetrics: {
    removed_spent_usd: {
      help: 'What profiles that are gone had spent within the window. It comes from the history.',
      labels: byBound,
      unpublished: true,
    },
  },
  collect(context): JobFacts {
    const { profile, memo } = context;
    const found = sampleUsage(findStore(context), memo);
    if (found) {
      emitUsage(context, found);
      emitSpending(context, found);
    }
    // A jobs file that cannot be read is the cron collector's to report.
    const listed = ifReadable(() => readJobs(profile.home))?.map((job) => job.id) ?? [];
    return { listed, shares: found?.usage.shares['7d'].filter((share) => share.job !== undefined) ?? [] };
  },
  combine({ profiles, emit, note }: CombineContext<Metric, JobFacts>) {
    const byProfile = spendByJob(
      new Map(profiles.flatMap(({ profile, value }) => (value ? [[profile.name, value]] : []))),
    );
    for (const { profile } of profiles) {
      const jobs = byProfile.get(profile.name) ?? [];
      if (jobs.length > 0) note(profile, { jobSpenders: jobs.slice(0, SPENDERS_NOTED) });
      for (const { name: job_id, cost, tokens, unpricedTokens } of jobs.slice(0, MAX_JOBS)) {
        emit(profile, 'cron_job_cost_usd', dollars(cost), { job_id });
        emit(profile, 'cron_job_tokens', tokens, { job_id });
        emit(profile, 'cron_job_unpriced_tokens', unpricedTokens, { job_id });
      }
    }
  },
});

function emitUsage({ emit, note }: Context, { usage, counters }: UsageSample): void {
  const { fields, totals, shares, tasks } = usage;
  function emitAmounts(names: typeof GAUGES | typeof COUNTERS, amounts: Amounts, labels: Labels): void {
    const known = (field: Field): boolean => fields.includes(field);
    for (const kind of TOKEN_KINDS.filter(known)) emit(names.tokens, amounts[kind], { ...labels, kind });
    if (known('cost')) emit(names.cost, dollars(amounts.cost), labels);
    if (known('calls')) emit(names.calls, amounts.calls, labels);
  }

  for (const window of WINDOW_NAMES) {
    const amounts = totals[window] ?? noAmounts();
    emitAmounts(GAUGES, amounts, { window });
    emit('session_unpriced_tokens', amounts.unpriced, { window });
  }
  for (const { model, source, amounts } of counters.byPair.values()) emitAmounts(COUNTERS, amounts, { model, source });
  for (const window of SHARE_WINDOWS) {
    const [top] = shares[window];
    if (top)
      emit('session_top_spender_info', 1, { window, model: top.model, source: top.source, job_id: top.job ?? '' });
  }
  const largest = (name: 'model' | 'source'): Spender[] => spendersBy(name, shares['7d']).slice(0, SPENDERS_NOTED);
  for (const { name: task, tokens, cost } of tasks) {
    emit('session_task_tokens', tokens, { task });
    if (fields.includes('cost')) emit('session_task_cost_usd', dollars(cost), { task });
  }
  // All the models, since the fleet's largest may be no one profile's.
  const models = spendersBy('model', shares['7d']).slice(0, MAX_NAMED_PAIRS);
  note({ spenders: { models, sources: largest('source'), tasks } });
}

function emitSpending({ emit }: Context, { usage: { fields }, spending, isFirstLook }: UsageSample): void {
  const now = nowSeconds();
  const month = startOfMonth(now);
  for (const { window, least, most } of fields.includes('cost') ? spentInWindows(spending, now) : []) {
    emit('spent_usd', dollars(least), { window, bound: 'least' });
    emit('spent_usd', most && dollars(most), { window, bound: 'most' });
    // By the hour, so that it does not change with each sample.
    const elapsed = HOUR * Math.ceil((now - month) / HOUR);
    if (window === 'month' && elapsed > 7 * DAY)
      emit('month_forecast_usd', dollars((least * (startOfMonth(now, 1) - month)) / elapsed));
  }
  const rates = tokenRatesSince(spending, now - RATE_SECONDS, now);
  // A first look cannot tell what a long chat has spent of late.
  for (const [spender, rate] of isFirstLook ? [] : Object.entries(rates))
    emit('tokens_per_hour', Math.round(rate), { spender });
}

/** Drops the noise of floating-point sums. */
function dollars(cost: number): number {
  return Number(cost.toPrecision(13));
}
