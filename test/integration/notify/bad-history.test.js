import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../src/system/time.js';
import { BAD_HISTORIES } from '../../support/bad-histories.js';
import { overTime } from '../../support/cron-runs.js';
import { background, makeHome, tempFolder } from '../../support/fixtures.js';
import { state } from '../../support/gateways.js';
import { needPrograms } from '../../support/needs.js';

beforeEach((context) => needPrograms(context, 'faketime'));

const store = { messages: 10 };
const DEAD = state(4194000);

test.each(Object.keys(BAD_HISTORIES))('with a history that is %s, each thing is told once', async (name) => {
  const home = makeHome({ default: { store, ...DEAD }, ada: { store, ...state(process.pid) } });
  const clock = await overTime(home, { speed: 5 });
  expect(await clock.notify(0, 2 * MINUTE)).toEqual(['new HermesGatewayDown default']);

  const mend = BAD_HISTORIES[name](clock.history);
  home.add('default', state(process.pid));
  home.add('ada', DEAD);
  expect(await clock.notify(MINUTE, 90)).toEqual(['new HermesGatewayDown ada']);
  expect(await clock.notify(3 * MINUTE)).toEqual(['resolved HermesGatewayDown default']);
  mend();
  expect([await clock.notify(5 * MINUTE), clock.receiver.beats, clock.last.code]).toEqual([[], 6, 0]);
});

test('with nowhere to remember, pages are told on the hour, and the heartbeat is held back', async () => {
  const home = makeHome({ default: { store, ...DEAD, 'memories/MEMORY.md': 'x'.repeat(2150) } });
  const clock = await overTime(home, { history: '/dev/null/history.db' });
  clock.TMPDIR = '/dev/null';
  clock.ahead = Math.round(HOUR - (clock.now() % HOUR) - 2 * MINUTE + 5);
  expect(await clock.notify(0, MINUTE)).toEqual([]);
  expect(await clock.notify(MINUTE, MINUTE, 30 * MINUTE)).toEqual(['new HermesGatewayDown default']);
  expect([clock.receiver.beats, clock.last]).toMatchObject([
    0,
    { code: 1, stderr: expect.stringMatching(/on the hour/) },
  ]);
});

test('what notify keeps in the temporary folder is private, and a folder that others can write is not trusted', async () => {
  const gateway = background(['sleep', '9999']);
  const clock = await overTime(makeHome({ default: { store, ...state(gateway.pid) } }), { history: '/dev/null/h.db' });
  await clock.notify(0);
  const [folder] = fs.readdirSync(clock.TMPDIR).map((name) => `${clock.TMPDIR}/${name}`);
  const modes = [folder, ...fs.readdirSync(folder).map((name) => `${folder}/${name}`)].map(
    (one) => fs.statSync(one).mode,
  );
  expect([modes.length > 1, modes.filter((mode) => mode & 0o077), clock.receiver.beats]).toEqual([true, [], 1]);

  const planted = tempFolder();
  fs.rmSync(folder, { recursive: true });
  fs.symlinkSync(planted, folder);
  await clock.notify(MINUTE);
  expect([fs.readdirSync(planted), clock.receiver.beats]).toEqual([[], 1]);
});
