import os from 'node:os';
import { ifReadable } from '../system/failure.js';
import { monotonicMs, nowSeconds } from '../system/time.js';
import { asNumber } from '../system/values.js';
import { runTool } from './macos.js';
import { isMacos } from './os.js';

/** What shows a boot or a wake. The wall clock shows neither, as it may be set. */
export interface Uptime {
  /** Seconds since the boot or, where the system says, since the last wake. */
  awake: number;
  /** The uptime that the monotonic clock did not count. It grows with each sleep. */
  asleep: number;
}

export function readUptime(): Uptime {
  const uptime = os.uptime();
  if (!isMacos()) return { awake: uptime, asleep: uptime - monotonicMs() / 1000 };
  // There Node's monotonic clock goes on during sleep.
  const wokeAt = asNumber(
    /\bsec = (\d+)/.exec(ifReadable(() => runTool('sysctl', ['-n', 'kern.waketime'])) ?? '')?.[1],
  );
  const awake = nowSeconds() - (wokeAt ?? 0);
  return { awake: awake >= 0 ? Math.min(uptime, awake) : uptime, asleep: 0 };
}
