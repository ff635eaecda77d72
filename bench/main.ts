import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus, release } from 'node:os';
import { formatBytes, formatCount } from '../src/output/format.js';
import { sum } from '../src/system/values.js';
import * as cases from './cases.js';
import { BENCH_FOLDER, prepareFleets, storesOf } from './fleets.js';
import type { Pair } from './timing.js';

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

const { start, idle, busy } = await step('against the baseline', () => cases.againstBaseline(fleets.field));
const opens = await step('what an idle scrape opens', () => cases.idleSqliteOpens(fleets.field));
const tenfold = await step('stores ten times larger', () => cases.againstSmaller(fleets.tenfold, fleets.short));
const wide = await step('150 profiles', () => cases.againstSmaller(fleets.wide, fleets.short));
const field = await step('the field fleet', () => cases.backToBack(fleets.field));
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

function row(name: string, figures: string, result: string, target: string, holds: boolean): string[] {
  if (!holds) process.exitCode = 1;
  return [name, figures, result, target, holds ? 'yes' : 'NO'];
}

function faster(name: string, { measured, reference }: Pair, least: number): string[] {
  const ratio = reference / measured;
  return row(
    name,
    `${ms(measured)} against ${ms(reference)}`,
    `${times(ratio)} faster`,
    `${least}× or more`,
    ratio >= least,
  );
}

function within(name: string, { measured, reference }: Pair, most: number, unit = ms): string[] {
  const ratio = measured / reference;
  return row(name, `${unit(measured)} against ${unit(reference)}`, times(ratio), `${most}× or less`, ratio <= most);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model ?? ''}, Linux ${release()}, Node ${process.versions.node}.`);
console.log(
  `The field fleet has ${size(fleets.field)} and ${formatCount(field.series)} series, and the largest store ${size(fleets.largest)}.`,
);
console.log(`The fleets are kept in ${BENCH_FOLDER}.`);
printTable(
  ['Case', 'Figures', 'Result', 'Target', 'Holds'],
  [
    faster('Nothing changed, against the baseline', idle, 50),
    row('Nothing changed: SQLite connections opened', '', String(opens), '0', opens === 0),
    faster('Three stores changed, against the baseline', busy, 20),
    within('Start to a first complete sample, against the baseline', start, 2.5),
    row('Memory of all processes, at its peak', '', mib(memory.peak), '150 MiB or less', memory.peak <= 150),
    within(
      'Memory late in 10,000 scrapes, against early',
      { measured: memory.late, reference: memory.early },
      1.1,
      mib,
    ),
    within('Stores ten times larger: an idle scrape', tenfold.idle, 1.2),
    within('Stores ten times larger: a busy scrape', tenfold.busy, 4),
    within('150 profiles against 15: an idle scrape', wide.idle, 10),
    within('150 profiles against 15: a busy scrape', wide.busy, 10),
    within('150 profiles against 15: memory', wide.mib, 10, mib),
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
  }).map(([name, cost]) => [name, ms(cost.milliseconds), ms(cost.cpuMs), formatBytes(cost.readBytes)]),
);
printTable(
  ['A first sample by', 'Field fleet', 'Largest store'],
  collectors.map((name, position) => [
    `\`${name}\``,
    ...[onField, onLargest].map((seconds) => `${seconds?.[position]?.toFixed(2) ?? ''} s`),
  ]),
);
