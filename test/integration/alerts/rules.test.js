import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import YAML from 'yaml';
import { secondsOf } from '../../../src/checks/catalogue/language/expression.js';
import { writeFiles } from '../../../src/demo/home.js';
import { DEFINITIONS } from '../../../src/exposition/definitions.js';
import { tempFolder } from '../../support/fixtures.js';
import { withFindings } from '../../support/judged.js';
import { ALERTS as ALL_ALERTS, RULE_FILES, RULES } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';
import { expectSuccess } from '../../support/programs.js';
import { alertsAt, GROUPS, groupsFor, testRules } from '../../support/promtool.js';

const CASE_FILES = fs
  .readdirSync('test/integration/alerts/cases')
  .map((name) => `test/integration/alerts/cases/${name}`);
/** The heartbeat is about no Hermes, and has no runbook. */
const ALERTS = ALL_ALERTS.filter(({ alert }) => alert.startsWith('Hermes'));
const runbooks = fs.readFileSync('docs/runbooks.md', 'utf8');

test('promtool and amtool accept the shipped files', (context) => {
  needPrograms(context, 'promtool', 'amtool');
  expectSuccess(['promtool', 'check', 'rules', '--lint-fatal', ...RULE_FILES]);
  expectSuccess(['amtool', 'check-config', 'alerts/alertmanager.yml']);
});

test.for(CASE_FILES)('the judge and the rules together pass %s', (file, context) => {
  needPrograms(context, 'promtool');
  const text = fs.readFileSync(file, 'utf8');
  const cases = YAML.parse(text);
  for (const one of cases.tests) {
    const checks = [...(one.promql_expr_test ?? []), ...(one.alert_rule_test ?? [])];
    const seconds = Math.max(...checks.map(({ eval_time: time }) => secondsOf(time)));
    one.input_series = withFindings(one.input_series, secondsOf(one.interval), seconds);
  }
  const { status, output } = testRules(YAML.stringify(cases, { lineWidth: 0 }), groupsFor(text));
  expect(status, output).toBe(0);
});

test('every alert fires in some case, at each of its severities', () => {
  const checks = CASE_FILES.flatMap((file) =>
    YAML.parse(fs.readFileSync(file, 'utf8')).tests.flatMap((one) => one.promql_expr_test ?? []),
  );
  const fires = ({ alert, labels }) =>
    checks.some(
      ({ expr, exp_samples: samples }) =>
        expr.includes(`"${alert}", alertstate="firing"`) &&
        samples.some((sample) => sample.labels.includes(`"${labels.severity}"`)),
    );
  expect(ALERTS.filter((alert) => !fires(alert))).toEqual([]);
});

