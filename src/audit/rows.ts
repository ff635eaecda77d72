import { sum } from '../system/values.js';
import type { FigureHistory, Figures, Known, ProfileRow, Seen, Totals } from './audit.js';
import type { Figure, Value } from './figure.js';
import { FIGURES, keysOf, type FigureKey } from './figures.js';
import type { Readings } from './readings.js';

/** A profile's or a root's figures, whatever their keys. */
export type Row<Key extends string> = Partial<Record<Key, Value | null>> & FigureHistory<Key>;

/** Figures that the sampler holds from long ago count as last known, and so do earlier ones that it cannot see now. */
export function readFigures<Definitions extends Record<string, Figure>>(
  figures: Definitions,
  readings: Readings,
  known: Known | undefined,
): Figures<Definitions> {
  const values: Record<string, Value | null> = {};
  const lastKnown: Record<string, Seen> = {};
  for (const [key, { read, collector }] of Object.entries(figures)) {
    const value = read(readings) ?? null;
    const at = readings.heldSince(collector);
    values[key] = at === undefined ? value : null;
    if (at !== undefined && value !== null) lastKnown[key] = { value, at };
    const earlier = value === null && !readings.hasLooked(collector) ? known?.last_known[key] : undefined;
    if (earlier) lastKnown[key] = earlier;
  }
  return { ...values, last_known: lastKnown } as Figures<Definitions>;
}

/** The figure as it was last seen, in a report made at this time. */
export function lastSeen<Key extends string>(row: Row<Key>, key: Key, madeAt: number): Seen | undefined {
  const value: Value | null | undefined = row[key];
  return value === null || value === undefined ? row.last_known[key] : { value, at: madeAt };
}

/** A total is null if a profile's figure is unknown. `isAbsent` says that the profile has no such figure at all. */
export function addUp(rows: ProfileRow[], isAbsent: (row: ProfileRow, key: FigureKey) => boolean): Totals {
  const total = (key: FigureKey): number | null => {
    const known = rows.flatMap((row) => (typeof row[key] === 'number' ? row[key] : []));
    return known.length > 0 && rows.every((row) => row[key] !== null || isAbsent(row, key)) ? sum(known) : null;
  };
  return Object.fromEntries(keysOf(FIGURES).flatMap((key) => (FIGURES[key].hasTotal ? [[key, total(key)]] : [])));
}
