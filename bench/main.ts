import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIB } from '../src/system/files.js';
import { sum } from '../src/system/values.js';
import { BENCH_FOLDER, fleet } from './fleets.js';
import { yearOfHistory } from './history.js';
import { handAudit, tokscaleOn } from './peers.js';
import {
  ENVIRONMENT,
  exporter,
  historyOf,
  MAIN,
  NODE,
  noChange,
  scrapes,
  withServer,
  withWriters,
  type Change,
} from './servers.js';
import { less, mib, ms, printTable, row, within } from './tables.js';
import { costOf, inTurns, median, mibOf, type Cost } from './usage.js';

/** Prints the tables of docs/performance.md. */

const HEADINGS = ['Case', 'Figures', 'Result', 'Target'];
const NO_INTEGRITY = '--no-collector.integrity';

const run = (command: string[], times?: number) => (): Cost => costOf([command], ENVIRONMENT, times);
const mean = (costs: Cost[]): number => sum(costs.map(({ cpuMs }) => cpuMs)) / costs.length;

/** The first scrapes 2 s apart, and from a minute after the start five minutes of them 15 s apart. */
function inService(root: string, change: Change): Promise<{ first: Cost; later: Cost[]; pss: number; rss: number }> {
  const minute = sleep(60_000);
  return withServer(exporter(root), async (server) => {
    const first = median(await scrapes(server, change, 21, 2000));
    await minute;
    const later = await scrapes(server, change, 20, 15_000);
    return { first, later, pss: mibOf(server.pid, 'Pss'), rss: mibOf(server.pid, 'Rss') };
  });
}

