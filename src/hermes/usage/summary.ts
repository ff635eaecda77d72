import { DAY } from '../../system/time.js';
import { sum } from '../../system/values.js';
import { addAmounts, noAmounts, tokensOf, type Amounts } from './amounts.js';
import type { Entry } from './entries.js';
import { mergeShares, OTHER, totalBy, type Share, type Spend, type Spender } from './spenders.js';

export const WINDOWS = { '1d': DAY, '7d': 7 * DAY, '30d': 30 * DAY, all: Infinity };
export type Window = keyof typeof WINDOWS;
export const WINDOW_NAMES = Object.keys(WINDOWS) as Window[];
/** The windows for which it is known who spent. */
export const SHARE_WINDOWS = ['1d', '7d'] as const;

/** In one range of sessions. Smaller ones lose their names, so that a store of very many models stays small in memory. */
const MAX_MODELS_PER_RANGE = 16;

/** What sessions spent, by when they started. */
export interface Summary {
  /** A window with no session is left out. */
  totals: Partial<Record<Window, Amounts>>;
  shares: Record<(typeof SHARE_WINDOWS)[number], Share[]>;
  /** Of the week's sessions. The conversation itself is `main`. */
  tasks: Spender[];
  /** When the next session leaves a window. */
  expiresAt: number;
}

export function emptySummary(): Summary {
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
  limitModels(summary, MAX_MODELS_PER_RANGE);
  return summary;
}

/** Merges like shares, and puts all but the largest models under `other`. */
export function limitModels(summary: Summary, limit: number): void {
  const shorten = (shares: Share[]): Share[] => {
    const models = totalBy(shares, ({ model }) => model);
    const named = new Set(models.slice(0, limit).map(({ model }) => model));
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
