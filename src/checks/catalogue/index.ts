import { expressionsOf, type Area, type Check } from '../check.js';
import type { Threshold } from '../expression.js';
import { partsOf, thresholdUses } from '../walk.js';
import { cronJobs } from './cron-jobs.js';
import { cron } from './cron.js';
import { disk } from './disk.js';
import { exporter } from './exporter.js';
import { gatewayPlatforms } from './gateway-platforms.js';
import { gatewayServices } from './gateway-services.js';
import { gateway } from './gateway.js';
import { host } from './host.js';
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
  cron,
  cronJobs,
  spend,
  profile,
  host,
  exporter,
];

export const CHECKS = AREAS.flatMap(({ checks }) => checks);

export function findCheck(alert: string): Check | undefined {
  return CHECKS.find((check) => check.alert === alert);
}

const USES = CHECKS.flatMap(expressionsOf).flatMap(thresholdUses);

export const THRESHOLDS = new Map<string, Threshold>(USES.map(({ threshold }) => [threshold.name, threshold]));

export function isPerProfile(name: string): boolean {
  return USES.some(({ threshold, subject }) => threshold.name === name && subject.shape.has('profile'));
}

/** The metrics that a saved report must keep, for the checks that compare with it. */
export const HISTORY_METRICS: string[] = [
  ...new Set(
    CHECKS.flatMap(expressionsOf)
      .flatMap(partsOf)
      .flatMap(({ node }) => (node.kind === 'selector' && ['earlier', 'peak'].includes(node.reads) ? [node.name] : [])),
  ),
];

/** An exporter that is down publishes no policy. */
export function canBeAccepted({ alert }: Check): boolean {
  return alert !== 'HermesExporterDown';
}
