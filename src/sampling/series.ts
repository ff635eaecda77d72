import { emitInto, type Labels, type Sample } from '../collectors/collector.js';
import { IGNORED_REASONS } from '../hermes/profiles.js';
import { spellOutControls } from '../system/text.js';
import type { Origin, Result, RootState, Snapshot } from './snapshot.js';

/** A sample with all its labels. Its name lacks the `hermes_fleet_` prefix. */
export type Series = Required<Sample>;

export function allSeries(snapshot: Snapshot): Series[] {
  const series: Series[] = [];
  addAll(series, {}, [
    { name: 'exporter_build_info', value: 1, labels: snapshot.build },
    ...snapshot.intervals.map(([collector, value]) => ({
      name: 'collector_interval_seconds',
      value,
      labels: { collector },
    })),
  ]);
  for (const root of snapshot.roots)
    addAll(series, ownerLabels(snapshot, { root: root.name }), ofRoot(root, snapshot.hostname));
  for (const result of snapshot.results) {
    const owner = ownerLabels(snapshot, result);
    addAll(series, owner, ofCollector(result));
    addAll(series, owner, result.samples);
  }
  return series;
}

function addAll(series: Series[], owner: Labels, samples: Sample[]): void {
  // Spreading is several times slower, and a scrape does this for thousands of series.
  for (const { name, value, labels } of samples)
    series.push({ name, value, labels: labels ? Object.assign({}, owner, labels) : owner });
}

function ofRoot({ path, profiles, isListed, pausedSince, ignored }: RootState, hostname: string): Sample[] {
  // A path may be longer than `emit` allows.
  const samples: Sample[] = [{ name: 'root_info', value: 1, labels: { path: spellOutControls(path), hostname } }];
  const emit = emitInto(samples);
  for (const { name: profile } of profiles) emit('profile_info', 1, { profile });
  if (!isListed) return samples;
  emit('paused', pausedSince !== undefined);
  emit('pause_timestamp_seconds', pausedSince);
  for (const reason of IGNORED_REASONS)
    emit('ignored_directories', ignored.filter((folder) => folder.reason === reason).length, { reason });
  for (const { name: profile, pausedSince } of profiles) {
    emit('profile_paused', pausedSince !== undefined, { profile });
    emit('pause_timestamp_seconds', pausedSince, { profile });
  }
  return samples;
}

function ofCollector({ collector, fault, heldBecause, seconds, succeededAt }: Result): Sample[] {
  const labels = { collector };
  const samples: Sample[] = [
    { name: 'collector_success', value: fault ? 0 : 1, labels },
    { name: 'collector_duration_seconds', value: Math.round(seconds * 1e6) / 1e6, labels },
  ];
  if (succeededAt !== undefined)
    samples.push({ name: 'collector_last_success_timestamp_seconds', value: succeededAt, labels });
  if (fault) samples.push({ name: 'collector_error', value: 1, labels: { collector, reason: fault.reason } });
  if (heldBecause ?? fault) samples.push({ name: 'collector_held', value: 1, labels });
  return samples;
}

/** With one root, no series names it. */
export function ownerLabels({ roots }: Pick<Snapshot, 'roots'>, { root, profile }: Omit<Origin, 'collector'>): Labels {
  return { ...(root !== undefined && roots.length > 1 && { root }), ...(profile !== undefined && { profile }) };
}
