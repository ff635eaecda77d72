import fs from 'node:fs';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../src/demo/home.js';
import { makeHome, only, run, sampleOnce, tempFolder } from '../../support/fixtures.js';

function twoRoots() {
  const folder = tempFolder();
  const install = (version) => ({ 'hermes-agent/hermes_cli/__init__.py': `__version__ = "${version}"` });
  makeHome(
    { default: { store: { messages: 11 }, ...install('0.20.1') }, ada: { store: { messages: 12 } } },
    `${folder}/.hermes`,
  );
  makeHome({ default: { store: { messages: 21 }, ...install('0.20.2') } }, `${folder}/a=b`);
  return folder;
}

const homes = (...typed) => typed.flatMap((one) => ['--hermes.home', one]);
const messages = (metrics) =>
  metrics.all('messages').map(({ labels, value }) => `${labels.root}/${labels.profile} ${value}`);

test('each root has its own series, install and pause file, and the host has one set', async () => {
  const cwd = twoRoots();
  writeFiles(cwd, { 'claw/openclaw.json': '{}', '.hermes/.exporter-pause.ada': '' });
  const metrics = await sampleOnce([...homes('.hermes', 'work=a=b'), '--openclaw.dir', 'claw'], { cwd });

  expect(messages(metrics)).toEqual(['hermes/default 11', 'work/default 21']);
  expect(metrics.all('install_info').map(({ labels }) => `${labels.root} ${labels.version}`)).toEqual([
    'hermes 0.20.1',
    'work 0.20.2',
  ]);
  expect(metrics.get('root_info', { root: 'work', path: `${cwd}/a=b` })).toBe(1);
  expect(metrics.by('profile', 'profile_paused', { root: 'hermes' })).toEqual({ default: 0, ada: 1 });
  const rootless = metrics.series.filter(({ labels }) => !labels.root && labels.collector !== 'openclaw');
  expect(
    rootless.filter(({ name }) => !/^(openclaw_|exporter_build|collector_interval|history_|judged_)/.test(name)),
  ).toEqual([]);
  expect(metrics.all('openclaw_size_bytes').map(({ labels }) => labels)).toEqual([{}]);
});

test('one root adds no label, a folder may have = in its name, and a flag replaces the variable and the key', async () => {
  const cwd = twoRoots();
  writeFiles(cwd, { 'etc/exporter.yml': 'hermes:\n  home:\n    - ../.hermes\n    - work=../a=b\n' });
  const flags = [...only('store'), '--config.file', 'etc/exporter.yml'];
  expect(messages(await sampleOnce(flags, { cwd }))).toEqual(['hermes/default 11', 'hermes/ada 12', 'work/default 21']);

  const env = { HERMES_EXPORTER_HERMES_HOME: '.hermes' };
  const single = await sampleOnce([...flags, ...homes('a=b')], { cwd, env });
  expect([single.get('messages'), single.text.includes('root="')]).toEqual([21, false]);
});

test('a missing root among several has a reason, and one pause file can serve all', async () => {
  const cwd = twoRoots();
  writeFiles(cwd, { pause: '' });
  const metrics = await sampleOnce([...homes('.hermes', 'gone', 'work=a=b'), '--pause-file', 'pause'], { cwd });
  expect(metrics.all('collector_error', { collector: 'discovery' }).map(({ labels }) => labels)).toEqual([
    { root: 'gone', collector: 'discovery', reason: 'missing' },
  ]);
  expect(metrics.by('root', 'paused')).toEqual({ hermes: 1, work: 1 });
});

test.each([
  [['x=.hermes', 'x=a=b'], /would both be called x; name one/],
  [['.hermes', 'other=./.hermes/'], /\.hermes is named twice/],
  [['.hermes', 'link'], /are the same folder/],
  [['.hermes', '.hermes/profiles/ada'], /is a profile of/],
  [['gone', 'lost'], /gone is not a folder.*lost is not a folder/],
])('the roots %j are refused', async (typed, message) => {
  const cwd = twoRoots();
  fs.symlinkSync('.hermes', `${cwd}/link`);
  const { code, stdout, stderr } = await run(['once', ...homes(...typed)], { cwd });
  expect([code, stdout, stderr.split('\n').length]).toEqual([1, '', 2]);
  expect(stderr).toMatch(message);
});
