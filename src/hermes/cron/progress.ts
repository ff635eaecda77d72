import { HOUR, MINUTE } from '../../system/time.js';
import type { CronJob } from './jobs.js';
import type { Activity } from './ledger.js';
import { neverMatches, slotsOf } from './slots.js';

export const MAX_MISSED_RUNS = 100;
/** Hermes calls a run that starts within this time punctual. */
const SLOT_GRACE_SECONDS = 5 * MINUTE;
/** The longest that Hermes honours a claim that is not renewed. */
const CLAIM_SECONDS = 30 * MINUTE;
/** A run that the ledger shows open for longer, with no live claim, has lost its process. */
const OPEN_RUN_SECONDS = 6 * HOUR;
/** With a longer gap between two looks, the job may have been paused and resumed unseen. */
const LONGEST_GAP_SECONDS = 15 * MINUTE;

/** What one sample remembers of an enabled job for the next. A slot is a time at which the job is due. */
export interface Sighting {
  schedule: string;
  /** The first slot that had not yet come. */
  upcoming: number | undefined;
  /** The first slot since the last run that passed while we saw the job enabled. */
  seenPassing: number | undefined;
}

export interface JobContext {
  now: number;
  activity: Activity | undefined;
  zoneName: () => string | undefined;
  sighting: Sighting | undefined;
  /** When that sighting was made. */
  sightedAt: number | undefined;
}

export interface Progress {
  /** Undefined where the job does not repeat, or its slots cannot be worked out. */
  missedRuns: number | undefined;
  /** A slot that we saw pass, and that Hermes has moved on from with no run. */
  skippedAt: number | undefined;
  sighting: Sighting;
}

/** When the run in progress began, if there is one. */
export function runningSince(job: CronJob, activity: Activity | undefined, now: number): number | undefined {
  const { claimedAt = -Infinity, lastRunAt = -Infinity } = job;
  const { openSince = -Infinity, lostAt = -Infinity } = activity ?? {};
  const isOpen = openSince > lastRunAt;
  // A crash leaves the claim behind, and the next scheduler records the run as lost.
  const isClaimed = claimedAt > lostAt && claimedAt < now + MINUTE;
  const until = Math.max(isClaimed ? claimedAt + CLAIM_SECONDS : 0, isOpen ? openSince + OPEN_RUN_SECONDS : 0);
  if (until <= now) return undefined;
  return isOpen ? openSince : claimedAt;
}

/** Hermes records no missed run, so this compares the job's slots with the last sign of any run. */
export function findMissedRuns(job: CronJob, context: JobContext): Progress {
  const { now, activity, zoneName, sightedAt = -Infinity } = context;
  const signs = [job.lastRunAt ?? job.createdAt, job.claimedAt, activity?.latestAt].filter((at) => at !== undefined);
  const since = signs.length > 0 ? Math.max(...signs) : undefined;

  const passed: number[] = [];
  let upcoming: number | undefined;
  for (const slot of since === undefined ? unrecordedSlots(job, zoneName) : slotsOf(job, since, zoneName)) {
    if (slot > now) upcoming = slot;
    if (slot > now || passed.push(slot) > MAX_MISSED_RUNS) break;
  }
  const missed = passed.filter((slot) => slot + SLOT_GRACE_SECONDS <= now).slice(0, MAX_MISSED_RUNS);

  const schedule = JSON.stringify(job.schedule);
  const before = context.sighting?.schedule === schedule ? context.sighting : undefined;
  const justSeen = Math.abs(now - sightedAt) <= LONGEST_GAP_SECONDS ? before?.upcoming : undefined;
  const isUnserved = (slot: number | undefined): boolean => slot !== undefined && slot > (since ?? 0) && slot <= now;
  const seenPassing = [before?.seenPassing, justSeen].find(isUnserved);
  const isSkipped =
    missed.length > 0 && (seenPassing ?? Infinity) + SLOT_GRACE_SECONDS <= now && (job.nextRunAt ?? 0) > now;
  return {
    missedRuns: passed.length > 0 || upcoming !== undefined ? missed.length : undefined,
    skippedAt: isSkipped ? seenPassing : undefined,
    sighting: { schedule, upcoming, seenPassing },
  };
}

/** With no record of a run or of the job's creation, its first slot is the stored one. */
function* unrecordedSlots(job: CronJob, zoneName: JobContext['zoneName']): Generator<number> {
  if (job.nextRunAt === undefined || !['cron', 'interval'].includes(job.schedule.kind)) return;
  yield job.nextRunAt;
  yield* slotsOf(job, job.nextRunAt, zoneName);
}

/** How late Hermes still schedules a one-shot that has no `next_run_at`. */
const ONE_SHOT_GRACE_SECONDS = 2 * MINUTE;

/** `last-run` is a job that will run at its stored time, and then has no schedule to give it another. */
export type Outlook = 'runs' | 'last-run' | 'never';

/** What Hermes's tick will do with an enabled job. It goes by `next_run_at`, and fills that in from the schedule. */
export function outlookOf({ schedule, state, nextRunAt, lastRunAt }: CronJob, now: number): Outlook {
  const repeats = schedule.kind === 'cron' || schedule.kind === 'interval';
  if (schedule.kind === 'malformed' || (schedule.kind === 'cron' && neverMatches(schedule.expression))) return 'never';
  // Hermes sets this state when it finds no next time, and a repeating job leaves it once a time is found.
  if (state === 'error') return repeats && nextRunAt !== undefined ? 'runs' : 'never';
  if (nextRunAt !== undefined) return schedule.kind === 'empty' ? 'last-run' : 'runs';
  if (schedule.kind !== 'once') return repeats ? 'runs' : 'never';

  const lastChance = (schedule.at ?? -Infinity) + ONE_SHOT_GRACE_SECONDS;
  return lastRunAt !== undefined || lastChance < now ? 'never' : 'runs';
}
