import { selector } from '../../scripts/alerts/matchers.js';
import type { Area } from '../../src/checks/catalogue/language/check.js';
import { PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import { AREA_STATES } from '../../src/exposition/area-series.js';
import { COLORS, PLAIN, words, type Display } from './display.js';
import { aggregate, chosenOnly, each, having, oneOf, PROFILE } from './queries.js';

/** A status is read from the exporter's findings and never from a figure. Where it has none, it says whether it could have. */

export const stateOf = (state: (typeof AREA_STATES)[number]): number => AREA_STATES.indexOf(state);

/** The number that stands for each in a query, and its colour. Worse is higher, so that tables sort by it. */
const STATUSES = {
  page: [9, COLORS.page],
  critical: [8, COLORS.warning],
  warning: [7, COLORS.warning],
  'host down': [6, COLORS.unknown],
  asleep: [5, COLORS.unknown],
  retired: [stateOf('retired'), PLAIN],
  paused: [stateOf('paused'), COLORS.unknown],
  unknown: [stateOf('unknown'), COLORS.unknown],
  info: [stateOf('judged') + 0.5, PLAIN],
  'no alert': [stateOf('judged'), PLAIN],
  '-': [stateOf('nothing to judge'), PLAIN],
} as const;

export const STATUS = {
  isColored: true,
  mappings: [
    words(Object.fromEntries(Object.entries(STATUSES).map(([text, [rank, color]]) => [rank, { text, color }]))),
  ],
} satisfies Display;

export const withStatus = (status: keyof typeof STATUSES, expr: string): string => each(STATUSES[status][0], expr);

const FINDING = `${PREFIX}finding`;
export const AREA_STATE = `${PREFIX}area_state`;

/** Each finding with its status. Of two terms that have the same finding, the first counts. */
export function ranked(matchers: string[] = [], name = FINDING): string {
  const those = (...more: string[]): string => selector(name, [...matchers, ...more]);
  return [
    withStatus('page', those('severity="page"')),
    withStatus('critical', those('level="critical"')),
    withStatus('warning', those('severity="warning"')),
    withStatus('info', those()),
  ].join(' or ');
}

/** A disk's findings have no profile, and count for each one that is on it. */
export const ON_DISKS = `${PREFIX}filesystem_size_bytes ^ 0 * on (instance, device) group_left () ${aggregate(
  'max',
  ['instance', 'device'],
  `${withStatus('page', `${FINDING}{severity="page"}`)} or ${withStatus('warning', FINDING)}`,
)}`;

/** Each profile's statuses in these areas. */
export function areaStatus(areas: Area[]): string {
  const names = areas.map(({ name }) => name);
  const named = [oneOf('area', names)];
  return chosenOnly(
    [ranked(named), selector(AREA_STATE, named), ...(names.includes('disk') ? [ON_DISKS] : [])].join(' or '),
  );
}

/** The statuses of each job, platform or the like, by the findings that name it in `label`. */
export function itemStatus(subjects: string, label: string, { name }: Area): string {
  const quiet = `${subjects} ^ 0 * on (${PROFILE.join(', ')}) group_left () ${aggregate('max', PROFILE, `${AREA_STATE}{area="${name}"}`)}`;
  return `${having(`(${ranked()})`, [...PROFILE, label], subjects)} or ${quiet}`;
}
