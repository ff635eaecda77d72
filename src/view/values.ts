import type { Unit, Value } from '../audit/figure.js';
import { UNITS } from '../system/units.js';
import { formatAge, UNKNOWN } from '../system/format.js';

/** Figures, changes and lists in words. */

export function formatValue(value: Value | null | undefined, unit: Unit, now: number): string {
  if (value === null || value === undefined) return UNKNOWN;
  if (typeof value === 'string' || unit === 'text') return String(value);
  return unit === 'time' ? formatMoment(value, now) : UNITS[unit].format(value);
}

/** Undefined where it is too small to show, and for a time, whose change says nothing. */
export function formatChange(change: number, unit: Unit): string | undefined {
  if (unit === 'text' || unit === 'time' || unit === 'seconds') return undefined;
  const size = Math.abs(change);
  const points = { ratio: 100 * size, percent: size }[unit as string];
  const text = points === undefined ? UNITS[unit].format(size) : `${points.toFixed(1)} pt`;
  return /[1-9]/.test(text) && !text.startsWith('<') ? `${change < 0 ? '-' : '+'}${text}` : undefined;
}

/** Tokens with no price are not free, so their cost is never "$0.00", and a cost that lacks some has a plus. */
export function formatCost(cost: number, unpricedTokens: number): string {
  if (unpricedTokens === 0) return UNITS.usd.format(cost);
  return cost === 0 ? 'unpriced' : `${UNITS.usd.format(cost)}+`;
}

export function formatMoment(time: number, now: number): string {
  return time > now + 1 ? `in ${formatAge(time - now)}` : `${formatAge(now - time)} ago`;
}

/** "$3.00", or where the two are apart "$3.00 to $403.00". */
export function formatBounds(least: Value | null | undefined, most: Value | null | undefined, inWords = false): string {
  if (typeof least !== 'number' || typeof most !== 'number') return UNKNOWN;
  const [low, high] = [least, most].map(UNITS.usd.format) as [string, string];
  if (most - least <= 0.01 * Math.max(1, least)) return least > 0 ? low : high;
  if (least === 0) return `at most ${high}`;
  return inWords ? `at least ${low}, at most ${high}` : `${low} to ${high}`;
}
