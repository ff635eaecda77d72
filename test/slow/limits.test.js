import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { MAX_JOBS } from '../../src/hermes/cron/jobs.js';
import { MAX_PROFILES } from '../../src/hermes/profiles.js';
import { MAX_WALK_ENTRIES } from '../../src/system/walk.js';
import { makeHome } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';

beforeEach((context) => needPrograms(context, 'prlimit'));

// Node 24 reserves half a gigabyte for code, which counts against the cap though it is never touched.
const IDLE_CHILD = "console.log(fs.readFileSync('/proc/self/status', 'utf8'))";
const reservedBytes = 1024 * /VmData:\s+(\d+)/.exec(execFileSync(process.execPath, ['-e', IDLE_CHILD]))[1];

/** A refusal that needed more than this would show as `crashed` or `timeout`. */
const CAPS = [['--sample.timeout', '20s'], { wrapper: ['prlimit', `--data=${reservedBytes + 512 * 2 ** 20}`] }];

const aliasBomb = [
  'a0: &a0 [x, x]',
  ...Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`),
].join('\n');
const mergeBomb = [
  'a0: &a0 {x: 1}',
  ...Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} {<<: [*a${level}, *a${level}]}`),
].join('\n');

test.each([
  ['YAML that nests 101 levels', 'memory', { 'config.yaml': `a: ${'['.repeat(100)}${']'.repeat(100)}` }],
  ['YAML that nests 30,000 levels', 'memory', { 'config.yaml': `a: ${'['.repeat(30_000)}${']'.repeat(30_000)}` }],
  ['YAML that holds itself', 'memory', { 'config.yaml': 'a: &a [*a]' }],
  ['YAML whose aliases multiply', 'memory', { 'config.yaml': aliasBomb }],
  ['YAML whose merges multiply', 'memory', { 'config.yaml': mergeBomb }],
  ['YAML with 20,000 aliases', 'memory', { 'config.yaml': `a: &a []\nb: [${'*a,'.repeat(20_000)}]` }],
  ['YAML of half a million items', 'memory', { 'config.yaml': `a: [${'1,'.repeat(500_000)}]` }],
  ['too many jobs', 'cron', { 'cron/jobs.json': Array(MAX_JOBS + 1).fill({}) }],
  ['a long job id', 'cron', { 'cron/jobs.json': [{ id: 'x'.repeat(513) }] }],
  ['a long model name', 'config', { 'config.yaml': `model: ${'x'.repeat(513)}` }],
  ['skills 33 folders deep', 'skills', { [`skills/${'d/'.repeat(33)}SKILL.md`]: '' }],
])('%s is refused', async (_what, collector, files) => {
  const metrics = await makeHome({ default: { store: { messages: 1 }, ...files } }).once(...CAPS);
  expect([metrics.reason(collector, 'default'), metrics.get('messages')]).toEqual(['too_large', 1]);
});

test('files of 100 GB are refused unread', async () => {
  const files = { 'config.yaml': '', 'cron/jobs.json': '', 'gateway_state.json': '' };
  const home = makeHome({ default: files, ada: { 'SOUL.md': '', 'memories/USER.md': '' } });
  for (const file of [...Object.keys(files), 'profiles/ada/memories/USER.md'])
    fs.truncateSync(`${home.root}/${file}`, 1e11);
  const refused = ['config/default', 'cron/default', 'gateway/default', 'memory/ada', 'memory/default'];
  expect((await home.once(...CAPS)).failures).toEqual(refused.map((job) => `${job}: too_large`));
});

test('a skills folder with too many entries is refused', async () => {
  const home = makeHome({ default: { 'skills/a/0': '' } });
  for (let entry = 1; entry < MAX_WALK_ENTRIES; entry++)
    fs.closeSync(fs.openSync(`${home.root}/skills/a/${entry}`, 'w'));
  expect((await home.once(...CAPS)).failures).toEqual(['skills/default: too_large']);
});

test('the most profiles and jobs allowed are sampled, and one profile more is refused', async () => {
  const profiles = Object.fromEntries(
    Array.from({ length: MAX_PROFILES - 1 }, (_, position) => [`p${position}`, { 'SOUL.md': '' }]),
  );
  const home = makeHome({ default: { 'cron/jobs.json': Array(MAX_JOBS).fill({}) }, ...profiles });
  const metrics = await home.once(...CAPS);
  expect([metrics.all('profile_info').length, metrics.all('cron_job_failed').length, metrics.failures]).toEqual([
    MAX_PROFILES,
    MAX_JOBS,
    [],
  ]);
  home.add('extra', { 'SOUL.md': '' });
  expect((await home.once(...CAPS)).failures).toEqual(['discovery/host: too_large']);
});
