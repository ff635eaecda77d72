import { Worker } from 'node:worker_threads';
import type { Target } from '../collectors/collector.js';
import { loadSqlite } from '../sqlite/connect.js';
import { monotonicMs } from '../system/time.js';
import type { Batch, FromChild, ToChild } from './protocol.js';
import { runTask } from './run-task.js';

/** The entry point of a sampling child: the only kind of process that touches the Hermes home. */

// No handler can run during a query, and an orphan would keep its locks. So a thread waits for the parent's end of stdin to close.
const WATCHDOG = `try { require('node:fs').readSync(0, Buffer.alloc(1)); } finally { process.kill(process.pid, 'SIGKILL'); }`;
new Worker(WATCHDOG, { eval: true, execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 1 } });

// Ctrl-C reaches the whole process group. The parent decides when we end.
process.on('SIGINT', () => undefined);

function send(message: FromChild): void {
  process.send?.(message);
}

async function runBatch(batch: Batch, target: Target): Promise<void> {
  for (const task of batch.tasks) {
    const outcome = await runTask(task, batch, target);
    const last = task === batch.tasks.at(-1) || monotonicMs() > batch.startBy;
    // The next task may hang, so this outcome has to be on its way before it starts.
    await new Promise((resolve) => process.send?.({ id: task.id, outcome, last } satisfies FromChild, resolve));
    if (last) return;
  }
}

let target: Target;
process.on('message', (message: ToChild) => {
  if ('target' in message) target = message.target;
  else void runBatch(message.batch, target);
});

try {
  send({ sqlite: loadSqlite() });
} catch (error) {
  send({
    cannotStart: `cannot load better-sqlite3 (${String(error).split('\n')[0] ?? ''}); reinstall with its install script allowed`,
  });
}
