import { isDeepStrictEqual } from 'node:util';
import type { Collector, CombineContext, Target } from '../collectors/collector.js';
import { emitInto } from '../collectors/samples.js';
import type { Profile } from '../hermes/profiles.js';
import { toFailure } from '../system/failure.js';
import { MINUTE } from '../system/time.js';
import { sameItems } from '../system/values.js';
import type { Setup } from './job.js';
import { readingOf, type Source } from './results.js';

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
