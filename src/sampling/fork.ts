import { fork } from 'node:child_process';
import { setPriority } from 'node:os';
import { ifReadable } from '../system/failure.js';
import { PACKAGE_FOLDER } from '../version.js';
import type { StartChild } from './pool.js';
import { killWithUs } from './watchdog.js';

const ENTRY_POINT = `${PACKAGE_FOLDER}/dist/sampling/child/main.js`;
/** A small young generation keeps a child near its starting size. The cap makes a runaway parse a crash of its own. */
const NODE_FLAGS = [
  '--min-semi-space-size=2',
  '--max-semi-space-size=2',
  '--max-old-space-size=384',
  '--single-threaded-gc',
];

/** Any lower, and on a busy host background work would starve, and pass its deadline. */
const LOW_PRIORITY = 10;

export const forkChild: StartChild = ({ lowPriority, onMessage, onEnd }) => {
  const child = fork(ENTRY_POINT, {
    execArgv: NODE_FLAGS,
    env: { ...process.env, SQLITE_USE_URI: '1', MALLOC_ARENA_MAX: '1' },
    serialization: 'advanced',
    // What a dying process prints may quote a file, so it goes nowhere.
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  killWithUs(child);

  const { pid } = child;
  if (lowPriority && pid !== undefined) ifReadable(() => setPriority(pid, LOW_PRIORITY));
  child.on('message', onMessage);
  // Unlike `exit`, `close` comes after the last message, so a finished task is never blamed.
  child.on('close', (code, signal) => onEnd(signal ?? `status ${code ?? ''}`));
  child.on('error', (error) => onEnd(error.message));
  return {
    send(message) {
      // A failed write means a dead child, which `close` reports.
      if (child.connected) child.send(message, () => undefined);
    },
    kill: () => void child.kill('SIGKILL'),
  };
};
