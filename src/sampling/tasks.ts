import { PAST, type SavedMemo } from '../system/memo.js';
import { lookout } from '../collectors/pause.js';
import { MINUTE } from '../system/time.js';
import { groupBy } from '../system/values.js';
import type { Part, SamplerContext } from './part.js';
import { PATIENCE_MS, type Answer, type Lane } from './pool.js';
import type { Outcome, Step, Task } from './protocol.js';

/** A collector that reads whole stores gets this many deadlines. */
const HEAVY_TIMEOUT_FACTOR = 20;
/** Work with a shorter interval is too little for a child of its own. */
const BACKGROUND_SECONDS = 15 * MINUTE;
/** How often another child asks, on behalf of a long read, whether it must end. */
const LOOKOUT_MS = 100;

/**
 * Runs those of these parts that are due, in as few tasks as will do, until each is fresh enough for this round.
 * A run that began earlier may have missed a change, so another follows it, which all that wait share.
 */
export async function runParts(context: SamplerContext, parts: Part[], round: number): Promise<void> {
  const behind = parts.filter((part) => part.round < round);
  const due = behind.filter((part) => part.isDue);
  for (const together of groupBy(due, (part) => part.runsAlone && part).values()) {
    const running = runTask(context, together as [Part, ...Part[]]);
    for (const part of together) Object.assign(part, { running, queuedAt: context.clock.nowSeconds() });
  }
  const waits = [...groupBy(behind, (part) => part.running)].flatMap(([running, own]) => {
    const rest = running?.then(() => runParts(context, own, round));
    return rest && !own[0]?.isSuspect ? rest : [];
  });
  await Promise.all(waits);
}

/** Gives these parts one turn in a child. Those that have not ended then are still due. */
async function runTask(context: SamplerContext, parts: [Part, ...Part[]]): Promise<void> {
  const [first] = parts;
  const { collector, target } = first.source;
  const allowed = context.timeoutSeconds * (collector.heavy ? HEAVY_TIMEOUT_FACTOR : 1);
  const reader = parts.find((part) => part.source.collector.readsStore && part !== part.source.changeCheck);
  const stopper = reader && new AbortController();
  let stopLookout: (() => void) | undefined;
  let childId: number | undefined;

  const answer = await context.pool.run({
    lane: laneOf(first, context),
    isSuspect: first.isSuspect,
    timeoutMs: Math.min(parts.length > 1 ? PATIENCE_MS : Infinity, 1000 * allowed - (first.run?.ownMs ?? 0)),
    signal: stopper?.signal,
    task(id) {
      childId = id;
      stopLookout = stopper && startLookout(context, reader, stopper);
      for (const part of parts)
        part.run ??= { round: context.round, at: context.clock.nowSeconds(), seconds: 0, ownMs: 0 };
      return { target, round: context.round, steps: parts.map((part) => stepOf(part, id)) };
    },
  });
  stopLookout?.();
  for (const part of parts) part.running = undefined;
  if (answer.fault && parts.length > 1) {
    // There is no telling which of them hung or crashed.
    for (const part of parts) part.runsAlone = true;
  } else {
    record(parts, answer, childId, allowed);
  }
}

function record(parts: Part[], { outcomes, fault, ownMs }: Answer, childId: number | undefined, allowed: number): void {
  const all: Outcome[] = fault ? [{ fault, seconds: ownMs / 1000 }] : outcomes;
  for (const [position, outcome] of all.entries()) {
    const part = parts[position] as Part;
    const { source, run = { seconds: 0, ownMs: 0 } } = part;
    for (const [name, saved] of Object.entries(outcome.memos ?? {})) {
      source.memos[name] = { ...source.memos[name], ...saved } as SavedMemo;
      if (source.memosAt !== childId) source.memosAt = undefined;
    }
    run.seconds += outcome.seconds;
    run.ownMs += parts.length > 1 ? Math.min(ownMs, 1000 * outcome.seconds) : ownMs;
    if (!outcome.reading && run.ownMs >= 1000 * allowed && (outcome.fault?.reason ?? 'timeout') === 'timeout')
      outcome.fault = { reason: 'timeout', message: `no result within ${allowed} s` };
    if (outcome.reading ?? outcome.fault) part.endRun(outcome);
    else part.runsAlone = true;
  }
}

function laneOf(
  { source: { collector, memos }, isFast, askedInterval, run, round }: Part,
  { isOneShot }: SamplerContext,
): Lane {
  if (isFast) return 'fast';
  // The history's result may still hold, and a first turn that only looks whether it does needs no child of its own.
  if (collector.heavy && (run ?? (round >= 0 || !memos[PAST]))) return 'heavy';
  return isOneShot || (askedInterval ?? collector.intervalSeconds) < BACKGROUND_SECONDS ? 'fast' : 'background';
}

function stepOf({ source, name }: Part, childId: number): Step {
  const step: Step = Object.assign({ collector: source.collector.name, part: name }, source.subject());
  if (source.memosAt !== childId) step.memos = source.memos;
  source.memosAt = childId;
  return step;
}

/** A child that is deep in one query can look at nothing else, so another looks, until the returned function is called. */
function startLookout({ clock, pool, round }: SamplerContext, { source }: Part, stopper: AbortController): () => void {
  const steps = [{ collector: lookout.name, part: 'all', ...source.subject() }];
  const task = (): Task => ({ target: source.target, round, steps });
  let isOver = false;
  const look = async (): Promise<void> => {
    const { outcomes, fault } = await pool.run({ lane: 'lookout', timeoutMs: PATIENCE_MS, task });
    if (outcomes[0]?.fault?.reason === 'paused') stopper.abort(outcomes[0].fault);
    else if (!isOver && fault?.reason !== 'timeout') cancel = clock.after(LOOKOUT_MS, () => void look());
  };
  let cancel = clock.after(LOOKOUT_MS, () => void look());
  return () => {
    isOver = true;
    cancel();
  };
}
