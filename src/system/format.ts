import { DAY, dayOf, HOUR, MINUTE } from './time.js';

/** Figures for people. Unknown is a dash, never 0. */

export const UNKNOWN = '-';

type Figure = number | null;

/** Made on first use, since Intl takes some 20 ms to start and many runs print no figure. */
function numberFormat(options: Intl.NumberFormatOptions): (value: number) => string {
  let format: Intl.NumberFormat | undefined;
  return (value) => (format ??= new Intl.NumberFormat('en-US', { signDisplay: 'negative', ...options })).format(value);
}

const grouped = numberFormat({});
export const formatDollars = numberFormat({ style: 'currency', currency: 'USD' });
/** To three digits, as 1.23M. */
export const formatCompact = numberFormat({ notation: 'compact', maximumSignificantDigits: 3 });

export function formatCount(count: Figure): string {
  return count === null || Number.isNaN(count) ? UNKNOWN : grouped(count);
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

let listFormat: Intl.ListFormat | undefined;

/** "a, b and 3 more". One over the limit is named, as that is no longer than counting it. */
export function listed(items: string[], limit = Infinity): string {
  const all =
    items.length > limit + 1 ? [...items.slice(0, limit), `${formatCount(items.length - limit)} more`] : items;
  return (listFormat ??= new Intl.ListFormat('en-GB')).format(all);
}

/** In local time, as 2026-09-18 07:00 UTC, or UTC+02:00. */
export function formatDate(time: number): string {
  const [clock = '', zone = ''] = new Date(1000 * time).toTimeString().split(' ');
  return `${dayOf(time)} ${clock.slice(0, 5)} ${zone.replace(/^GMT(.\d\d)(\d\d)/, 'UTC$1:$2').replace('+00:00', '')}`;
}
