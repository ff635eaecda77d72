import { beforeEach, describe, expect, test } from 'vitest';
import { DASHBOARDS, recordCases, viewCases } from '../support/dashboard-cases.js';
import { needPrograms } from '../support/needs.js';

/** What a person would see. A cell is its text, and then its colour in brackets unless it is plain. */

let viewing, cases, answered;

// The servers last only as long as the first test, so every view is taken before it.
beforeEach(async (context) => {
  needPrograms(context, 'prometheus');
  viewing ??= recordCases().then(viewCases);
  ({ cases, answered } = await viewing);
}, 400_000);

const HEADLINE = ['Urgent', 'Warnings', 'Hosts down', 'Paused profiles', 'Failing collectors'];

const headline = (views) => HEADLINE.map((title) => views[title]);
const cells = ({ rows }, ...columns) => rows.map((row) => columns.map((column) => row[column]));
const rowOf = ({ rows }, profile) => rows.find((row) => row.Profile === profile);
const everyView = () =>
  Object.entries(cases).flatMap(([name, dashboards]) =>
    Object.entries(dashboards).map(([dashboard, views]) => ({ name, dashboard, views })),
  );

describe('in every case', () => {
  test('nothing has a colour but red, orange or grey', () => {
    const colors = [...JSON.stringify(cases).matchAll(/ \[([^\]]+)\]"/g)].map(([, color]) => color);
    expect(new Set(colors)).toEqual(new Set(['red', 'orange', 'grey']));
  });

  test('every table has all its columns, and Root only where a host has several', () => {
    for (const { name, dashboard, views } of everyView()) {
      for (const { title, fieldConfig } of DASHBOARDS[dashboard].panels.filter(({ type }) => type === 'table')) {
        const { columns, rows } = views[title];
        const isShown = ({ properties }) => !properties.some(({ id }) => id === 'custom.hidden');
        const meant = fieldConfig.overrides.filter(isShown).map(({ matcher }) => matcher.options);
        const hasRoot = ['roots', 'play', 'everything'].includes(name) && columns.includes('Root');
        expect(columns, `${name}: ${title}`).toEqual(meant.filter((column) => column !== 'Root' || hasRoot));
        expect(rows.length, `${name}: ${title}`).toBeGreaterThan(0);
        expect(JSON.stringify(rows), `${name}: ${title}`).not.toMatch(/NaN|undefined|Invalid date|"-\$?\d/);
      }
    }
  });

  test('no fleet graph has more than ten lines, besides its limits', () => {
    for (const { title } of DASHBOARDS.fleet.panels.filter(({ type }) => type === 'timeseries')) {
      const lines = Object.values(cases.demo.fleet[title]).filter((line) => !line.endsWith(']'));
      expect(lines.length, title).toBeLessThanOrEqual(10);
    }
    expect(cases.demo.fleet['Trigram coverage']).toHaveProperty(['maple @ demo'], '23.1%');
  });

  test('every query has a result in some case', () => {
    const panels = Object.values(DASHBOARDS).flatMap((dashboard) => dashboard.panels);
    const queries = panels.flatMap(({ title, targets = [] }) => targets.map(({ refId }) => `${title} ${refId}`));
    expect(queries.filter((query) => !answered.has(query))).toEqual([]);
  });
});

describe('a troubled home on default flags', () => {
  test('the headline counts, and the alerts are worst first, with what each is about', () => {
    const { fleet } = cases.troubled;
    expect(headline(fleet)).toEqual(['4 [red]', '6 [orange]', '0', '0', '4 [grey]']);
    const about = fleet.Alerts.rows.map(({ Severity, Alert, Profile, Where }) => [
      Severity,
      Alert,
      Profile,
      Where.replace(/^[^,]*(, )?/, ''),
    ]);
    expect(about).toEqual([
      ['page [red]', 'HermesGatewayDown', 'deserted', ''],
      ['page [red]', 'HermesSearchIndexIncomplete', 'holed', 'index trigram'],
      ['page [red]', 'HermesStoreUnreadable', 'corrupt', 'collector store, reason not_sqlite'],
      ['page [red]', 'HermesTrigramCoverageLow', 'holed', 'cause missing_rows'],
      ['warning [orange]', 'HermesCronJobFailed', 'nagging', 'job_id a1'],
      ['warning [orange]', 'HermesCronJobFailed', 'nagging', 'job_id a2'],
      ['warning [orange]', 'HermesCronJobFailed', 'nagging', 'job_id a3'],
      ['warning [orange]', 'HermesCronJobOverdue', '007', 'job_id 0012'],
      ['warning [orange]', 'HermesMemoryNearlyFull', 'nagging', 'file memory'],
      ['warning [orange]', 'HermesTrigramCoverageLow', 'thin', 'cause by_design'],
      ['info', 'HermesCompressionDisabled', 'plain', ''],
      ['info', 'HermesVersionUnknown', '', 'collector version'],
    ]);
    expect(rowOf(fleet.Alerts, 'corrupt').Next).toMatch(/^Find the newest copy with `find /);
  });

  test('three pages sort above three warnings', () => {
    expect(cells(cases.troubled.fleet.Profiles, 'Profile', 'Status')).toEqual([
      ['corrupt', 'page [red]'],
      ['deserted', 'page [red]'],
      ['holed', 'page [red]'],
      ...['007', 'nagging', 'thin'].map((name) => [name, 'warning [orange]']),
      ['plain', 'info'],
      ['default', 'no alert'],
    ]);
  });

  test('search has the colour of its alert, whatever the coverage', () => {
    const { Profiles, Figures } = cases.troubled.fleet;
    const search = (name) => [rowOf(Figures, name).Coverage, rowOf(Profiles, name).Search];
    expect(search('holed')).toEqual(['23.1%', 'page [red]']);
    expect(search('thin')).toEqual(['2.1%', 'warning [orange]']);
  });

  test('a corrupt store pages, and what rests on it is unknown', () => {
    expect(rowOf(cases.troubled.fleet.Profiles, 'corrupt')).toMatchObject({
      Store: 'page [red]',
      Search: 'unknown [grey]',
      Spend: 'unknown [grey]',
      Setup: 'no alert',
    });
    const { profile } = cases.corrupt;
    expect(profile.Messages).toBe('unknown [grey]');
    expect(profile.Collectors.rows.slice(0, 4).find(({ Collector }) => Collector === 'store')).toMatchObject({
      State: 'failing [grey]',
      Reason: 'not_sqlite',
    });
    expect(cases.troubled.fleet['Spend by profile'].rows.at(-1)).toMatchObject({ Profile: 'corrupt', '7 days': '-' });
  });

  test('a name of digits stays text, in its cell and in its links', () => {
    const { Alerts, Profiles } = cases.troubled.fleet;
    const linksOf = ({ rows, links }) => links[rows.findIndex(({ Profile }) => Profile === '007')];
    const url =
      '/d/hermes-profile?var-datasource=prometheus&var-job=%24__all&var-instance=troubled&var-root=&var-profile=007&from=now-2m&to=now';
    expect(linksOf(Profiles).Profile).toBe(url);
    expect(linksOf(Alerts)).toMatchObject({ Profile: url, Alert: 'http://troubled/runbooks#hermescronjoboverdue' });
  });

  test("that link opens on the profile's alerts and jobs, in words and real units", () => {
    const { profile } = cases.bond;
    expect(rowOf(profile.Alerts, '007').Alert).toBe('HermesCronJobOverdue');
    expect(cells(profile['Cron jobs'], 'Job', 'Status', 'Ended', 'Due')).toEqual([
      ['0012', 'warning [orange]', 'ok', '2 hours ago'],
    ]);
    expect(profile.Upkeep.rows).toMatchObject([{ Store: 'present', Data: '-' }]);
    expect(rowOf(cases.troubled.fleet.Figures, '007')).toMatchObject({
      Size: expect.stringMatching(/^\d+ KiB$/),
      Messages: '102',
    });
    expect(rowOf(cases.troubled.fleet.Profiles, 'deserted')['Gateway is']).toBe('down');
  });

  test('the profile dashboard opens on one profile', () => {
    const { Profiles, Urgent } = cases.troubled.profile;
    expect([cells(Profiles, 'Profile'), Urgent]).toEqual([[['default']], '0']);
  });
});

describe('what cannot be seen is grey', () => {
  test('no rules loaded', () => {
    for (const views of Object.values(cases.ruleless)) {
      expect([views.Urgent, views.Warnings]).toEqual(['rules missing [grey]', 'rules missing [grey]']);
      expect(cells(views.Alerts, 'Alert')).toEqual([['none seen']]);
      expect(views.Profiles.rows).toMatchObject([{ Status: 'warning [orange]', Search: 'no alert' }]);
      expect(views.Messages).toBe('201');
    }
  });

  test('a pause', () => {
    const { fleet } = cases.paused;
    expect(headline(fleet)).toEqual(['none seen [grey]', 'none seen [grey]', '0', '1 [grey]', '0']);
    expect(fleet.Profiles.rows).toMatchObject([
      { Status: 'paused [grey]', Search: 'paused [grey]', Setup: 'no alert' },
    ]);
    expect(cells(fleet.Hosts, 'Status')).toEqual([['paused [grey]']]);
  });

  test('a host that is down, whose profiles stay listed', () => {
    const { fleet } = cases.down;
    expect(headline(fleet)).toEqual([
      'none seen [grey]',
      'none seen [grey]',
      '1 [red]',
      'none seen [grey]',
      'none seen [grey]',
    ]);
    expect(cells(fleet.Profiles, 'Profile', 'Status', 'Store')).toEqual([
      ['bo', 'host down [grey]', 'unknown [grey]'],
      ['default', 'host down [grey]', 'unknown [grey]'],
    ]);
    expect(cells(fleet.Hosts, 'Status', 'Exporter')).toEqual([['host down [grey]', 'down']]);
    expect(fleet.Stored).toBe('unknown [grey]');
  });

  test('a host that sleeps is not down, and its findings stay', () => {
    const { fleet } = cases.asleep;
    expect(headline(fleet).slice(0, 3)).toEqual(['none seen [grey]', '1 [orange]', '0']);
    expect(rowOf(fleet.Alerts, 'default').Alert).toBe('HermesMemoryNearlyFull');
  });

  test('no data at all', () => {
    const { fleet } = cases.nowhere;
    expect(new Set(headline(fleet))).toEqual(new Set(['unknown [grey]']));
    expect(cells(fleet.Alerts, 'Alert')).toEqual([['none seen']]);
  });

  test('a bare home warns, and has no verdict on a store', () => {
    const { fleet, profile } = cases.bare;
    expect(fleet.Alerts.rows[0]).toMatchObject({ Severity: 'warning [orange]', Alert: 'HermesNoStores' });
    expect(fleet.Profiles.rows).toMatchObject([{ Store: '-', Search: '-', Gateway: '-', Spend: '-' }]);
    expect(fleet['Cost, 7 days']).toBe('unknown [grey]');
    expect(cells(profile['Cron jobs'], 'Job')).toEqual([['none seen']]);
  });
});

test('two roots that each have a default stay apart, in rows, legends and links', () => {
  const { fleet } = cases.roots;
  expect(cells(fleet.Profiles, 'Root', 'Setup')).toEqual([
    ['work', 'warning [orange]'],
    ['play', 'no alert'],
  ]);
  expect(fleet['Message volume']).toEqual({ 'default @ roots work': '11', 'default @ roots play': '22' });
  expect(fleet.Profiles.links[1].Profile).toContain('var-instance=roots&var-root=play&var-profile=default');
  expect([cases.play.profile.Messages, cases.play.profile.Warnings]).toEqual(['22', '0']);
  // Hosts with one root and with two share a table, and every profile has one row.
  const everyone = cells(cases.everything.fleet.Figures, 'Host', 'Root', 'Profile', 'Messages');
  expect(everyone).toEqual(
    expect.arrayContaining([
      ['roots', 'work', 'default', '11'],
      ['single', '', 'default', '201'],
    ]),
  );
  expect(new Set(everyone.map((row) => row.slice(0, 3).join())).size).toBe(everyone.length);
});

test("statuses and limit lines follow each host's policy", () => {
  const { fleet } = cases.policy;
  expect(cells(fleet.Profiles, 'Profile', 'Setup')).toEqual([
    ['default', 'warning [orange]'],
    ['old', 'retired'],
    ['known', 'no alert'],
    ['roomy', 'no alert'],
  ]);
  // The retired profile's store is unreadable, and casts no doubt on the rest.
  expect(headline(fleet)).toEqual(['0', '1 [orange]', '0', '0', '0']);
  expect(fleet['Memory used']).toMatchObject({
    'memory: default @ policy': '87%',
    'memory-percent: default @ policy': '85% [orange]',
    'memory-percent: roomy @ policy': '99% [orange]',
  });
  expect(fleet['Store size']).toMatchObject({
    'store-large: default @ policy': '300 MiB [orange]',
    'store-large: roomy @ policy': '2 GiB [orange]',
  });
  expect(cases.single.fleet['Memory used']['memory-percent: default @ single']).toBe('90% [orange]');
  expect(cases.single.fleet['WAL size']['wal-pinned: default @ single']).toBe('64 MiB [red]');
});

test('spend is shown by profile, model, source and job, and unpriced is not free', () => {
  const { fleet, profile } = cases.single;
  expect([fleet['Cost, 7 days'], fleet['Unpriced tokens'], fleet['Input from cache']]).toEqual([
    '$25.00',
    '14 K',
    '27.3%',
  ]);
  // Prometheus extrapolates an increase, here of $12.50.
  const paid = expect.stringMatching(/^\$1[2-4]\.\d\d$/);
  expect(cells(fleet['Spend by model'], 'Model', 'Cost', 'From cache')).toEqual([
    ['big', paid, '75.0%'],
    ['own', 'unpriced', '0.0%'],
  ]);
  expect(cells(fleet['Spend by source'], 'Source', 'Cost')).toEqual([
    ['telegram', paid],
    ['discord', 'unpriced'],
  ]);
  expect(Object.keys(profile['Tokens per hour']).sort()).toEqual(['big: default @ single', 'own: default @ single']);
  expect(fleet.Profiles.rows).toMatchObject([{ Spend: 'warning [orange]' }]);
  expect(cases.demo.fleet['Spend by job'].rows[0]).toMatchObject({
    Job: '7c9e6679b742',
    Name: 'daily check',
    Profile: 'fir',
  });
});

test('a full disk is one row and one page, and shows on each profile that is on it', () => {
  const { fleet } = cases.staged;
  expect(cells(fleet.Disks, 'Device', 'Status', 'Free', 'Profiles')).toEqual([
    ['2049', 'page [red]', '1 GiB', '2'],
    ['2065', 'no alert', '50 GiB', '1'],
  ]);
  expect(fleet.Urgent).toBe('1 [red]');
  expect(cells(fleet.Profiles, 'Profile', 'Disk')).toEqual([
    ['beside', 'page [red]'],
    ['default', 'page [red]'],
    ['apart', 'no alert'],
  ]);
  // A total needs every part.
  expect(rowOf(fleet['Disk use by part'], 'default')).toMatchObject({ Total: '-', Logs: '2 KiB' });
  expect(cases.single.fleet['Disk use by part'].rows[0].Total).toMatch(/^\d+ KiB$/);
});

test('gateways, platforms, services, jobs and runs are in words', () => {
  const { profile } = cases.allOfDemo;
  expect(cells(profile.Gateways, 'Profile', 'State', 'Served by').slice(0, 3)).toEqual([
    ['larch', 'down', '-'],
    ['cedar', 'deaf', 'default'],
    ['alder', 'up', 'default'],
  ]);
  expect(profile.Platforms.rows[0]).toMatchObject({ Platform: 'discord', Status: 'warning [orange]', State: 'down' });
  const job = (table, id) => profile[table].rows.find(({ Job }) => Job === id);
  expect(job('Cron jobs', 'news-at-seven')).toMatchObject({ Status: 'warning [orange]', Ended: '-', Due: 'never' });
  expect(job('Cron jobs', '3fa85f64a1c2')).toMatchObject({ Status: 'critical [orange]', Which: 'backup-watch' });
  expect(job('Runs, 24 hours', '6b86b273ff34')).toMatchObject({ Failed: '0', Lost: '1', Completed: '3' });
  expect(cases.staged.profile.Services.rows).toMatchObject([
    { Unit: 'hermes-gateway.service', State: 'active', Restarts: '2' },
  ]);
});

test("the demo's revoked key and fallback show among the answers", () => {
  const rows = cases.demo.fleet.Answers.rows;
  expect(rows.find(({ Profile }) => Profile === 'dogwood')).toMatchObject({ Failed: '3' });
  expect(rows.find(({ Profile }) => Profile === 'pine').Fallback).toMatch(/^[1-9]\d/);
});

test('calls are timed where a log shows them, and blank where none does', () => {
  const figures = ({ fleet }) => cells(fleet.Calls, 'Model, median', 'Model, 95th', 'Tool errors');
  expect([cases.single, cases.bare].map(figures)).toEqual([[['10.5 s', '19.5 s', '25.0%']], [['-', '-', '-']]]);
  expect(cases.single.fleet['Time of a model call']).toEqual({ 'default @ single': '19.5 s' });
});
