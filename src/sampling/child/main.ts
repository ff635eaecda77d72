import { loadSqlite } from '../../sqlite/connect.js';
import type { FromChild, ToChild } from '../protocol.js';
import { check } from './check.js';
import { collect } from './collect.js';

/** The entry point of a sampling child: the only kind of process that touches a Hermes home. */

// Ctrl-C reaches the whole process group. The parent decides when we end.
process.on('SIGINT', () => undefined);

function send(message: FromChild): void {
  process.send?.(message);
}

process.on('message', ({ id, task }: ToChild) => {
  if ('jobs' in task) send({ id, outcome: check(task) });
  else void collect(task).then((outcome) => send({ id, outcome }));
});

try {
  send({ sqlite: loadSqlite() });
} catch (error) {
  send({ cannotStart: (error as Error).message });
}
