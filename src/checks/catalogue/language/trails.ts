import type { Labels } from '../../../collectors/collector.js';
import { DAY, HOUR, MINUTE } from '../../../system/time.js';
import { sum } from '../../../system/values.js';

/** The recent past of the series that checks look back at. A figure is taken to hold until the next sample. */

export type Step = [at: number, value: number];

export interface Trail {
  root: string | null;
  profile: string | null;
  /** The name of a metric, or of a recorded expression. */
  name: string;
  /** Without `root` and `profile`. */
  labels: Labels;
  /** Oldest first, and never empty. */
  steps: Step[];
}

export interface LookBack {
  read: keyof typeof READINGS;
  seconds: number;
  /** The shortest time from which a rate is given. */
  least?: number;
}

/** What counts as a busy hour. The first rates are too low to go by, as their half hour began before the first sample. */
const BUSY = { quantile: 0.97, offsetSeconds: 2 * HOUR, leastSeconds: 3 * HOUR };
/** A change between samples that are further apart may have come long before the window. */
const CHANGE_REACH_SECONDS = 10 * MINUTE;
/** Steps of a given age are kept about this many times closer together than that age. */
const STEPS_PER_AGE = 6;
const BUSY_STEP_SECONDS = 30 * MINUTE;

/** The step in force at `start`, or else the oldest, and all after it. */
function from(steps: Step[], start: number): Step[] {
  return steps.slice(
    Math.max(
      0,
      steps.findLastIndex(([at]) => at <= start),
    ),
  );
}

function gainSince(steps: Step[], start: number, now: number): { gain: number; seconds: number } | undefined {
  const [first, second] = from(steps, start);
  const last = steps.at(-1);
  if (!first || !second || last?.[0] !== now) return undefined;
  // Between two equal steps the figure was seen to stand still.
  const at = first[1] === second[1] ? Math.max(first[0], start) : first[0];
  return { gain: last[1] - first[1], seconds: now - at };
}

type Read = (steps: Step[], start: number, now: number, least: number) => number | undefined;

const READINGS = {
  peak: (steps, start) => Math.max(...from(steps, start).map(([, value]) => value)),
  lowest: (steps, start) => Math.min(...from(steps, start).map(([, value]) => value)),
  earlier: (steps, start) => steps.findLast(([at]) => at <= start)?.[1],
  changes: (steps, start) =>
    steps.filter(([at, value], position) => {
      const before = steps[position - 1];
      return before && at > start && before[0] > start - CHANGE_REACH_SECONDS && before[1] !== value;
    }).length,
  gain: (steps, start, now) => gainSince(steps, start, now)?.gain,
  gainPerDay(steps, start, now, least) {
    const found = gainSince(steps, start, now);
    // A check that is run each day at the same hour is now and then a little early.
    return found && found.seconds >= 0.95 * least ? (found.gain * DAY) / found.seconds : undefined;
  },
  busiest(steps, start, now) {
    if (!steps.some(([at]) => at <= now - BUSY.leastSeconds)) return undefined;
    const end = now - BUSY.offsetSeconds;
    const spells = from(steps, start)
      .map(([at, value], position, all) => ({
        value,
        seconds: Math.min(end, all[position + 1]?.[0] ?? end) - Math.max(at, start),
      }))
      .filter(({ seconds }) => seconds >= 0)
      .sort((a, b) => a.value - b.value);
    let left = BUSY.quantile * sum(spells.map(({ seconds }) => seconds));
    return spells.find(({ seconds }) => (left -= seconds) <= 0)?.value;
  },
} satisfies Record<string, Read>;

export function lookBack({ steps }: Trail, { read, seconds, least = 0 }: LookBack, now: number): number | undefined {
  return READINGS[read](steps, now - seconds, now, least);
}

export function trailKey({ root, profile, name, labels }: Omit<Trail, 'steps'>): string {
  return JSON.stringify([root, profile, name, Object.entries(labels).sort()]);
}

export type Observed = Omit<Trail, 'steps'> & { value: number };

/** Adds a step to the trail of each of these series. `uses` says how each name is looked back at. */
export function extendTrails(
  trails: Trail[],
  observed: Observed[],
  now: number,
  uses: Map<string, LookBack[]>,
): Trail[] {
  const byKey = new Map(trails.flatMap((trail) => (uses.has(trail.name) ? [[trailKey(trail), trail]] : [])));
  for (const { value, ...series } of observed) {
    const key = trailKey(series);
    const steps = byKey.get(key)?.steps ?? [];
    // Where the clock was set back, what was seen is still in the past.
    const ahead = Math.max(0, (steps.at(-1)?.[0] ?? 0) - now + 0.001);
    const before = ahead > 0 ? steps.map(([at, was]): Step => [at - ahead, was]) : steps;
    byKey.set(key, { ...series, steps: thin([...before, [now, value]], now, uses.get(series.name) ?? []) });
  }
  return [...byKey.values()];
}

function thin(all: Step[], now: number, uses: LookBack[]): Step[] {
  const isRead = (read: LookBack['read']): boolean => uses.some((use) => use.read === read);
  const keepsPeaks = isRead('peak');
  const widest = isRead('busiest') ? BUSY_STEP_SECONDS : Infinity;
  const steps = from(all, now - Math.max(0, ...uses.map(({ seconds }) => seconds)));
  const kept: Step[] = [];
  for (const [position, step] of steps.entries()) {
    const before = kept.at(-1);
    const after = steps[position + 1];
    if (before && after) {
      const isLevel = before[1] === step[1] && step[1] === after[1];
      const isCrowded = after[0] - before[0] < Math.min(widest, (now - step[0]) / STEPS_PER_AGE);
      if (isLevel || (isCrowded && !(keepsPeaks && step[1] > after[1]))) continue;
    }
    kept.push(step);
  }
  return kept;
}
