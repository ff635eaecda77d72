import { DAY, HOUR, MINUTE, nowSeconds } from '../system/time.js';
import type { Mapping } from '../system/values.js';
import { cronJob, isoTime, profileHome, writeFiles } from './home.js';
import { agentOutput, outputPath, pythonTime, recordRuns, type Run } from './runs.js';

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
    const [date, endedAt] = [new Date(1000 * slot), slot + 30];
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
  const [home, now] = [profileHome(root, 'elm'), nowSeconds()];
  const [digest, watchdog, backup, weekly] = ['4e07408562be', '1f0e3dad9990', '6b86b273ff34', 'd4735e3a265e'];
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
