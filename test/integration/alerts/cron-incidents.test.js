import { expect, test } from 'vitest';
import { cronJob, gatewayState, isoTime, skillText } from '../../../src/demo/home.js';
import { addHealthyJobs, agentOutput, outputPath, recordRuns } from '../../../src/demo/jobs.js';
import { DEAD_PID } from '../../../src/demo/troubles.js';
import { DAY, HOUR } from '../../../src/system/time.js';
import { makeHome, now, only, run } from '../../support/fixtures.js';

/** Public failures of cron jobs, each a profile beside its healthy twin. Numbers are issues of NousResearch/hermes-agent. */

const jobs = (...list) => ({ 'cron/jobs.json': { jobs: list } });
const job = (fields) => jobs(cronJob('a', fields));
const overdue = (id) => cronJob(id, { last_run_at: isoTime(-26 * HOUR), next_run_at: isoTime(-2 * HOUR) });
const oneShot = (status, hours) =>
  job({
    schedule: { kind: 'once' },
    state: 'completed',
    enabled: false,
    last_status: status,
    last_run_at: isoTime(-hours * HOUR),
    next_run_at: null,
  });
const yesterday = new Date(1000 * (now() - DAY));
const weekly = {
  kind: 'cron',
  expr: `${yesterday.getUTCMinutes()} ${yesterday.getUTCHours()} * * ${yesterday.getUTCDay()}`,
};
const slot = (days) => isoTime(days * DAY).replace(/:[\d.]+Z$/, ':00Z');
const deadTicker = {
  'gateway_state.json': gatewayState(process.pid),
  'cron/ticker_heartbeat': String(now() - 15 * HOUR),
};
const stopped = { 'gateway_state.json': gatewayState(DEAD_PID, { gateway_state: 'stopped' }) };
const outputs = (ids, text) =>
  Object.fromEntries(ids.flatMap((id) => [1, 25].map((hours) => [outputPath(id, now() - hours * HOUR), text])));
const ledger = (...statuses) => statuses.map((status, run) => ({ job: 'a', status, at: now() - (1 + run) * HOUR }));

/** Each is the files, the findings, and any runs for the ledger. */
const CASES = {
  'bare-string': [jobs({ id: 'a', schedule: '0 7 * * *' }), ['warning HermesCronScheduleBroken']],
  'bare-string-twin': [jobs({ id: 'a', schedule: { kind: 'cron', expr: '0 7 * * *' } }), []],
  'bare-string-due': [job({ schedule: '0 7 * * *' }), ['warning HermesCronScheduleEnding']],
  'error-enabled': [job({ state: 'error', next_run_at: null }), ['warning HermesCronScheduleBroken']],
  'error-disabled': [job({ state: 'error', enabled: false }), []],
  // #111414
  'weekly-skipped': [
    job({ schedule: weekly, last_run_at: isoTime(90 - 8 * DAY), next_run_at: slot(6) }),
    ['info HermesCronRunMissed'],
  ],
  'weekly-ran': [job({ schedule: weekly, last_run_at: isoTime(90 - DAY), next_run_at: slot(6) }), []],
  overdue: [jobs(overdue('a')), ['warning HermesCronJobOverdue']],
  running: [jobs(overdue('a')), [], [{ job: 'a', status: 'running', at: now() - 2 * HOUR }]],
  stuck: [
    job({ last_run_at: isoTime(-DAY) }),
    ['warning HermesCronRunStuck'],
    [{ job: 'a', status: 'running', at: now() - 4 * HOUR }],
  ],
  // #77390
  'one-shot-failed': [oneShot('error', 23), ['warning HermesCronJobFailed']],
  'one-shot-old': [oneShot('error', 25), []],
  'one-shot-ok': [oneShot('ok', 1), []],
  // #108802, #118354
  lost: [job(), ['warning HermesCronRunLost'], ledger('completed', 'unknown')],
  'failed-once': [job(), ['info HermesCronRunsFailing'], ledger('completed', 'failed')],
  'fails-often': [job(), ['warning HermesCronRunsFailing'], ledger('completed', 'failed', 'failed', 'failed')],
  watchdog: [{ ...job(), ...outputs(['a'], agentOutput('[SILENT]')) }, [], ledger('completed')],
  // #34600, #52144
  vanished: [{ ...jobs(), ...outputs(['a', 'b', 'c'], '') }, ['warning HermesCronJobsVanished']],
  removed: [jobs(), []],
  estop: [{ ...jobs(overdue('a'), overdue('b')), ESTOP: '' }, ['warning HermesEmergencyStop']],
  stopped: [{ ...jobs(overdue('a'), overdue('b')), ...stopped }, ['warning HermesCronJobsHeld']],
  'stopped-nothing-due': [{ ...job(), ...stopped }, []],
  // #54600, #81952
  chronos: [{ ...deadTicker, 'config.yaml': 'cron: {provider: chronos}' }, []],
  'broken-config': [
    { ...deadTicker, ...job({ skills: ['x'] }), 'config.yaml': 'a: [' },
    ['page HermesCronTickerStale', 'warning HermesCollectorFailing'],
  ],
  skill: [
    { ...job({ name: 'backup check', skills: ['x', 'backup-watch'] }), 'skills/x/SKILL.md': skillText('x') },
    ['warning HermesCronSkillMissing'],
  ],
  healthy: [{}, []],
};

async function findingsOf(home, ...flags) {
  const { stdout } = await run(['report', '--json', ...home.flags, ...only('cron', 'gateway'), ...flags]);
  return JSON.parse(stdout).findings.filter(({ profile }) => profile in CASES);
}

test('each failure raises its one finding, and its healthy twin none', async () => {
  const rows = Object.entries(CASES);
  const home = makeHome(Object.fromEntries(rows.map(([name, [files]]) => [name, { 'SOUL.md': '', ...files }])));
  for (const [name, [, , runs]] of rows) if (runs) recordRuns(home.path(name), runs);
  addHealthyJobs(home.path('healthy'), 5);

  const findings = await findingsOf(home);
  const raised = (name) =>
    findings.filter(({ profile }) => profile === name).map((one) => `${one.severity} ${one.alert}`);
  expect(Object.fromEntries(rows.map(([name]) => [name, raised(name)]))).toEqual(
    Object.fromEntries(rows.map(([name, [, expected]]) => [name, expected])),
  );
});

test('a finding names the missing skill, and the job only on request', async () => {
  const home = makeHome({ skill: { 'SOUL.md': '', ...CASES.skill[0] } });
  const [[plain], [named]] = await Promise.all([findingsOf(home), findingsOf(home, '--cron.job-names')]);
  expect(plain.summary).toContain('Job a cannot load backup-watch,');
  expect(plain.next_step).toContain('cron edit a --remove-skill backup-watch');
  expect(named.summary).toContain('Job a (backup check) cannot load backup-watch,');
});

test("a failing job's finding gives its schedule, and is dated from its first failure", async () => {
  const failing = (failure_streak) => ({ 'SOUL.md': '', ...job({ last_status: 'error', failure_streak }) });
  const home = makeHome({ often: failing(4), rarely: failing(1) });
  const [often, once] = JSON.parse((await run(['report', '--json', ...home.flags, ...only('cron')])).stdout).findings;
  expect(often.summary).toContain('It runs every 24 h, and the first of those failures was about 3 d ago.');
  expect([often, once].map(({ since }) => Math.round((now() - since) / HOUR))).toEqual([73, 1]);
});
