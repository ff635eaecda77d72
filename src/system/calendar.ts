import { dayOf, newestDays, startOfDay } from './time.js';

/** When each day began. A start is never moved, so that a change of time zone puts no moment in two days, or in none. */
export type DayStarts = Record<string, number | undefined>;

export interface Day {
  /** As 2026-09-18. */
  name: string;
  start: number;
  end: number;
}

/** The day that is under way and those before it, oldest first, with the starts to remember. */
export function recentDays(known: DayStarts = {}, now: number, count: number): { days: Day[]; starts: DayStarts } {
  const starts = { ...known };
  const days: Day[] = [];
  // In the zone of an earlier run it may be tomorrow already, or the day after.
  for (let later = 1 - count; later <= 3; later++) {
    const midnight = startOfDay(now, later);
    const name = dayOf(midnight);
    const before = days.at(-1);
    const start = (starts[name] ??= Math.max(midnight, before?.start ?? 0));
    if (before) before.end = start;
    if (start > now) break;
    days.push({ name, start, end: Infinity });
  }
  return { days, starts: newestDays(starts) };
}
