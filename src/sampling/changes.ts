import { waitAtMost } from './clock.js';
import type { Job, Setup } from './job.js';
import type { CheckTask } from './protocol.js';

/** A check that takes longer has probably met a hung mount. Each job then runs alone, which finds out whose it is. */
const CHECK_WAIT_MS = 1000;

/** Has one child look at all that these jobs' readings rest on, and confirms or invalidates each. */
export async function findChanges({ clock, pool, timeoutSeconds }: Setup, jobs: Job[]): Promise<void> {
  const now = clock.nowSeconds();
  for (const job of jobs) if (job.basis && job.basis.until <= now) job.invalidate();
  const resting = jobs.flatMap((job) => (job.basis ? { job, basis: job.basis } : []));
  if (resting.length === 0) return;

  const task = (childId: number): CheckTask => {
    const unsent = resting.filter(({ basis }) => !basis.sentTo.has(childId));
    for (const { basis } of unsent) basis.sentTo.add(childId);
    return {
      jobs: resting.map(({ job }) => job.id),
      watches: unsent.map(({ job, basis }) => [job.id, basis.watches]),
    };
  };
  const answer = pool.run({ lane: 'fast', priority: 'first', timeoutMs: 1000 * timeoutSeconds, task });
  const changed = (await waitAtMost(clock, CHECK_WAIT_MS, answer))?.changed;

  const changedIds = new Set(changed);
  for (const { job, basis } of resting) {
    if (job.basis !== basis) continue;
    // With no answer, background work keeps its figures: nothing is known against them.
    if (changed ? changedIds.has(job.id) : job.isFast) job.invalidate();
    else if (changed) job.confirm(now);
  }
}
