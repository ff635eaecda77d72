import fs from 'node:fs';
import os from 'node:os';
import { beforeEach, expect, test } from 'vitest';
import { isoTime } from '../../../src/demo/home.js';
import { buildStore } from '../../../src/demo/store.js';
import { DAY, HOUR, MINUTE } from '../../../src/system/time.js';
import { EMPTY_STORE, inProfile } from '../../support/chats.js';
import { overTime } from '../../support/cron-runs.js';
import { background, makeHome, now, tempFolder } from '../../support/fixtures.js';
import { heartbeat, lifecycle, live, standIn, state } from '../../support/gateways.js';
import { platformEnvironment } from '../../support/macos.js';
import { needPrograms } from '../../support/needs.js';

beforeEach((context) => needPrograms(context, 'faketime'));

const store = { messages: 100 };
const raised = async (clock) =>
  (await clock.report()).findings.filter(({ severity }) => severity !== 'info').map(({ alert }) => alert);

test('under cron a dead gateway is told at the second run, though its last heartbeat is still fresh', async () => {
  const gateway = background(['sleep', '9999']);
  const clock = await overTime(makeHome({ default: { store, ...state(gateway.pid), ...heartbeat(gateway.pid, 0) } }));
  await clock.notify(0);
  await gateway.stop('SIGKILL');
  expect(await clock.notify(MINUTE, MINUTE)).toEqual(['new HermesGatewayDown default']);
});

test('after a boot a gateway gets five minutes, and no more', async () => {
  const gateway = background(['sleep', '9999']);
  const home = makeHome({ default: { store, ...state(gateway.pid), ...heartbeat(gateway.pid, 0) } });
  const clock = await overTime(home);
  await clock.notify(0);
  await gateway.stop('SIGKILL');
  clock.bootedAt = clock.ahead = HOUR;
  expect(await clock.notify(20, MINUTE, MINUTE, 2 * MINUTE)).toEqual([]);
  expect(await clock.notify(MINUTE)).toEqual(['new HermesGatewayDown default']);
});

test('brief wakes of a laptop are silent, and a gateway that stays stuck after one is told', async () => {
  const clock = await overTime(makeHome({ default: { store, ...live() } }));
  const sleep = (seconds) => ((clock.asleep += seconds), seconds);
  await clock.notify(0);
  for (let wake = 0; wake < 3; wake++) expect(await clock.notify(sleep(HOUR), MINUTE)).toEqual([]);
  expect(await clock.notify(5 * MINUTE)).toEqual(['new HermesGatewayUnresponsive default']);
});

test('a Mac, whose monotonic clock counts sleep, is asked when it woke', async () => {
  const woke = `${tempFolder()}/woke`;
  const PATH = `${standIn('sysctl', `echo "{ sec = $(cat ${woke}), usec = 5 } Sat"`)}:${process.env.PATH}`;
  const home = makeHome({ default: { store, 'gateway.pid': { pid: process.pid }, ...heartbeat(process.pid, 0) } });
  const clock = await overTime(home, { env: { ...platformEnvironment('darwin'), PATH } });
  fs.writeFileSync(woke, String(Math.round(now() + HOUR)));
  expect(await clock.notify(HOUR + 5, MINUTE)).toEqual([]);
  expect(await clock.notify(5 * MINUTE)).toEqual(['new HermesGatewayUnresponsive default']);
});

test("an earlier gateway's heartbeat says nothing of one that runs, unless that never finished starting", async () => {
  const started = lifecycle(process.pid, { start_time: now() - HOUR });
  const earlier = (pid, fields) => ({ store, ...state(process.pid, fields), ...started, ...heartbeat(pid, 2 * HOUR) });
  const home = makeHome({
    default: earlier(4194000),
    'same-pid': earlier(process.pid),
    starting: earlier(4194000, { gateway_state: 'starting', updated_at: isoTime(-HOUR) }),
  });
  const { findings } = await (await overTime(home)).report();
  expect(findings.filter(({ severity }) => severity === 'page').map(({ profile }) => profile)).toEqual(['starting']);
});

