import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { MIB } from '../src/system/files.js';
import { sum } from '../src/system/values.js';
import { BENCH_FOLDER, fleet } from './fleets.js';
import { yearOfHistory } from './history.js';
import { fillLogs } from './logs.js';
import { handAudit, tokscaleOn } from './peers.js';
import {
  ENVIRONMENT,
  exporter,
  historyOf,
  NODE,
  noChange,
  scrapes,
  withServer,
  withWriters,
  type Change,
} from './servers.js';
import { against, mib, ms, printRows, type Row } from './tables.js';
import { costOf, cpuMsOf, inTurns, median, mibOf, type Cost } from './usage.js';

/** Prints the table of docs/performance.md. */

const AUDIT = 'the hand audit';
const NOTIFIER_MINUTES = 20;
const NO_INTEGRITY = '--no-collector.integrity';

const run = (command: string[], times?: number) => (): Cost => costOf([command], ENVIRONMENT, times);
const mean = (costs: Cost[]): number => sum(costs.map(({ cpuMs }) => cpuMs)) / costs.length;

/** After a minute of scrapes 2 s apart, five minutes of them 15 s apart. */
function inService(root: string, change: Change): Promise<{ costs: Cost[]; memory: number }> {
  return withServer(exporter(root), async (server) => {
    await scrapes(server, change, 30, 2000);
    return { costs: await scrapes(server, change, 20, 15_000), memory: mibOf(server.pid) };
  });
}

/** The field fleet, with the day's integrity check behind it, and what the hand audit of it costs. */
function checkedField(): { root: string; audit: Cost } {
  const root = fleet('field');
  run(exporter(root, 'report'))();
  return { root, ...inTurns({ audit: () => handAudit(root) }) };
}

