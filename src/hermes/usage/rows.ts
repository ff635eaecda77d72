import { COLUMNS, FIELDS, tokensOf, type Amounts } from './amounts.js';
import { columnOrNull } from './schema.js';

const MAX_MODEL_LENGTH = 100;

/** Rows of `sessions` and of the usage table are both read with these columns first. */
export function spendColumns(columns: string[]): string {
  const column = (name: string): string => columnOrNull(columns, name);
  // The status is that of the latest call only, and auxiliary calls have none, so any cost at all shows a price too.
  const hasPrice = `${column('cost_status')} IN ('estimated', 'actual', 'included')
    OR ${column('billing_mode')} = 'subscription_included'`;
  return [...FIELDS.map((field) => column(COLUMNS[field])), hasPrice, column('model')].join();
}

/** Where a query's own columns begin. */
export const AFTER_SPEND = FIELDS.length + 2;

export function amountsIn(row: unknown[]): Amounts {
  const amounts = {
    input: finite(row[0]),
    output: finite(row[1]),
    cache_read: finite(row[2]),
    cache_write: finite(row[3]),
    calls: finite(row[4]),
    cost: finite(row[5]),
    unpriced: 0,
  };
  if (amounts.cost === 0 && !row[6]) amounts.unpriced = tokensOf(amounts);
  return amounts;
}

export function modelIn(row: unknown[]): string {
  const model = row[7];
  return typeof model === 'string' && model ? model.slice(0, MAX_MODEL_LENGTH) : 'unknown';
}

/** SQLite lets any column hold anything. NULL, text, infinity and negative numbers count as 0. */
export function finite(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < Number.MAX_SAFE_INTEGER ? value : 0;
}
