import { nearestName, UsageError } from '../../system/usage-error.js';
import { groupBy } from '../../system/values.js';
import { expressionsOf, type Area, type Check } from './language/check.js';
import type { Threshold } from './language/expression.js';
import { lookBacksOf, thresholdUses } from './language/walk.js';
import { answering } from './answers.js';
import { cronJobs } from './cron-jobs.js';
import { cron } from './cron.js';
import { disk } from './disk.js';
import { exporter } from './exporter.js';
import { gatewayPlatforms } from './gateway-platforms.js';
import { gatewayServices } from './gateway-services.js';
import { gateway } from './gateway.js';
import { host } from './host.js';
import { logs } from './logs.js';
import { profile } from './profile.js';
import { search } from './search.js';
import { size } from './size.js';
import { spend } from './spend.js';
import { store } from './store.js';
import { wal } from './wal.js';

/** The rule files, the inhibitions, the runbooks and the findings all derive from this list, in this order. */
export const AREAS: Area[] = [
  store,
  search,
  wal,
  size,
  disk,
  gateway,
  gatewayPlatforms,
  gatewayServices,
  answering,
  logs,
  cron,
  cronJobs,
  spend,
  profile,
  host,
  exporter,
];

export const CHECKS = AREAS.flatMap(({ checks }) => checks);

const BY_ALERT = new Map(CHECKS.map((check) => [check.alert, check]));

export function findCheck(alert: string): Check | undefined {
  return BY_ALERT.get(alert);
}

const EXPRESSIONS = [...new Set(CHECKS.flatMap(expressionsOf))];
const USES = EXPRESSIONS.flatMap(thresholdUses);

export const THRESHOLDS = new Map<string, Threshold>(USES.map(({ threshold }) => [threshold.name, threshold]));

export function isPerProfile(name: string): boolean {
  return USES.some(({ threshold, subject }) => threshold.name === name && subject.shape.has('profile'));
}

const PASTS = EXPRESSIONS.flatMap(lookBacksOf);

/** What the history must keep a trail of, and how each is read. */
export const LOOK_BACKS = new Map(
  [...groupBy(PASTS, ({ name }) => name)].map(([name, uses]) => [name, uses.map(({ past }) => past)]),
);
export const RECORDS_LOOKED_BACK_AT = new Map(
  PASTS.flatMap(({ name, recorded }) => (recorded ? [[name, recorded]] : [])),
);

/** The metrics whose fall from a peak this check reports. */
export function lossSeriesOf({ isEvent, levels }: Check): string[] {
  const pasts = isEvent ? levels.flatMap(({ when, severity }) => (severity === 'info' ? [] : lookBacksOf(when))) : [];
  return pasts.filter(({ past }) => past.read === 'peak').map(({ name }) => name);
}

/** An exporter that is down publishes no policy. */
export function canBeAccepted({ alert }: Check): boolean {
  return alert !== 'HermesExporterDown';
}

/** The check that an operator means, in any case and with or without its prefix. */
export function checkNamed(typed: string): Check {
  const wanted = typed.trim().toLowerCase();
  const names = CHECKS.map(({ alert }) => alert);
  const check = CHECKS.find(({ alert }) => [wanted, `hermes${wanted}`].includes(alert.toLowerCase()));
  if (!check)
    throw new UsageError(`there is no alert ${JSON.stringify(typed)}; did you mean ${nearestName(typed, names)}?`);
  return check;
}
