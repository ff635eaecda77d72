import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus, release } from 'node:os';
import { formatBytes, formatCount } from '../src/system/format.js';
import { sum } from '../src/system/values.js';
import * as cases from './cases.js';
import { BENCH_FOLDER, prepareFleets, storesOf } from './fleets.js';
import { faster, mib, ms, printTable, printTargets, row, within } from './tables.js';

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

const size = (root: string): string => formatBytes(sum(storesOf(root).map((store) => fs.statSync(store).size)));

const SECTIONS: Record<string, () => void | Promise<void>> = {
  async targets() {
    const { start, idle, busy, spending, mib: settled } = await cases.againstBaseline(fleets.field);
    const opens = await cases.idleSqliteOpens(fleets.field);
    printTargets([
      faster('Nothing changed, against the baseline', idle, 60),
      row('Nothing changed: SQLite connections opened', '', String(opens), '0', opens === 0),
      faster('Three stores changed, against the baseline', busy, 25),
      faster('The same, with a model call recorded in each', spending),
      within('Start to a first complete sample, against the baseline', start, 2.5),
      row('Memory of all processes, settled', '', mib(settled), '100 MiB or less', settled <= 100),
    ]);
  },
  async scale() {
    const tenfold = await cases.againstSmaller(fleets.tenfold, fleets.short);
    const wide = await cases.againstSmaller(fleets.wide, fleets.short);
    printTargets([
      within('Stores ten times larger: an idle scrape', tenfold.idle, 1.2),
      within('Stores ten times larger: a busy scrape', tenfold.busy, 4),
      within('150 profiles against 15: an idle scrape', wide.idle, 10),
      within('150 profiles against 15: a busy scrape', wide.busy, 10),
      within('150 profiles against 15: memory', wide.mib, 10, mib),
    ]);
  },
  async memory() {
    const { peak, middle, late } = await cases.memoryMib(fleets.field);
    printTargets([
      row('Memory at its peak, in 10,000 scrapes back to back', '', mib(peak), '150 MiB or less', peak <= 150),
      within('Memory late in that run, against its middle', { measured: late, reference: middle }, 1.1, mib),
    ]);
  },
  async costs() {
    const [field, largest] = [await cases.costs(fleets.field), await cases.costs(fleets.largest)];
    const cached = await cases.cached(fleets.field);
    printTable(
      ['A scrape', 'Median time', 'CPU, all processes', 'Bytes read'],
      Object.entries({
        [`Field fleet (${formatCount(field.series)} series), nothing changed`]: field.idle,
        'Field fleet, three stores changed': field.busy,
        'The same, every 15 s, with background work': await cases.paced(fleets.field),
        'Field fleet, from the cache': cached.ours,
        'The same series from node_exporter': cached.nodeExporter,
        'Largest store, nothing changed': largest.idle,
        'Largest store, changed': largest.busy,
      }).map(([name, cost]) => [name, ms(cost.milliseconds), ms(cost.cpuMs), formatBytes(cost.readBytes)]),
    );
  },
  first() {
    const collectors = ['store', 'usage', 'cron', 'skills', 'disk', 'holders', 'pages', 'integrity'];
    const columns = [fleets.field, fleets.largest].map((root) => cases.firstSampleSeconds(root, collectors));
    printTable(
      ['A first sample by', 'Field fleet', 'Largest store'],
      collectors.map((name, at) => [`\`${name}\``, ...columns.map((seconds) => `${seconds[at]?.toFixed(2) ?? ''} s`)]),
    );
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (!chosen.every((name) => name in SECTIONS)) {
  console.error(`Usage: npm run bench -- [${Object.keys(SECTIONS).join('] [')}]`);
  process.exit(1);
}
console.log(`${cpus().length} cores of ${cpus()[0]?.model ?? ''}, Linux ${release()}, Node ${process.versions.node}.`);
console.log(`The field fleet has ${size(fleets.field)}, and the largest store ${size(fleets.largest)}.`);
console.log(`The fleets are kept in ${BENCH_FOLDER}.`);
for (const name of chosen) {
  console.error(`Measuring ${name}`);
  await SECTIONS[name]?.();
}
