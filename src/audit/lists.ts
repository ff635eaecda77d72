import type { MetricName } from '../collectors/index.js';
import type { Job, ProfileRow, Spender } from './audit.js';
import type { Readings } from './readings.js';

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
  return readings
    .all('gateway_platform_up')
    .map(({ value, labels: { platform = '' } }) => ({ platform, up: value === 1 }));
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
