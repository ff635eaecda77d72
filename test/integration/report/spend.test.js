import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, startOfMonth } from '../../../src/system/time.js';
import { EMPTY_STORE, inProfile } from '../../support/chats.js';
import { overTime } from '../../support/cron-runs.js';
import { Metrics } from '../../support/exposition.js';
import { makeHome, now, tempFolder } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';
import { write } from '../../support/usage.js';

beforeEach((context) => needPrograms(context, 'faketime'));

/** The clock stands on the 10th of next month. Each profile has been seen once. */
async function watched(...names) {
  const home = makeHome(Object.fromEntries(names.map((name) => [name, { store: EMPTY_STORE, 'SOUL.md': '' }])));
  const clock = await overTime(home, { env: { TZ: 'UTC' } });
  clock.ahead = Math.round(startOfMonth(now(), 1) + 9.5 * DAY - now());
  await clock.report();
  function spend(name, cost, session = `of-${name}`) {
    clock.ahead += HOUR;
    inProfile(home, name, ({ row, pay }) => (row(0, 'user', { session }), pay(0, { session, cost })), clock.now());
    clock.ahead += 5 * MINUTE;
  }
  async function month(pick = ({ totals }) => totals) {
    const { spent_month_least_usd: least, spent_month_most_usd: most } = pick(await clock.report());
    return [least, most];
  }
  const days = async () => JSON.parse((await clock.run('history', '--format', 'json')).stdout);
  return { home, clock, spend, month, days };
}

test.each([40, -40])('a run with the clock %d days out loses no spend, and counts none twice', async (jump) => {
  const { clock, spend, month, days } = await watched('default');
  for (const cost of [3, 4]) {
    spend('default', cost, `for-${cost}`);
    await clock.report();
    clock.ahead += DAY;
  }
  clock.ahead += jump * DAY;
  await clock.report();
  clock.ahead -= jump * DAY;
  spend('default', 20);
  expect(await month()).toEqual([27, 27]);
  expect((await days()).map(({ spent_usd }) => spent_usd).filter(Boolean)).toEqual([3, 4, 20]);
});

test("a deleted profile's spend stays in the fleet's month and its budget, and a renamed one's counts once", async () => {
  const { home, clock, spend, month } = await watched('default', 'ada', 'bo');
  for (const [name, cost] of Object.entries({ default: 1, ada: 40, bo: 7 })) spend(name, cost);
  expect(await month()).toEqual([48, 48]);
  fs.rmSync(home.path('ada'), { recursive: true });
  fs.renameSync(home.path('bo'), home.path('cy'));
  expect(await month()).toEqual([48, 48]);

  const config = `${tempFolder()}/config.yml`;
  fs.writeFileSync(config, 'thresholds: { monthly-cost: 45 }\n');
  const { stdout } = await clock.run('report', '--config.file', config);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/The fleet has spent \$48\.00 this month/);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/\$40\.00 this month by profiles that are gone/);

  home.add('ada', { store: EMPTY_STORE, 'SOUL.md': '' });
  expect(await month()).toEqual([48, 48]);
  clock.ahead += 31 * DAY;
  fs.rmSync(home.path('cy'), { recursive: true });
  expect(await month()).toEqual([0, 0]);
});

test.each([
  ['from before the chat began', 0, [9, 9]],
  ['from early in the chat', 1, [5, 10]],
])('spend that follows a restore of a copy %s is exact, or has bounds', async (_, early, expected) => {
  const { home, clock, spend, month } = await watched('default');
  if (early) spend('default', early);
  const backup = fs.readFileSync(home.store());
  spend('default', 5 - early);
  await clock.report();
  fs.writeFileSync(home.store(), backup);
  spend('default', 4);
  expect(await month()).toEqual(expected);
});

test('a change of time zone counts no message, and no dollar, on two days', async () => {
  const { clock, spend, days } = await watched('default');
  for (const TZ of ['UTC', 'Pacific/Auckland', 'America/Los_Angeles', 'Asia/Kathmandu', 'UTC']) {
    clock.env = { TZ };
    spend('default', 2);
    clock.ahead += 7 * HOUR;
    await clock.report();
  }
  const rows = await days();
  const total = (key) => rows.reduce((sum, row) => sum + row[key], 0);
  expect([total('messages_added'), total('spent_usd')]).toEqual([5, 10]);
});

test('`once` on a timer finds a retry loop on an unpriced model, and not a steady writer that uses more', async () => {
  const { home, clock } = await watched('looping', 'steady');
  async function runaways(minutes, tokensPerHour) {
    clock.ahead += minutes * MINUTE;
    for (const [name, rate] of Object.entries(tokensPerHour)) {
      const call = { session: 'chat', source: 'telegram', model: 'local/llama', at: clock.now() - 10 };
      write(home.store(name), (writer) => writer.spend({ ...call, input: (rate * minutes) / 60 }));
    }
    return new Metrics((await clock.run('once')).stdout).by('profile', 'finding', { alert: 'HermesTokenRunaway' });
  }
  for (let step = 0; step < 8; step++) expect(await runaways(30, { looping: 100_000, steady: 5_000_000 })).toEqual({});
  const found = await runaways(30, { looping: 3_740_000, steady: 5_000_000 });
  expect(found).toEqual({ looping: expect.closeTo(3_740_000, -6) });
});
