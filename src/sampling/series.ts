import type { Labels, Sample } from '../collectors/collector.js';
import { IGNORED_REASONS } from '../hermes/profiles.js';
import { spellOutControls } from '../system/text.js';
import type { Post, Result, RootState, Snapshot } from './snapshot.js';

/** A sample with all its labels. Its name lacks the `hermes_fleet_` prefix. */
export type Series = Required<Sample>;

export function allSeries(snapshot: Snapshot): Series[] {
  return seriesGroups(snapshot).flat();
}

/** The same in groups. A group is the same array as last time if nothing in it has changed. */
export function seriesGroups(snapshot: Snapshot): Series[][] {
  const { build, intervals, roots, results, hostname } = snapshot;
  const fresh: Series[] = [{ name: 'exporter_build_info', value: 1, labels: build }];
  const groups = [fresh];

  for (const root of roots) {
    const group = rootGroups.get(root) ?? rootSeries(root, hostname, ownerLabels(snapshot, { root: root.name }));
    rootGroups.set(root, group);
    groups.push(group);
  }

  for (const [collector, value] of intervals) {
    fresh.push({ name: 'collector_interval_seconds', value, labels: { collector } });
  }
  for (const result of results) {
    const { figures, health, labels } = resultSeries(snapshot, result);
    groups.push(health, figures);
    const { succeededAt: value } = result;
    if (result.heldBecause ?? result.fault) fresh.push({ name: 'collector_held', value: 1, labels });
    if (value !== undefined) fresh.push({ name: 'collector_last_success_timestamp_seconds', value, labels });
  }
  return groups;
}

/** With one root, no series names it. */
export function ownerLabels({ roots }: Pick<Snapshot, 'roots'>, { root, profile }: Omit<Post, 'collector'>): Labels {
  return { ...(root !== undefined && roots.length > 1 && { root }), ...(profile !== undefined && { profile }) };
}

const rootGroups = new WeakMap<RootState, Series[]>();

function rootSeries(root: RootState, hostname: string, owner: Labels): Series[] {
  const series: Series[] = [];
  const add = (name: string, value: number | undefined, labels?: Labels): void => {
    if (value !== undefined) series.push({ name, value, labels: { ...owner, ...labels } });
  };
  add('root_info', 1, { path: spellOutControls(root.path), hostname });
  if (root.isListed) {
    add('paused', Number(root.pausedSince !== undefined));
    add('pause_timestamp_seconds', root.pausedSince);
    for (const reason of IGNORED_REASONS)
      add('ignored_directories', root.ignored.filter((folder) => folder.reason === reason).length, { reason });
  }
  for (const { name: profile, pausedSince } of root.profiles) {
    add('profile_info', 1, { profile });
    if (!root.isListed) continue;
    add('profile_paused', Number(pausedSince !== undefined), { profile });
    add('pause_timestamp_seconds', pausedSince, { profile });
  }
  return series;
}

interface ResultSeries extends Pick<Result, 'seconds'> {
  labels: Labels;
  figures: Series[];
  health: Series[];
  reason: string | undefined;
}

const resultGroups = new WeakMap<Sample[], ResultSeries>();

function resultSeries(snapshot: Snapshot, result: Result): ResultSeries {
  const { collector, samples, fault, seconds } = result;
  const known = resultGroups.get(samples);
  if (known?.seconds === seconds && known.reason === fault?.reason && known.labels.collector === collector)
    return known;

  const owner = ownerLabels(snapshot, result);
  // Spreading is several times slower, and a busy scrape does this for hundreds of series.
  const withOwner = (own?: Labels): Labels => Object.assign({}, owner, own);
  const labels = known?.labels.collector === collector ? known.labels : withOwner({ collector });
  const health: Series[] = [
    { name: 'collector_success', value: fault ? 0 : 1, labels },
    { name: 'collector_duration_seconds', value: Math.round(seconds * 1e6) / 1e6, labels },
  ];
  if (fault) health.push({ name: 'collector_error', value: 1, labels: { ...labels, reason: fault.reason } });
  const figures =
    known?.figures ?? samples.map((one) => ({ name: one.name, value: one.value, labels: withOwner(one.labels) }));
  const made = { labels, figures, health, seconds, reason: fault?.reason };
  resultGroups.set(samples, made);
  return made;
}
