import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { Writer } from '../src/demo/writer.js';
import { sum } from '../src/system/values.js';
import { BENCH_FOLDER } from './fleets.js';
import { prose } from './text.js';
import { cpuMsOf, type Cost } from './usage.js';

/** The built command as users run it. Each scrape is checked for what it says, as well as timed. */

export const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
/** A copy, so that the exporter shares no page of it with the benchmark or any other Node. */
export const NODE = path.join(BENCH_FOLDER, 'node');
export const ENVIRONMENT = { PATH: process.env.PATH, HOME: '/nonexistent' };
const BUSY_PROFILES = ['', 'profiles/fir', 'profiles/ginkgo'];
const ROWS_PER_SCRAPE = 10;

export const historyOf = (root: string): string => `${root}.history.db`;

export function exporter(root: string, ...args: string[]): string[] {
  const history = args.some((arg) => arg.startsWith('--history.file')) ? [] : [`--history.file=${historyOf(root)}`];
  return [NODE, MAIN, ...args, `--hermes.home=${root}`, `--hermes.install-dir=${root}/hermes-agent`, ...history];
}

export interface Server {
  pid: number;
  /** Asks as Prometheus does. The time runs to the last byte. */
  get: (route: string) => Promise<{ waitMs: number; text: string }>;
}

/** Runs a server on a free port of 127.0.0.1 for as long as `use` takes. */
export async function withServer<T>(
  [program = '', ...args]: string[],
  use: (server: Server) => Promise<T>,
): Promise<T> {
  const child = spawn(program, [...args, '--web.listen-address=127.0.0.1:0'], { env: ENVIRONMENT });
  const ended = once(child, 'close');
  const agent = new http.Agent({ keepAlive: true });
  const stop = (): void => void child.kill();
  process.once('exit', stop);
  try {
    const address = await new Promise<string>((resolve, reject) => {
      let log = '';
      child.stderr.on('data', (text: Buffer) => {
        const found = /127\.0\.0\.1:[1-9]\d*(?=\s)/.exec((log += text.toString()));
        if (found) resolve(found[0]);
      });
      ended.then(() => reject(new Error(`${program} ended: ${log}`)), reject);
    });
    return await use({ pid: child.pid ?? NaN, get: (route) => get(`http://${address}${route}`, agent) });
  } finally {
    agent.destroy();
    process.off('exit', stop);
    stop();
    await ended;
  }
}

async function get(url: string, agent: http.Agent): ReturnType<Server['get']> {
  const start = performance.now();
  const request = http.get(url, {
    agent,
    headers: { 'Accept-Encoding': 'gzip', 'X-Prometheus-Scrape-Timeout-Seconds': 60 },
  });
  const [response] = (await once(request, 'response')) as [http.IncomingMessage];
  const body = Buffer.concat((await response.toArray()) as Buffer[]);
  if (response.statusCode !== 200) throw new Error(`${url} gave status ${response.statusCode ?? 0}`);
  return { waitMs: performance.now() - start, text: gunzipSync(body).toString() };
}

function messagesIn(text: string): number {
  const failure = /^hermes_fleet_collector_error\{.*/m.exec(text);
  if (failure) throw new Error(`a collector failed: ${failure[0]}`);
  return sum([...text.matchAll(/^hermes_fleet_messages\{.*\} (\d+)$/gm)].map(([, value]) => Number(value)));
}

/** Adds rows to the busy stores, and says how many in all. */
export type Change = () => number;
export const noChange: Change = () => 0;

/** Keeps a writer open on the three largest stores, in a chat that pays for a call each time. Its rows are taken out afterwards. */
export async function withWriters<T>(root: string, use: (change: Change) => Promise<T>): Promise<T> {
  const stores = BUSY_PROFILES.map((profile) => path.join(root, profile, 'state.db')).filter(fs.existsSync);
  const writers = stores.map((store) => new Writer(store));
  const text = prose(1000);
  const change: Change = () => {
    for (const writer of writers) writer.append(ROWS_PER_SCRAPE, { source: 'telegram', text: text('user') });
    return ROWS_PER_SCRAPE * writers.length;
  };
  try {
    // An interrupted run leaves a WAL behind.
    for (const { store } of writers) store.pragma('wal_checkpoint(TRUNCATE)');
    change();
    return await use(change);
  } finally {
    for (const { store } of writers) store.exec("DELETE FROM messages WHERE session_id = 'live_telegram'").close();
  }
}

/** The CPU of a scrape is all that the server's processes have used since the one before. */
export async function scrapes(
  { pid, get: ask }: Server,
  change: Change,
  count: number,
  pauseMs: number,
): Promise<Cost[]> {
  let expected = messagesIn((await ask('/metrics')).text);
  const costs: Cost[] = [];
  for (let before = cpuMsOf(pid); costs.length < count;) {
    expected += change();
    await sleep(pauseMs);
    const { waitMs, text } = await ask('/metrics');
    if (messagesIn(text) !== expected)
      throw new Error(`a scrape counted ${messagesIn(text)} messages, and there are ${expected}`);
    const used = cpuMsOf(pid);
    costs.push({ waitMs, cpuMs: used - before });
    before = used;
  }
  return costs;
}
