import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { processStat, visiblePids } from '../../src/platform/linux/proc.js';
import { Metrics } from './exposition.js';

/** Real processes for the tests, the soak and the benchmark. Callers stop what they start. */

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

const STATES = fs.mkdtempSync(`${tmpdir()}/hermes-fleet-state-`);
fs.chmodSync(STATES, 0o1777);
process.on('exit', () => fs.rmSync(STATES, { recursive: true, force: true }));
let processes = 0;

/** Keeps the developer's own Hermes, OpenClaw, config and history out of reach. Each process gets a history of its own. */
export function cleanEnvironment(extra = {}) {
  const own = { HOME: '/nonexistent', XDG_STATE_HOME: `${STATES}/${++processes}`, XDG_CONFIG_HOME: '/nonexistent' };
  return { PATH: process.env.PATH, TMPDIR: STATES, ...own, ...extra };
}

export function startProcess([command, ...args], options = {}) {
  const child = spawn(command, args, { ...options, env: cleanEnvironment(options.env) });
  const started = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([code, signal]) => Object.assign(started, { code, signal })),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return started.ended;
    },
    /** Resolves with the first match in either stream. */
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        const check = () => {
          const match = pattern.exec(started.stderr + started.stdout);
          if (match) resolve(match);
        };
        for (const stream of [child.stdout, child.stderr]) stream.on('data', check);
        started.ended.then(() => reject(new Error(`${command} ended: ${started.stderr}`)), reject);
        check();
      }),
  };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (started[stream] += text));
  return started;
}

/** `wrapper` is a command to run it under, and `main` another copy of the exporter. */
export function startCommand(args, { wrapper = [], main = MAIN, ...options } = {}) {
  return startProcess([...wrapper, process.execPath, main, ...args], options);
}

export async function startServer(args, options) {
  const address = args.includes('--web.listen-address') ? [] : ['--web.listen-address', '127.0.0.1:0'];
  const server = startCommand([...args, ...address], options);
  [, server.url] = await server.printed(/url[=":]+(https?:[^\s"]+)["\s]/);
  server.scrape = async (query = '', headers = {}) => {
    const response = await fetch(`${server.url}/metrics${query}`, { headers });
    if (!response.ok) throw new Error(`the scrape gave status ${response.status}`);
    return new Metrics(await response.text());
  };
  return server;
}

/** A Writer in a process of its own. Each method returns a promise. */
export async function startWriterProcess(path, options = {}) {
  const child = fork(new URL('writer-main.js', import.meta.url), [path], { execArgv: [], ...options });
  const exited = once(child, 'exit');
  const answer = async () => {
    const [{ value, error }] = await Promise.race([
      once(child, 'message'),
      exited.then(() => [{ error: 'the writer ended' }]),
    ]);
    if (error) throw new Error(error);
    return value;
  };
  await answer();
  const writer = { pid: child.pid, kill: () => (child.kill('SIGKILL'), exited) };
  for (const method of [
    'append',
    'spend',
    'compact',
    'prune',
    'churn',
    'pinWal',
    'holdRead',
    'close',
    'exec',
    'value',
    'appendEvery',
  ]) {
    writer[method] = (...args) => (child.send({ method, args }), answer());
  }
  return writer;
}

export function childrenOf(pid) {
  return visiblePids().filter((other) => processStat(other)?.parent === pid);
}

/** A server's children but for its watchdog, which is a shell. */
export function samplersOf(pid) {
  return childrenOf(pid).filter((child) => processStat(child)?.command !== 'sh');
}

export function isAlive(pid) {
  return !['Z', undefined].includes(processStat(pid)?.state);
}

/** The files that a process has open or mapped. */
export function filesHeldBy(pid) {
  const quietly = (read) => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const open = quietly(() => fs.readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
    quietly(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)),
  );
  return [...open, ...quietly(() => fs.readFileSync(`/proc/${pid}/maps`, 'utf8').match(/\/.*/g) ?? [])];
}

export function storeFilesHeld(serverPid) {
  return [serverPid, ...childrenOf(serverPid)].flatMap(filesHeldBy).filter((file) => file.includes('state.db'));
}
