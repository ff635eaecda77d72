import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { cronJob, skillText } from '../../../src/demo/home.js';
import { recordRuns } from '../../../src/demo/jobs.js';
import { openDatabase } from '../../../src/sqlite/driver.js';
import { expectForEachProfile } from '../../support/cases.js';
import { describeTree, makeHome, now, only } from '../../support/fixtures.js';

const jobs = (content) => ({ 'cron/jobs.json': content });
const job = (fields) => jobs([cronJob('a', fields)]);
const skill = (folder, text = skillText(folder.split('/').at(-1))) => ({ [`skills/${folder}/SKILL.md`]: text });

test('every shape of jobs.json that Hermes reads', () =>
  expectForEachProfile(
    {
      missing: [{}, []],
      canonical: [jobs({ jobs: [cronJob('a')] }), ['a']],
      list: [jobs([cronJob('a'), 'junk', null, cronJob(7)]), ['a', '7']],
      'keyed by id': [jobs({ jobs: { key: {}, other: { id: 'inline' } } }), ['key', 'inline']],
      'no jobs key': [jobs({ updated_at: 1 }), []],
      'jobs of another type': [jobs({ jobs: 'x' }), []],
      'a BOM and raw control characters': [
        jobs('\ufeff[\r\n\t{"id": "a", "prompt": "one \\"two\\\\\n\tthree"}]'),
        ['a'],
      ],
      "Python's NaN and Infinity": [jobs('[{"id": "NaN", "a": NaN, "b": [Infinity, -Infinity]}]'), ['NaN']],
      'one id twice': [jobs([cronJob('a'), cronJob('a')]), ['a', 'a#2']],
      'a trailing comma': [jobs('[{"id": "a"},]'), 'invalid'],
      empty: [jobs(''), 'invalid'],
      'a number': [jobs('7'), 'invalid'],
    },
    (metrics, profile) =>
      metrics.reason('cron', profile) ?? metrics.all('cron_job_failed', { profile }).map(({ labels }) => labels.job_id),
  ));

test('only enabled jobs have series', () =>
  expectForEachProfile(
    {
      'enabled unset': [job({ enabled: undefined }), ['scheduled', true]],
      'enabled null': [job({ enabled: null }), ['paused', false]],
      'a pause marker alone': [job({ paused_at: '2026-01-01T00:00:00Z' }), ['paused', false]],
      completed: [job({ state: 'completed', enabled: false, last_run_at: null }), ['completed', false]],
      error: [job({ state: 'error' }), ['error', true]],
    },
    (metrics, profile) => [
      metrics.all('cron_jobs', { profile }).find(({ value }) => value === 1).labels.state,
      metrics.all('cron_job_failed', { profile }).length === 1,
    ],
  ));

test('failure is told from failed delivery', () =>
  expectForEachProfile(
    {
      'never run': [job({ last_status: null, failure_streak: undefined }), [0, 0, undefined]],
      error: [job({ last_status: 'error', failure_streak: 3 }), [1, 0, 3]],
      blocked: [job({ last_status: 'blocked_config' }), [1, 0, 0]],
      undelivered: [job({ last_status: 'delivery_failed' }), [0, 1, 0]],
      cancelled: [job({ last_status: 'cancelled' }), [0, 0, 0]],
      'a status from the future': [job({ last_status: 'exploded' }), [undefined, 0, 0]],
    },
    (metrics, profile) =>
      ['failed', 'delivery_failed', 'failure_streak'].map((name) => metrics.get(`cron_job_${name}`, { profile })),
  ));

test("times with and without an offset, and the ticker's two formats", async () => {
  const times = { last_run_at: '2026-09-18T06:00:41.123456-04:00', next_run_at: '2026-09-19T06:00:00' };
  const home = makeHome({
    default: {
      ...job(times),
      'cron/ticker_heartbeat': '1789700000.5 4242\n',
      'cron/ticker_last_success': '1789699000',
    },
  });
  const metrics = await home.once([], { env: { TZ: 'Asia/Tokyo' } });
  expect(
    ['job_last_run', 'job_next_run', 'heartbeat', 'last_success'].map((name) =>
      metrics.get(`cron_${name}_timestamp_seconds`),
    ),
  ).toEqual([
    Date.UTC(2026, 8, 18, 10, 0, 41, 123) / 1000,
    Date.UTC(2026, 8, 18, 21) / 1000,
    1_789_700_000.5,
    1_789_699_000,
  ]);
});

