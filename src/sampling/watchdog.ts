import { spawn, type ChildProcess } from 'node:child_process';

/**
 * No handler can run in a child during a query, so an orphan would keep its locks. One shell is told which children
 * live, and kills them when its input ends, as it does however we die. A thread in each child would cost 8 MiB.
 */
const SCRIPT = 'trap "" HUP INT TERM; while read -r line; do pids=$line; done; kill -KILL $pids';

const pids = new Set<number>();
let shell: ChildProcess | undefined;

export function killWithUs(child: ChildProcess): void {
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
