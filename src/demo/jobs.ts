import { openDatabase } from '../sqlite/driver.js';
import fs from 'node:fs';
import { randomUUID } from 'node:crypto';
import { cronJob, isoTime, profileHome, writeFiles } from './home.js';
import type { Mapping } from '../system/values.js';
import { DAY, HOUR, MINUTE, nowSeconds } from '../system/time.js';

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
function pythonTime(time: number): string {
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

const LEDGER_ROWS = 1000;
const OUTPUTS_KEPT = 50;
const ANSWER = 'Two things need a look today.';

/**
 * Gives a profile this many healthy jobs, with a full ledger and 50 outputs each. They run daily, half by cron
 * expression and half by interval, and none is due within 12 hours. Every fifth is a watchdog that stays silent.
 */
export function addHealthyJobs(
  home: string,
  count: number,
  fieldsOf: (position: number) => Mapping = () => ({}),
): void {
  const thisMinute = MINUTE * Math.floor(nowSeconds() / MINUTE);
  const runs: Run[] = [];
  const files: Record<string, unknown> = {};
  const jobs = Array.from({ length: count }, (_, position) => {
    const id = (0xa00000000000 + position).toString(16);
    const slot = thisMinute - HOUR - ((position * 31 * MINUTE) % (11 * HOUR));
    const date = new Date(1000 * slot);
    const endedAt = slot + 30;
    for (let day = 0; day < Math.floor(LEDGER_ROWS / count); day++) runs.push({ job: id, at: endedAt - day * DAY });
    for (let day = 0; day < OUTPUTS_KEPT; day++)
      files[outputPath(id, endedAt - day * DAY)] = agentOutput(position % 5 === 4 ? '[SILENT]' : ANSWER);
    const byExpression = { kind: 'cron', expr: `${date.getUTCMinutes()} ${date.getUTCHours()} * * *` };
    return cronJob(id, {
      last_run_at: pythonTime(endedAt),
      next_run_at: pythonTime(DAY + (position % 2 ? endedAt : slot)),
      ...(position % 2 === 0 && { schedule: byExpression }),
      ...fieldsOf(position),
    });
  });
  recordRuns(home, runs);
  writeFiles(home, { ...files, 'cron/jobs.json': { jobs } });
}

/** The demo's jobs that look well in Hermes's own list and are not, beside one that is silent on purpose. */
export function addJobs(root: string): void {
  const home = profileHome(root, 'elm');
  const now = nowSeconds();
  const digest = '4e07408562be';
  const watchdog = '1f0e3dad9990';
  const backup = '6b86b273ff34';
  const weekly = 'd4735e3a265e';
  const hoursAgo = (count: number): number[] => Array.from({ length: count }, (_, run) => now - (1 + 6 * run) * HOUR);
  const everySixHours = { schedule: { kind: 'interval', minutes: 360 }, next_run_at: isoTime(5 * HOUR) };

  recordRuns(home, [
    { job: digest, at: now - HOUR },
    ...hoursAgo(8).map((at) => ({ job: watchdog, at })),
    ...hoursAgo(8).map((at, run): Run => ({ job: backup, at, status: run === 2 ? 'unknown' : 'completed' })),
  ]);
  writeFiles(home, {
    [outputPath(digest, now - HOUR)]: agentOutput(ANSWER),
    [outputPath(backup, now - HOUR)]: '',
    [outputPath(backup, now - 9 * DAY)]: agentOutput(ANSWER),
    [outputPath(weekly, now - 8 * DAY)]: agentOutput(ANSWER),
    ...Object.fromEntries(hoursAgo(8).map((at) => [outputPath(watchdog, at), agentOutput('[SILENT]')])),
    'cron/jobs.json': {
      jobs: [
        cronJob(digest, { name: 'morning digest' }),
        cronJob(watchdog, { name: 'disk watchdog', ...everySixHours }),
        cronJob(backup, { name: 'backup report', ...everySixHours }),
        cronJob(weekly, {
          name: 'weekly review',
          schedule: { kind: 'interval', minutes: (7 * DAY) / MINUTE },
          last_run_at: isoTime(-8 * DAY),
          next_run_at: isoTime(6 * DAY),
        }),
        { id: 'news-at-seven', name: 'news at seven', prompt: 'Sum up the news.', schedule: '0 7 * * *' },
      ],
    },
  });
}
