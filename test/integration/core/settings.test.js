import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../../src/cli/load-settings.js';
import { ALL_SETTINGS } from '../../../src/cli/settings.js';
import { writeFiles } from '../../../src/demo/home.js';
import { defaultRoot } from '../../../src/hermes/profiles.js';
import { makeHome, run, sampleOnce, tempFolder } from '../../support/fixtures.js';

function fromFile(content, flags = {}, env = {}) {
  const folder = tempFolder();
  writeFiles(folder, { 'exporter.yml': content });
  return { folder, ...loadSettings({ 'config.file': `${folder}/exporter.yml`, ...flags }, env) };
}

test('a flag beats a variable, which beats the file', () => {
  const file = 'sample: {interval: 1m, timeout: 2m}\nlog: {level: error}\ncollector: {pages: off, skills: off}';
  const env = {
    HERMES_EXPORTER_SAMPLE_TIMEOUT: '1m30s',
    HERMES_EXPORTER_LOG_LEVEL: 'warn',
    HERMES_EXPORTER_COLLECTOR_PAGES: '1',
    HERMES_EXPORTER_SAMPLE_INTERVAL: '',
  };
  expect(fromFile(file, { 'log.level': 'debug' }, env)).toMatchObject({
    'sample.interval': 60,
    'sample.timeout': 90,
    'log.level': 'debug',
    'collector.pages': true,
    'collector.skills': false,
    'web.listen-address': { host: '127.0.0.1', port: 19742 },
  });
});

test.each([
  ['nested', 'web:\n  listen-address: "[::1]:9"\nretired-models: [a, b]\n'],
  ['dotted', 'web.listen-address: "[::1]:9"\nretired-models: a, b\n'],
  ['with underscores', 'web:\n  listen_address: "[::1]:9"\nretired_models:\n- a\n- b\n'],
  [
    'with a BOM, CRLF and an empty section',
    '\ufeff---\r\nlog:\r\nweb:\r\n  listen-address: "[::1]:9" # local\r\nretired-models: a,b',
  ],
])('a config file %s', (_how, content) => {
  expect(fromFile(content)).toMatchObject({
    'web.listen-address': { host: '::1', port: 9 },
    'retired-models': ['a', 'b'],
  });
});

test("a path in the file starts from the file's folder, and stays as typed", () => {
  const settings = fromFile('hermes: {home: 007}');
  expect(settings['hermes.home']).toEqual([{ name: '007', path: `${settings.folder}/007` }]);
});

test('the annotated config file holds every setting, and loads', () => {
  const text = fs.readFileSync('deploy/exporter.yml', 'utf8').replace(/^(\s*)#(?=[\w.-]+:)/gm, '$1');
  const unset = Object.keys(ALL_SETTINGS).filter((name) => fromFile(text)[name] === undefined);
  expect(unset).toEqual([]);
});

test.each([
  [{}, '/home/u/.hermes'],
  [{ HERMES_HOME: ' ' }, '/home/u/.hermes'],
  [{ HERMES_HOME: '~/.hermes/profiles/ada' }, '/home/u/.hermes'],
  [{ HERMES_HOME: '/opt/data/profiles/ada/' }, '/opt/data'],
  [{ HERMES_HOME: '/home/u/.hermes-two' }, '/home/u/.hermes-two'],
])("with %j the root is Hermes's own", (env, root) => {
  expect(defaultRoot(env, '/home/u')).toBe(root);
});

describe('bad input ends with one clear line', () => {
  async function expectRefusal(args, pattern, options) {
    const { code, stdout, stderr } = await run(args, options);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^hermes-fleet-exporter: [^\n]+\n$/);
    expect(stderr).toMatch(pattern);
  }

  test.each([
    [['--hermes.home', '/no/such/home'], /\/no\/such\/home.*--demo/],
    [['once'], /\/nonexistent\/\.hermes.*--demo/],
    [['--sample.intervall', '1m'], /unknown option '--sample.intervall'.*--sample.interval/],
    [['--sample.interval', '30'], /--sample.interval is "30": expected a duration with a unit/],
    [['--web.listen-address', '9100'], /expected host:port/],
    [['--collector.nope'], /unknown option/],
    [['reprot'], /unknown command "reprot"/],
    [['--config.file', '/no/such.yml'], /cannot read \/no\/such.yml/],
  ])('%j', (args, pattern) => expectRefusal(args, pattern));

  test('a bad variable', () =>
    expectRefusal([], /HERMES_EXPORTER_DEMO is "maybe"/, { env: { HERMES_EXPORTER_DEMO: 'maybe' } }));

  test.each([
    ['web:\n  listen-adress: ":1"', /unknown key "web.listen-adress"/],
    ['log:\n\tlevel: info', /not valid YAML: indent with spaces, and not with a tab, at line 2/],
    [
      'log:\u00a0\n  level: info',
      /not valid YAML: expected "key: value", with a plain space after the colon, at line 1/,
    ],
    ['demo: true\ndemo: false', /not valid YAML: a key is given twice at line 2/],
    ['log: {level: warn}\nlog.level: info', /sets log.level twice/],
    [Buffer.from('\ufeffdemo: true', 'utf16le'), /not UTF-8/],
  ])('a config file of %j', (content, pattern) => {
    const folder = tempFolder();
    writeFiles(folder, { 'c.yml': content });
    return expectRefusal(['--config.file', `${folder}/c.yml`], pattern);
  });

  test('a port in use', async () => {
    const home = makeHome();
    const { url } = await home.serve();
    await expectRefusal([...home.flags, '--web.listen-address', new URL(url).host], /already in use/);
  });

  test('an output that cannot be written', async () => {
    const home = makeHome();
    await expectRefusal(['once', ...home.flags, '--output', '/no/such/out.prom'], /cannot write/);
    await expectRefusal(['once', ...home.flags, '--output', home.root], /not a regular file/);
  });
});

test('--help names every flag, and --version gives the version', async () => {
  const [help, version] = await Promise.all([run(['--help']), run(['--version'])]);
  for (const name of Object.keys(ALL_SETTINGS)) expect(help.stdout).toContain(`--${name}`.replace('--collector.', ' '));
  expect(help.stdout.split('\n').length).toBeLessThanOrEqual(80);
  expect(version.stdout.trim()).toBe(JSON.parse(fs.readFileSync('package.json')).version);
  expect([help.code, version.code]).toEqual([0, 0]);
});

test("a command's help has its own options, and only the settings that it uses", async () => {
  const flags = ['--since', '--hermes.home', '--collector.NAME', '--notify.url', '--web.listen-address'];
  const shown = async (command) => {
    const { stdout } = await run([command, '--help']);
    return flags.filter((flag) => stdout.includes(flag));
  };
  expect(await Promise.all(['report', 'notify', 'serve', 'explain'].map(shown))).toEqual([
    flags.slice(0, 3),
    flags.slice(1, 4),
    flags.slice(1),
    ['--hermes.home'],
  ]);
});

test('once finds the home by HERMES_HOME, and runs pages only when it is named', async () => {
  const home = makeHome({ default: { store: { messages: 3 } }, ada: { store: { messages: 4 } } });
  const env = { HERMES_HOME: home.path('ada') };
  const usual = await sampleOnce([], { env });
  expect(usual.by('profile', 'messages')).toEqual({ default: 3, ada: 4 });
  expect(usual.text).not.toMatch(/store_part_bytes|^process_/m);
  expect((await sampleOnce(['--collector.pages'], { env })).text).toContain('store_part_bytes');
});
