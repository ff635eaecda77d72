import type { Connection } from '../../sqlite/driver.js';
import { inspect, statDatabase } from '../../sqlite/inspect.js';
import { observe, type Observation } from '../../sqlite/observe.js';
import { Failure } from '../../system/failure.js';
import type { OpenMemo } from '../../system/memo.js';

/** Hermes keeps 1,000 finished runs. The limit keeps a locked read short should that change. */
const MAX_LEDGER_ROWS = 20_000;
const PATIENCE_MS = 300;

export const RUN_OUTCOMES = ['completed', 'failed', 'unknown'] as const;

export interface RunCount {
  jobId: string;
  status: string;
  runs: number;
  /** When the first of them ended. */
  oldest: number;
}

/** A job's latest runs in the ledger, `cron/executions.db`. */
export interface Activity {
  latestAt: number | undefined;
  /** When the newest run that has not ended was claimed. */
  openSince: number | undefined;
  /** When a run was last found to have lost its process. */
  lostAt: number | undefined;
}

// Times are text with any offset. Comparing the text first avoids parsing most rows.
const RUNS_SINCE = `
  SELECT job_id AS jobId, status, count(*) AS runs, min(unixepoch(ended, 'subsec')) AS oldest
  FROM (SELECT job_id, status, coalesce(finished_at, claimed_at) AS ended FROM executions NOT INDEXED)
  WHERE ended > date(:since, 'unixepoch', '-1 day') AND unixepoch(ended, 'subsec') > :since
    AND status IN ('completed', 'failed', 'unknown')
  GROUP BY job_id, status`;

// Each job's newest run, and all that are open or lost. Both come from an index.
const LATEST_RUNS = `
  SELECT job_id, status, unixepoch(claimed_at, 'subsec'), unixepoch(finished_at, 'subsec') FROM executions
  WHERE rowid IN (
    SELECT (SELECT rowid FROM executions WHERE job_id = job.value ORDER BY claimed_at DESC LIMIT 1) FROM json_each(?) AS job
    UNION ALL SELECT rowid FROM executions WHERE status IN ('claimed', 'running', 'unknown'))`;

/** The runs that ended after that time. Undefined where there is no ledger, as before Hermes 0.19. */
export function countRuns(
  home: string,
  since: number,
  memo: OpenMemo,
  checkAllowed: () => void,
): RunCount[] | undefined {
  const ledger = findLedger(home, checkAllowed);
  if (!ledger) return undefined;
  const { value: known, reuse } = memo<RunCount[] | undefined>('runs', 'report');
  return reuse(ledger.fingerprint, known?.some(({ oldest }) => oldest <= since) ? 0 : Infinity, () =>
    readLedger(ledger, (connection) => connection.prepare<{ since: number }, RunCount>(RUNS_SINCE).all({ since })),
  );
}

type Row = [jobId: string, status: string, claimedAt: number | null, finishedAt: number | null];

export function readActivity(
  home: string,
  jobIds: string[],
  memo: OpenMemo,
  checkAllowed: () => void,
): Map<string, Activity> | undefined {
  const ledger = findLedger(home, checkAllowed);
  if (!ledger) return undefined;
  const ids = JSON.stringify(jobIds);
  const rows = memo<Row[] | undefined>('latest runs', 'report').reuse(
    ledger.fingerprint && ledger.fingerprint + ids,
    Infinity,
    () => readLedger(ledger, (connection) => connection.prepare<[string], Row>(LATEST_RUNS).raw().all(ids)),
  );
  if (!rows) return undefined;
  const activities = new Map<string, Activity>();
  for (const [jobId, status, claimedAt, finishedAt] of rows) {
    const { latestAt, openSince, lostAt } = activities.get(jobId) ?? {};
    activities.set(jobId, {
      // A lost run is given its end when it is found, which may be days later.
      latestAt: later(latestAt, status === 'unknown' ? claimedAt : (finishedAt ?? claimedAt)),
      openSince: status === 'claimed' || status === 'running' ? later(openSince, claimedAt) : openSince,
      lostAt: status === 'unknown' ? later(lostAt, finishedAt) : lostAt,
    });
  }
  return activities;
}

function later(known: number | undefined, time: number | null): number | undefined {
  return time === null ? known : Math.max(known ?? time, time);
}

type Ledger = Observation & { fingerprint: string | undefined };

function findLedger(home: string, checkAllowed: () => void): Ledger | undefined {
  const path = `${home}/cron/executions.db`;
  const files = statDatabase(path);
  // Hermes creates the file first and its table after.
  if (!files?.database.size) return undefined;
  checkAllowed();
  return { path, mayLock: true, patienceMs: PATIENCE_MS, checkAllowed, fingerprint: inspect(files).fingerprint };
}

function readLedger<T>(ledger: Ledger, read: (connection: Connection) => T): T | undefined {
  return observe(ledger, (reader) =>
    reader.snapshot((connection) => {
      if (!connection.prepare("SELECT 1 FROM sqlite_master WHERE name = 'executions'").get()) return undefined;
      if (connection.prepare('SELECT 1 FROM executions LIMIT 1 OFFSET ?').get(MAX_LEDGER_ROWS))
        throw new Failure('too_large', `${ledger.path} has over ${MAX_LEDGER_ROWS} runs`);
      return read(connection);
    }),
  );
}
