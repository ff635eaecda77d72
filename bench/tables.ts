export const ms = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
export const mib = (value: number): string => `${value.toFixed(value < 100 ? 1 : 0)} MiB`;
const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 1 : 0)}×`;

/** A case, its cost, and how that compares with something else. */
export type Row = [name: string, cost: string, compared?: string];

export function printRows(rows: Row[]): void {
  for (const [name, cost, compared = ''] of rows) console.log(`| ${name} | ${cost} | ${compared} |`);
}

export function against(name: string, ours: number, theirs: number, peer: string): Row {
  const ratio = ours < theirs ? `${times(theirs / ours)} less than` : times(ours / theirs);
  return [name, ms(ours), `${ratio} ${peer} (${ms(theirs)})`];
}
