import { readJobs } from '../../hermes/cron/jobs.js';
import type { OutputKind } from '../../hermes/cron/output-file.js';
import { countLeftoverFolders, readOutputs, type Outputs } from '../../hermes/cron/outputs.js';
import { DAY, nowSeconds } from '../../system/time.js';
import { holdsUntil } from '../../system/watch.js';
import { isEnabledOrJustCompleted } from './jobs.js';
import type { CronContext } from './metrics.js';

declare module '../collector.js' {
  interface Notes {
    /** By job id, what the newest file in its output folder holds. A job with no such file has `none`. */
    newestOutputs?: Record<string, OutputKind | 'none'>;
  }
}

interface Memo {
  outputs: Map<string, Outputs>;
  /** The repeating jobs that jobs.json listed when it last had any job. */
  repeating: number;
  emptySince: number | undefined;
}

export function collectOutputs({ profile: { home }, emit, notes, memo, saveMemo }: CronContext<Memo>): void {
  const [jobs, now] = [readJobs(home), nowSeconds()];
  const current = jobs.filter((job) => isEnabledOrJustCompleted(job, now));
  const outputs = new Map(current.map((job) => [job.id, readOutputs(home, job, memo?.outputs.get(job.id))]));
  for (const [id, { lastRealAt }] of outputs)
    emit('cron_job_last_output_timestamp_seconds', lastRealAt, { job_id: id });
  if (outputs.size > 0)
    notes.newestOutputs = Object.fromEntries([...outputs].map(([id, { newest }]) => [id, newest?.kind ?? 'none']));

  const emptySince = jobs.length === 0 ? (memo?.emptySince ?? now) : undefined;
  const repeating =
    jobs.length === 0
      ? (memo?.repeating ?? 0)
      : jobs.filter(({ state, schedule }) => state !== 'completed' && schedule.kind !== 'once').length;
  saveMemo({ outputs, repeating, emptySince });

  const seenToGo = emptySince !== undefined && now < emptySince + DAY ? repeating : 0;
  if (seenToGo > 0) holdsUntil((emptySince ?? now) + DAY);
  emit('cron_jobs_vanished', Math.max(seenToGo, countLeftoverFolders(home, jobs, now)));
}
