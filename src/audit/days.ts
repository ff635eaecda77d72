import type { AddedByDay } from '../collectors/days.js';
import type { Spending } from '../hermes/usage/spending.js';
import type { HistoryTables, Dated } from '../history/tables.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { dayOf, startOfDay } from '../system/time.js';
import type { ProfileName } from './audit.js';
import type { Value } from './figure.js';
import { FIGURES, keysOf } from './figures.js';
import { noteName, type StoredMemo } from './memos.js';
import type { Auditor } from './auditor.js';
import type { PointFigures } from './records.js';

/** A row for each profile and day, as `history` prints it. Unknown is null. */
export type DayRow = ProfileName & { day: string } & Record<string, Value | null>;

const FIGURE_KEYS = keysOf(FIGURES);

/** Every figure that is a point's, and before them those of the calendar day itself. */
export const DAY_KEYS = [
  'day',
  'root',
  'profile',
  'messages_added',
  ...FIGURE_KEYS,
  'spent_usd',
  'spent_least_usd',
  'spent_most_usd',
];

/** Copying an object of one shape is several times quicker than making each row key by key. */
const BLANK = JSON.parse(JSON.stringify(Object.fromEntries(DAY_KEYS.map((key) => [key, null])))) as DayRow;

/** Each profile is read in a transaction of its own, so that a server can write in between. Days before `since` have no figures. */
export function readDays(auditor: Auditor, snapshot: Snapshot, places: ProfileName[], since = 0): DayRow[] {
  return places
    .flatMap((place) => {
      const stored = auditor.read(snapshot, (tables, owners) =>
        storedOf(tables, owners.get(place.root) ?? 0, place.profile, since),
      );
      return rowsOf(place, stored, snapshot.takenAt);
    })
    .sort((a, b) => Number(a.day > b.day) - Number(a.day < b.day));
}

interface Stored {
  points: Dated<PointFigures>[];
  added: AddedByDay['days'] | undefined;
  spent: Spending['days'];
}

function storedOf(tables: HistoryTables, owner: number, profile: string, since: number): Stored {
  const keptBy = (collector: string): unknown =>
    JSON.parse(tables.note<StoredMemo>(owner, noteName({ collector, profile }))?.value.json ?? '{}');
  return {
    points: tables.points<PointFigures>(owner, profile, since, 'day'),
    added: (keptBy('days') as Partial<AddedByDay>).days,
    spent: (keptBy('usage') as Partial<Spending>).days,
  };
}

function rowsOf({ root, profile }: ProfileName, { points, added = {}, spent = {} }: Stored, now: number): DayRow[] {
  const byDay = new Map(points.map(({ at, value }) => [dayOf(at), value]));
  const [first = dayOf(now), ...later] = [...byDay.keys(), ...Object.keys(added)].sort();
  const rows: DayRow[] = [];
  for (
    let time = Date.parse(`${first}T00:00`) / 1000;
    dayOf(time) <= (later.at(-1) ?? first);
    time = startOfDay(time, 1)
  ) {
    const day = dayOf(time);
    const [least = null, most = null] = spent[day] ?? [];
    const row: DayRow = {
      ...BLANK,
      day,
      root,
      profile,
      messages_added: added[day] ?? null,
      spent_usd: least === most ? least : null,
      spent_least_usd: least,
      spent_most_usd: most,
    };
    const point = byDay.get(day);
    if (point) for (const key of FIGURE_KEYS) row[key] = point[key] ?? null;
    rows.push(row);
  }
  return rows;
}
