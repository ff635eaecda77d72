import { RULES_LOADED, selector } from '../../scripts/alerts/promql.js';
import { AREAS } from '../../src/checks/catalogue/index.js';
import { shapeOf, type Area } from '../../src/checks/catalogue/language/check.js';
import type { Expression } from '../../src/checks/catalogue/language/expression.js';
import { metricFacts } from '../../src/checks/catalogue/language/metrics.js';
import { collectorsOf, leadsOf, partsOf } from '../../src/checks/catalogue/language/walk.js';
import { COLLECTORS, type MetricName } from '../../src/collectors/index.js';
import { COLORS, PLAIN, words, type Display } from './display.js';
import {
  alerts,
  anySeries,
  either,
  having,
  oneOf,
  PROFILE,
  profileSeries,
  ROOT,
  series,
  UP,
  valued,
} from './queries.js';

/**
 * A status is read from Prometheus's own alerts and never from a figure, so it follows the policy and cannot contradict
 * what was sent. Where no alert fires, it says whether one could have.
 */

/** Worst first. */
const STATUSES = {
  page: COLORS.page,
  critical: COLORS.warning,
  warning: COLORS.warning,
  'host down': COLORS.unknown,
  'rules missing': COLORS.unknown,
  retired: PLAIN,
  paused: COLORS.unknown,
  unknown: COLORS.unknown,
  'page pending': COLORS.unknown,
  'warning pending': COLORS.unknown,
  info: PLAIN,
  'no alert': PLAIN,
  '-': PLAIN,
};
export type Status = keyof typeof STATUSES;
const WORST_FIRST = Object.keys(STATUSES) as Status[];

/** The number that stands for a status in a query. Worse is higher, so that tables sort by it. */
export const rankOf = (status: Status): number => WORST_FIRST.length - WORST_FIRST.indexOf(status);

export const STATUS = {
  isColored: true,
  mappings: [words(Object.fromEntries(WORST_FIRST.map((text) => [rankOf(text), { text, color: STATUSES[text] }])))],
} satisfies Display;

/** For each status, the series that have it. */
export type Cases = Partial<Record<Status, string>>;

/** The worst status of each group. */
export function worst(by: string[], cases: Cases): string {
  return WORST_FIRST.flatMap((status) => (cases[status] ? valued(rankOf(status), by, cases[status]) : [])).join(' or ');
}

export const FIRING = 'alertstate="firing"';
const PENDING = 'alertstate="pending"';

export function alertCases(select: (...matchers: string[]) => string): Cases {
  return {
    page: select(FIRING, 'severity="page"'),
    critical: select(FIRING, 'level="critical"'),
    warning: select(FIRING, 'severity="warning"'),
    'page pending': select(PENDING, 'severity="page"'),
    'warning pending': select(PENDING, 'severity="warning"'),
    info: select('severity="info"'),
  };
}

const PROFILES = series('profile_info');
export const HOSTS_DOWN = `(${UP} == 0)`;
export const RETIRED = anySeries('accepted', 'alert=""');
export const PAUSED = either(`${series('profile_paused')} == 1`, having(PROFILES, ROOT, `${series('paused')} == 1`));

/** The profiles for which one of these collectors fails, for them alone or for their whole root. */
function failing(collectors: string[]): string {
  const named = oneOf('collector', ['discovery', ...collectors]);
  return either(
    `${series('collector_success', named)} == 0`,
    having(PROFILES, ROOT, `${anySeries('collector_success', named, 'profile=""')} == 0`),
  );
}

/** Has a result while Prometheus lacks the rules of any of these areas. */
export function rulesMissing(areas: Area[] = AREAS): string {
  const names = areas.map(({ name }) => name);
  const loaded = `group by (area) (${selector(RULES_LOADED, [oneOf('area', names)])})`;
  return `(vector(1) unless count(${loaded}) == ${names.length})`;
}

const conditionsOf = ({ checks }: Area): Expression[] => checks.flatMap(({ levels }) => levels.map(({ when }) => when));

/** The figures of a profile that an area's checks are about. */
function figuresOf(area: Area): MetricName[] {
  const leads = conditionsOf(area).flatMap(leadsOf);
  const names = leads.flatMap(({ node }) => (node.kind === 'selector' ? node.name : []));
  return [...new Set(names)].filter((name) => {
    const { collector, labels } = metricFacts(name);
    return collector !== undefined && labels.includes('profile');
  });
}

export const PROFILE_AREAS = AREAS.filter((area) => figuresOf(area).length > 0);

/** What to say of `subjects`, which are series of profiles, where they have no alert. With no areas, of all checks. */
export function quietCases(subjects: string, areas?: Area[]): Cases {
  const collectors = areas
    ? collectorsOf(areas.flatMap(conditionsOf).flatMap(partsOf))
    : COLLECTORS.filter(({ metrics }) => Object.keys(metrics).length > 0).map(({ name }) => name);
  return {
    retired: having(subjects, PROFILE, RETIRED),
    paused: having(subjects, PROFILE, PAUSED),
    unknown: having(subjects, PROFILE, failing(collectors)),
    'rules missing': having(subjects, [], rulesMissing(areas)),
    'no alert': subjects,
  };
}

const ownAlerts = (...matchers: string[]): string => alerts('profile!=""', ...matchers);

/** A profile's own alerts, and those of the disk that it is on. */
export function profileAlerts(...matchers: string[]): string {
  const onDisk = having(series('filesystem_free_bytes'), ['instance', 'device'], alerts('profile=""', ...matchers));
  return either(ownAlerts(...matchers), onDisk);
}

/** Each profile's status in these areas. It is a dash where they have nothing to judge, such as no gateway. */
export function areaStatus(areas: Area[]): string {
  const checks = areas.flatMap((area) => area.checks);
  const named = oneOf(
    'alertname',
    checks.map(({ alert }) => alert),
  );
  const select = checks.some((check) => shapeOf(check).has('device')) ? profileAlerts : ownAlerts;
  return worst(PROFILE, {
    ...alertCases((...state) => select(named, ...state)),
    ...quietCases(PROFILES, areas),
    'no alert': profileSeries([...new Set(areas.flatMap(figuresOf))]),
    '-': PROFILES,
  });
}

/** The status of each job, platform or the like, by the alerts that name it in `label`. */
export function itemStatus(subjects: string, label: string, area: Area): string {
  return worst([...PROFILE, label], {
    ...alertCases((...state) => ownAlerts(`${label}!=""`, ...state)),
    ...quietCases(subjects, [area]),
  });
}