const SECTIONS: Record<string, () => void | Promise<void>> = {
  async server() {
    const root = fleet('field');
    // So that the day's integrity check is behind it.
    run(exporter(root, 'report'))();
    const { audit } = inTurns({ audit: () => handAudit(root) });
    const [idle, busy] = await withWriters(
      root,
      async (change) => [await inService(root, noChange), await inService(root, change)] as const,
    );
    const pss = Math.max(idle.pss, busy.pss);
    const rss = Math.max(idle.rss, busy.rss);
    printTable(HEADINGS, [
      less('CPU per scrape, nothing changed', mean(idle.later), audit.cpuMs, 25),
      less('CPU per scrape, three large stores appended to', mean(busy.later), audit.cpuMs, 10),
      less('Median CPU of the first scrapes, 2 s apart: idle', idle.first.cpuMs, audit.cpuMs, 40),
      less('The same, busy', busy.first.cpuMs, audit.cpuMs, 15),
      less('The wait for a scrape: idle', median(idle.later).waitMs, audit.waitMs, 30),
      less('The same, busy', median(busy.later).waitMs, audit.waitMs, 8),
      row('Memory', `summed RSS ${mib(rss)}`, mib(pss), '100 MiB', pss <= 100),
    ]);
  },

  commands() {
    const field = fleet('field');
    const small = fleet('small');
    const sessions = fleet('sessions');
    const notify = exporter(field, 'notify', '--notify.command=cat');
    const { audit } = inTurns({ audit: () => handAudit(field) });
    run(exporter(field, 'report'))();
    const costs = inTurns({
      report: run(exporter(field, 'report')),
      notify: run(notify),
      node: run([NODE, '-e', ''], 5),
      version: run([NODE, MAIN, '--version'], 5),
      small: run(exporter(small, 'report')),
      tokscale: tokscaleOn(sessions),
      first() {
        fs.rmSync(historyOf(sessions), { force: true });
        return run(exporter(sessions, 'report', NO_INTEGRITY))();
      },
      next: run(exporter(sessions, 'report', NO_INTEGRITY)),
    });
    printTable(HEADINGS, [
      within('`report` again on the unchanged field fleet: the wait', costs.report.waitMs, audit.waitMs, 1),
      within('`notify` likewise', costs.notify.waitMs, audit.waitMs, 1),
      within('`report` on a small home, against a bare Node', costs.small.waitMs, costs.node.waitMs, 6),
      within('`--version` likewise', costs.version.waitMs, costs.node.waitMs, 2.5),
      within(
        'CPU of a first `report` on 50,000 sessions, against tokscale',
        costs.first.cpuMs,
        costs.tokscale.cpuMs,
        2,
      ),
      within('CPU of the next', costs.next.cpuMs, costs.tokscale.cpuMs, 1),
    ]);
  },

  async history() {
    const rows: string[][] = [];
    for (const [name, scale] of [
      ['short', 1],
      ['wide', 10],
    ] as const) {
      const root = fleet(name);
      const file = yearOfHistory(root);
      const profiles = `${15 * scale} profiles`;
      const size = fs.statSync(file).size / MIB;
      const { year, fresh } = inTurns(
        { year: run(exporter(root, 'report', `--history.file=${file}`)), fresh: run(exporter(root, 'report')) },
        11,
      );
      const page = await withServer(exporter(root, `--history.file=${file}`), async (server) => {
        const waits: Cost[] = [];
        // Each page is of a new sample, which must be judged and stored first.
        while (waits.length < 11) {
          await scrapes(server, noChange, 1, 2100);
          waits.push({ ...(await server.get('/')), cpuMs: 0 });
        }
        return median(waits).waitMs;
      });
      const added = year.waitMs - fresh.waitMs;
      const { csv } = inTurns({ csv: run(exporter(root, 'history', '--format=csv', `--history.file=${file}`)) }, 3);
      rows.push(
        row(`A year of history, ${profiles}`, '', mib(size), `${25 * scale} MiB`, size < 25 * scale),
        row(
          'What it adds to a `report`',
          `${ms(year.waitMs)} against ${ms(fresh.waitMs)}`,
          ms(added),
          `${50 * scale} ms`,
          added < 50 * scale,
        ),
        row('The fleet page with it', '', ms(page), '200 ms', page < 200),
        ['`history --format csv`', '', ms(csv.waitMs), ''],
      );
    }
    printTable(HEADINGS, rows);
  },

  async answers() {
    const root = fleet('million');
    const off = ['answers', 'days', 'kanban'].map((name) => `--no-collector.${name}`);
    const command = (...flags: string[]): string[] =>
      exporter(root, NO_INTEGRITY, '--no-collector.pages', '--no-history', ...flags);
    const costs: Cost[][] = [[], []];
    await withWriters(root, (change) =>
      withServer(command(), (all) =>
        withServer(command(...off), async (fewer) => {
          for (let round = 0; round < 30; round++)
            costs[round % 2]?.push(...(await scrapes(round % 2 ? fewer : all, change, 2, 1000)));
        }),
      ),
    );
    const [ours = NaN, theirs = NaN] = costs.map((own) => median(own).cpuMs);
    printTable(HEADINGS, [
      within(
        'A busy scrape of a million messages and a full log, against one without `answers`, `days` and `kanban`',
        ours,
        theirs,
        1.1,
      ),
    ]);
  },

  /** Every command and route, on a small home and at ten times the field's rows and profiles. */
  async scale() {
    const routes = ['/metrics', '/', '/profile?profile=default', '/report.json', '/runbooks'];
    const columns: number[][] = [];
    for (const root of [fleet('small'), fleet('tenfold'), fleet('wide')]) {
      const commands = ['once', 'report', 'history', 'explain'].map(
        (name) => inTurns({ own: run(exporter(root, name)) }, 3).own.waitMs,
      );
      const waits = await withServer(exporter(root), async (server) => {
        await scrapes(server, noChange, 3, 2000);
        const own: number[] = [];
        for (const route of routes) {
          const costs: Cost[] = [];
          while (costs.length < 3) costs.push({ ...(await sleep(500).then(() => server.get(route))), cpuMs: 0 });
          own.push(Math.max(...costs.map(({ waitMs }) => waitMs)));
        }
        return own;
      });
      columns.push([...commands, ...waits]);
    }
    printTable(
      ['The wait for', 'A small home', 'Ten times the rows', '150 profiles'],
      ['once', 'report', 'history', 'explain', ...routes].map((name, at) => [
        `\`${name}\``,
        ...columns.map((waits) => ms(waits[at] ?? NaN)),
      ]),
    );
  },

  /** What is paid once a day. */
  integrity() {
    const root = fleet('field');
    const { cpuMs } = run(exporter(root, 'report', '--collector.integrity'))();
    printTable(
      ['Once a day', 'CPU'],
      [['A `report` that checks the integrity of the field fleet', `${(cpuMs / 1000).toFixed(0)} s`]],
    );
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (!chosen.every((name) => name in SECTIONS) || spawnSync('sqlite3', ['--version']).error) {
  console.error(`Usage: npm run bench -- [${Object.keys(SECTIONS).join('] [')}]\nIt needs Linux and sqlite3.`);
  process.exit(1);
}
// Through `exit`, so that the servers are stopped.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
fs.mkdirSync(BENCH_FOLDER, { recursive: true });
fs.copyFileSync(process.execPath, NODE);
console.log(`Node ${process.version}, on ${cpus().length} cores of ${cpus()[0]?.model ?? 'an unknown kind'}`);
for (const name of chosen) await SECTIONS[name]?.();
