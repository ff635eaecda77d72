import parseDuration from 'parse-duration';
import {
  formatAge,
  formatBytes,
  formatCompact,
  formatCount,
  formatDate,
  formatDollars,
  formatRatio,
} from './format.js';

/** How a figure of each unit is typed and shown. */

interface UnitRules {
  /** Undefined where the text is no figure of this unit. */
  parse: (typed: string) => number | undefined;
  example: string;
  format: (value: number) => string;
}

const NUMBER = String.raw`(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)`;

/** Splits "1,500 MB" into its number, times `scale` of its suffix. */
const scaled =
  (suffix: string, scale: (suffix: string) => number = () => 1) =>
  (typed: string): number | undefined => {
    const [, digits, found = ''] = new RegExp(`^${NUMBER}\\s*(${suffix})$`, 'i').exec(typed) ?? [];
    return digits === undefined ? undefined : Number(digits.replaceAll(',', '')) * scale(found.toLowerCase());
  };

const byteScale = (suffix: string): number =>
  (suffix.includes('i') ? 1024 : 1000) ** ('kmgt'.indexOf(suffix[0] ?? 'b') + 1);

function parseRatio(typed: string): number | undefined {
  const percent = scaled('%')(typed);
  if (percent !== undefined) return percent / 100;
  // A bare 90 is surely meant as 90%, and a bare 1 as 100%. Rather than guess between them, ask for the sign.
  const ratio = scaled('')(typed);
  return ratio !== undefined && ratio <= 1 ? ratio : undefined;
}

const DURATION =
  /^(?:0|(?:\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ?)+)$/i;

const COUNT: UnitRules = {
  parse: scaled(''),
  example: '100',
  format: (value) => formatCount(Math.round(value)),
};

export const UNITS = {
  bytes: {
    parse: scaled('(?:[kmgt]i?)?b?', byteScale),
    example: '2GiB or 500 MB',
    format: formatBytes,
  },
  seconds: {
    parse: (typed) => (DURATION.test(typed) ? (parseDuration(typed, 's') ?? undefined) : undefined),
    example: '90s, 36h or 7d',
    format: formatAge,
  },
  /** From 0 to 1. */
  ratio: {
    parse: parseRatio,
    example: '90%',
    format: formatRatio,
  },
  /** From 0 to 100. */
  percent: {
    parse: scaled('%?'),
    example: '90%',
    format: (value) => formatRatio(value / 100),
  },
  count: COUNT,
  tokens: { ...COUNT, format: formatCompact },
  usd: {
    parse: (typed) => scaled('usd|\\$|')(typed.replace(/^\$\s*/, '')),
    example: '40 or $12.50',
    format: (value) => (value > 0 && value < 0.005 ? '<$0.01' : formatDollars(value)),
  },
  /** A moment, which no threshold has. */
  date: {
    parse: () => undefined,
    example: '',
    format: formatDate,
  },
  factor: {
    parse: scaled('x?'),
    example: '3x',
    format: (value) => `${value.toFixed(1)}x`,
  },
} satisfies Record<string, UnitRules>;

export type Unit = keyof typeof UNITS;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** 03/01/2027 is not among them, since it is a different day on each side of the Atlantic. */
const FORMS = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?:[t ]\d\d:\d\d.*)?$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th)?[ -](?<month>[a-z]{3,})\.?,?[ -](?<year>\d{4})$/,
  /^(?<month>[a-z]{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/,
];

/** A day as people write it, and the moment at which it ends in local time. */
export function parseDay(typed: string): { day: string; endsAt: number } | undefined {
  const found = FORMS.map((form) => form.exec(typed.toLowerCase())?.groups).find(Boolean);
  if (!found) return undefined;
  const { month: name = '' } = found;
  const month = /\d/.test(name) ? Number(name) - 1 : MONTHS.findIndex((full) => full.startsWith(name));
  const year = Number(found.year);
  const day = Number(found.day);
  const date = new Date(Date.UTC(year, month, day));
  if (date.getUTCMonth() !== month) return undefined;
  return { day: date.toISOString().slice(0, 10), endsAt: new Date(year, month, day + 1).getTime() / 1000 };
}
