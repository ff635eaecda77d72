import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { openDatabase } from '../sqlite/driver.js';

const LEDGER_SCHEMA = `
  CREATE TABLE IF NOT EXISTS executions (
    id TEXT PRIMARY KEY, job_id TEXT NOT NULL, source TEXT NOT NULL, process_id TEXT NOT NULL, pid INTEGER NOT NULL,
    process_started_at INTEGER, status TEXT NOT NULL, claimed_at TEXT NOT NULL, started_at TEXT, finished_at TEXT, error TEXT);
  CREATE INDEX IF NOT EXISTS idx_executions_job_claimed ON executions (job_id, claimed_at DESC, id DESC);
  CREATE INDEX IF NOT EXISTS idx_executions_status_claimed ON executions (status, claimed_at DESC, id DESC)`;

const RUN_SECONDS = 20;

/** `at` is when the run ended, or when it began if it is still open. */
export interface Run {
  job: string;
  at: number;
  status?: 'claimed' | 'running' | 'completed' | 'failed' | 'unknown';
}

/** A time as Python writes it in UTC. */
export function pythonTime(time: number): string {
  return new Date(1000 * time).toISOString().replace('Z', '000+00:00');
}

/** Adds rows to a profile's executions.db, and makes it if need be. */
export function recordRuns(home: string, runs: Run[]): void {
  fs.mkdirSync(`${home}/cron`, { recursive: true });
  const ledger = openDatabase(`${home}/cron/executions.db`);
  ledger.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${LEDGER_SCHEMA}`);
  const insert = ledger.prepare("INSERT INTO executions VALUES (?, ?, 'builtin', 'demo', ?, NULL, ?, ?, ?, ?, ?)");
  ledger.transaction(() => {
    for (const { job, at, status = 'completed' } of runs.toSorted((one, other) => one.at - other.at)) {
      const isOpen = status === 'claimed' || status === 'running';
      const [start, end] = isOpen ? [pythonTime(at), null] : [pythonTime(at - RUN_SECONDS), pythonTime(at)];
      const error = status === 'failed' ? 'An invented error.' : null;
      insert.run(randomUUID(), job, process.pid, status, start, start, end, error);
    }
  })();
  ledger.close();
}

/** Where Hermes, in UTC, saves a run's output, below the profile's folder. */
export function outputPath(job: string, at: number): string {
  return `cron/output/${job}/${pythonTime(at).slice(0, 19).replace('T', '_').replaceAll(':', '-')}.md`;
}

export function agentOutput(
  answer: string,
  prompt = 'Check on things. With nothing to tell, answer [SILENT].',
): string {
  return `# Cron Job: daily check\n\n**Job ID:** 0\n\n## Prompt\n\n${prompt}\n\n## Response\n\n${answer}\n`;
}
