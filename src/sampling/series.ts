import type { Labels, Sample } from '../collectors/collector.js';
import { IGNORED_REASONS } from '../hermes/profiles.js';
import { spellOutControls } from '../system/text.js';
import type { Origin, Snapshot } from './snapshot.js';

/** A sample with all its labels. Its name lacks the `hermes_fleet_` prefix. */
export type Series = Required<Sample>;

export function allSeries(snapshot: Snapshot): Series[] {
  const { build, intervals, roots, results, hostname } = snapshot;
  const series: Series[] = [];
  let owner: Labels = {};
  function add(name: string, value: number | undefined, labels?: Labels): void {
    // Spreading is several times slower, and a scrape does this for thousands of series.
    if (value !== undefined) series.push({ name, value, labels: labels ? Object.assign({}, owner, labels) : owner });
  }

  add('exporter_build_info', 1, build);
  for (const [collector, seconds] of intervals) add('collector_interval_seconds', seconds, { collector });
  for (const root of roots) {
    owner = ownerLabels(snapshot, { root: root.name });
    add('root_info', 1, { path: spellOutControls(root.path), hostname });
    for (const { name: profile } of root.profiles) add('profile_info', 1, { profile });
    if (!root.isListed) continue;
    add('paused', Number(root.pausedSince !== undefined));
    add('pause_timestamp_seconds', root.pausedSince);
    for (const reason of IGNORED_REASONS)
      add('ignored_directories', root.ignored.filter((folder) => folder.reason === reason).length, { reason });
    for (const { name: profile, pausedSince } of root.profiles) {
      add('profile_paused', Number(pausedSince !== undefined), { profile });
      add('pause_timestamp_seconds', pausedSince, { profile });
    }
  }
  for (const result of results) {
    const { collector, samples, fault, heldBecause, seconds, succeededAt } = result;
    owner = ownerLabels(snapshot, result);
    add('collector_success', fault ? 0 : 1, { collector });
    add('collector_duration_seconds', Math.round(seconds * 1e6) / 1e6, { collector });
    add('collector_last_success_timestamp_seconds', succeededAt, { collector });
    if (fault) add('collector_error', 1, { collector, reason: fault.reason });
    if (heldBecause ?? fault) add('collector_held', 1, { collector });
    for (const { name, value, labels } of samples) add(name, value, labels);
  }
  return series;
}

/** With one root, no series names it. */
export function ownerLabels({ roots }: Pick<Snapshot, 'roots'>, { root, profile }: Omit<Origin, 'collector'>): Labels {
  return { ...(root !== undefined && roots.length > 1 && { root }), ...(profile !== undefined && { profile }) };
}
