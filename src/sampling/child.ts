import { emitInto, partsOf, type Collector, type Context, type Sample } from '../collectors/collector.js';
import { discovery } from '../collectors/discovery.js';
import { COLLECTORS } from '../collectors/index.js';
import { memoIn, type Memos } from '../system/memo.js';
import { lookout } from '../collectors/pause.js';
import { loadSqlite } from '../sqlite/connect.js';
import { toFailure, toFailureIn } from '../system/failure.js';
import { monotonicMs } from '../system/time.js';
import type { FromChild, Outcome, Step, Task } from './protocol.js';

/** The program of a sampling child: the only kind of process that touches a Hermes home. */

/** After this, the rest of a task goes back to the queue. So other profiles get a turn, and only a long step needs a lookout. */
const TURN_MS = 20;

const BY_NAME = new Map<string, Collector>([discovery, lookout, ...COLLECTORS].map((one) => [one.name, one]));
/** For each collector and place, its memos, and by part the samples that the server has. */
const states = new Map<string, { memos: Memos; lastSent: Record<string, string> }>();
let shared = { round: -1, values: new Map<unknown, unknown>() };

function oncePerRound<T>(read: () => T): T {
  if (!shared.values.has(read)) shared.values.set(read, read());
  return shared.values.get(read) as T;
}

async function runTask(task: Task): Promise<Outcome[]> {
  const stopAt = monotonicMs() + TURN_MS;
  if (shared.round !== task.round) shared = { round: task.round, values: new Map() };
  // Even for the steps that this turn will not reach, since the server does not send them twice.
  for (const step of task.steps) if (step.memos) states.set(placeOf(task, step), { memos: step.memos, lastSent: {} });
  const outcomes: Outcome[] = [];
  for (const step of task.steps) {
    outcomes.push(await runStep(task, step));
    if (monotonicMs() > stopAt) break;
  }
  return outcomes;
}

function placeOf({ target }: Task, { collector, profile }: Step): string {
  return `${collector}/${target.rootName}/${profile?.name ?? ''}`;
}

/** Whatever happens becomes an outcome. */
async function runStep(task: Task, step: Step): Promise<Outcome> {
  const start = monotonicMs();
  const { profile, profiles } = step;
  const { memos = {}, lastSent = {} } = states.get(placeOf(task, step)) ?? {};
  const samples: Sample[] = [];
  const reading: Outcome['reading'] = {};
  const outcome: Outcome = { reading, seconds: 0 };
  const context: Context = {
    target: task.target,
    emit: emitInto(samples),
    note: (notes) => Object.assign((reading.notes ??= {}), notes),
    memo: memoIn(memos, (name, saved) => ((outcome.memos ??= {})[name] = saved)),
    shared: oncePerRound,
    dateBack: (time) => (outcome.readAt = time),
    runAgainIn: (seconds) => (outcome.runAgainIn = seconds),
    continueLater: () => (outcome.reading = undefined),
  };
  try {
    const collector = BY_NAME.get(step.collector) as Collector;
    const onProfile = step.part === 'whatChanged' ? collector.whatChanged : partsOf(collector)[step.part];
    if (profile) reading.value = onProfile?.(Object.assign(context, { profile }));
    else if (profiles) reading.value = await collector.collectRoot?.(Object.assign(context, { profiles }));
    else reading.value = await collector.collectHost?.(context);
    const json = JSON.stringify(samples);
    if (outcome.reading && json !== lastSent[step.part]) reading.json = lastSent[step.part] = json;
  } catch (error) {
    const { reason, message } = profile ? toFailureIn(profile.home, error) : toFailure(error);
    outcome.fault = { reason, message };
    outcome.reading = undefined;
  }
  outcome.seconds = (monotonicMs() - start) / 1000;
  return outcome;
}

function send(message: FromChild): void {
  process.send?.(message);
}

// Ctrl-C reaches the whole process group. The parent decides when we end.
process.on('SIGINT', () => undefined);
process.on('message', (task: Task) => void runTask(task).then(send));

try {
  send({ sqlite: loadSqlite() });
} catch (error) {
  send({ cannotStart: (error as Error).message });
}