test('every alert has a severity, a fixed summary, a description and a runbook', () => {
  for (const { alert, labels, annotations } of ALERTS) {
    expect(['page', 'warning', 'info'], alert).toContain(labels.severity);
    expect(annotations.summary, alert).toMatch(/^[^{]+$/);
    expect(annotations.description, alert).toContain('$labels.instance');
    expect(annotations.runbook_url).toBe(`docs/runbooks.md#${alert.toLowerCase()}`);
  }
  expect(runbooks.match(/(?<=^### )Hermes\w+$/gm).sort()).toEqual(
    [...new Set(ALERTS.map(({ alert }) => alert))].sort(),
  );
});

test('rules name only metrics that exist, ask no query in a template, and fit a group of Grafana Cloud', () => {
  const names = JSON.stringify(RULES).match(/(?<![:\w])hermes_fleet_\w+/g);
  expect(names.filter((name) => !DEFINITIONS.has(name.replace('hermes_fleet_', '')))).toEqual([]);
  expect(RULES.filter(({ annotations }) => /\{\{[^}]*query/.test(annotations?.description))).toEqual([]);
  expect(Math.max(...GROUPS.map(({ rules }) => rules.length))).toBeLessThanOrEqual(20);
  expect(RULE_FILES.filter((file) => fs.readFileSync(file, 'utf8').includes('job='))).toEqual([
    expect.stringContaining('exporter.rules.yml'),
  ]);
});

test.for([
  ['page', 'pager'],
  ['warning', 'quiet'],
  ['info', 'nowhere'],
])('severity %s goes to %s', ([severity, receiver], context) => {
  needPrograms(context, 'amtool');
  expect(
    expectSuccess([
      'amtool',
      'config',
      'routes',
      'test',
      '--config.file=alerts/alertmanager.yml',
      `severity=${severity}`,
    ]).stdout.trim(),
  ).toBe(receiver);
});

test('the heartbeat always fires, and has a route of its own', (context) => {
  needPrograms(context, 'promtool', 'amtool');
  const [{ labels }] = alertsAt('1m', { step: '1m' }, groupsFor('MonitoringHeartbeat'));
  const given = Object.entries(labels).map((pair) => pair.join('='));
  expect(
    expectSuccess(['amtool', 'config', 'routes', 'test', '--config.file=alerts/alertmanager.yml', ...given]).stdout,
  ).toBe('heartbeat\n');
});

test('a dead gateway is told within 5 minutes, once for all the profiles of a host', () => {
  const { route } = YAML.parse(fs.readFileSync('alerts/alertmanager.yml', 'utf8'));
  const holds = ALERTS.filter(
    ({ alert, labels }) => /Gateway(Down|Unresponsive)/.test(alert) && labels.severity === 'page',
  );
  expect([holds.map((rule) => rule.for), route.group_wait]).toEqual([['1m', '1m'], '45s']);
  expect(route.group_by).not.toContain('profile');
});

test('a pinned WAL reminds the pager less often than other pages do', () => {
  const { routes } = YAML.parse(fs.readFileSync('alerts/alertmanager.yml', 'utf8')).route;
  const repeatOf = (...labels) =>
    routes.find(({ matchers }) => matchers.every((matcher) => labels.includes(matcher))).repeat_interval;
  expect(repeatOf('severity="page"', 'alertname="HermesWalPinned"')).toBe('24h');
  expect(repeatOf('severity="page"', 'alertname="HermesWalOversized"')).toBe('4h');
});

test("the docs' receivers pass amtool", (context) => {
  needPrograms(context, 'amtool');
  const { receivers } = YAML.parse(/```yaml\n(receivers:.*?)```/s.exec(fs.readFileSync('docs/alerting.md', 'utf8'))[1]);
  const folder = tempFolder();
  writeFiles(folder, {
    'alertmanager.yml': { ...YAML.parse(fs.readFileSync('alerts/alertmanager.yml', 'utf8')), receivers },
  });
  expectSuccess(['amtool', 'check-config', `${folder}/alertmanager.yml`]);
});

test("each of the runbooks' one-line edits demotes one page, and nothing else", () => {
  const folder = tempFolder();
  fs.cpSync('alerts', `${folder}/alerts`, { recursive: true });
  execFileSync('sh', ['-ec', runbooks.match(/^sed -i.*demote.*$/gm).join('\n')], { cwd: folder });
  const edited = RULE_FILES.flatMap((file) =>
    YAML.parse(fs.readFileSync(`${folder}/alerts/${file.split('/').at(-1)}`, 'utf8')).groups.flatMap(
      ({ rules }) => rules,
    ),
  );
  const changed = edited.filter((rule, position) => JSON.stringify(rule) !== JSON.stringify(RULES[position]));
  expect(changed.map(({ alert, labels }) => [alert, labels.severity, labels.cause])).toEqual([
    ['HermesTrigramCoverageLow', 'warning', 'by_design'],
    ['HermesWalPinned', 'warning', undefined],
  ]);
});

test("the docs' own rules page on low coverage and a WAL at 64 MiB, and not just short of them", (context) => {
  needPrograms(context, 'promtool');
  const { groups } = YAML.parse(/```yaml\n(groups:.*?)```/s.exec(fs.readFileSync('docs/alerting.md', 'utf8'))[1]);
  const input = Object.entries({
    'trigram_coverage_ratio{profile="thin"}': '0.49x20 stale _x5 0.49x40',
    'trigram_coverage_ratio{profile="half"}': '0.5x60',
    'store_wal_size_bytes{profile="pinned"}': '67108864x60',
    'store_wal_size_bytes{profile="under"}': '67108863x60',
  }).map(([series, values]) => ({ series: `hermes_fleet_${series}`, values }));
  const firing = alertsAt('1h', { step: '1m', interval: '1m', input_series: input }, groups);
  expect(firing.map(({ labels }) => labels).sort((a, b) => a.alertname.localeCompare(b.alertname))).toEqual([
    { alertname: 'CoverageUnderHalf', profile: 'thin', severity: 'page' },
    { alertname: 'WalAt64MiB', profile: 'pinned', severity: 'page' },
  ]);
});
