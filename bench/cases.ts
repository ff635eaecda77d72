import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Writer } from '../src/demo/writer.js';
import { sum } from '../src/system/values.js';
import { baselineOn, tidyAfterBaseline } from './baseline.js';
import { BENCH_FOLDER, storesOf } from './fleets.js';
import { exporterCommand, settle, valuesOf, withServer, type Server } from './servers.js';
import { prose } from './text.js';
import { compare, median, type Measure, type Pair } from './timing.js';
import { anonymousMib, usageOf, type Usage } from './usage.js';

/** Each case runs the built command with its default collectors, and checks what it says as well as how fast. */

const ROWS_PER_SCRAPE = 10;
const BUSY_PROFILES = ['', 'profiles/fir', 'profiles/ginkgo'];
const [WARM_UP, SCRAPES, SCRAPES_PER_TURN] = [100, 300, 30];
const [PACED_SCRAPES, PACE_MS] = [8, 15_000];
const MEMORY_SCRAPES = 10_000;

export interface Cost extends Usage {
  milliseconds: number;
}

/** Adds rows to the busy stores, and says how many in all. */
type Change = () => number;
const noChange: Change = () => 0;

/** Keeps a writer open on the three largest stores, and takes its rows out again afterwards. */
async function withWriters<T>(root: string, use: (change: Change) => Promise<T>): Promise<T> {
  const stores = BUSY_PROFILES.map((profile) => path.join(root, profile, 'state.db')).filter(fs.existsSync);
  const [writers, text] = [stores.map((store) => new Writer(store)), prose(1000)];
  const change: Change = () => {
    for (const writer of writers) writer.append(ROWS_PER_SCRAPE, { text: text('user') });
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

function withSettledExporter<T>(root: string, use: (server: Server, change: Change) => Promise<T>): Promise<T> {
  return withWriters(root, (change) =>
    withServer(exporterCommand(root), async (server) => {
      await settle(server);
      await costOfScrapes(server, noChange, WARM_UP);
      return use(server, change);
    }),
  );
}

/** The median time of a scrape, and the mean of all that the server's processes used in the meantime. */
async function costOfScrapes(server: Server, change: Change, scrapes: number, paceMs = 0): Promise<Cost> {
  let expected = sum(valuesOf((await server.scrape()).text(), 'messages'));
  const [before, times] = [usageOf(server.pid), [] as number[]];
  while (times.length < scrapes) {
    if (paceMs > 0) await sleep(paceMs);
    expected += change();
    const { milliseconds, text } = await server.scrape();
    const counted = sum(valuesOf(text(), 'messages'));
    if (counted !== expected) throw new Error(`a scrape counted ${counted} messages, and there are ${expected}`);
    times.push(milliseconds);
  }
  const { cpuMs, readBytes } = usageOf(server.pid, before);
  return { milliseconds: median(times), cpuMs: cpuMs / scrapes, readBytes: readBytes / scrapes };
}

async function warmCost(server: Server, change: Change): Promise<Cost> {
  await costOfScrapes(server, change, WARM_UP);
  return costOfScrapes(server, change, SCRAPES);
}

function scrapeTime(server: Server, change: Change): Measure {
  return async () => (await costOfScrapes(server, change, SCRAPES_PER_TURN)).milliseconds;
}

export async function againstBaseline(root: string): Promise<Record<'start' | 'idle' | 'busy', Pair>> {
  const baseline = baselineOn(root);
  await baseline();
  const start = await compare(() => startUpMs(root), baseline);
  const scrapes = await withSettledExporter(root, async (server, change) => ({
    idle: await compare(scrapeTime(server, noChange), baseline),
    busy: await compare(scrapeTime(server, change), baseline),
  }));
  tidyAfterBaseline(root);
  return { start, ...scrapes };
}

export function againstSmaller(root: string, smallerRoot: string): Promise<Record<'idle' | 'busy' | 'mib', Pair>> {
  return withSettledExporter(root, (server, change) =>
    withSettledExporter(smallerRoot, async (smaller, changeSmaller) => ({
      idle: await compare(scrapeTime(server, noChange), scrapeTime(smaller, noChange)),
      busy: await compare(scrapeTime(server, change), scrapeTime(smaller, changeSmaller)),
      mib: { measured: anonymousMib(server.pid), reference: anonymousMib(smaller.pid) },
    })),
  );
}

export function backToBack(root: string): Promise<{ idle: Cost; busy: Cost; series: number }> {
  return withSettledExporter(root, async (server, change) => ({
    idle: await warmCost(server, noChange),
    busy: await warmCost(server, change),
    series: (await server.scrape()).text().match(/^\w/gm)?.length ?? 0,
  }));
}

/** As in service: time passes, so the recount of old rows and the `holders` scan are paid for too. */
export function paced(root: string): Promise<Cost> {
  return withSettledExporter(root, (server, change) => costOfScrapes(server, change, PACED_SCRAPES, PACE_MS));
}

export function idleSqliteOpens(root: string): Promise<number> {
  const trace = path.join(BENCH_FOLDER, 'trace');
  const tracer = ['strace', '-f', '--seccomp-bpf', '-qq', '-e', 'trace=openat', '-o', trace];
  // The exporter's own header reads never block, and SQLite's opens do.
  const opens = (): number => fs.readFileSync(trace, 'utf8').match(/state\.db"(?!.*O_NONBLOCK)/g)?.length ?? 0;
  return withWriters(root, () =>
    withServer([...tracer, ...exporterCommand(root)], async (server) => {
      await settle(server);
      const before = opens();
      if (before === 0) throw new Error('the trace missed the first count of the stores');
      await costOfScrapes(server, noChange, WARM_UP);
      return opens() - before;
    }),
  );
}

function startUpMs(root: string): Promise<number> {
  const [stores, start] = [storesOf(root).length, performance.now()];
  return withServer(exporterCommand(root), async ({ scrape }) => {
    if (valuesOf((await scrape()).text(), 'messages').length !== stores)
      throw new Error('the first sample lacks a store');
    return performance.now() - start;
  });
}

/** From the start of the process. One scrape in ten follows a change. `early` and `late` are medians of a fifth of the run. */
export function memoryMib(root: string): Promise<Record<'peak' | 'early' | 'late', number>> {
  return withWriters(root, (change) =>
    withServer(exporterCommand(root), async (server) => {
      const readings: number[] = [];
      const timer = setInterval(() => readings.push(anonymousMib(server.pid)), 100);
      try {
        for (let scrape = 0; scrape < MEMORY_SCRAPES; scrape++) {
          if (scrape % 10 === 0) change();
          await server.scrape();
        }
      } finally {
        clearInterval(timer);
      }
      const fifth = Math.ceil(readings.length / 5);
      return {
        peak: Math.max(...readings),
        early: median(readings.slice(fifth, 2 * fifth)),
        late: median(readings.slice(-fifth)),
      };
    }),
  );
}

export async function cached(root: string): Promise<{ ours: Cost; nodeExporter: Cost }> {
  const folder = path.join(BENCH_FOLDER, 'textfile');
  fs.mkdirSync(folder, { recursive: true });
  const ours = await withServer(exporterCommand(root, '--sample.interval=1h'), async (server) => {
    await settle(server);
    fs.writeFileSync(`${folder}/hermes.prom`, (await server.scrape()).text());
    return warmCost(server, noChange);
  });
  const textfileOnly = ['--collector.disable-defaults', '--web.disable-exporter-metrics', '--collector.textfile'];
  const command = ['prometheus-node-exporter', ...textfileOnly, `--collector.textfile.directory=${folder}`];
  return { ours, nodeExporter: await withServer(command, (server) => warmCost(server, noChange)) };
}

/** Each collector's own time for a first sample, summed over the profiles. */
export function firstSampleSeconds(root: string, collectors: string[]): number[] {
  const [program = '', ...args] = exporterCommand(root, 'once', ...collectors.map((name) => `--collector.${name}`));
  const text = execFileSync(program, args, { encoding: 'utf8' });
  if (valuesOf(text, 'collector_success').includes(0)) throw new Error('a collector failed');
  return collectors.map((name) => sum(valuesOf(text, 'collector_duration_seconds', `"${name}"`)));
}
