import { formatAge, formatCount, formatRatio } from '../format.js';
import { THRESHOLDS } from '../thresholds.js';
import type { Subject } from './finding.js';

export function checkMemory({ figures, found }: Subject): void {
  for (const { value, labels } of figures.all('memory_used_percent')) {
    if (value <= THRESHOLDS.memoryPercent) continue;
    const [used = '', limit = ''] = ['memory_characters', 'memory_limit_characters'].map((name) =>
      formatCount(figures.get(name, labels)),
    );
    const summary = `${labels.file?.toUpperCase() ?? ''}.md holds ${used} of ${limit} characters (${formatRatio(value / 100)}).`;
    found(
      'HermesMemoryNearlyFull',
      'warning',
      summary,
      'Ask the agent to merge old entries, or raise the limit in config.yaml.',
    );
  }
}

export function checkJobs({ figures, hermes, now, found }: Subject): void {
  const jobsWhere = (metric: string, test: (value: number) => boolean): [string, number][] =>
    figures
      .all(metric)
      .flatMap(({ value, labels }) => (test(value) ? [[labels.job_id ?? '', value] as [string, number]] : []));
  const look = `Run "${hermes} cron list" for the details.`;

  for (const [job, count] of jobsWhere('cron_job_missing_skills', (value) => value > 0)) {
    found(
      'HermesCronSkillMissing',
      'critical',
      `Job ${job} runs without ${count} of its skills, and can still report ok.`,
      'Restore or enable the skill, or take it off the job.',
    );
  }
  for (const [job] of jobsWhere('cron_job_failed', Boolean))
    found('HermesCronJobFailed', 'warning', `The last run of job ${job} failed.`, look);
  for (const [job] of jobsWhere('cron_job_delivery_failed', Boolean)) {
    found('HermesCronDeliveryFailed', 'warning', `The last result of job ${job} was not delivered.`, look);
  }
  for (const [job, dueAt] of jobsWhere(
    'cron_job_next_run_timestamp_seconds',
    (value) => now - value > THRESHOLDS.jobOverdueSeconds,
  )) {
    found(
      'HermesCronJobOverdue',
      'warning',
      `Job ${job} was due ${formatAge(now - dueAt)} ago.`,
      `Run "${hermes} cron status"; jobs fire only while a gateway runs.`,
    );
  }
  if (figures.get('cron_jobs', { state: 'error' }) > 0)
    found('HermesCronScheduleBroken', 'warning', "Hermes cannot work out a job's next run.", look);
}

export function checkGateway({ figures, hermes, now, found }: Subject): void {
  const up = figures.get('gateway_up');
  // One sample cannot tell a gateway that has just died, which pages, from one long dead.
  if (up === 0)
    found(
      'HermesGatewayDown',
      'warning',
      'The gateway is dead, whatever its state file says.',
      `Read logs/gateway.log, then run "${hermes} gateway restart".`,
    );

  const silence = now - figures.get('cron_heartbeat_timestamp_seconds');
  if (silence <= THRESHOLDS.tickerStaleSeconds) {
    const failing = now - figures.get('cron_last_success_timestamp_seconds');
    if (failing > THRESHOLDS.jobOverdueSeconds) {
      found(
        'HermesCronTickerFailing',
        'warning',
        `Every cron tick has failed for ${formatAge(failing)}.`,
        'Read cron/ticker_last_error in the profile.',
      );
    }
  } else if (silence > THRESHOLDS.tickerStaleSeconds && up === 1) {
    found(
      'HermesCronTickerStale',
      'page',
      `The gateway is up, but its cron ticker has been silent for ${formatAge(silence)}.`,
      `Run "${hermes} gateway restart".`,
    );
  }
}

export function checkConfig({ figures, host, hermes, found }: Subject): void {
  const [version, latest] = [figures.get('config_version'), host.get('config_latest_version')];
  if (version < latest)
    found(
      'HermesConfigDrift',
      'warning',
      `config.yaml is at version ${version}, and Hermes at ${latest}.`,
      `Run "${hermes} config migrate".`,
    );
  for (const { value, labels } of figures.all('retired_model_references')) {
    if (value > 0)
      found(
        'HermesRetiredModelInUse',
        'warning',
        `The retired model ${labels.model ?? ''} is still selected.`,
        `Run "${hermes} model", and check fallbacks and cron jobs.`,
      );
  }
  if (figures.get('compression_enabled') === 0) {
    found(
      'HermesCompressionDisabled',
      'info',
      'Compression is off, so long sessions run into the context limit.',
      'Set compression.enabled to true, unless this is meant.',
    );
  }
}
