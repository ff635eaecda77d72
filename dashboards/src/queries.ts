import { LATEST, TARGET_UP } from '../../scripts/alerts/exporter-rules.js';
import { selector } from '../../scripts/alerts/matchers.js';
import { metricFacts, PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import type { MetricName } from '../../src/collectors/index.js';

/** PromQL, narrowed by the dashboards' variables. */

/** The labels that tell profiles apart. `root` is absent where an exporter has only one. */
export const PROFILE = ['instance', 'root', 'profile'];
export const ROOT = ['instance', 'root'];
export const HOST = ['instance'];

/** How long a host that is down, and its profiles, stay listed. */
export const REMEMBERED = '7d';
/** More lines than this cannot be told apart. */
export const MOST_LINES = 10;

const CHOSEN_HOSTS = ['job=~"$job"', 'instance=~"$instance"'];

const chosen = (label: string): string => `${label}=~"$${label}"`;
const chosenOrAbsent = (label: string): string => `${label}=~"$${label}|"`;

export function series(name: MetricName, ...matchers: string[]): string {
  const owners = metricFacts(name).labels.filter((label) => PROFILE.includes(label));
  return selector(PREFIX + name, [...CHOSEN_HOSTS, ...owners.map(chosen), ...matchers]);
}

/** The chosen profiles' series, and also those that belong to their root or host. */
export function anySeries(name: MetricName | 'accepted' | 'area_state', ...matchers: string[]): string {
  return selector(PREFIX + name, [...CHOSEN_HOSTS, ...['root', 'profile'].map(chosenOrAbsent), ...matchers]);
}

/** Likewise for findings, with those that are kept for a host which is away. */
export function findings(...matchers: string[]): string {
  return selector(LATEST, [...CHOSEN_HOSTS, ...['root', 'profile'].map(chosenOrAbsent), ...matchers]);
}

export const oneOf = (label: string, values: string[]): string => `${label}=~"${values.join('|')}"`;

export function aggregate(name: 'sum' | 'max' | 'min' | 'count' | 'group', by: string[], expr: string): string {
  return by.length > 0 ? `${name} by (${by.join(', ')}) (${expr})` : `${name}(${expr})`;
}

export const either = (...exprs: string[]): string => `(${exprs.join(' or ')})`;

/** Those of `expr` that have a match in `other`. */
export const having = (expr: string, on: string[], other: string): string =>
  `(${expr} and on (${on.join(', ')}) ${other})`;

/** One fixed value for each group that has any series. */
export const valued = (value: number, by: string[], expr: string): string =>
  `${value} * ${aggregate('group', by, expr)}`;

/** One fixed value for each series. `expr` is a selector, a call, or in brackets. */
export const each = (value: number, expr: string): string => `${value} * ${expr} ^ 0`;

/** Narrows series that were selected without the variables. */
export const chosenOnly = (expr: string): string => having(`(${expr})`, PROFILE, series('profile_info'));

/** Gives `label` this value on the series that lack it. */
export const withDefault = (expr: string, label: string, value: string): string =>
  `label_replace(${expr}, "${label}", "${value}", "${label}", "")`;

export const copyLabel = (expr: string, from: string, to: string): string =>
  `label_join(${expr}, "${to}", "", "${from}")`;

export const age = (timestamps: string): string => `time() - ${timestamps}`;

/** The lines that peak highest in the time range. */
export const highest = (lines: string): string =>
  `(${lines} and topk(${MOST_LINES}, max_over_time(${lines}[$__range] @ end())))`;

export const lowest = (lines: string): string =>
  `(${lines} and bottomk(${MOST_LINES}, min_over_time(${lines}[$__range] @ end())))`;

/** `up` would take in other exporters, and lacks a host that has stopped sending. */
export const targetUp = (...matchers: string[]): string => selector(TARGET_UP, [...CHOSEN_HOSTS, ...matchers]);
