import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { familyOf } from './usage.js';

const MAIN = fileURLToPath(new URL('../dist/main.js', import.meta.url));
const LISTEN = '--web.listen-address=127.0.0.1:0';
/** The server, its watchdog and three children. */
const RESIDENT_PROCESSES = 5;

export interface Server {
  pid: number;
  /** Asks as Prometheus does. The time runs to the last byte. */
  scrape: () => Promise<{ milliseconds: number; text: () => string }>;
}

export function exporterCommand(root: string, ...args: string[]): string[] {
  return [process.execPath, MAIN, ...args, `--hermes.home=${root}`, `--hermes.install-dir=${root}/hermes-agent`];
}

/** Runs a server on a free port of 127.0.0.1 for as long as `use` takes. */
export async function withServer<T>(
  [program = '', ...args]: string[],
  use: (server: Server) => Promise<T>,
): Promise<T> {
  const child = spawn(program, [...args, LISTEN], {
    env: { PATH: process.env.PATH, HOME: '/nonexistent' },
    detached: true,
  });
  const [ended, agent, pid = NaN] = [once(child, 'close'), new http.Agent({ keepAlive: true }), child.pid];
  // To its whole group, since a tracer passes no signal on.
  const stop = (): void => {
    if ((child.exitCode ?? child.signalCode) === null) process.kill(-pid, 'SIGTERM');
  };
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
    return await use({ pid, scrape: () => scrape(`http://${address}/metrics`, agent) });
  } finally {
    agent.destroy();
    process.off('exit', stop);
    stop();
    await ended;
  }
}

async function scrape(url: string, agent: http.Agent): ReturnType<Server['scrape']> {
  const start = performance.now();
  const request = http.get(url, {
    agent,
    headers: { 'Accept-Encoding': 'gzip', 'X-Prometheus-Scrape-Timeout-Seconds': 60 },
  });
  const [response] = (await once(request, 'response')) as [http.IncomingMessage];
  const body = Buffer.concat((await response.toArray()) as Buffer[]);
  if (response.statusCode !== 200) throw new Error(`${url} gave status ${response.statusCode ?? 0}`);
  return { milliseconds: performance.now() - start, text: () => gunzipSync(body).toString() };
}

export function valuesOf(text: string, metric: string, label = ''): number[] {
  const lines = text.matchAll(new RegExp(`^hermes_fleet_${metric}\\{[^}]*${label}[^}]*\\} (\\S+)$`, 'gm'));
  return [...lines].map(([, value]) => Number(value));
}

/** Waits until the background collectors have had their first turn, and their processes have gone. */
export async function settle({ pid, scrape }: Server): Promise<void> {
  for (; ; await sleep(250)) {
    const text = (await scrape()).text();
    if (valuesOf(text, 'collector_success').includes(0))
      throw new Error(`a collector failed: ${/^.*collector_error\{.*/m.exec(text)?.[0] ?? ''}`);
    const isDone = valuesOf(text, 'collector_success', '"pages"').length === valuesOf(text, 'profile_info').length;
    if (isDone && familyOf(pid).length <= RESIDENT_PROCESSES) return;
  }
}
