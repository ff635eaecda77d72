import { readJobs } from '../../hermes/cron/jobs.js';
import type { OutputKind } from '../../hermes/cron/output-file.js';
import { countEmptyRuns, countLeftoverFolders, readOutputs, type Outputs } from '../../hermes/cron/outputs.js';
import { DAY, nowSeconds } from '../../system/time.js';
import { holdsUntil, unwatched } from '../../system/watch.js';
import { isEnabledOrJustCompleted } from './jobs.js';
import type { CronContext } from './metrics.js';

declare module '../collector.js' {
  interface Notes {
    /** By job id, what the newest file in its output folder holds. A job with no such file has `none`. */
    newestOutputs?: Record<string, OutputKind | 'none'>;
  }
}

/** Past this many, an output that is edited is seen only when the reading is next taken. */
const MAX_WATCHED_JOBS = 100;

interface Memo {
  outputs: Map<string, Outputs>;
  /** The repeating jobs that jobs.json listed when it last had any job. */
  repeating: number;
  emptySince: number | undefined;
}

export function collectOutputs({ profile: { home }, emit, notes, memo, saveMemo }: CronContext<Memo>): void {
  const [jobs, now] = [readJobs(home), nowSeconds()];
  const current = jobs.filter((job) => isEnabledOrJustCompleted(job, now));
  const outputs = new Map<string, Outputs>();
  for (const job of current) {
    const read = (): Outputs => readOutputs(home, job, memo?.outputs.get(job.id));
    const [own, id] = [outputs.size < MAX_WATCHED_JOBS ? read() : unwatched(read), { job_id: job.id }];
    outputs.set(job.id, own);
    emit('cron_job_last_output_timestamp_seconds', own.lastReal?.at, id);
    emit('cron_job_empty_runs', countEmptyRuns(job, own), id);
    if (job.hasScript && job.usesAgent) emit('cron_job_script_failed', own.files[0]?.scriptFailed, id);
    (notes.newestOutputs ??= {})[job.id] = own.files[0]?.kind ?? 'none';
  }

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
