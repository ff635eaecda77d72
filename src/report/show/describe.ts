import { sum } from '../../system/values.js';
import type { Audit, ProfileRow } from '../../audit/audit.js';
import { type FigureKey } from '../../audit/figures.js';
import { placeName } from './cells.js';
import { listed } from '../../system/format.js';

/** What the sentences about the fleet share. */

export const NAMES_SHOWN = 3;

export type Describe = (audit: Audit, limit: number) => string | undefined;

export const sentences = (...parts: (string | false | undefined)[]): string | undefined =>
  parts
    .filter(Boolean)
    .map((part) => `${String(part)}.`)
    .join(' ') || undefined;
export const names = (audit: Audit, rows: ProfileRow[], limit: number): string =>
  listed(
    rows.map((row) => placeName(audit, row)),
    limit,
  );

export function largest({ profiles }: Audit, ...keys: FigureKey[]): ProfileRow[] {
  const lead = (a: ProfileRow, b: ProfileRow): number =>
    keys.map((key) => Number(b[key]) - Number(a[key])).find(Boolean) ?? 0;
  return profiles.filter((row) => keys.some((key) => row[key])).sort(lead);
}

/** Where some profiles are unknown, the others still give a lower bound. */
export function atLeast(audit: Audit, key: FigureKey): { value: number; prefix: string } {
  const total = audit.totals[key] ?? null;
  return {
    value: total ?? sum(audit.profiles.map((row) => Number(row[key]))),
    prefix: total === null ? 'At least ' : '',
  };
}