test('a profile that is deleted and made again has lost nothing, and one that is emptied has', async () => {
  const skills = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`skills/s${at}/SKILL.md`, '']));
  const used = { store: { messages: 1200 }, 'config.yaml': '', ...skills };
  const home = makeHome({ default: { store }, bare: used, begun: used, emptied: used });
  inProfile(home, 'begun', ({ log }) => log(60, 'gateway.run', 'Primary provider auth failed'));
  const clock = await overTime(home);
  await clock.report();
  for (const name of ['bare', 'begun']) fs.rmSync(home.path(name), { recursive: true });
  fs.rmSync(home.path('emptied', 'skills'), { recursive: true });
  home.add('bare', { 'config.yaml': '' });
  home.add('begun', { 'config.yaml': '', store: EMPTY_STORE });
  expect(await clock.notify(MINUTE, 20 * MINUTE, 20 * MINUTE)).toEqual(['new HermesSkillsDropped emptied']);
});

test('a lost store that an empty one replaces is never called resolved, and one that is put back is', async () => {
  const home = makeHome({ default: { store }, unseen: { store, 'SOUL.md': '' }, back: { store, 'SOUL.md': '' } });
  const [clock, aside] = [await overTime(home), tempFolder()];
  await clock.notify(0);
  for (const name of ['default', 'back']) fs.renameSync(home.store(name), `${aside}/${name}`);
  expect(await clock.notify(MINUTE, 15 * MINUTE)).toHaveLength(2);

  fs.rmSync(home.store('unseen'));
  for (const name of ['default', 'unseen']) buildStore(home.store(name), EMPTY_STORE);
  inProfile(home, 'default', ({ row }) => row(0, 'assistant'), clock.now());
  fs.copyFileSync(`${aside}/back`, home.store('back'));
  expect((await clock.notify(MINUTE, 6 * MINUTE)).sort()).toEqual([
    'new HermesStoreQuarantined default',
    'new HermesStoreQuarantined unseen',
    'resolved HermesStoreMissing back',
  ]);
  expect(await clock.notify(2 * DAY, 5 * MINUTE)).toEqual([]);
  expect(await raised(clock)).toEqual([]);
});

const WAIT = 'import time; print("waiting", flush=True); time.sleep(900)';

async function maintain(home, ...words) {
  const waiting = background(['python3', ...words], { env: { HOME: tempFolder(), ...home } });
  await waiting.printed(/waiting/);
  return waiting;
}

test('maintenance that never ends warns once, when a pause would', async (context) => {
  needPrograms(context, 'python3');
  const [home, script] = [makeHome({ default: { store }, ada: { store } }), `${tempFolder()}/hermes`];
  fs.writeFileSync(script, WAIT);
  const clock = await overTime(home);
  clock.bootedAt = -Math.round(os.uptime());
  const waiting = await maintain({ HERMES_HOME: home.root }, script, 'sessions', 'prune');
  expect(await clock.notify(0, HOUR, 4 * HOUR, MINUTE)).toEqual([]);
  expect(await clock.notify(HOUR, 5 * MINUTE)).toEqual(['new HermesPausedTooLong null']);
  expect(clock.receiver.messages[0].text).toContain(`"sessions prune" as pid ${waiting.pid}`);
  await waiting.stop();
  expect(await clock.notify(MINUTE, 5 * MINUTE)).toEqual(['resolved HermesPausedTooLong null']);
});

test.for([
  [['sessions', 'prune'], true],
  [['-p', 'default', 'sessions', 'set-journal-mode', 'wal'], true],
  [['--run-module', 'hermes_cli.main', 'doctor'], true],
  [['sessions', 'list'], false],
  [['chat', '-q', 'doctor'], false],
])('the newest launcher, with %j, is stood back for: %s', async ([words, isPaused], context) => {
  needPrograms(context, 'python3');
  const home = makeHome();
  // It names its home in the script, and not in its environment.
  const script = `import os, sys\nos.environ['HERMES_HOME'] = os.environ.get('HERMES_HOME') or '${home.root}'\n${WAIT}\nfrom hermes_cli.main import main\nsys.exit(main())\n`;
  await maintain({}, '-I', '-c', script, ...words);
  expect((await home.once()).get('messages')).toBe(isPaused ? undefined : 100);
  expect((await makeHome().once()).get('messages')).toBe(100);
});
