import type { MetricName } from '../collectors/index.js';
import { sum } from '../system/values.js';
import type { FigureHistory, Figures, Job, Known, ProfileRow, Seen, Spender, Totals } from './audit.js';
import type { Figure, Value } from './figure.js';
import { FIGURES, keysOf, type FigureKey } from './figures.js';
import type { Readings } from './readings.js';

/** A profile's or a root's figures, whatever their keys. */
export type Row<Key extends string> = Partial<Record<Key, Value | null>> & FigureHistory<Key>;

/** Figures that the sampler holds from long ago count as last known, and so do earlier ones that it cannot see now. */
export function readFigures<Definitions extends Record<string, Figure>>(
  figures: Definitions,
  readings: Readings,
  known: Known | undefined,
): Figures<Definitions> {
  const values: Record<string, Value | null> = {};
  const lastKnown: Record<string, Seen> = {};
  for (const [key, { read, collector }] of Object.entries(figures)) {
    const value = read(readings) ?? null;
    const at = readings.heldSince(collector);
    values[key] = at === undefined ? value : null;
    if (at !== undefined && value !== null) lastKnown[key] = { value, at };
    const earlier = value === null && !readings.hasLooked(collector) ? known?.last_known[key] : undefined;
    if (earlier) lastKnown[key] = earlier;
  }
  return { ...values, last_known: lastKnown } as Figures<Definitions>;
}

/** The figure as it was last seen, in a report made at this time. */
export function lastSeen<Key extends string>(row: Row<Key>, key: Key, madeAt: number): Seen | undefined {
  const value: Value | null | undefined = row[key];
  return value === null || value === undefined ? row.last_known[key] : { value, at: madeAt };
}

/** A total is null if a profile's figure is unknown. `isAbsent` says that the profile has no such figure at all. */
export function addUp(rows: ProfileRow[], isAbsent: (row: ProfileRow, key: FigureKey) => boolean): Totals {
  const total = (key: FigureKey): number | null => {
    const known = rows.flatMap((row) => (typeof row[key] === 'number' ? row[key] : []));
    return known.length > 0 && rows.every((row) => row[key] !== null || isAbsent(row, key)) ? sum(known) : null;
  };
  return Object.fromEntries(keysOf(FIGURES).flatMap((key) => (FIGURES[key].hasTotal ? [[key, total(key)]] : [])));
}

export function flagOf(value: number | undefined): boolean | null {
  return value === undefined ? null : value === 1;
}

/** The jobs that are enabled, or completed within a day. */
export function listJobs(readings: Readings): Job[] {
  const { newestOutputs } = readings.notes;
  return readings.all('cron_job_delivery_failed').map(({ labels: { job_id = '' } }) => {
    const figure = (name: MetricName): number | undefined => readings.value(name, { job_id });
    const runs = figure('cron_job_runs');
    const completed = readings.value('cron_job_runs', { job_id, status: 'completed' }) ?? 0;
    return {
      job_id,
      name: readings.all('cron_job_info', { job_id })[0]?.labels.name ?? null,
      failed: flagOf(figure('cron_job_failed')),
      delivery_failed: flagOf(figure('cron_job_delivery_failed')),
      failure_streak: figure('cron_job_failure_streak') ?? null,
      last_run_at: figure('cron_job_last_run_timestamp_seconds') ?? null,
      next_run_at: figure('cron_job_next_run_timestamp_seconds') ?? null,
      running_since: figure('cron_job_run_start_timestamp_seconds') ?? null,
      schedule_broken: flagOf(figure('cron_job_schedule_broken')),
      newest_output: newestOutputs?.[job_id] ?? null,
      last_output_at: figure('cron_job_last_output_timestamp_seconds') ?? null,
      completed_runs: runs === undefined ? null : completed,
      failed_runs: runs === undefined ? null : runs - completed,
      missed_runs: figure('cron_job_missed_runs') ?? null,
    };
  });
}

export function listPlatforms(readings: Readings): ProfileRow['platforms'] {
  return readings.all('gateway_platform_up').map(({ value, labels: { platform = '' } }) => ({
    platform,
    up: value === 1 && readings.value('platform_failing_timestamp_seconds', { platform }) === undefined,
  }));
}

export function listSpenders({ notes: { spenders, jobSpenders } }: Readings): Spender[] {
  const kinds = [
    ['model', spenders?.models],
    ['source', spenders?.sources],
    ['job', jobSpenders],
    ['task', spenders?.tasks],
  ] as const;
  return kinds.flatMap(([kind, list = []]) =>
    list.map(({ name, cost, tokens, unpricedTokens }) => ({
      kind,
      name,
      cost_usd: cost,
      tokens,
      unpriced_tokens: unpricedTokens,
    })),
  );
}
