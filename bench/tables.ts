export const ms = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
export const mib = (value: number): string => `${value.toFixed(value < 100 ? 1 : 0)} MiB`;
const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;

export function printTable(headings: string[], rows: string[][]): void {
  console.log(
    ['', ...[headings, headings.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`)].join('\n'),
  );
}

export function row(name: string, figures: string, result: string, target: string, holds: boolean): string[] {
  return [name, figures, result, `${target}${holds ? '' : ', missed'}`];
}

export function less(name: string, ours: number, theirs: number, least: number): string[] {
  return row(
    name,
    `${ms(ours)} against ${ms(theirs)}`,
    `${times(theirs / ours)} less`,
    `${least}×`,
    theirs / ours >= least,
  );
}

export function within(name: string, ours: number, theirs: number, most: number, unit = ms): string[] {
  return row(name, `${unit(ours)} against ${unit(theirs)}`, times(ours / theirs), `${most}×`, ours / theirs <= most);
}
