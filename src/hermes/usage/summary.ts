import { DAY } from '../../system/time.js';
import { sum } from '../../system/values.js';
import {
  addAmounts,
  noAmounts,
  OTHER,
  tokensOf,
  type Amounts,
  type Entry,
  type Spend,
  type Spender,
} from './entries.js';

export const WINDOWS = { '1d': DAY, '7d': 7 * DAY, '30d': 30 * DAY, all: Infinity };
export type Window = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as Window[];
/** The windows for which it is known who spent. */
export const SHARE_WINDOWS = ['1d', '7d'] as const;

/** Past this many in one batch of sessions, the smaller models count as `other`, so that a store of very many stays small in memory. */
const MAX_MODELS_PER_BATCH = 16;

/** What sessions spent, by when they started. */
export interface Summary {
  /** A window with no session is left out. */
  totals: Partial<Record<Window, Amounts>>;
  shares: Record<(typeof SHARE_WINDOWS)[number], Share[]>;
  /** What the week's sessions spent on each task. The conversation itself is `main`. */
  tasks: Spender[];
  /** When the next session leaves a window. */
  expiresAt: number;
}

function emptySummary(): Summary {
  return { totals: {}, shares: { '1d': [], '7d': [] }, tasks: [], expiresAt: Infinity };
}

export function summarise(entries: Entry[], now: number): Summary {
  const summary = emptySummary();
  const isWithin = (window: Window, startedAt: number): boolean => {
    const leavesAt = startedAt + WINDOWS[window];
    if (leavesAt > now) summary.expiresAt = Math.min(summary.expiresAt, leavesAt);
    return leavesAt > now;
  };

  for (const { model, source, startedAt, run, amounts, tasks = [] } of entries) {
    if (isWithin('7d', startedAt)) {
      const rest = (key: keyof Spend, whole: number): number =>
        Math.max(0, whole - sum(tasks.map((task) => task[key])));
      summary.tasks.push(...tasks, {
        name: 'main',
        cost: rest('cost', amounts.cost),
        tokens: rest('tokens', tokensOf(amounts)),
        unpricedTokens: rest('unpricedTokens', amounts.unpriced),
      });
    }
    for (const window of WINDOW_NAMES) {
      if (isWithin(window, startedAt)) addAmounts((summary.totals[window] ??= noAmounts()), amounts);
    }
    for (const window of SHARE_WINDOWS) {
      if (!isWithin(window, startedAt)) continue;
      const { job, profile } = run && isWithin('7d', run.startedAt) ? run : {};
      const share = {
        model,
        source,
        job,
        profile,
        cost: amounts.cost,
        tokens: tokensOf(amounts),
        unpricedTokens: amounts.unpriced,
      };
      if (share.cost > 0 || share.tokens > 0) summary.shares[window].push(share);
    }
  }
  summary.tasks = totalBy(summary.tasks, ({ name }) => name);
  limitModels(summary);
  return summary;
}

/** Merges like shares, and puts all but the largest models under `other`. */
function limitModels(summary: Summary): void {
  const shorten = (shares: Share[]): Share[] => {
    const models = totalBy(shares, ({ model }) => model);
    const named = new Set(models.slice(0, MAX_MODELS_PER_BATCH).map(({ model }) => model));
    for (const share of shares) if (!named.has(share.model)) share.model = OTHER;
    return mergeShares(shares);
  };
  for (const window of SHARE_WINDOWS) summary.shares[window] = shorten(summary.shares[window]);
}

export function addSummaries(summaries: Summary[]): Summary {
  const whole = emptySummary();
  for (const { totals, expiresAt } of summaries) {
    whole.expiresAt = Math.min(whole.expiresAt, expiresAt);
    for (const window of WINDOW_NAMES) {
      if (totals[window]) addAmounts((whole.totals[window] ??= noAmounts()), totals[window]);
    }
  }
  for (const window of SHARE_WINDOWS)
    whole.shares[window] = mergeShares(summaries.flatMap(({ shares }) => shares[window]));
  return {
    ...whole,
    tasks: totalBy(
      summaries.flatMap(({ tasks }) => tasks),
      ({ name }) => name,
    ),
  };
}

/** What one model spent for one source, and for one job where it was a job's. */
export interface Share extends Spend {
  model: string;
  source: string;
  job: string | undefined;
  /** The profile that Hermes noted on the job's runs. */
  profile: string | undefined;
}

/** Adds up the items that have the same key. The largest comes first: by cost, then by tokens. */
function totalBy<T extends Spend>(items: T[], keyOf: (item: T) => string): T[] {
  const totals = new Map<string, T>();
  for (const item of items) {
    const key = keyOf(item);
    const total = totals.get(key);
    if (total) {
      total.cost += item.cost;
      total.tokens += item.tokens;
      total.unpricedTokens += item.unpricedTokens;
    } else {
      totals.set(key, { ...item });
    }
  }
  return [...totals.values()].sort((a, b) => b.cost - a.cost || b.tokens - a.tokens);
}

function mergeShares(shares: Share[]): Share[] {
  return totalBy(shares, ({ model, source, job = '', profile = '' }) => `${source}\0${job}\0${profile}\0${model}`);
}

/** The largest first. Shares with no such name are left out. */
export function spendersBy(name: 'model' | 'source' | 'job', shares: Share[]): Spender[] {
  const named = shares.flatMap(({ [name]: value, cost, tokens, unpricedTokens }) =>
    value === undefined ? [] : { name: value, cost, tokens, unpricedTokens },
  );
  return totalBy(named, (spender) => spender.name);
}

/** What one profile knows: the jobs that it lists, and the week's runs that its store holds. */
export interface JobFacts {
  listed: string[];
  shares: Share[];
}

/**
 * The spend of each profile's jobs, largest first. A multiplexed gateway keeps all runs in its own store, so they go to
 * the profile that lists the job. Where several or none do, Hermes's note on the run decides, and then the store.
 */
export function spendByJob(facts: Map<string, JobFacts>): Map<string, Spender[]> {
  const listers = new Map<string | undefined, string[]>();
  for (const [profile, { listed }] of facts) {
    for (const job of listed) listers.set(job, [...(listers.get(job) ?? []), profile]);
  }

  const owned = new Map<string, Share[]>([...facts.keys()].map((profile) => [profile, []]));
  for (const [store, { shares }] of facts) {
    for (const share of shares) {
      const candidates = listers.get(share.job) ?? [...facts.keys()];
      const owner = [share.profile, store].find((name) => name && candidates.includes(name)) ?? candidates[0];
      owned.get(owner ?? store)?.push(share);
    }
  }
  return new Map([...owned].map(([profile, shares]) => [profile, spendersBy('job', shares)]));
}