const SECTIONS: Record<string, () => Row[] | Promise<Row[]>> = {
  async server() {
    const { root, audit } = checkedField();
    const [idle, busy] = await withWriters(
      root,
      async (change) => [await inService(root, noChange), await inService(root, change)] as const,
    );
    return [
      against('CPU per scrape, idle', mean(idle.costs), audit.cpuMs, AUDIT),
      against('CPU per scrape, busy', mean(busy.costs), audit.cpuMs, AUDIT),
      against('The wait for a scrape, idle', median(idle.costs).waitMs, audit.waitMs, AUDIT),
      against('The wait for a scrape, busy', median(busy.costs).waitMs, audit.waitMs, AUDIT),
      ['Memory of a server and its children', mib(Math.max(idle.memory, busy.memory))],
    ];
  },

  async notifier() {
    const { root, audit } = checkedField();
    const perMinute = await withServer(exporter(root, '--notify.command=cat'), async ({ pid }) => {
      await sleep(90_000);
      const before = cpuMsOf(pid);
      await sleep(60_000 * NOTIFIER_MINUTES);
      return (cpuMsOf(pid) - before) / NOTIFIER_MINUTES;
    });
    return [against('CPU per minute with a notifier and no scraper', perMinute, audit.cpuMs, AUDIT)];
  },

  commands() {
    const { root, audit } = checkedField();
    const small = fleet('small');
    const sessions = fleet('sessions');
    const costs = inTurns({
      report: run(exporter(root, 'report')),
      notify: run(exporter(root, 'notify', '--notify.command=cat')),
      node: run([NODE, '-e', ''], 5),
      small: run(exporter(small, 'report')),
      tokscale: tokscaleOn(sessions),
      first() {
        fs.rmSync(historyOf(sessions), { force: true });
        return run(exporter(sessions, 'report', NO_INTEGRITY))();
      },
      next: run(exporter(sessions, 'report', NO_INTEGRITY)),
    });
    return [
      against('The wait for `report` again', costs.report.waitMs, audit.waitMs, AUDIT),
      against('The wait for `notify` again', costs.notify.waitMs, audit.waitMs, AUDIT),
      against('The wait for `report` on a small home', costs.small.waitMs, costs.node.waitMs, 'a bare Node'),
      against('CPU of a first `report` on 50,000 sessions', costs.first.cpuMs, costs.tokscale.cpuMs, 'tokscale'),
      against('CPU of the next', costs.next.cpuMs, costs.tokscale.cpuMs, 'tokscale'),
    ];
  },

  integrity() {
    const { cpuMs } = run(exporter(fleet('field'), 'report', '--collector.integrity'))();
    return [['CPU of the daily integrity check', `${(cpuMs / 1000).toFixed(0)} s`]];
  },

  /** Busy scrapes of one very large store. */
  async stores() {
    const rows: Row[] = [];
    for (const [name, what] of [
      ['million', 'a million messages and a full log'],
      ['sessions', '50,000 sessions'],
    ] as const) {
      const root = fleet(name);
      const command = exporter(root, NO_INTEGRITY, '--no-collector.pages', '--no-history');
      const costs = await withWriters(root, (change) => withServer(command, (one) => scrapes(one, change, 21, 1000)));
      rows.push([`CPU per busy scrape of ${what}`, ms(median(costs).cpuMs)]);
    }
    return rows;
  },

  async logs() {
    const root = fleet('logged');
    fs.rmSync(`${root}/logs`, { recursive: true, force: true });
    const fill: Change = () => (fillLogs(root), 0);
    const costs = await withServer(exporter(root), async (server) => {
      const costOfScrape = async (change: Change): Promise<string> => ms(mean(await scrapes(server, change, 20, 1000)));
      await scrapes(server, noChange, 30, 500);
      return [await costOfScrape(noChange), await costOfScrape(fill), await costOfScrape(noChange)];
    });
    return [['CPU per scrape of one profile: no logs / 10 MiB of new lines / those logs, quiet', costs.join(' / ')]];
  },

  async history() {
    const columns: string[][] = [];
    for (const root of [fleet('short'), fleet('wide')]) {
      const file = yearOfHistory(root);
      const size = fs.statSync(file).size / MIB;
      const withYear = (...words: string[]): string[] => exporter(root, ...words, `--history.file=${file}`);
      const { report, csv } = inTurns(
        { report: run(withYear('report')), csv: run(withYear('history', '--format=csv')) },
        3,
      );
      const page = await withServer(withYear(), async (server) => {
        const waits: Cost[] = [];
        // Each page is of a new sample, which must be judged and stored first.
        while (waits.length < 7) {
          await scrapes(server, noChange, 1, 2100);
          waits.push({ ...(await server.get('/')), cpuMs: 0 });
        }
        return median(waits);
      });
      columns.push([mib(size), ...[report, page, csv].map(({ waitMs }) => ms(waitMs))]);
    }
    const names = [
      'A year of history: 15 / 150 profiles',
      '`report` with it',
      '`/` with it',
      '`history --format csv` with it',
    ];
    return sideBySide(names, columns);
  },

  /** Every command and route, on a small home and at ten times the field's rows and profiles. */
  async scale() {
    const commands = ['once', 'report', 'history', 'explain'];
    const routes = ['/metrics', '/', '/profile?profile=default', '/report.json', '/runbooks'];
    const columns: string[][] = [];
    for (const root of [fleet('small'), fleet('tenfold'), fleet('wide')]) {
      const waits = commands.map((name) => inTurns({ own: run(exporter(root, name)) }, 3).own.waitMs);
      await withServer(exporter(root), async (server) => {
        await scrapes(server, noChange, 3, 2000);
        for (const route of routes) {
          const own: number[] = [];
          while (own.length < 3) own.push((await sleep(500).then(() => server.get(route))).waitMs);
          waits.push(Math.max(...own));
        }
      });
      columns.push(waits.map(ms));
    }
    const names = [...commands, ...routes].map((name) => `\`${name}\`: small / long / wide`);
    return sideBySide(names, columns);
  },
};

function sideBySide(names: string[], columns: string[][]): Row[] {
  return names.map((name, position) => [name, columns.map((column) => column[position]).join(' / ')]);
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS);
if (!chosen.every((name) => name in SECTIONS) || spawnSync('sqlite3', ['--version']).error) {
  console.error(`Usage: npm run bench -- [${Object.keys(SECTIONS).join('] [')}]\nIt needs Linux and sqlite3.`);
  process.exit(1);
}
// Through `exit`, so that the servers are stopped.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
fs.mkdirSync(BENCH_FOLDER, { recursive: true });
fs.copyFileSync(process.execPath, NODE);
console.log(`Node ${process.version}, on ${cpus().length} cores of ${cpus()[0]?.model ?? 'an unknown kind'}\n`);
printRows([
  ['Case', 'Cost', 'Compared'],
  ['---', '---', '---'],
]);
for (const name of chosen) printRows((await SECTIONS[name]?.()) ?? []);
