import type { Uptime } from '../../platform/uptime.js';
import { MINUTE } from '../../system/time.js';

/** After a boot or a wake, a gateway gets this long to appear. */
const GRACE_SECONDS = 5 * MINUTE;
/** The two clocks are read a moment apart. */
const SHORTEST_SLEEP_SECONDS = 10;

export interface Sleep {
  /** As in `Uptime`, at the last sample. */
  asleep: number;
  /** When a sample first saw that it had grown. */
  wokeAt?: number;
}

export function updateSleep(known: Sleep | undefined, { asleep }: Uptime, now: number): Sleep {
  const hasSlept = known && asleep - known.asleep > SHORTEST_SLEEP_SECONDS;
  // The clock may have been set back.
  return { asleep, wokeAt: hasSlept ? now : known?.wokeAt && Math.min(known.wokeAt, now) };
}

/** Whether a fault that dates from then may only be that the host was off or asleep. */
export function isInGrace(since: number, { awake }: Uptime, { wokeAt = 0 }: Sleep, now: number): boolean {
  const awakeSince = Math.max(now - awake, wokeAt);
  return since <= awakeSince && now - awakeSince < GRACE_SECONDS;
}
