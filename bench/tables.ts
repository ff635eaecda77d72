import type { Pair } from './timing.js';

export const ms = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`;
export const mib = (value: number): string => `${value.toFixed(0)} MiB`;

export function printTable(headings: string[], rows: string[][]): void {
  console.log(
    ['', ...[headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`)].join('\n'),
  );
}

export function row(name: string, figures: string, result: string, target: string, holds: boolean): string[] {
  if (!holds) process.exitCode = 1;
  return [name, figures, result, target, holds ? 'yes' : 'NO'];
}

/** With no `least`, the row has no target. */
export function faster(name: string, { measured, reference }: Pair, least?: number): string[] {
  const ratio = reference / measured;
  const cells = [name, `${ms(measured)} against ${ms(reference)}`, `${times(ratio)} faster`] as const;
  return least === undefined ? [...cells, '', ''] : row(...cells, `${least}× or more`, ratio >= least);
}

export function within(name: string, { measured, reference }: Pair, most: number, unit = ms): string[] {
  const ratio = measured / reference;
  return row(name, `${unit(measured)} against ${unit(reference)}`, times(ratio), `${most}× or less`, ratio <= most);
}

export function printTargets(rows: string[][]): void {
  printTable(['Case', 'Figures', 'Result', 'Target', 'Holds'], rows);
}
