import { createRequire } from 'node:module';
import type * as Croner from 'croner';
import QuickLRU from 'quick-lru';
import { HOUR, MINUTE } from '../../system/time.js';
import type { CronJob } from './jobs.js';

/** Cron expressions as croniter, Hermes's library, reads them. Times here are wall-clock readings taken as UTC. */

const MAX_EXPRESSION_LENGTH = 1000;
const ALIAS = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/i;
/** croniter's `L5` (the last Friday), and its hashed and random values. */
const FOREIGN_VALUE = /\b(?:l\d|[hr]\b)/i;

let library: typeof Croner | undefined;
/** A parsed pattern takes 80 kB, so only the latest is kept, and the results are cached. */
let latest: { expression: string; pattern: Croner.Cron | undefined } | undefined;
const slots = new QuickLRU<string, number | undefined>({ maxSize: 4096 });

/** The first slot after that time. Undefined where there is none, or where croner cannot read the expression. */
function slotAfter(expression: string, wallTime: number): number | undefined {
  const minute = wallTime - (wallTime % MINUTE);
  const key = `${minute} ${expression}`;
  if (!slots.has(key)) {
    if (latest?.expression !== expression) latest = { expression, pattern: parse(expression) };
    const slot = latest.pattern?.nextRun(new Date(1000 * minute));
    slots.set(key, slot ? slot.getTime() / 1000 : undefined);
  }
  return slots.get(key);
}

/** True only where croniter is sure to refuse the expression, or to find no date for it. */
export function neverMatches(expression: string): boolean {
  const fields = expression.trim().split(/\s+/);
  if (ALIAS.test(expression.trim()) || expression.length > MAX_EXPRESSION_LENGTH) return false;
  if (fields.length < 5 || fields.length > 7) return true;
  const common = fields.slice(0, 5).join(' ');
  if (FOREIGN_VALUE.test(common) || slotAfter(common, 0) !== undefined) return false;
  // Only croniter takes a range that wraps around, or a step longer than its field. So try the bare values.
  return slotAfter(common.replace(/\/0*[1-9]\d*/g, '').replace(/(?<=\w)-(?=\w)/g, ','), 0) === undefined;
}

function parse(expression: string): Croner.Cron | undefined {
  const fields = expression.trim().split(/\s+/);
  // The two libraries put a sixth field, for seconds, at opposite ends. croner takes text with a colon for a date.
  if (fields.length > 5 || expression.includes(':') || expression.length > MAX_EXPRESSION_LENGTH) return undefined;
  library ??= createRequire(import.meta.url)('croner') as typeof Croner;
  try {
    return new library.Cron(fields.join(' '), { utcOffset: 0, sloppyRanges: true });
  } catch {
    return undefined;
  }
}

/** Gives a schedule's first slot after a run or another slot, both in epoch seconds. */
type Step = (time: number) => number | undefined;

/** Gives a time zone's offset from UTC, in seconds, at a time. */
type Zone = (time: number) => number;

/** The times at which a repeating job is due, after `since`. There are none where we cannot work them out. */
export function* slotsOf(job: CronJob, since: number, zoneName: () => string | undefined): Generator<number> {
  const step = stepOf(job, since, zoneName);
  const { nextRunAt = -Infinity, heldUntil = -Infinity } = job;
  for (let slot = step(since); slot !== undefined; slot = step(slot)) {
    slot = Math.max(slot, heldUntil);
    // This slot was postponed, not skipped, if the next run comes before the following slot.
    if (slot < nextRunAt && nextRunAt < (step(slot) ?? Infinity) - MINUTE / 2) slot = nextRunAt;
    yield slot;
  }
}

function stepOf(job: CronJob, since: number, zoneName: () => string | undefined): Step {
  const { schedule, nextRunAt } = job;
  // The ticker runs once a minute, so nothing is due more often.
  if (schedule.kind === 'interval') return (time) => time + Math.max(schedule.seconds, MINUTE);
  if (schedule.kind !== 'cron') return () => undefined;

  const steps = likelyZones(job, since, zoneName).map((zone) => cronStep(schedule.expression, zone));
  const givesStoredTime = (step: Step): boolean => nextRunAt !== undefined && step(nextRunAt - 1) === nextRunAt;
  return (steps.length > 1 ? steps.find(givesStoredTime) : undefined) ?? steps[0] ?? (() => undefined);
}

/**
 * Hermes's zone comes from its environment, its config or its host, of which we may see only the config. But it writes
 * each time with its own offset. Only UTC is in doubt, as older versions and other tools write that in any zone.
 */
function likelyZones({ offsets }: CronJob, since: number, zoneName: () => string | undefined): Zone[] {
  const offset = offsets.nextRun ?? offsets.lastRun;
  // Summer time may have begun or ended since the last run.
  const { lastRun = offset ?? 0 } = offsets;
  const written: Zone = (time) =>
    time <= since && Math.abs(lastRun - (offset ?? 0)) <= HOUR ? lastRun : (offset ?? 0);
  if (offset) return [written];
  const local: Zone = (time) => -MINUTE * new Date(1000 * time).getTimezoneOffset();
  const zones = [
    namedZone(zoneName()),
    offset === 0 ? written : undefined,
    offset === local(since) ? undefined : local,
  ];
  return zones.filter((zone) => zone !== undefined);
}

function cronStep(expression: string, zone: Zone): Step {
  return (time) => {
    // When the clocks go forward, a later wall-clock time can map to an earlier moment.
    let wallTime: number | undefined = time + zone(time);
    while ((wallTime = slotAfter(expression, wallTime)) !== undefined) {
      const slot = wallTime - zone(wallTime - zone(time));
      if (slot > time) return slot;
    }
    return undefined;
  };
}

const namedZones = new QuickLRU<string, Zone | undefined>({ maxSize: 64 });

/** Undefined for a name that is no zone, which Hermes ignores too. */
function namedZone(timeZone: string | undefined): Zone | undefined {
  if (timeZone === undefined) return undefined;
  // Intl's zone tables take 9 MB to load.
  if (timeZone === 'UTC') return () => 0;
  if (!namedZones.has(timeZone)) namedZones.set(timeZone, loadZone(timeZone));
  return namedZones.get(timeZone);
}

function loadZone(timeZone: string): Zone | undefined {
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    return (time) => {
      const [, sign, hours = 0, minutes = 0] = /GMT([-+])(\d\d):(\d\d)/.exec(format.format(1000 * time)) ?? [];
      return (sign === '-' ? -1 : 1) * (HOUR * Number(hours) + MINUTE * Number(minutes));
    };
  } catch {
    return undefined;
  }
}

/** The usual time from one run of a repeating job to the next. */
export function periodOfJob(job: CronJob): number | undefined {
  const slots: number[] = [];
  for (const slot of slotsOf(
    { ...job, nextRunAt: undefined, heldUntil: undefined },
    job.lastRunAt ?? 0,
    () => undefined,
  ))
    if (slots.push(slot) > 7) break;
  return slots.length > 1 ? (Math.max(...slots) - Math.min(...slots)) / (slots.length - 1) : undefined;
}
