import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus, release } from 'node:os';
import { formatBytes, formatCount } from '../src/output/format.js';
import { sum } from '../src/system/values.js';
import { baselineMs } from './baseline.js';
import * as cases from './cases.js';
import { BENCH_FOLDER, prepareFleets, storesOf } from './fleets.js';

/** Prints the tables of docs/performance.md, and fails if a target is missed. */

const missing = ['sqlite3', 'strace', 'prometheus-node-exporter'].filter(
  (name) => spawnSync(name, ['--version']).error,
);
if (missing.length > 0) {
  console.error(`The benchmark needs Linux, and these Debian packages: ${missing.join(', ')}`);
  process.exit(1);
}
// Through `exit`, so that the servers are stopped.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const fleets = prepareFleets();

async function step<T>(name: string, measure: () => T | Promise<T>): Promise<T> {
  console.error(`Measuring ${name}`);
  return measure();
}

const baseline = await step('the baseline', () => baselineMs(fleets.field));
const start = await step('start-up', () => cases.startUpMs(fleets.field));
const field = await step('the field fleet', () => cases.backToBack(fleets.field));
const opens = await step('what an idle scrape opens', () => cases.idleSqliteOpens(fleets.field));
const short = await step('the fleet with short text', () => cases.backToBack(fleets.short));
const tenfold = await step('stores ten times larger', () => cases.backToBack(fleets.tenfold));
const wide = await step('150 profiles', () => cases.backToBack(fleets.wide));
const largest = await step('the largest store', () => cases.backToBack(fleets.largest));
const cached = await step('cached scrapes', () => cases.cached(fleets.field));
const memory = await step('memory over 10,000 scrapes', () => cases.memoryMib(fleets.field));
const paced = await step('a scrape every 15 s, for 2 minutes', () => cases.paced(fleets.field));
const collectors = ['store', 'cron', 'skills', 'holders', 'pages', 'integrity'];
const [onField, onLargest] = await step('first samples', () =>
  [fleets.field, fleets.largest].map((root) => cases.firstSampleSeconds(root, collectors)),
);

const ms = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`;
const mib = (value: number): string => `${value.toFixed(0)} MiB`;
const size = (root: string): string => formatBytes(sum(storesOf(root).map((store) => fs.statSync(store).size)));

function printTable(headings: string[], rows: string[][]): void {
  console.log(
    ['', ...[headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`)].join('\n'),
  );
}

function target(name: string, value: number, bound: 'at least' | 'at most', limit: number, show = times): string[] {
  const holds = bound === 'at least' ? value >= limit : value <= limit;
  if (!holds) process.exitCode = 1;
  return [name, show(value), `${bound} ${show(limit).replace('.00', '')}`, holds ? 'yes' : 'NO'];
}

const growth = (larger: typeof short, kind: 'idle' | 'busy'): number =>
  larger[kind].milliseconds / short[kind].milliseconds;

console.log(`${cpus().length} cores of ${cpus()[0]?.model ?? ''}, Linux ${release()}, Node ${process.versions.node}.`);
console.log(
  `The field fleet has ${size(fleets.field)} and ${formatCount(field.series)} series, and the largest store ${size(fleets.largest)}.`,
);
console.log(`The baseline takes ${ms(baseline)}, and start-up ${ms(start)}. The fleets are kept in ${BENCH_FOLDER}.`);
printTable(
  ['Case', 'Measured', 'Target', 'Holds'],
  [
    target('Nothing changed: faster than the baseline', baseline / field.idle.milliseconds, 'at least', 50),
    target('Nothing changed: SQLite connections opened', opens, 'at most', 0, String),
    target('Three stores changed: faster than the baseline', baseline / field.busy.milliseconds, 'at least', 20),
    target('Start to a first complete sample, in baselines', start / baseline, 'at most', 2.5),
    target('Memory of all processes, at its peak', memory.peak, 'at most', 150, mib),
    target(
      `Memory late in 10,000 scrapes, over ${mib(memory.early)} early on`,
      memory.late / memory.early,
      'at most',
      1.1,
    ),
    target('Stores ten times larger: an idle scrape', growth(tenfold, 'idle'), 'at most', 1.2),
    target('Stores ten times larger: a busy scrape', growth(tenfold, 'busy'), 'at most', 4),
    target('Ten times the profiles: an idle scrape', growth(wide, 'idle'), 'at most', 10),
    target('Ten times the profiles: a busy scrape', growth(wide, 'busy'), 'at most', 10),
    target('Ten times the profiles: memory', wide.mib / short.mib, 'at most', 10),
  ],
);
printTable(
  ['A scrape', 'Median time', 'CPU, all processes', 'Bytes read'],
  Object.entries({
    'Field fleet, nothing changed': field.idle,
    'Field fleet, three stores changed': field.busy,
    'The same, every 15 s, with background work': paced,
    'Field fleet, from the cache': cached.ours,
    'The same series from node_exporter': cached.nodeExporter,
    'Largest store, nothing changed': largest.idle,
    'Largest store, changed': largest.busy,
    '150 profiles, nothing changed': wide.idle,
  }).map(([name, cost]) => [name, ms(cost.milliseconds), ms(cost.cpuMs), formatBytes(cost.readBytes)]),
);
printTable(
  ['A first sample by', 'Field fleet', 'Largest store'],
  collectors.map((name, row) => [
    `\`${name}\``,
    ...[onField, onLargest].map((seconds) => `${seconds?.[row]?.toFixed(2) ?? ''} s`),
  ]),
);
