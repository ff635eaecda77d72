import { DAY, dayOf, HOUR, MINUTE } from './time.js';

/** Figures for people. Unknown is a dash, never 0. */

export const UNKNOWN = '-';

type Figure = number | null;

export function formatCount(count: Figure): string {
  return count === null || Number.isNaN(count) ? UNKNOWN : count.toLocaleString('en-US');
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

const list = new Intl.ListFormat('en-GB');

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "a, b and 3 more". One over the limit is named, as that is no longer than counting it. */
export function listed(items: string[], limit = Infinity): string {
  return list.format(
    items.length > limit + 1 ? [...items.slice(0, limit), `${formatCount(items.length - limit)} more`] : items,
  );
}

/** In local time, as 2026-09-18 07:00 UTC. The zone is an offset, since Intl's names take 9 MB to load. */
export function formatDate(time: number): string {
  const [clock = '', zone = ''] = new Date(1000 * time).toTimeString().split(' ');
  return `${dayOf(time)} ${clock.slice(0, 5)} ${zone.replace(/^GMT(.\d\d)(\d\d)/, 'UTC$1:$2').replace('+00:00', '')}`;
}
