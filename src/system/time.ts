export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function nowSeconds(): number {
  return Date.now() / 1000;
}

/** A clock that is never set back. */
export function monotonicMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** Blocks the thread, so it is only for sampling children. */
export function sleepSync(milliseconds: number): void {
  Atomics.wait(neverSignalled, 0, 0, milliseconds);
}

/** The local day, as 2026-09-18. */
export function dayOf(time: number): string {
  const offset = MINUTE * new Date(1000 * time).getTimezoneOffset();
  return new Date(1000 * (time - offset)).toISOString().slice(0, 10);
}

/** Local midnight of the day of this time, or of one this many days later. */
export function startOfDay(time: number, later = 0): number {
  const date = new Date(1000 * time);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + later).getTime() / 1000;
}

export function startOfMonth(time: number, later = 0): number {
  const date = new Date(1000 * time);
  return new Date(date.getFullYear(), date.getMonth() + later).getTime() / 1000;
}

/** Keeps the newest two years of figures that are keyed by their day. */
export function newestDays<T>(days: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(days).sort().slice(-731));
}
