import { expect, test } from 'vitest';
import { renderJson } from '../../../src/audit/json.js';
import { renderReport } from '../../../src/view/layouts.js';
import { dailyCheck, DAY, FIRST_DAY, MIB, reports } from '../../support/audits.js';

/** What a judge with a history gets right. `day` is the clock. */

const HOUR = 1 / 24;
const ada = (...samples) => ({ ada: { samples } });
const chat = (state, platformUp) => [
  ['gateway_up', 1],
  ['gateway_platform_up', platformUp, { platform: 'slack' }],
  ...['connected', 'retrying', 'failed'].map((one) => [
    'gateway_chat_platforms',
    Number(one === state),
    { state: one },
  ]),
];

test('a gateway that was seen alive pages for as long as it is dead, and says since when', () => {
  const report = reports();
  report(ada(['gateway_up', 1]));
  for (const day of [HOUR, 2, 40])
    expect(report(ada(['gateway_up', 0]), { day }).raised).toEqual(['page HermesGatewayDown']);
  const last = report(ada(['gateway_up', 0]), { day: 41 });
  expect(JSON.parse(renderJson(last.audit, last.past)).findings[0].since).toBeCloseTo(FIRST_DAY + 3600);
  expect(renderReport(last, { format: 'markdown' })).toContain('first seen 40 d ago');
  expect(report(ada(['gateway_up', 1]), { day: 42 }).resolved).toEqual(['page HermesGatewayDown']);
});

test.each([
  [3, 'page'],
  [25, 'warning'],
])('a first report of a gateway that last lived %d hours ago is a %s', (hours, severity) => {
  const dead = ada(['gateway_up', 0], ['gateway_last_alive_timestamp_seconds', FIRST_DAY - 3600 * hours]);
  expect(reports()(dead).raised).toEqual([`${severity} HermesGatewayDown`]);
});

test('a platform that has long been down pages from a first report, and killing its gateway lowers nothing', () => {
  const deaf = (seconds) => ada(...chat('retrying', 0), ['gateway_deaf_timestamp_seconds', FIRST_DAY - seconds]);
  expect(reports()(deaf(120)).verdict).toBe('warning');
  const report = reports();
  expect(report(deaf(3 * 3600)).raised[0]).toBe('page HermesGatewayDeaf');
  expect(report(ada(['gateway_up', 0]), { day: HOUR })).toMatchObject({ verdict: 'page', resolved: [] });
});

test.each([
  [
    'an index whose tables are dropped',
    { missing: 1800 },
    {
      noStore: true,
      samples: [
        ['store_size_bytes', 20 * MIB],
        ['messages', 4000],
      ],
    },
  ],
  [
    'a quarantine',
    { samples: [['store_quarantine_timestamp_seconds', FIRST_DAY]] },
    { samples: [['store_quarantine_timestamp_seconds', FIRST_DAY]] },
  ],
  ['a retired model, without the flag', { samples: [['retired_model_references', 1, { model: 'old' }]] }, {}],
])('%s is not resolved', (_name, before, after) => {
  const report = reports();
  expect(report({ ada: before }).raised).not.toEqual([]);
  for (const day of [1, 3, 60]) expect(report({ ada: after }, { day }).resolved).toEqual([]);
});

test('a runaway does not become its own baseline', () => {
  const report = reports();
  const spending = (rate, hours) =>
    report(ada(['tokens_per_hour', rate, { spender: 'all' }]), { day: hours * HOUR }).raised;
  for (let hours = 0; hours < 8; hours++) expect(spending(3e6, hours)).toEqual([]);
  for (let hours = 8; hours < 60; hours++) expect(spending(24e6, hours)).toEqual(['warning HermesTokenRunaway']);
  expect(spending(3e6, 60)).toEqual([]);
});

test.each([5, 60, 1440])('growth is the same in reports that are %d minutes apart', (minutes) => {
  const growth = (mibPerDay, withHistory) => {
    const check = dailyCheck({ everyDays: minutes / 1440, withHistory });
    let last;
    for (let day = 0; day < 1.001; day += minutes / 1440)
      last = check({ ada: { size: Math.round((1 + mibPerDay * day) * MIB) } });
    return last.findings.find(({ alert }) => alert === 'HermesStoreGrowingFast')?.value;
  };
  for (const withHistory of [true, false]) expect(growth(1440, withHistory) / MIB).toBeCloseTo(1440, 0);
  expect(growth(5, true)).toBeUndefined();
});

test('a jump in five minutes gives no rate', () => {
  const report = reports();
  report({ ada: { size: 20 * MIB } });
  expect(report({ ada: { size: 40 * MIB } }, { day: HOUR / 12 }).raised).toEqual([]);
});

test('a gateway that is left stopped warns, and after a day is a note with the date', () => {
  const report = reports();
  const stopped = ada(['gateway_stopped', 1], ['gateway_stop_timestamp_seconds', FIRST_DAY + 60]);
  report(ada(['gateway_up', 1]));
  expect(report(stopped, { day: HOUR }).raised).toEqual(['warning HermesGatewayStopped']);
  expect(report(stopped, { day: 9 }).findings).toMatchObject([
    { severity: 'info', summary: expect.stringContaining('since 2026-09-14') },
  ]);
  expect(reports()(stopped).raised).toEqual([]);
});

const disk = (gib) => ({
  samples: [
    ['filesystem_free_bytes', gib * 1024 * MIB, { device: '1' }],
    ['filesystem_size_bytes', 200 * 1024 * MIB, { device: '1' }],
  ],
});
const jobs = (count) => ({ samples: [['cron_jobs', count, { state: 'scheduled' }]] });
test.each([
  ['HermesMessagesDropped', { messages: 4000 }, { messages: 400 }, { messages: 3900 }],
  ['HermesCronJobsVanished', jobs(17), jobs(0), jobs(16)],
  ['HermesSearchIndexFrozen', { messages: 40_000 }, { messages: 41_000, missing: 500 }, { messages: 41_000 }],
  ['HermesDiskFillingUp', disk(100), disk(25), disk(99)],
])('a plain report sees %s', (alert, before, after, healthy) => {
  const later = (state) => {
    const report = reports();
    report({ ada: before });
    return report({ ada: state }, { day: 1 }).findings.map((finding) => finding.alert);
  };
  expect([later(after).includes(alert), later(healthy)]).toEqual([true, []]);
});

test('steady growth is dated, and one jump or a few points are not', () => {
  const outlook = (sizes) => {
    const report = reports();
    return sizes.map((size, day) => report({ ada: { size: size * MIB } }, { day })).at(-1).profiles[0].trend;
  };
  const { day, week, size_limit } = outlook([100, 110, 120, 130, 140, 150, 160, 170]);
  expect([day.size_bytes / MIB, week.size_bytes / MIB]).toEqual([10, 70]);
  expect((size_limit.at - FIRST_DAY) / DAY).toBeCloseTo((size_limit.bytes / MIB - 100) / 10);
  for (const sizes of [
    [100, 110, 120],
    [100, 100, 100, 100, 100, 100, 170],
  ])
    expect(outlook(sizes).size_limit).toBeUndefined();
});
