export const OTHER = 'other';

export interface Spend {
  cost: number;
  tokens: number;
  unpricedTokens: number;
}

/** A model, a source or a job. */
export interface Spender extends Spend {
  name: string;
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
export function totalBy<T extends Spend>(items: T[], keyOf: (item: T) => string): T[] {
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

export function mergeShares(shares: Share[]): Share[] {
  return totalBy(shares, ({ model, source, job = '', profile = '' }) => `${source}\0${job}\0${profile}\0${model}`);
}

/** The largest first. Shares with no such name are left out. */
export function spendersBy(name: 'model' | 'source' | 'job', shares: Share[]): Spender[] {
  const named = shares.flatMap(({ [name]: value, cost, tokens, unpricedTokens }) =>
    value === undefined ? [] : { name: value, cost, tokens, unpricedTokens },
  );
  return totalBy(named, (spender) => spender.name);
}
