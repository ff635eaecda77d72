import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { tempFolder } from './fixtures.js';
import { childrenOf, startServer } from './processes.js';

const CALLS = 'trace=%file,close,connect,fcntl,flock';

/** A server under strace. `calls()` gives each system call so far, as { pid, text }. */
export async function serveTraced(home, args = [], options = {}) {
  const file = `${tempFolder()}/trace`;
  const tracer = await startServer([...home.flags, ...args], {
    ...options,
    wrapper: ['strace', '-f', '--seccomp-bpf', '-qq', '-y', '-s', '300', '-e', CALLS, '-o', file],
  });
  const [pid] = childrenOf(tracer.pid);
  onTestFinished(() => (process.kill(pid, 'SIGTERM'), tracer.ended));

  function calls() {
    // strace splits a call in two where another process interrupts it.
    const unfinished = new Map();
    return [...fs.readFileSync(file, 'utf8').matchAll(/^(\d+) +(.*)\n/gm)].flatMap(([, caller, text]) => {
      if (text.endsWith('<unfinished ...>')) return unfinished.set(caller, text.replace(' <unfinished ...>', '')) && [];
      return { pid: Number(caller), text: text.replace(/^<\.\.\. \w+ resumed>/, () => unfinished.get(caller)) };
    });
  }
  async function callsDuring(action) {
    const before = calls().length;
    await action();
    return calls().slice(before);
  }
  return { ...tracer, pid, calls, callsDuring };
}

export const isStoreOpen = ({ text }) => /^openat\(.*state\.db/.test(text);
/** The exporter's own header reads never block, and SQLite's opens do. */
export const isSqliteOpen = (call) => isStoreOpen(call) && !call.text.includes('O_NONBLOCK');
