import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Entry } from './entries.js';
import type { Run } from './sessions.js';
import type { Spender } from './spenders.js';

/** An entry without its keys, which would take longer to write than its values. */
type Values = [
  ...[session: string, model: string, isExcess: boolean, source: string, startedAt: number, run: Run | null],
  ...[firstSeen: number | null, lastSeen: number | null],
  ...[number, number, number, number, number, number, number],
  ...[tasks: Spender[] | null],
];

/** The memo goes between processes with every sample, and few of its entries are looked at, so they travel packed. */
export function pack(entries: Entry[]): Uint8Array {
  const list = entries.map(
    ({ session, model, isExcess, source, startedAt, run, firstSeen, lastSeen, amounts, tasks }) => {
      const { input, output, cache_read, cache_write, calls, cost, unpriced } = amounts;
      // prettier-ignore
      return [
      session, model, isExcess, source, startedAt, run ?? null, firstSeen ?? null, lastSeen ?? null,
      input, output, cache_read, cache_write, calls, cost, unpriced, tasks ?? null,
    ] satisfies Values;
    },
  );
  return deflateRawSync(JSON.stringify(list), { level: 1 });
}

export function unpack(packed: Uint8Array): Entry[] {
  const list = JSON.parse(inflateRawSync(packed).toString()) as Values[];
  return list.map(([session, model, isExcess, source, startedAt, run, firstSeen, lastSeen, ...numbers]) => {
    const [input, output, cache_read, cache_write, calls, cost, unpriced, tasks] = numbers;
    const amounts = { input, output, cache_read, cache_write, calls, cost, unpriced };
    const times = { startedAt, firstSeen: firstSeen ?? undefined, lastSeen: lastSeen ?? undefined };
    return { session, model, isExcess, source, run: run ?? undefined, ...times, amounts, tasks: tasks ?? undefined };
  });
}
