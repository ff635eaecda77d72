export type Measure = () => Promise<number>;

/** The medians of two measures. */
export interface Pair {
  measured: number;
  reference: number;
}

const ROUNDS = 9;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** Takes turns, since a shared machine's speed drifts by more than the differences that we look for. */
export async function compare(measure: Measure, reference: Measure): Promise<Pair> {
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push({ reference: await reference(), measured: await measure() });
  return {
    measured: median(rounds.map((round) => round.measured)),
    reference: median(rounds.map((round) => round.reference)),
  };
}
