import { MINUTE } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import { neverMatches } from './expression.js';
import type { CronJob } from './jobs.js';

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
  if (lastRunAt !== undefined || lastChance < now) return 'never';
  holdsUntil(lastChance);
  return 'runs';
}
