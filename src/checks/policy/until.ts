import { formatDate } from '../../system/format.js';
import { dayOf, MINUTE, startOfDay } from '../../system/time.js';
import { parseDay, UNITS } from '../../system/units.js';

/** When an acceptance ends. */
export interface Until {
  /** The last day on which it holds, or the moment at which it ends. */
  text: string;
  endsAt: number;
}

const CLOCK = String.raw`(?<hour>[01]?\d|2[0-3])(?=:| ?[ap]m)(?::(?<minute>[0-5]\d)(?::(?<second>[0-5]\d)(?:\.\d+)?)?)? ?(?<half>[ap]m)?`;
const TIME_OF_DAY = new RegExp(`^${CLOCK}$`, 'i');
const MOMENT = new RegExp(String.raw`^(?<day>.+?)(?:,? |t)${CLOCK} ?(?<zone>z|utc|(?:utc)?[+-]\d\d:?\d\d)?$`, 'i');

type Parts = Partial<Record<string, string>>;

function momentOf(day: string, { hour, minute = '00', second = '00', half, zone = '' }: Parts): Until | undefined {
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const offset = zone.replace(/^utc(?=.)/i, '').replace(/^(?:utc|z)$/i, 'Z');
  return untilTime(Date.parse(`${day}T${String(hours).padStart(2, '0')}:${minute}:${second}${offset}`) / 1000);
}

function untilTime(endsAt: number): Until | undefined {
  return new Date(1000 * endsAt).getFullYear() < 10_000 ? { text: formatDate(endsAt), endsAt } : undefined;
}

/** A day, with or without a time. */
export function parseUntil(typed: string): Until | undefined {
  const parts: Parts = MOMENT.exec(typed)?.groups ?? {};
  const found = parseDay(parts.day ?? typed);
  // That is how programs write a bare date.
  const isDay = parts.day === undefined || /[t ]00:00:00/i.test(typed);
  if (!found) return undefined;
  return isDay ? { text: found.day, endsAt: found.endsAt } : momentOf(found.day, parts);
}

/** The same, or what only a command can be given: a duration, or the next time that the clock shows a time of day. */
export function parseTypedUntil(typed: string, now: number): Until | undefined {
  const seconds = UNITS.seconds.parse(typed);
  // To the minute, as it is stored.
  if (seconds !== undefined) return untilTime(seconds > 0 ? MINUTE * Math.ceil((now + seconds) / MINUTE) : now);
  const clock = TIME_OF_DAY.exec(typed)?.groups;
  if (clock) {
    const today = momentOf(dayOf(now), clock);
    return today && today.endsAt <= now ? momentOf(dayOf(startOfDay(now, 1)), clock) : today;
  }
  // A time that is not understood must not pass for the whole day.
  return typed.includes(':') && !MOMENT.test(typed) ? undefined : parseUntil(typed);
}
