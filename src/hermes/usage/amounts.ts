export const TOKEN_KINDS = ['input', 'output', 'cache_read', 'cache_write'] as const;

/** What Hermes records, under the same column names for a session and for a usage row. */
export const COLUMNS = {
  input: 'input_tokens',
  output: 'output_tokens',
  cache_read: 'cache_read_tokens',
  cache_write: 'cache_write_tokens',
  calls: 'api_call_count',
  cost: 'estimated_cost_usd',
};
export type Field = keyof typeof COLUMNS;
export const FIELDS = Object.keys(COLUMNS) as Field[];

/** `unpriced` is how many of the tokens Hermes had no price for. */
export type Amounts = Record<Field | 'unpriced', number>;

export function noAmounts(): Amounts {
  return { input: 0, output: 0, cache_read: 0, cache_write: 0, calls: 0, cost: 0, unpriced: 0 };
}

/** Changes `total` in place. A `sign` of -1 subtracts. */
export function addAmounts(total: Amounts, more: Amounts, sign = 1): Amounts {
  total.input += sign * more.input;
  total.output += sign * more.output;
  total.cache_read += sign * more.cache_read;
  total.cache_write += sign * more.cache_write;
  total.calls += sign * more.calls;
  total.cost += sign * more.cost;
  total.unpriced += sign * more.unpriced;
  return total;
}

export function difference(later: Amounts, earlier: Amounts): Amounts {
  return addAmounts({ ...later }, earlier, -1);
}

export function tokensOf(amounts: Amounts): number {
  return amounts.input + amounts.output + amounts.cache_read + amounts.cache_write;
}

export function isNothing(amounts: Amounts): boolean {
  return FIELDS.every((field) => amounts[field] === 0);
}
