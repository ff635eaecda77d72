import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import type { Audit } from '../src/audit/audit.js';
import { FIGURES, keysOf } from '../src/audit/figures.js';
import { History } from '../src/history/history.js';
import { DAY, HOUR } from '../src/system/time.js';
import { ENVIRONMENT, exporter } from './servers.js';

/** Gives a fleet the history that a server leaves after a year, in which no two points are alike. Returns its file. */
export function yearOfHistory(root: string): string {
  const file = `${root}.year.db`;
  fs.rmSync(file, { force: true });
  const [program = '', ...args] = exporter(root, 'report', '--json', `--history.file=${file}`);
  const { profiles, generated_at: now } = JSON.parse(
    execFileSync(program, args, { env: ENVIRONMENT, maxBuffer: 2 ** 28 }).toString(),
  ) as Audit;
  new History(file).transact((tables) => {
    const owner = tables.owner(root, fs.realpathSync(root));
    for (const row of profiles) {
      for (let age = 365 * DAY; age > 0; age -= age > 8 * DAY ? DAY : HOUR) {
        const scaled = (value: number): number =>
          (Number.isInteger(value) ? Math.round : Number)(value * (1 - age / (400 * DAY)));
        const figures = keysOf(FIGURES).map((key) => [
          key,
          typeof row[key] === 'number' ? scaled(row[key]) : (row[key] ?? undefined),
        ]);
        tables.addPoint(owner, row.profile, { at: now - age, value: Object.fromEntries(figures) as object });
      }
    }
  });
  return file;
}
