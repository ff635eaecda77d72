import { fork, spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { setPriority } from 'node:os';
import { ownShareOf } from '../platform/processes.js';
import { ifReadable } from '../system/failure.js';
import { PACKAGE_FOLDER } from '../version.js';
import type { StartChild } from './pool.js';

const PROGRAM_FILE = `${PACKAGE_FOLDER}/dist/sampler.js`;
/** Read once, and given to each child on its input, so that after an upgrade in place they still speak our protocol. */
export const CHILD_PROGRAM = fs.readFileSync(PROGRAM_FILE);

/** The cap makes a runaway parse a crash of its own. */
const HEAP_CAP = '--max-old-space-size=384';
const NODE_FLAGS = {
  // It stays near its starting size. Inlining would cost the optimising compiler 4 MiB more.
  server: ['--min-semi-space-size=2', '--max-semi-space-size=2', '--single-threaded', '--no-turbo-inlining'],
  oneShot: ['--min-semi-space-size=16', '--single-threaded-gc'],
};

/** Any lower, and on a busy host background work would hardly move. */
const LOW_PRIORITY = 10;

export const forkChild = (
  { lowPriority, onMessage, onEnd }: Parameters<StartChild>[0],
  isOneShot: boolean,
): ReturnType<StartChild> => {
  const child = fork('-', [PROGRAM_FILE], {
    execArgv: [HEAP_CAP, ...NODE_FLAGS[isOneShot ? 'oneShot' : 'server']],
    env: { ...process.env, SQLITE_USE_URI: '1', MALLOC_ARENA_MAX: '1' },
    serialization: 'advanced',
    // What a dying process prints may quote a file, so it goes nowhere.
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
  killWithUs(child);
  child.stdin?.on('error', () => undefined).end(CHILD_PROGRAM);

  const { pid } = child;
  // A command that exits waits for every collector.
  if (lowPriority && !isOneShot && pid !== undefined) ifReadable(() => setPriority(pid, LOW_PRIORITY));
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
    ownShare: ownShareOf(pid ?? 0),
  };
};

/**
 * No handler can run in a child during a query, so an orphan would keep its locks. One shell is told which children
 * live, and kills them when its input ends, as it does however we die. A thread in each child would cost 8 MiB.
 */
const SCRIPT = 'trap "" HUP INT TERM; while read -r line; do pids=$line; done; kill -KILL $pids';

const pids = new Set<number>();
let shell: ChildProcess | undefined;

function killWithUs(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  pids.add(pid);
  tellShell();
  child.on('exit', () => {
    pids.delete(pid);
    tellShell();
  });
}

function tellShell(): void {
  if (!shell) {
    shell = spawn('/bin/sh', ['-c', SCRIPT], { stdio: ['pipe', 'ignore', 'ignore'] });
    // It may fail to start, or be killed. The next change starts another.
    for (const event of ['error', 'exit']) shell.on(event, () => (shell = undefined));
    shell.stdin?.on('error', () => undefined);
    shell.unref();
  }
  shell.stdin?.write(`${[...pids].join(' ')}\n`);
}
