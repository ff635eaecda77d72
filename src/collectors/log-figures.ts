import type { Platform } from '../hermes/gateway/platforms.js';
import { figuresOfDay, LATENCY_BOUNDS, MAX_TOOLS, startOfLastDay, TOOL_OUTCOMES } from '../hermes/logs/calls.js';
import type { LogEvent } from '../hermes/logs/events.js';
import { faultsOf, MAX_LOGGERS, type Member } from '../hermes/logs/faults.js';
import { TOPICS } from '../hermes/logs/loggers.js';
import type { LogState } from '../hermes/logs/read.js';
import { STREAK_SECONDS } from '../hermes/logs/streaks.js';
import { MINUTE } from '../system/time.js';
import { sum } from '../system/values.js';
import { emitHistogram, type Context } from './collector.js';

/** The part of the `answers` collector's figures that only the logs show. */

export const PERCENTILES = ['50', '95'];
const LASTING = `${STREAK_SECONDS / MINUTE} minutes`;

export const logMetrics = {
  platform_failing_timestamp_seconds: {
    help: `Since when a chat platform has kept logging failures, and received nothing. Absent for the first ${LASTING}.`,
    labels: { platform: "Hermes's name for it", failure: ['conflict', 'unknown'] },
    onlyOnFault: true,
  },
  platforms_all_failing: { help: '1 if that leaves no chat platform that works. Absent otherwise.', onlyOnFault: true },
  log_warnings_timestamp_seconds: {
    help: `Since when any other logger has kept warning. Absent for the first ${LASTING}.`,
    labels: { logger: `its name; past ${MAX_LOGGERS} in a profile, \`other\``, topic: TOPICS },
    onlyOnFault: true,
  },
  first_unsaved_timestamp_seconds: {
    help: 'When Hermes first logged that it could not save a turn, since the newest row of its store. Absent where it has not.',
    onlyOnFault: true,
  },
  last_unsaved_timestamp_seconds: { help: 'When it last did.', onlyOnFault: true },
  model_call_duration_seconds: {
    help: 'A histogram of the time that calls of a model took, since the exporter started.',
    type: 'histogram',
  },
  tool_calls_total: {
    help: 'Calls of tools since the exporter started.',
    type: 'counter',
    labels: { tool: `its name; past ${MAX_TOOLS} in a profile, \`other\``, outcome: TOOL_OUTCOMES },
  },
  model_call_seconds: {
    help: 'The time that a call of a model took, over the last 24 hours.',
    labels: { percentile: PERCENTILES },
  },
  tool_error_ratio: { help: 'The share of tool calls that failed, over the last 24 hours.' },
} as const;

type Emit = Context<keyof typeof logMetrics>['emit'];

export function emitFaults(emit: Emit, own: Member, members: [Member, ...Member[]], now: number): void {
  const { failing, repeating } = faultsOf(own, members, now);
  for (const { platform, since, isConflict } of failing)
    emit('platform_failing_timestamp_seconds', since, { platform, failure: isConflict ? 'conflict' : 'unknown' });
  const works = ({ name, isForChat, state }: Platform): boolean =>
    isForChat && state === 'connected' && !failing.some(({ platform }) => platform === name);
  if (failing.length > 0 && !own.platforms.some(works)) emit('platforms_all_failing', 1);
  for (const { since, ...labels } of repeating) emit('log_warnings_timestamp_seconds', since, labels);
}

export function emitUnsaved(emit: Emit, events: LogEvent[], savedAt: number): void {
  const lines = events.filter(({ kind, at }) => kind === 'unsaved' && at > savedAt);
  emit('first_unsaved_timestamp_seconds', lines[0]?.at);
  emit('last_unsaved_timestamp_seconds', lines.at(-1)?.at);
}

export function emitCalls(emit: Emit, { counters, calls = {}, agent }: LogState, now: number): void {
  if (counters?.latency) {
    const { buckets, seconds } = counters.latency;
    const upTo = buckets.map((_, position) => sum(buckets.slice(0, position + 1)));
    emitHistogram(emit, 'model_call_duration_seconds', LATENCY_BOUNDS, upTo, seconds);
  }
  for (const own of counters?.tools ?? [])
    for (const outcome of TOOL_OUTCOMES) emit('tool_calls_total', own[outcome], { tool: own.tool, outcome });
  if ((agent?.wholeSince ?? 0) > startOfLastDay(now)) return;
  const { latency, errorShare } = figuresOfDay(calls, now);
  for (const percentile of PERCENTILES) emit('model_call_seconds', latency(Number(percentile)), { percentile });
  emit('tool_error_ratio', errorShare);
}
