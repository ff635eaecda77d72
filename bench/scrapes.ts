import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Writer } from '../src/demo/writer.js';
import { sum } from '../src/system/values.js';
import { exporterCommand, settle, valuesOf, withServer, type Server } from './servers.js';
import { prose } from './text.js';
import { median } from './timing.js';
import { usageOf, type Usage } from './usage.js';

/** Scrapes of the built command with its default collectors, checked for what they say as well as timed. */

/** Prometheus never scrapes back to back, and a scrape on cold caches takes several times as long. */
const PAUSE_MS = 2000;
const ROWS_PER_SCRAPE = 10;
const BUSY_PROFILES = ['', 'profiles/fir', 'profiles/ginkgo'];
/** Of each kind, so that the code is compiled, as it is after the first hour of service. */
const WARM_UP = 100;

export interface Cost extends Usage {
  milliseconds: number;
}

/** Adds rows to the busy stores, and says how many in all. With `pays`, each store records a model call too. */
export type Change = (options?: { pays: boolean }) => number;
export const noChange: Change = () => 0;

export function paying(change: Change): Change {
  return () => change({ pays: true });
}

/** Keeps a writer open on the three largest stores, and takes its rows out again afterwards. */
export async function withWriters<T>(root: string, use: (change: Change) => Promise<T>): Promise<T> {
  const stores = BUSY_PROFILES.map((profile) => path.join(root, profile, 'state.db')).filter(fs.existsSync);
  const [writers, text] = [stores.map((store) => new Writer(store)), prose(1000)];
  const change: Change = ({ pays } = { pays: false }) => {
    for (const writer of writers) writer.append(ROWS_PER_SCRAPE, { text: text('user'), pays });
    return ROWS_PER_SCRAPE * writers.length;
  };
  try {
    // An interrupted run leaves a WAL behind.
    for (const { store } of writers) store.pragma('wal_checkpoint(TRUNCATE)');
    change();
    return await use(change);
  } finally {
    for (const { store } of writers) store.exec("DELETE FROM messages WHERE session_id = 'live_cli'").close();
  }
}

export function withSettledExporter<T>(root: string, use: (server: Server, change: Change) => Promise<T>): Promise<T> {
  return withWriters(root, (change) =>
    withServer(exporterCommand(root), async (server) => {
      await settle(server);
      for (const each of [paying(change), noChange])
        await costOfScrapes(server, each, { scrapes: WARM_UP, pauseMs: 0 });
      return use(server, change);
    }),
  );
}

/** The median time of a scrape, and the mean of all that the server's processes used in the meantime. */
export async function costOfScrapes(
  server: Server,
  change: Change,
  { scrapes, pauseMs = PAUSE_MS }: { scrapes: number; pauseMs?: number },
): Promise<Cost> {
  let expected = sum(valuesOf((await server.scrape()).text(), 'messages'));
  const [before, times] = [usageOf(server.pid), [] as number[]];
  while (times.length < scrapes) {
    expected += change();
    if (pauseMs > 0) await sleep(pauseMs);
    const { milliseconds, text } = await server.scrape();
    const counted = sum(valuesOf(text(), 'messages'));
    if (counted !== expected) throw new Error(`a scrape counted ${counted} messages, and there are ${expected}`);
    times.push(milliseconds);
  }
  const { cpuMs, readBytes } = usageOf(server.pid, before);
  return { milliseconds: median(times), cpuMs: cpuMs / scrapes, readBytes: readBytes / scrapes };
}
