import type { AddedByDay } from '../collectors/days.js';
import type { Spending } from '../hermes/usage/spending.js';
import type { Book } from '../history/book.js';
import type { Kept } from '../sampling/snapshot.js';
import { dayOf, startOfDay } from '../system/time.js';
import type { ProfileName } from './audit.js';
import type { Value } from './figure.js';
import { FIGURES, keysOf } from './figures.js';
import { keptName, type Owners, type PointFigures } from './remember.js';

/** A row for each profile and day, as `history` prints it. Unknown is null. */
export type DayRow = ProfileName & { day: string } & Record<string, Value | null>;

/** Every figure that is a point's, and before them those of the calendar day itself. */
export const DAY_KEYS = [
  'day',
  'root',
  'profile',
  'messages_added',
  ...keysOf(FIGURES),
  'spent_usd',
  'spent_least_usd',
  'spent_most_usd',
];

export function readDays(book: Book, owners: Owners, places: ProfileName[], now: number): DayRow[] {
  return places
    .flatMap(({ root, profile }) => {
      const owner = owners.get(root) ?? 0;
      const keptBy = (collector: string): unknown =>
        JSON.parse(book.note<Kept>(owner, keptName({ collector, profile }))?.value.json ?? '{}');
      const [added = {}, spent = {}] = [
        (keptBy('days') as Partial<AddedByDay>).days,
        (keptBy('usage') as Partial<Spending>).days,
      ];
      const points = new Map(
        book.points<PointFigures>(owner, profile, 0, 'day').map(({ at, value }) => [dayOf(at), value]),
      );
      const [first = dayOf(now), ...later] = [...points.keys(), ...Object.keys(added)].sort();
      const rows: DayRow[] = [];
      for (
        let time = Date.parse(`${first}T00:00`) / 1000;
        dayOf(time) <= (later.at(-1) ?? first);
        time = startOfDay(time, 1)
      ) {
        const day = dayOf(time);
        const [least, most] = spent[day] ?? [];
        const own = {
          day,
          root,
          profile,
          messages_added: added[day],
          spent_usd: least === most ? least : null,
          spent_least_usd: least,
          spent_most_usd: most,
        };
        const known: Partial<Record<string, Value | null>> = { ...points.get(day), ...own };
        rows.push(Object.fromEntries(DAY_KEYS.map((key) => [key, known[key] ?? null])) as DayRow);
      }
      return rows;
    })
    .sort((a, b) => Number(a.day > b.day) - Number(a.day < b.day));
}
