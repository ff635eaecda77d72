import { Failure } from '../../system/failure.js';
import { readSmallText, statIfPresent } from '../../system/files.js';
import { asMapping, asNumber, asText, type Mapping } from '../../system/values.js';
import { needsEnvironment } from '../config.js';

const BUILT_IN_PROVIDERS = ['builtin', 'in-process', 'inprocess'];

export type TickerFile = 'ticker_heartbeat' | 'ticker_last_success';

/** Newer versions write the ticker's pid after the time. */
export function readTickerTime(home: string, file: TickerFile): number | undefined {
  const path = `${home}/cron/${file}`;
  const [token] = readSmallText(path)?.trim().split(/\s/) ?? [];
  if (!token) return undefined;
  const time = asNumber(token);
  if (time === undefined) throw new Failure('invalid', `${path} does not start with a time`);
  return time;
}

/** Such a provider fires the jobs from outside, and the ticker's files stay as they were. */
export function hasExternalScheduler(config: Mapping): boolean {
  const provider = asText(asMapping(config.cron).provider);
  return provider !== undefined && !needsEnvironment(provider) && !BUILT_IN_PROVIDERS.includes(provider);
}

/** When `hermes pause` wrote the file in this folder. Whatever it holds, it stops new work. */
export function emergencyStopTime(folder: string): number | undefined {
  const stats = statIfPresent(`${folder}/ESTOP`);
  return stats && stats.mtimeMs / 1000;
}
