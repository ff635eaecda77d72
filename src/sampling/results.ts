import type { Fault } from '../collectors/collector.js';
import { MINUTE } from '../system/time.js';
import { sameItems, sum } from '../system/values.js';
import { periodOf, type Job, type Setup } from './job.js';
import type { Reading } from './protocol.js';
import type { Place, Result } from './snapshot.js';

/** Last good figures outlive a missed sample by this, and by two of the collector's intervals. A pause has no limit. */
export const HOLD_SECONDS = 10 * MINUTE;

const STILL_READING: Fault = { reason: 'busy', message: 'the sample is still under way' };

/** A collector's jobs on one place, and what else decides their result. */
export interface Source {
  place: Place;
  jobs: Job[];
  /** Why the place cannot be reached. */
  blockedBy?: Fault;
  /** From the collector's `combine`. */
  combined?: Reading & { fault?: Fault };
  /** Kept so that unchanged figures are the same array, which is then not rendered again. */
  merged?: Reading & { from: Reading[] };
}

/** What a job has to show now: its reading, and why that is old or absent. */
export function standingOf(job: Job, setup: Setup): { reading?: Reading; why?: Fault } {
  const period = periodOf(job.collector, setup);
  const why = job.fault ?? (job.running && period === 0 ? STILL_READING : undefined);
  const isOld = setup.clock.nowSeconds() - (job.succeededAt ?? 0) > HOLD_SECONDS + 2 * period;
  const isExpired = isOld && why?.reason !== 'paused' && (why ?? job.running ?? job.isDue);
  return isExpired && job.reading ? { why: why ?? STILL_READING } : { reading: job.reading, why };
}

/** Undefined until every part has had an outcome. */
export function resultOf(source: Source, setup: Setup): Result | undefined {
  const { place, jobs, blockedBy, combined } = source;
  const readings: Reading[] = combined && !blockedBy ? [combined] : [];
  let [fault, heldBecause, succeededAt]: [Fault?, Fault?, number?] = [blockedBy ?? combined?.fault];
  for (const job of jobs) {
    if (job.succeededAt !== undefined) succeededAt = Math.max(succeededAt ?? 0, job.succeededAt);
    if (blockedBy) continue;
    if (!job.reading && !job.fault) return undefined;
    const { reading, why } = standingOf(job, setup);
    if (reading) readings.push(reading);
    if (reading) heldBecause ??= why;
    else fault ??= why;
  }

  if (!sameItems(readings, source.merged?.from)) {
    const notes = Object.assign({}, ...readings.map((reading) => reading.notes)) as Reading['notes'];
    source.merged = { from: readings, samples: readings.flatMap((reading) => reading.samples), notes };
  }
  const { samples = [], notes = {} } = source.merged ?? {};
  return { ...place, samples, notes, fault, heldBecause, seconds: sum(jobs.map((job) => job.seconds)), succeededAt };
}
