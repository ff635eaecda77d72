import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cronJob, isoTime, skillText } from '../../../src/demo/home.js';
import { addHealthyJobs, agentOutput, outputPath, recordRuns } from '../../../src/demo/jobs.js';
import { DAY, HOUR } from '../../../src/system/time.js';
import { cronSampler, setClock } from '../../support/cron.js';
import { describeTree, makeHome, now } from '../../support/fixtures.js';

const homeWith = (jobs, files) => makeHome({ default: { 'cron/jobs.json': jobs, ...files } });
const runsOf = ({ samples }) =>
  samples.filter(({ metric }) => metric === 'cron_job_runs').map((run) => `${run.job_id} ${run.status} ${run.value}`);

test('runs of the last day are counted by outcome, and the reading holds until one leaves the window', () => {
  const start = Math.floor(now()) + 60;
  const { root } = homeWith([cronJob('a'), cronJob('idle'), cronJob('paused', { enabled: false })]);
  const runs = (job, status, ...hours) => hours.map((ago) => ({ job, status, at: start - ago * HOUR }));
  recordRuns(root, [
    ...runs('a', 'completed', 1, 2, 3, 25),
    ...runs('a', 'failed', 4, 23),
    ...runs('a', 'unknown', 6),
    ...runs('a', 'running', 0),
    ...runs('removed', 'failed', 1),
  ]);
  const before = describeTree(root);
  setClock(1000 * start);
  const sample = cronSampler(root);
  expect(runsOf(sample())).toEqual([
    'a completed 3',
    'a failed 2',
    'a unknown 1',
    'idle completed 0',
    'idle failed 0',
    'idle unknown 0',
  ]);
  setClock(1000 * (start + HOUR - 1));
  const unchanged = runsOf(sample());
  setClock(1000 * (start + HOUR + 1));
  expect(runsOf(sample())).toEqual(runsOf(cronSampler(root)()));
  expect(runsOf(sample())).not.toEqual(unchanged);
  expect(describeTree(root)).toEqual(before);
});

test.each([
  ['no ledger', {}],
  ['a ledger that Hermes is still making', { 'cron/executions.db': '' }],
])('with %s there are no counts and no failure', (_what, files) => {
  const look = cronSampler(homeWith([cronJob('a')], files).root)();
  expect([runsOf(look), look.failures]).toEqual([[], {}]);
});

test('a completed job shows its outcome for a day', () => {
  const ended = (id, status, hours) =>
    cronJob(id, {
      state: 'completed',
      enabled: false,
      last_status: status,
      last_run_at: isoTime(-hours * HOUR),
      next_run_at: null,
    });
  const { by } = cronSampler(
    homeWith([ended('failed', 'error', 23), ended('old', 'error', 25), ended('ok', 'ok', 1)]).root,
  )();
  expect([by('job_id', 'cron_job_failed'), by('job_id', 'cron_job_schedule_broken')]).toEqual([
    { failed: 1, ok: 0 },
    {},
  ]);
});

test('a job in error that is switched off counts as paused', () => {
  const { by } = cronSampler(homeWith([cronJob('a', { enabled: false, state: 'error' })]).root)();
  expect(by('state', 'cron_jobs')).toEqual({ scheduled: 0, paused: 1, completed: 0, error: 0 });
});

test('names are shown only on request, and are cut short', () => {
  const { root } = homeWith([cronJob('a', { name: '😀'.repeat(600) }), cronJob('b', { name: null })]);
  expect(cronSampler(root)().by('job_id', 'cron_job_info')).toEqual({});
  expect(cronSampler(root, { jobNames: true })().by('name', 'cron_job_info')).toEqual({ ['😀'.repeat(100)]: 1 });
});

test('missing skills are named, through a bundle too', () => {
  const files = { 'skills/x/SKILL.md': skillText('x'), 'skill-bundles/b.yaml': 'skills: [x, lost]' };
  const { by } = cronSampler(
    homeWith([cronJob('a', { skills: ['gone', 'b'] }), cronJob('b', { skills: ['x'] })], files).root,
  )();
  expect(by('skills', 'cron_job_missing_skills_info')).toEqual({ 'gone, lost': 1 });
});

