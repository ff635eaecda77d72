import QuickLRU from 'quick-lru';
import type { Context, Labels, Notes, Sample, Target } from '../collectors/collector.js';
import { COLLECTORS } from '../collectors/index.js';
import { isPaused } from '../collectors/pause.js';
import { discoverFleet, MAX_PROFILES } from '../hermes/profiles.js';
import { Failure, ifReadable, toFailure } from '../system/failure.js';
import { monotonicMs } from '../system/time.js';
import { DISCOVERY, taskKey, type Batch, type Outcome, type Reading, type Task } from './protocol.js';

const MAX_LABEL_LENGTH = 512;

/** The server keeps the master copy. This one saves sending it with every task. */
const memos = new QuickLRU<string, unknown>({ maxSize: 4 * MAX_PROFILES });
let shared = { round: -1, values: new Map<unknown, unknown>() };

/** Runs one collector on one profile, in a child. Whatever happens becomes an outcome. */
export async function runTask(
  task: Task,
  { round, profiles }: Pick<Batch, 'round' | 'profiles'>,
  target: Target,
): Promise<Outcome> {
  const start = monotonicMs();
  const key = taskKey(task);
  if (task.memo !== undefined) memos.set(key, JSON.parse(task.memo));
  if (shared.round !== round) shared = { round, values: new Map() };

  const samples: Sample[] = [];
  const notes: Notes = {};
  const asked: { memo?: unknown; runAgainIn?: number; unfinished?: true } = {};
  const context: Context = {
    target,
    profiles,
    notes,
    memo: memos.get(key),
    input: task.input === undefined ? undefined : JSON.parse(task.input),
    emit(name, value, labels) {
      if (Number.isFinite(Number(value)))
        samples.push({ name, value: Number(value), labels: labels && cleanLabels(labels) });
    },
    shared<T>(read: (all: typeof profiles) => T): T {
      if (!shared.values.has(read)) shared.values.set(read, read(profiles));
      return shared.values.get(read) as T;
    },
    saveMemo: (memo) => memos.set(key, (asked.memo = memo)),
    runAgainIn: (seconds) => (asked.runAgainIn = seconds),
    continueLater: () => (asked.unfinished = true),
  };

  let result;
  try {
    const reading: Reading = { samples, notes };
    const collector = COLLECTORS.find(({ name }) => name === task.collector);
    if (task.collector === DISCOVERY) {
      reading.discovery = { ...discoverFleet(target.root), paused: ifReadable(() => isPaused(target)) ?? false };
    } else if (task.profile) {
      collector?.collect?.({ ...context, profile: task.profile });
    } else {
      await collector?.collectHost?.(context);
    }
    result = asked.unfinished ? { unfinished: asked.unfinished } : { reading: JSON.stringify(reading) };
  } catch (error) {
    const { reason, message } = toFailure(error);
    result = { fault: { reason, message } };
  }
  const memo = asked.memo === undefined ? undefined : JSON.stringify(asked.memo);
  return { ...result, memo, runAgainIn: asked.runAgainIn, seconds: (monotonicMs() - start) / 1000 };
}

/** Control characters and lone surrogates are spelled out: as UTF-8, two different surrogates would become one series. */
function cleanLabels(labels: Labels): Labels {
  const clean: Labels = {};
  for (const [name, value] of Object.entries(labels)) {
    if (value.length > MAX_LABEL_LENGTH)
      throw new Failure('too_large', `a ${name} is over ${MAX_LABEL_LENGTH} characters long`);
    clean[name] = /[^ -~]/.test(value) ? value.replace(/(?![\t\n])[\p{Cc}\p{Cs}]/gu, spellOut) : value;
  }
  return clean;
}

function spellOut(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
