import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { makeHome, run, tempFolder } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';

beforeEach((context) => needPrograms(context, 'faketime'));

/** Commands on a home with two full memory files, at a time of 10 March 2031 in Berlin. */
function operator(config = '') {
  const full = { store: { messages: 10 }, 'memories/MEMORY.md': memoryText(2150) };
  const [home, file] = [makeHome({ default: full, ada: full }), `${tempFolder()}/config.yml`];
  fs.writeFileSync(file, config);
  const at = (time, ...args) =>
    run([...args, ...home.flags, '--config.file', file], {
      wrapper: ['faketime', '-f', `@2031-03-10 ${time}:00`],
      env: { TZ: 'Europe/Berlin' },
    });
  return {
    accept: (...args) => at('12:00', 'accept', ...args),
    text: () => fs.readFileSync(file, 'utf8'),
    at,
    raised: async (time) =>
      JSON.parse((await at(time, 'report', '--json')).stdout).findings.filter(({ severity }) => severity !== 'info')
        .length,
  };
}

test.each(['2h', '14:01', '2031-03-10 14:01', '2031-03-10T13:01Z', '10 March 2031 2:01pm'])(
  'accept all --until %s ends then',
  async (until) => {
    const { accept, raised } = operator();
    expect((await accept('all', '--until', until)).stdout).toContain(
      'Accepted all alerts, until 2031-03-10 14:01 UTC+01:00',
    );
    expect([await raised('14:00'), await raised('14:02')]).toEqual([0, 2]);
  },
);

test('a time of day that has passed is tomorrow', async () => {
  expect((await operator().accept('all', '--until', '9am')).stdout).toContain('until 2031-03-11 09:00');
});

test.each([
  [['all'], 'needs an end'],
  [['storelarge', '--until', '2031-03-09'], 'which is past'],
  [['storelarge', '--until', '2031-03-11 25:00'], 'expected a day, a time of day or a duration'],
  [['storelarge', '--profile', 'adda'], 'did you mean ada?'],
  [['storelarge', '--remove'], 'has no acceptance of HermesStoreLarge'],
  [['--until', '2h'], 'name an alert'],
])('accept %j is refused, and changes nothing', async (args, why) => {
  const config = 'accept: [{alert: HermesWalPinned, profile: gone, until: 2020-01-01}]\n';
  const { accept, text } = operator(config);
  expect([await accept(...args), text()]).toMatchObject([{ code: 1, stderr: expect.stringContaining(why) }, config]);
});

test('accepting again keeps the reason and the date, the list shows them, and --remove undoes', async () => {
  const { accept, raised, text } = operator(
    '# Mine.\naccept:\n  - {alert: HermesWalPinned, profile: [default, ada]}\n',
  );
  await accept('memorynearlyfull', '--profile', 'Ada', '--until', '2031-04-01', '--reason', 'tidying');
  await accept('memorynearlyfull', '--profile', 'ada');
  await accept('walpinned', '--profile', 'default', '--remove');
  expect((await accept()).stdout).toBe(
    'HermesWalPinned: Accepted for ada.\nHermesMemoryNearlyFull: Accepted for ada, until 2031-04-01: tidying\n',
  );
  expect(await raised('13:00')).toBe(1);
  for (const alert of ['memorynearlyfull', 'walpinned']) await accept(alert, '--remove');
  expect([await raised('13:00'), (await accept()).stdout]).toEqual([2, expect.stringMatching(/^Nothing is accepted/)]);
  expect(text()).toContain('# Mine.');
});

test('setup offers to accept an outage only for a while', async () => {
  const home = makeHome({ default: { store: { messages: 10 }, 'memories/MEMORY.md': memoryText(2150) } });
  home.sql('default', 'DROP TRIGGER messages_fts_insert');
  const env = { HOME: tempFolder(), PATH: '/nonexistent' };
  const { stdout } = await run(['setup', '--dry-run', ...home.flags], { env });
  expect(stdout.match(/accept Hermes.*/g).map((line) => line.includes('--until 1d'))).toEqual([true, false]);
});

test("the demo's accept commands touch no config", async () => {
  const { findings } = JSON.parse((await run(['report', '--json', '--demo'])).stdout);
  const [command] = findings.flatMap(({ commands }) => commands).filter(({ run }) => run.includes(' accept '));
  const XDG_CONFIG_HOME = tempFolder();
  const { code } = await run(command.run.split(' ').slice(1), { env: { XDG_CONFIG_HOME } });
  expect([code, fs.readdirSync(XDG_CONFIG_HOME)]).toEqual([1, []]);
});

test('a file with nothing in it gains a line for each key', async () => {
  const { accept, text } = operator('{}\n');
  await accept('walpinned');
  expect(text()).toBe('accept:\n  - alert: HermesWalPinned\n');
});
