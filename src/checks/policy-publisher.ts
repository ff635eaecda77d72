import { isDeepStrictEqual } from 'node:util';
import type { Logger } from '../cli/log.js';
import type { Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { policySeries } from './policy-series.js';
import { policyNotices, type Policy } from './policy.js';

/**
 * For a server: gives the policy's series for each scrape, and logs each notice once.
 * The array stays the same while its series do, so that their text is kept.
 */
export function policyPublisher(currentPolicy: () => Policy, log: Logger): (snapshot: Snapshot) => Series[] {
  let last: Series[] = [];
  const told = new Set<string>();
  return (snapshot) => {
    const policy = currentPolicy();
    for (const notice of policyNotices(policy, snapshot)) {
      if (!told.has(notice)) log.warn(notice);
      told.add(notice);
    }
    const series = policySeries(snapshot, policy);
    if (!isDeepStrictEqual(series, last)) last = series;
    return last;
  };
}
