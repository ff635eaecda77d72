import { DAY, HOUR, nowSeconds } from '../system/time.js';
import { ordinaryCalls, type Calls } from './calls.js';
import { profileHome } from './home.js';
import { Writer } from './writer.js';

const LARGE_MODEL = 'example/omega-4';
const SMALL_MODEL = 'example/mini-1';
const LOCAL_MODEL = 'local/llama-8b';

/** Adds a week of spend worth looking at: a cheap job, a job that has turned costly, and a model with no price. */
export function addSpend(root: string): void {
  const spend = {
    default: [
      ...times(7, DAY).flatMap((at) => jobRun('0a1b2c3d4e5f', at, ordinaryCalls(6, 9000))),
      ...chats('telegram'),
    ],
    fir: times(20, HOUR).flatMap((at) =>
      jobRun('7c9e6679b742', at, { ...ordinaryCalls(8, 12_000, 9), model: LARGE_MODEL }),
    ),
    elm: chats('discord').map((calls) => ({ ...calls, model: LOCAL_MODEL, cost: undefined })),
    oak: chats('cli'),
  };
  for (const [profile, allCalls] of Object.entries(spend)) {
    const writer = new Writer(`${profileHome(root, profile)}/state.db`);
    writer.write(() => allCalls.forEach((calls) => writer.spend(calls)));
    writer.close();
  }
}

/** The last of them was an hour ago. */
function times(count: number, step: number): number[] {
  return Array.from({ length: count }, (_, position) => nowSeconds() - HOUR - (count - 1 - position) * step);
}

/** A run, and the subagent that it starts. */
function jobRun(job: string, at: number, calls: Omit<Calls, 'session'>): Calls[] {
  const stamp = new Date(at * 1000).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '_');
  const session = `cron_${job}_${stamp}`;
  return [
    { ...calls, session, source: 'cron', at },
    { ...ordinaryCalls(3, 5000), session: `${stamp}_helper`, source: 'subagent', parent: session, at: at + 20 },
  ];
}

/** A chat a day, each with the auxiliary call that gives it a title. */
function chats(source: string): Calls[] {
  return times(7, DAY).flatMap((at, day) => {
    const chat = { session: `${source}_chat_${day}`, source, at };
    return [
      { ...chat, ...ordinaryCalls(10 + 3 * day, 8000, 9), model: LARGE_MODEL },
      { ...chat, ...ordinaryCalls(1, 900, 0.2), model: SMALL_MODEL, task: 'title_generation' },
    ];
  });
}
