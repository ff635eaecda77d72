import type { Connection } from '../../sqlite/driver.js';

export const DELIVERY_STATES = ['pending', 'attempting', 'delivered', 'failed', 'abandoned'] as const;

/** The gateway's delivery ledger, with a row for each reply. Hermes keeps about 500 rows, for at most 7 days. */
export interface Deliveries {
  counts: Record<string, number>;
  /** When a reply last became `failed` or `abandoned`, of those that still are. */
  lastFailureAt: number | undefined;
}

/** One pass with no sort. The ledger also holds each reply's text, which is never selected. */
const SQL = `
  SELECT max(updated_at) FILTER (WHERE state IN ('failed', 'abandoned') AND updated_at < 9e999),
    ${DELIVERY_STATES.map((state) => `count(*) FILTER (WHERE state = '${state}')`).join(', ')}
  FROM delivery_obligations`;

export function readDeliveries(connection: Connection): Deliveries {
  const [lastFailureAt, ...counts] = connection.prepare<[], (number | null)[]>(SQL).raw().get() ?? [];
  return {
    counts: Object.fromEntries(DELIVERY_STATES.map((state, position) => [state, counts[position] ?? 0])),
    lastFailureAt: lastFailureAt ?? undefined,
  };
}
