import { isDeepStrictEqual } from 'node:util';
import { emitInto, type Collector, type CombineContext, type Fault, type Target } from '../collectors/collector.js';
import type { Profile } from '../hermes/profiles.js';
import { toFailure } from '../system/failure.js';
import { MINUTE } from '../system/time.js';
import { sameItems } from '../system/values.js';
import { periodOf, type Job, type Setup } from './job.js';
import type { Reading } from './protocol.js';
import type { Post, Result } from './snapshot.js';

/** Last good figures outlive a missed sample by this, and by two of the collector's intervals. A pause has no limit. */
export const HOLD_SECONDS = 10 * MINUTE;

const STILL_READING: Fault = { reason: 'busy', message: 'the sample is still under way' };

/** A collector's jobs on one place, and what else decides their result. */
export interface Source {
  place: Post;
  jobs: Job[];
  /** Why the place cannot be reached. */
  blockedBy?: Fault;
  /** Its figures say that the store is sound, and another collector has met damage there. */
  isContradicted?: boolean;
  /** From the collector's `combine`. */
  combined?: Reading & { fault?: Fault };
  /** Kept so that unchanged figures are the same array, which is then not rendered again. */
  merged?: Reading & { from: Reading[] };
}

/** Why a job's reading is old or absent, if it is. */
function whyNotFresh(job: Job, setup: Setup): Fault | undefined {
  return job.fault ?? (job.running && periodOf(job.collector, setup) === 0 ? STILL_READING : undefined);
}

/** The job's reading, unless it should have been renewed long ago. */
function readingOf(job: Job, setup: Setup, now: number): Reading | undefined {
  const isOld = now - (job.succeededAt ?? 0) > HOLD_SECONDS + 2 * periodOf(job.collector, setup);
  const isExpired = isOld && job.fault?.reason !== 'paused' && (job.fault ?? job.running ?? job.isDue);
  return isExpired ? undefined : job.reading;
}

/** Undefined until every part has had an outcome. It runs for every source on every scrape, so it copies no object. */
export function resultOf(source: Source, setup: Setup, now: number): Result | undefined {
  const { place, jobs, blockedBy, combined } = source;
  if (source.isContradicted) return undefined;
  const readings: Reading[] = combined && !blockedBy ? [combined] : [];
  let fault = blockedBy ?? combined?.fault;
  let heldBecause: Fault | undefined;
  let succeededAt: number | undefined;
  let oldestAt: number | undefined;
  let seconds = 0;
  for (const job of jobs) {
    seconds += job.seconds;
    if (job.succeededAt !== undefined) succeededAt = Math.max(succeededAt ?? 0, job.succeededAt);
    if (blockedBy) continue;
    if (!job.reading && !job.fault) return undefined;
    const reading = readingOf(job, setup, now);
    if (reading) readings.push(reading);
    if (reading) oldestAt = Math.min(oldestAt ?? Infinity, job.succeededAt ?? now);
    if (reading) heldBecause ??= whyNotFresh(job, setup);
    else fault ??= job.fault ?? STILL_READING;
  }

  if (!source.merged || !sameItems(readings, source.merged.from)) {
    const notes = Object.assign({}, ...readings.map((reading) => reading.notes)) as Reading['notes'];
    source.merged = { from: readings, samples: readings.flatMap((reading) => reading.samples), notes };
  }
  const { collector, root, profile } = place;
  const { samples, notes } = source.merged;
  return {
    collector,
    root,
    profile,
    samples,
    notes,
    fault,
    heldBecause,
    seconds,
    succeededAt,
    oldestAt,
    isOutdated: jobs[0]?.isOutdated,
    kept: jobs[0]?.kept,
  };
}

interface Sources {
  root: Source;
  profiles: { profile: Profile; source: Source }[];
  /** The root's source of the collector named in `uses`. */
  used: Source | undefined;
}

type Combined = NonNullable<Source['combined']>;

const lastInputs = new WeakMap<Source, unknown[]>();

/** Runs a collector's `combine` on what its jobs shared, if that has changed or a minute has passed. */
export function combine(collector: Collector, target: Target, sources: Sources, setup: Setup): void {
  const now = setup.clock.nowSeconds();
  const factOf = (source: Source | undefined): { fact: unknown; failed: boolean } => {
    const readings = source?.blockedBy ? [undefined] : (source?.jobs ?? []).map((job) => readingOf(job, setup, now));
    return { fact: readings.find((one) => one?.fact !== undefined)?.fact, failed: readings.includes(undefined) };
  };
  const profiles = sources.profiles.map(({ profile, source }) => ({ profile, source, ...factOf(source) }));
  const [rootFact, input] = [factOf(sources.root).fact, factOf(sources.used).fact];

  const inputs = [
    Math.floor(now / MINUTE),
    rootFact,
    input,
    ...profiles.flatMap((one) => [one.source, one.fact, one.failed]),
  ];
  if (sameItems(inputs, lastInputs.get(sources.root))) return;
  lastInputs.set(sources.root, inputs);

  const outputs = new Map<string | undefined, Combined>();
  const outputOf = (profile: Profile | undefined): Combined => {
    const output = outputs.get(profile?.name) ?? { samples: [], notes: {} };
    outputs.set(profile?.name, output);
    return output;
  };
  const context: CombineContext = {
    target,
    now,
    profiles,
    rootFact,
    input,
    emit: (profile, ...sample) => emitInto(outputOf(profile).samples)(...sample),
    note: (profile, notes) => Object.assign(outputOf(profile).notes, notes),
    fail: (profile, { reason, message }) => (outputOf(profile).fault = { reason, message }),
  };
  try {
    collector.combine?.(context as never);
  } catch (error) {
    outputs.clear();
    context.fail(undefined, toFailure(error));
  }
  for (const source of [sources.root, ...profiles.map((one) => one.source)]) {
    const output = outputs.get(source.place.profile);
    if (!isDeepStrictEqual(output, source.combined)) source.combined = output;
  }
}
