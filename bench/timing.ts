export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export async function medianOf(runs: number, measure: () => Promise<number>): Promise<number> {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return median(values);
}
