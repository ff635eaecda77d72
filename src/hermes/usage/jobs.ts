import { spendersBy, type Share, type Spender } from './spenders.js';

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
