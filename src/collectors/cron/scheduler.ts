import { readConfig } from '../../hermes/config.js';
import {
  emergencyStopTime,
  hasExternalScheduler,
  readTickerTime,
  type TickerFile,
} from '../../hermes/cron/scheduler.js';
import { ifReadable } from '../../system/failure.js';
import type { CronContext, metrics } from './metrics.js';

export function tickerPart(metric: keyof typeof metrics, file: TickerFile): (context: CronContext) => void {
  return ({ profile: { home }, target, emit }) => {
    const time = readTickerTime(home, file);
    if (time === undefined) return;
    // With a broken config Hermes starts on its defaults, and so with the ticker.
    const config = ifReadable(() => readConfig(home, target.managedConfig)) ?? {};
    if (!hasExternalScheduler(config)) emit(metric, time);
  };
}

export function collectEmergencyStop({ profile, target, emit }: CronContext): void {
  const own = emergencyStopTime(profile.home);
  emit('emergency_stop', (own ?? emergencyStopTime(target.root)) !== undefined);
  emit('emergency_stop_timestamp_seconds', own);
}
