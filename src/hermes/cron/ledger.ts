import type { Connection } from '../../sqlite/connect.js';
import { statDatabase } from '../../sqlite/inspect.js';
import { observe } from '../../sqlite/observe.js';
import { Failure } from '../../system/failure.js';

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

/** A job's latest traces in the ledger. */
export interface Activity {
  latestAt: number | undefined;
  /** When the newest run that has not ended was claimed. */
  openSince: number | undefined;
  /** When a run was last found to have lost its process. */
  lostAt: number | undefined;
}

const RUNS_SINCE = `
  SELECT job_id AS jobId, status, count(*) AS runs, min(ended) AS oldest
  FROM (SELECT job_id, status, unixepoch(coalesce(finished_at, claimed_at), 'subsec') AS ended FROM executions NOT INDEXED)
  WHERE status IN ('completed', 'failed', 'unknown') AND ended > ? GROUP BY job_id, status`;

// Times compare as text. Around a change of offset that can pick a run up to an hour older, which jobs.json makes up for.
const NEWEST_OF_EACH_STATUS = `
  SELECT job_id, status, unixepoch(max(claimed_at), 'subsec'), unixepoch(max(finished_at), 'subsec')
  FROM executions NOT INDEXED GROUP BY job_id, status`;

/** The runs that ended after that time. Undefined where there is no ledger, as before Hermes 0.19. */
export function countRuns(home: string, since: number, checkAllowed: () => void): RunCount[] | undefined {
  return readLedger(home, checkAllowed, (connection) => connection.prepare<[number], RunCount>(RUNS_SINCE).all(since));
}

export function readActivity(home: string, checkAllowed: () => void): Map<string, Activity> | undefined {
  type Row = [jobId: string, status: string, claimedAt: number | null, finishedAt: number | null];
  const rows = readLedger(home, checkAllowed, (ledger) => ledger.prepare<[], Row>(NEWEST_OF_EACH_STATUS).raw().all());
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

function readLedger<T>(home: string, checkAllowed: () => void, read: (connection: Connection) => T): T | undefined {
  const path = `${home}/cron/executions.db`;
  // Hermes creates the file first and its table after.
  if (!statDatabase(path)?.database.size) return undefined;
  return observe({ path, mayLock: true, patienceMs: PATIENCE_MS, checkAllowed }, (reader) =>
    reader.snapshot((connection) => {
      if (!connection.prepare("SELECT 1 FROM sqlite_master WHERE name = 'executions'").get()) return undefined;
      if (connection.prepare('SELECT 1 FROM executions LIMIT 1 OFFSET ?').get(MAX_LEDGER_ROWS))
        throw new Failure('too_large', `${path} has over ${MAX_LEDGER_ROWS} runs`);
      return read(connection);
    }),
  );
}