test('skill references resolve as Hermes resolves them', () => {
  const names = (...skills) => job({ skills });
  const config = (text) => ({ 'config.yaml': `skills: ${text}` });
  const [LOADS, SKIPPED, UNDECIDED] = [
    [0, undefined],
    [1, undefined],
    [undefined, 1],
  ];
  return expectForEachProfile(
    {
      'by folder, path and front matter': [
        { ...names('x', 'ops/x', 'ops:x', 'renamed'), ...skill('ops/x', skillText('renamed')) },
        LOADS,
      ],
      'front matter that is not YAML': [
        { ...names('y'), ...skill('x', '\ufeff---\r\nname: y\r\ndescription: a: b: [\r\n---\r\n') },
        LOADS,
      ],
      'a flat file': [{ ...names('flat'), 'skills/ops/flat.md': 'text' }, LOADS],
      'an external folder': [{ ...names('x'), ...config('{external_dirs: ./more}'), 'more/x/SKILL.md': '' }, LOADS],
      'a bundle': [
        { ...names('My_Bundle'), ...skill('x'), 'skill-bundles/b.yaml': 'name: my bundle\nskills: [x]' },
        LOADS,
      ],
      'an empty list over `skill`': [job({ skills: [], skill: 'gone' }), LOADS],
      'a script with no agent': [job({ skills: ['gone'], no_agent: true }), LOADS],
      'under another dot folder': [{ ...names('x'), ...skill('.mine/x') }, LOADS],
      'missing, and named twice': [job({ skills: null, skill: ['gone', ' gone '] }), SKIPPED],
      archived: [{ ...names('x'), ...skill('.archive/x') }, SKIPPED],
      'in the wrong case': [{ ...names('X'), ...skill('x') }, SKIPPED],
      'disabled by its listed name': [
        { ...names('x'), ...skill('x', skillText('listed')), ...config(`{disabled: "['listed']"}`) },
        SKIPPED,
      ],
      'only an example': [{ ...names('y'), ...skill('x'), ...skill('x/references/y') }, SKIPPED],
      'for another platform': [{ ...names('x'), ...skill('x', '---\nplatforms: [windows]\n---\n') }, SKIPPED],
      ambiguous: [{ ...names('x'), ...skill('a/x', 'one'), ...skill('b/x', 'two') }, SKIPPED],
      'outside the roots': [names('../x'), SKIPPED],
      'a bundle that lacks one': [
        { ...names('b'), ...skill('x'), 'skill-bundles/b.yml': 'skills: [x, gone]' },
        SKIPPED,
      ],
      'perhaps from a plugin': [names('plugin:x'), UNDECIDED],
      'perhaps from a project': [job({ skills: ['x'], workdir: '/srv/app' }), UNDECIDED],
      'perhaps behind a variable': [{ ...names('x'), ...config('{external_dirs: [$SHARED/skills]}') }, UNDECIDED],
      'in two roots': [
        { ...names('x'), ...skill('x'), ...config('{external_dirs: [more]}'), 'more/x/SKILL.md': '' },
        UNDECIDED,
      ],
      'past the depth limit': [{ ...names('x'), ...skill(`${'d/'.repeat(40)}x`) }, UNDECIDED],
    },
    (metrics, profile) => ['missing', 'undecided'].map((kind) => metrics.get(`cron_job_${kind}_skills`, { profile })),
  );
});

test("archiving and restoring a skill each show in the next scrape, and the root's skills are not inherited", async () => {
  const home = makeHome({
    default: { ...job({ skills: ['x'] }), ...skill('ops/x'), 'skills/.archive/.keep': '' },
    ada: { 'SOUL.md': '', ...job({ skills: ['x'] }) },
  });
  const server = await home.serve();
  const missing = async () => (await server.scrape()).by('profile', 'cron_job_missing_skills');
  const [live, archived] = ['ops/x', '.archive/x'].map((folder) => home.path('default', 'skills', folder));
  expect(await missing()).toEqual({ default: 0, ada: 1 });
  fs.renameSync(live, archived);
  expect(await missing()).toEqual({ default: 1, ada: 1 });
  fs.renameSync(archived, live);
  expect(await missing()).toEqual({ default: 0, ada: 1 });
});

test('skills are counted as Hermes walks them, through links and around cycles', async () => {
  const counted = ['a', 'ops/b', 'ops/b/nested/c', 'references/d', '_org/ours/e'];
  const uncounted = ['.archive/x', 'ops/node_modules/x', '_org/theirs/x'];
  const files = Object.assign(
    {},
    ...[...counted, ...uncounted, 'a/templates/example'].map((folder) => skill(folder, '1234567890')),
  );
  const home = makeHome({
    default: { ...files, 'skills/_org/.active_org': 'ours\n', 'shared/f/SKILL.md': '1234567890' },
  });
  fs.symlinkSync(`${home.root}/shared`, `${home.root}/skills/linked`);
  fs.symlinkSync(`${home.root}/skills`, `${home.root}/skills/ops/cycle`);
  fs.symlinkSync('self', `${home.root}/skills/self`);
  const metrics = await home.once();
  expect([metrics.get('skills'), metrics.get('skills_size_bytes')]).toEqual([6, 75]);
});

test('new runs show in the next scrape, from a ledger that is closed or held open, and nothing is left beside it', async () => {
  const home = makeHome({ default: job() });
  recordRuns(home.root, [{ job: 'a', at: now() - 60 }]);
  const server = await home.serve(only('cron'));
  const runs = async () => {
    const before = describeTree(home.root);
    const counts = (await server.scrape()).by('status', 'cron_job_runs');
    expect(describeTree(home.root)).toEqual(before);
    return counts;
  };
  expect(await runs()).toEqual({ completed: 1, failed: 0, unknown: 0 });
  recordRuns(home.root, [{ job: 'a', at: now() - 30, status: 'failed' }]);
  expect(await runs()).toEqual({ completed: 1, failed: 1, unknown: 0 });

  const scheduler = openDatabase(`${home.root}/cron/executions.db`);
  onTestFinished(() => scheduler.close());
  scheduler.exec("UPDATE executions SET status = 'unknown'");
  expect(await runs()).toEqual({ completed: 0, failed: 0, unknown: 2 });
});

test("the root's ESTOP holds every profile, and a profile's own holds it alone", async () => {
  const home = makeHome({ default: job(), ada: { 'SOUL.md': '', ESTOP: '' }, bo: { 'SOUL.md': '' } });
  const server = await home.serve(only('cron'));
  const stopped = async () => (await server.scrape()).by('profile', 'emergency_stop');
  expect(await stopped()).toEqual({ default: 0, ada: 1, bo: 0 });
  home.add('default', { ESTOP: { reason: 'an invented reason' } });
  expect(await stopped()).toEqual({ default: 1, ada: 1, bo: 1 });
});
