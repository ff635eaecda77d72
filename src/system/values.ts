/** Loose readers for parsed JSON and YAML: Hermes tolerates almost any shape, so we do. */

export type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function asMapping(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}

/** A lone value stands for a list of one. */
export function asList(value: unknown): unknown[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** Trimmed, and undefined when blank. */
export function asText(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;
}

export function asTexts(value: unknown): string[] {
  return [...new Set(asList(value).flatMap((item) => asText(item) ?? []))];
}

/** Takes a number written as text too. */
export function asNumber(value: unknown): number | undefined {
  const number = Number(asText(value));
  return Number.isFinite(number) ? number : undefined;
}

/** ISO 8601 as epoch seconds. A time with no offset is local. */
export function asTime(value: unknown): number | undefined {
  if (typeof value !== 'string' || !/^\d{4}-\d\d-\d\d/.test(value)) return undefined;
  return asNumber(Date.parse(value.length === 10 ? `${value}T00:00` : value) / 1000);
}

/** Python's truth: empty lists and mappings are false. */
export function isTruthy(value: unknown): boolean {
  return Array.isArray(value) || isMapping(value) ? Object.keys(value).length > 0 : Boolean(value);
}

export function sum(numbers: Iterable<number>): number {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

export const MAX_NESTING = 100;

/** Whether JSON text nests past the limit. Parsing takes some 600 bytes of memory for each level. */
export function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let position = 0; position < json.length && depth <= MAX_NESTING; position++) {
    const character = json[position];
    if (character === '\\') position++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === '[' || character === '{')) depth++;
    else if (!inString && (character === ']' || character === '}')) depth--;
  }
  return depth > MAX_NESTING;
}

export function groupBy<T, Key>(items: readonly T[], key: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const name = key(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

/** The least value that this percent of them do not exceed. Each comes with how often it occurs. */
export function percentileOf(
  counted: (readonly [value: number, times: number])[],
  percent: number,
): number | undefined {
  let left = (percent * sum(counted.map(([, times]) => times))) / 100;
  return counted.toSorted(([a], [b]) => a - b).find(([, times]) => (left -= times) <= 0)?.[0];
}
