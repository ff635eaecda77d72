import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sum } from '../src/system/values.js';
import { baselineOn, tidyAfterBaseline } from './baseline.js';
import { BENCH_FOLDER, storesOf } from './fleets.js';
import {
  costOfScrapes,
  noChange,
  paying,
  withSettledExporter,
  withWriters,
  type Change,
  type Cost,
} from './scrapes.js';
import { exporterCommand, settle, valuesOf, withServer, type Server } from './servers.js';
import { compare, median, type Measure, type Pair } from './timing.js';
import { anonymousMib } from './usage.js';

const SCRAPES_PER_TURN = 3;
const SCRAPES_FOR_COST = 9;
const MEMORY_SCRAPES = 10_000;

function scrapeTime(server: Server, change: Change, scrapes = SCRAPES_PER_TURN): Measure {
  return async () => (await costOfScrapes(server, change, { scrapes })).milliseconds;
}

export async function againstBaseline(
  root: string,
): Promise<Record<'start' | 'idle' | 'busy' | 'spending', Pair> & { mib: number }> {
  const baseline = baselineOn(root);
  await baseline();
  const start = await compare(() => startUpMs(root), baseline);
  const scrapes = await withSettledExporter(root, async (server, change) => ({
    idle: await compare(scrapeTime(server, noChange), baseline),
    busy: await compare(scrapeTime(server, change), baseline),
    spending: await compare(scrapeTime(server, paying(change)), baseline),
    mib: anonymousMib(server.pid),
  }));
  tidyAfterBaseline(root);
  return { start, ...scrapes };
}

export function againstSmaller(root: string, smallerRoot: string): Promise<Record<'idle' | 'busy' | 'mib', Pair>> {
  return withSettledExporter(root, (server, change) =>
    withSettledExporter(smallerRoot, async (smaller, changeSmaller) => ({
      idle: await compare(scrapeTime(server, noChange, 1), scrapeTime(smaller, noChange, 1)),
      busy: await compare(scrapeTime(server, change, 1), scrapeTime(smaller, changeSmaller, 1)),
      mib: { measured: anonymousMib(server.pid), reference: anonymousMib(smaller.pid) },
    })),
  );
}

export function costs(root: string): Promise<{ idle: Cost; busy: Cost; series: number }> {
  return withSettledExporter(root, async (server, change) => ({
    idle: await costOfScrapes(server, noChange, { scrapes: SCRAPES_FOR_COST }),
    busy: await costOfScrapes(server, change, { scrapes: SCRAPES_FOR_COST }),
    series: (await server.scrape()).text().match(/^\w/gm)?.length ?? 0,
  }));
}

/** As in service: time passes, so the recount of old rows and the background collectors are paid for too. */
export function paced(root: string): Promise<Cost> {
  return withSettledExporter(root, (server, change) =>
    costOfScrapes(server, paying(change), { scrapes: 5, pauseMs: 15_000 }),
  );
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
      await costOfScrapes(server, noChange, { scrapes: 100, pauseMs: 0 });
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

/**
 * From the start of the process. One scrape in ten follows a change. `middle` and `late` are medians of a fifth of the
 * run. A leak shows between them, since the children's heaps take the first minutes to reach their working size.
 */
export function memoryMib(root: string): Promise<Record<'peak' | 'middle' | 'late', number>> {
  return withWriters(root, (change) =>
    withServer(exporterCommand(root), async (server) => {
      const readings: number[] = [];
      const timer = setInterval(() => readings.push(anonymousMib(server.pid)), 100);
      try {
        for (let scrape = 0; scrape < MEMORY_SCRAPES; scrape++) {
          if (scrape % 10 === 0) change({ pays: true });
          await server.scrape();
        }
      } finally {
        clearInterval(timer);
      }
      const fifth = Math.ceil(readings.length / 5);
      return {
        peak: Math.max(...readings),
        middle: median(readings.slice(2 * fifth, 3 * fifth)),
        late: median(readings.slice(-fifth)),
      };
    }),
  );
}

export async function cached(root: string): Promise<{ ours: Cost; nodeExporter: Cost }> {
  const warmCost = async (server: Server): Promise<Cost> => {
    await costOfScrapes(server, noChange, { scrapes: 100, pauseMs: 0 });
    return costOfScrapes(server, noChange, { scrapes: SCRAPES_FOR_COST });
  };
  const folder = path.join(BENCH_FOLDER, 'textfile');
  fs.mkdirSync(folder, { recursive: true });
  const ours = await withServer(exporterCommand(root, '--sample.interval=1h'), async (server) => {
    await settle(server);
    fs.writeFileSync(`${folder}/hermes.prom`, (await server.scrape()).text());
    return warmCost(server);
  });
  const textfileOnly = ['--collector.disable-defaults', '--web.disable-exporter-metrics', '--collector.textfile'];
  const command = ['prometheus-node-exporter', ...textfileOnly, `--collector.textfile.directory=${folder}`];
  return { ours, nodeExporter: await withServer(command, warmCost) };
}

/** Each collector's own time for a first sample, summed over the profiles. */
export function firstSampleSeconds(root: string, collectors: string[]): number[] {
  const [program = '', ...args] = exporterCommand(root, 'once', ...collectors.map((name) => `--collector.${name}`));
  const text = execFileSync(program, args, { encoding: 'utf8' });
  if (valuesOf(text, 'collector_success').includes(0)) throw new Error('a collector failed');
  return collectors.map((name) => sum(valuesOf(text, 'collector_duration_seconds', `"${name}"`)));
}
