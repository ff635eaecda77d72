import { PREFIX } from '../../src/exposition/definitions.js';

const HOST = 'job=~"$job", instance=~"$instance"';
const PROFILE = `${HOST}, profile=~"$profile"`;

const select = (metric: string, matchers: string[]): string => `${metric}{${matchers.join(', ')}}`;

/** A profile's series, narrowed by the dashboard's variables. */
export function series(name: string, ...matchers: string[]): string {
  return select(PREFIX + name, [PROFILE, ...matchers]);
}

/** A host's series, which has no profile. */
export function hostSeries(name: string, ...matchers: string[]): string {
  return select(PREFIX + name, [HOST, ...matchers]);
}

/** For what exists both ways. */
export function anySeries(name: string, ...matchers: string[]): string {
  return `(${series(name, ...matchers)} or ${hostSeries(name, 'profile=""', ...matchers)})`;
}

export function alerts(...matchers: string[]): string {
  const ours = ['alertname=~"Hermes.+"', ...matchers];
  return `(${select('ALERTS', [PROFILE, ...ours])} or ${select('ALERTS', [HOST, 'profile=""', ...ours])})`;
}

/** With every job selected, `up` alone would take in other exporters too. */
export const UP = `(${select('up', [HOST])} and on (job, instance) last_over_time(${hostSeries('exporter_build_info')}[1d]))`;

/** A count that is 0 only while there is something to count. With no data at all it stays empty, and never green. */
export function countOf(matching: string): string {
  return `count(${matching}) or 0 * count(${series('profile_info')})`;
}
