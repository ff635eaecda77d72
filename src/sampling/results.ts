import { emitInto, type Collector, type CombineContext, type Fault } from '../collectors/collector.js';
import { memoIn, PAST } from '../system/memo.js';
import { toFailure } from '../system/failure.js';
import { periodOf, type Part, type SamplerContext, type Source } from './part.js';
import type { Reading } from './protocol.js';
import { isContradicted, type RootSampler } from './root.js';
import { HOLD_SECONDS, type Result, type Snapshot } from './snapshot.js';

/** Turns what the parts last gave into the results of a snapshot. */

const STILL_READING: Fault = { reason: 'busy', message: 'the sample is still under way' };
/** A part that has been running for less than this most likely belongs to a sample that has only just begun. */
const LATE_SECONDS = 2;

type Combined = Reading & { fault?: Fault };

export function addRootResults(
  snapshot: Snapshot,
  root: RootSampler,
  collectors: Collector[],
  sampler: SamplerContext,
): void {
  addResult(snapshot, root.listing.source, sampler);
  for (const { probe, found } of root.blockedBy ? [] : root.folders)
    if (probe.fault ?? !found) addResult(snapshot, probe.source, sampler);

  for (const own of root.sources.filter(({ collector }) => collectors.includes(collector))) {
    const { collector } = own;
    const ofProfiles = root.folders.flatMap(({ sources }) => {
      const source = sources.find((one) => one.collector === collector);
      return source ? { source, sources } : [];
    });
    const used = root.sources.find((one) => one.collector.name === collector.uses);
    const all = ofProfiles.map(({ source }) => source);
    const combined = collector.combine && combine(own, all, used, sampler);
    // With no metrics of a profile's, its parts only gather values for the root.
    for (const { source, sources } of Object.keys(collector.metrics).length > 0 ? ofProfiles : []) {
      if (isContradicted(source, sources)) snapshot.pending.push(source.origin);
      else addResult(snapshot, source, sampler, combined?.get(source.origin.profile));
    }
    if (own.parts.length > 0 || combined?.has(undefined)) addResult(snapshot, own, sampler, combined?.get(undefined));
  }
}

/** The source is pending until every part has had an outcome. */
export function addResult(snapshot: Snapshot, source: Source, sampler: SamplerContext, combined?: Combined): void {
  const { origin, parts, blockedBy, memos } = source;
  const now = snapshot.takenAt;
  if (!blockedBy && parts.some(({ reading, fault }) => !reading && !fault)) return void snapshot.pending.push(origin);

  const { collector, root, profile } = origin;
  const result: Result = { collector, root, profile, samples: [], notes: {}, seconds: 0, past: memos[PAST] };
  result.fault = blockedBy ?? combined?.fault;
  result.isOutdated = parts[0]?.isOutdated;
  const readings: Reading[] = combined && !blockedBy ? [combined] : [];
  for (const part of parts) {
    result.seconds += part.seconds;
    if (part.succeededAt !== undefined) result.succeededAt = Math.max(result.succeededAt ?? 0, part.succeededAt);
    const reading = readingOf(part, sampler, now);
    if (reading) {
      readings.push(reading);
      const isLate = part.running && periodOf(source.collector, sampler) === 0 && now - part.queuedAt > LATE_SECONDS;
      result.oldestAt = Math.min(result.oldestAt ?? Infinity, part.succeededAt ?? now);
      result.heldBecause ??= part.fault ?? (isLate ? STILL_READING : undefined);
    } else {
      result.fault ??= part.fault ?? STILL_READING;
    }
  }
  for (const { samples, notes } of readings) {
    result.samples = result.samples.concat(samples);
    Object.assign(result.notes, notes);
  }
  snapshot.results.push(result);
}

/** The part's reading, unless it should have been renewed long ago. A pause has no limit. */
function readingOf(part: Part, sampler: SamplerContext, now: number): Reading | undefined {
  const isOld = now - (part.succeededAt ?? 0) > HOLD_SECONDS + 2 * periodOf(part.source.collector, sampler);
  const isExpired = isOld && part.fault?.reason !== 'paused' && (part.fault ?? part.running ?? part.isDue);
  return isExpired || part.source.blockedBy ? undefined : part.reading;
}

/** Runs a collector's `combine` on what its parts returned. Gives its output by profile, with undefined for the root. */
function combine(
  root: Source,
  ofProfiles: Source[],
  used: Source | undefined,
  sampler: SamplerContext,
): Map<string | undefined, Combined> {
  const now = sampler.clock.nowSeconds();
  const valueOf = (source: Source | undefined): unknown =>
    source?.parts.map((part) => readingOf(part, sampler, now)?.value).find((value) => value !== undefined);
  const outputs = new Map<string | undefined, Combined>();
  const outputOf = (name: string | undefined): Combined =>
    outputs.get(name) ?? (outputs.set(name, { samples: [] }).get(name) as Combined);
  const context: CombineContext = {
    now,
    profiles: ofProfiles.flatMap((source) => {
      const { profile } = source.subject();
      return profile ? { profile, value: valueOf(source), memo: memoIn(source.memos) } : [];
    }),
    rootValue: valueOf(root),
    input: valueOf(used),
    emit: (profile, name, value, labels) => emitInto(outputOf(profile?.name).samples)(name, value, labels),
    note: (profile, notes) => Object.assign((outputOf(profile?.name).notes ??= {}), notes),
    fail: (profile, { reason, message }) => (outputOf(profile?.name).fault = { reason, message }),
  };
  try {
    root.collector.combine?.(context as never);
  } catch (error) {
    outputs.clear();
    context.fail(undefined, toFailure(error));
  }
  return outputs;
}
