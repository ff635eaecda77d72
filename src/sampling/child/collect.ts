import { deserialize, serialize } from 'node:v8';
import { emitInto, partsOf, type Collector, type Context } from '../../collectors/collector.js';
import { discovery } from '../../collectors/discovery.js';
import { COLLECTORS } from '../../collectors/index.js';
import { lookout } from '../../collectors/pause.js';
import { toFailure, toFailureIn } from '../../system/failure.js';
import { MINUTE, monotonicMs, nowSeconds } from '../../system/time.js';
import { holdsUntil, recording, recordInto, restsOn, type Basis } from '../../system/watch.js';
import type { CollectTask, Outcome, Reading, Subject } from '../protocol.js';

/** Every reading is taken again this often, in case something that it rests on escaped the watches. */
const LONGEST_REST_SECONDS = 10 * MINUTE;

const BY_NAME = new Map<string, Collector>([discovery, lookout, ...COLLECTORS].map((one) => [one.name, one]));
let shared = { round: -1, reads: new Map<unknown, { value: unknown; basis: Basis }>() };

/** Runs one collector on one subject. Whatever happens becomes an outcome. */
export async function collect(task: CollectTask): Promise<Outcome> {
  const start = monotonicMs();
  const collector = BY_NAME.get(task.collector);
  const isFast = collector?.intervalSeconds === 0;
  const basis: Outcome['basis'] = { watches: [], until: isFast ? nowSeconds() + LONGEST_REST_SECONDS : Infinity };
  const reading: Reading = { samples: [], notes: {} };
  const outcome: Outcome = { reading, basis, seconds: 0 };
  let memo: unknown;
  if (shared.round !== task.round) shared = { round: task.round, reads: new Map() };

  recordInto(isFast ? basis : undefined);
  try {
    await run(collector, task.subject, {
      target: task.target,
      emit: emitInto(reading.samples),
      notes: reading.notes,
      memo: task.memo && (deserialize(task.memo) as unknown),
      confirmedAt: task.confirmedAt,
      saveMemo: (saved) => (memo = saved),
      kept: task.kept,
      keep: (value) => (outcome.kept = JSON.stringify(value)),
      dateBack: (time) => (outcome.readAt = time),
      share: (fact) => (reading.fact = fact),
      shared: readOnce,
      runAgainIn: (seconds) => (outcome.runAgainIn = seconds),
      runAgainOn(watch, options) {
        basis.watches.push(watch);
        basis.drop ||= options?.drop;
      },
      continueLater: () => delete outcome.reading,
    });
  } catch (error) {
    const { reason, message } =
      task.subject.scope === 'profile' ? toFailureIn(task.subject.profile.home, error) : toFailure(error);
    outcome.fault = { reason, message };
    delete outcome.reading;
  }
  recordInto(undefined);
  if (memo !== undefined) outcome.memo = serialize(memo);
  return { ...outcome, seconds: (monotonicMs() - start) / 1000 };
}

function run(collector: Collector | undefined, subject: Subject, context: Context): void | Promise<void> {
  const all = { ...context, ...subject } as never;
  if (subject.scope === 'profile') return partsOf(collector ?? {})[subject.part]?.(all);
  return subject.scope === 'root' ? collector?.collectRoot?.(all) : collector?.collectHost?.(all);
}

/** Each reading that uses the value rests on what the first one read for it. */
function readOnce<T>(read: () => T): T {
  let known = shared.reads.get(read);
  if (!known) {
    const basis: Basis = { watches: [], until: Infinity };
    shared.reads.set(read, (known = { value: recording(basis, read), basis }));
  }
  for (const watch of known.basis.watches) restsOn(...watch);
  holdsUntil(known.basis.until);
  return known.value as T;
}
