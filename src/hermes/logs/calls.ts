import { DAY, HOUR, MINUTE } from '../../system/time.js';
import { percentileOf, sum } from '../../system/values.js';
import { AGENT, decoded, type Line } from './follow.js';

/** Calls of models and tools, as `agent.log` has them. */

export const LATENCY_BOUNDS = [1, 2, 5, 10, 20, 40, 80, 160, Infinity];
export const TOOL_OUTCOMES = ['ok', 'error'] as const;
export const MAX_TOOLS = 20;

export type Call = { seconds: number } | { tool: string; outcome: (typeof TOOL_OUTCOMES)[number] };

const MODEL_CALL = /^API call #\d+:.*? latency=(\d{1,6}(?:\.\d+)?)s/;
/** A parallel call that fails logs `tool T failed` too. */
const TOOL_CALL = /^[Tt]ool ([\w.:-]{1,100}) (?:(completed)|returned error) \(/;

/** A turn's first line shows that the log takes INFO, even if its calls all fail. */
export const STARTS_OF_CALLS = [MODEL_CALL, TOOL_CALL, /^conversation turn/];

export function callOf({ logger, message }: Line): Call | undefined {
  if (!AGENT.test(logger)) return undefined;
  const model = MODEL_CALL.exec(message);
  if (model) return { seconds: Number(model[1]) };
  const tool = TOOL_CALL.exec(message);
  return tool?.[1] ? { tool: tool[1], outcome: tool[2] ? 'ok' : 'error' } : undefined;
}

/** Plain JSON, as the history holds it. By the time at which each hour began. `tenths` counts model calls by their tenths of a second. */
export type CallsByHour = Record<number, { tenths: Record<number, number>; ok: number; error: number }>;

/** The last 24 hours, and the rest of the hour in which they began. */
export const startOfLastDay = (now: number): number => HOUR * Math.floor((now - DAY) / HOUR);

export function lastDayOf(hours: CallsByHour, now: number): CallsByHour {
  return Object.fromEntries(Object.entries(hours).filter(([at]) => +at >= startOfLastDay(now) && +at < now + MINUTE));
}

export function addToHours(hours: CallsByHour, at: number, call: Call): void {
  const start = HOUR * Math.floor(at / HOUR);
  const hour = (hours[start] ??= { tenths: {}, ok: 0, error: 0 });
  if ('tool' in call) {
    hour[call.outcome]++;
    return;
  }
  // Whole seconds for the slowest bound what an hour can hold.
  const tenths = call.seconds < 100 ? Math.round(10 * call.seconds) : 10 * Math.round(call.seconds);
  hour.tenths[tenths] = (hour.tenths[tenths] ?? 0) + 1;
}

export function figuresOfDay(
  hours: CallsByHour,
  now: number,
): { latency: (percentile: number) => number | undefined; errorShare: number } {
  const day = Object.values(lastDayOf(hours, now));
  const counted = day.flatMap(({ tenths }) =>
    Object.entries(tenths).map(([own, calls]) => [+own / 10, calls] as const),
  );
  return {
    latency: (percentile) => percentileOf(counted, percentile),
    errorShare: sum(day.map(({ error }) => error)) / sum(day.map(({ ok, error }) => ok + error)),
  };
}

/** What one process has seen since its first reading. Plain JSON, as the history holds it. */
export interface CallCounters {
  /** The calls between each bound and the one before. Undefined until the log has shown one. */
  latency?: { buckets: number[]; seconds: number };
  tools: { tool: string; ok: number; error: number }[];
}

const noLatency = (): NonNullable<CallCounters['latency']> => ({ buckets: LATENCY_BOUNDS.map(() => 0), seconds: 0 });

/** A counter must exist before it rises. Tools that the last process never saw called give up their places. */
export function atZero({ latency, tools }: CallCounters): CallCounters {
  return {
    latency: latency && noLatency(),
    tools: tools.flatMap(({ tool, ok, error }) => (ok + error > 0 ? { tool, ok: 0, error: 0 } : [])),
  };
}

export function addToCounters(counters: CallCounters, call: Call): void {
  if ('tool' in call) {
    const { tools } = counters;
    let own = tools.find(({ tool }) => tool === call.tool);
    const name = own || tools.length < MAX_TOOLS ? call.tool : 'other';
    own ??= tools.find(({ tool }) => tool === name);
    if (!own) tools.push((own = { tool: decoded(name), ok: 0, error: 0 }));
    own[call.outcome]++;
  } else {
    counters.latency ??= noLatency();
    const { buckets } = counters.latency;
    const bucket = LATENCY_BOUNDS.findIndex((bound) => call.seconds <= bound);
    buckets[bucket] = (buckets[bucket] ?? 0) + 1;
    counters.latency.seconds += call.seconds;
  }
}