test.each([
  ["a container's folder", () => '/opt/data/no-such-skills', 'undecided'],
  ["a folder in Hermes's own ~", () => '~/no-such-skills', 'undecided'],
  ['a folder above the home', () => '../no-such-skills', 'undecided'],
  ['a folder that we see', (root) => `${root}/more`, 'missing'],
  ['a folder that the home would hold', () => 'absent', 'missing'],
])('a skill that may lie in %s', (_what, folder, verdict) => {
  const home = homeWith([cronJob('a', { skills: ['x'] })], { 'more/y/SKILL.md': '' });
  home.add('default', { 'config.yaml': `skills: {external_dirs: ["${folder(home.root)}"]}` });
  const { get } = cronSampler(home.root)();
  expect(['missing', 'undecided'].filter((kind) => get(`cron_job_${kind}_skills`) !== undefined)).toEqual([verdict]);
});

test.each([
  ['cron: {provider: chronos}', undefined],
  ['cron: {provider: builtin}', 7],
  ['cron: {provider: ""}', 7],
  ['cron: {provider: "${CRON}"}', 7],
])('with %s the heartbeat is %s', (config, expected) => {
  const { get } = cronSampler(homeWith([], { 'config.yaml': config, 'cron/ticker_heartbeat': '7' }).root)();
  expect(get('cron_heartbeat_timestamp_seconds')).toBe(expected);
});

const WITNESSES = {
  jobs: 'cron_job_failed',
  runs: 'cron_job_runs',
  progress: 'cron_job_missed_runs',
  outputs: 'cron_job_last_output_timestamp_seconds',
  skills: 'cron_job_missing_skills',
  heartbeat: 'cron_heartbeat_timestamp_seconds',
  success: 'cron_last_success_timestamp_seconds',
  stop: 'emergency_stop',
};

test.each([
  ['config.yaml', { skills: 'invalid' }],
  ['cron/executions.db', { runs: 'not_sqlite' }],
  ['cron/ticker_last_success', { success: 'invalid' }],
  ['cron/jobs.json', { jobs: 'invalid', progress: 'invalid', outputs: 'invalid', skills: 'invalid' }],
  ['.pause', { runs: 'paused' }],
])('a bad %s costs only its own series', (file, failures) => {
  const home = homeWith([cronJob('a', { skills: ['x'] })], {
    'cron/ticker_heartbeat': '7',
    'cron/ticker_last_success': '6',
    [outputPath('a', now() - DAY)]: agentOutput('News.'),
  });
  recordRuns(home.root, [{ job: 'a', at: now() - HOUR }]);
  home.add('default', { [file]: 'a: [' });
  const look = cronSampler(home.root)();
  expect(look.failures).toEqual(failures);
  expect(Object.keys(WITNESSES).filter((part) => look.get(WITNESSES[part]) === undefined)).toEqual(
    Object.keys(failures),
  );
});

test('of 20 healthy jobs, the one whose skill is deleted shows at the next look', () => {
  const skills = Array.from({ length: 20 }, (_, skill) => [`skills/ops/s${skill}/SKILL.md`, skillText(`s${skill}`)]);
  const { root } = makeHome({
    default: { ...Object.fromEntries(skills), 'skills/other/t/SKILL.md': '', 'cron/ticker_heartbeat': '7' },
  });
  addHealthyJobs(root, 20, (position) => ({ skills: [`s${position}`] }));
  setClock(1000 * (now() + 5));
  const sample = cronSampler(root);
  expect(Object.values(sample().by('job_id', 'cron_job_missed_runs'))).toEqual(Array(20).fill(0));

  fs.rmSync(`${root}/skills/ops/s3`, { recursive: true });
  expect(sample().by('skills', 'cron_job_missing_skills_info')).toEqual({ s3: 1 });
});
