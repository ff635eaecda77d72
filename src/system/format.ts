import { DAY, dayOf, HOUR, MINUTE } from './time.js';

/** Figures for people. Unknown is a dash, never 0. None uses Intl, whose first call takes 10 ms and 7 MiB. */

export const UNKNOWN = '-';

type Figure = number | null;

export function formatCount(count: Figure): string {
  return count === null || Number.isNaN(count) ? UNKNOWN : grouped(String(Number(count.toFixed(3))));
}

export function formatDollars(amount: number): string {
  // So that 1.005 is rounded as it is written.
  const cents = Math.round(Number((100 * Math.abs(amount)).toPrecision(15)));
  return `${amount < 0 ? '-' : ''}$${grouped((cents / 100).toFixed(2))}`;
}

/** To three digits, as 1.23M. */
export function formatCompact(count: number): string {
  const [rounded, units] = [Number(count.toPrecision(3)), ['', 'K', 'M', 'B', 'T']];
  const power = units.findLastIndex((_, own) => own === 0 || rounded >= 1000 ** own);
  return `${formatCount(rounded / 1000 ** power)}${units[power] ?? ''}`;
}

function grouped(number: string): string {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, ','));
}

export function formatBytes(bytes: Figure): string {
  if (bytes === null) return UNKNOWN;
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power] ?? ''}`;
}

/** Just short of whole never rounds up to 100%, which would hide a hole. */
export function formatRatio(ratio: Figure): string {
  if (ratio === null) return UNKNOWN;
  const percent = ratio < 1 ? Math.min(99.9, 100 * ratio) : 100 * ratio;
  return `${percent.toFixed(percent > 0 && percent < 10 ? 2 : 1)}%`;
}

export function formatAge(seconds: number): string {
  const units = [
    [DAY, 'd'],
    [HOUR, 'h'],
    [MINUTE, 'min'],
  ] as const;
  const [size, unit] = units.find(([length]) => seconds >= 2 * length) ?? [1, 's'];
  return `${Math.floor(Math.max(0, seconds) / size)} ${unit}`;
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b and 3 more". One over the limit is named, as that is no longer than counting it. */
export function listed(items: string[], limit = Infinity): string {
  const all =
    items.length > limit + 1 ? [...items.slice(0, limit), `${formatCount(items.length - limit)} more`] : items;
  return all.length > 1 ? `${all.slice(0, -1).join(', ')} and ${all.at(-1) ?? ''}` : (all[0] ?? '');
}

/** In local time, as 2026-09-18 07:00 UTC, or UTC+02:00. */
export function formatDate(time: number): string {
  const [clock = '', zone = ''] = new Date(1000 * time).toTimeString().split(' ');
  return `${dayOf(time)} ${clock.slice(0, 5)} ${zone.replace(/^GMT(.\d\d)(\d\d)/, 'UTC$1:$2').replace('+00:00', '')}`;
}
