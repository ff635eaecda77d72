import fs from 'node:fs';
import { expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { makeHome, now, REBUILD_TRIGRAM, run, tempFolder } from '../../support/fixtures.js';
import { configFile } from '../../support/policy.js';

/** The findings as series, from the built command. */

const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const full = { store: { messages: 400 }, 'memories/MEMORY.md': memoryText(2090) };
const alertsOf = (metrics) =>
  metrics
    .all('finding')
    .filter(({ labels }) => labels.severity !== 'info')
    .map(({ labels }) => `${labels.profile} ${labels.alert}`)
    .sort();
const HOLE = ['default HermesSearchIndexIncomplete', 'default HermesTrigramCoverageLow'];

test('each finding that is not accepted has its figure, its place and its step', async () => {
  const home = makeHome({ default: full, known: full });
  const policy = configFile('accept: [{alert: HermesMemoryNearlyFull, profile: known}]');
  const metrics = await home.once(['--config.file', policy, '--hostname', 'Büro "mini"']);
  expect(metrics.all('finding', { area: 'profile' })).toEqual([
    {
      name: 'finding',
      value: 95,
      labels: {
        ...{ alert: 'HermesMemoryNearlyFull', severity: 'warning', area: 'profile', hold: 'early' },
        ...{ profile: 'default', file: 'memory', place: `Büro "mini":${home.root}, file memory` },
        next: expect.stringContaining(
          `\`HERMES_HOME=${home.root} hermes -p default config set memory.memory_char_limit`,
        ),
      },
    },
  ]);
  expect(metrics.get('root_info', { hostname: 'Büro "mini"' })).toBe(1);
  expect(now() - metrics.get('judged_timestamp_seconds')).toBeLessThan(120);
  expect(metrics.by('area', 'area_state', { profile: 'default' })).toMatchObject({ search: 1, gateway: 0 });
});

test('--hostname names the host in a report and a message, and must be one line', async () => {
  const [{ flags }, phone] = [makeHome(), `${tempFolder()}/phone`];
  const env = { HERMES_EXPORTER_HOSTNAME: 'attic' };
  expect((await run(['report', ...flags], { env })).stdout).toContain('Hermes fleet on attic');
  await run(['notify', '--test', '--notify.command', `cat > ${phone}`, ...flags], { env });
  expect(fs.readFileSync(phone, 'utf8')).toContain('Hermes on attic');
  expect((await run(['once', '--hostname', 'a\nb', ...flags])).stderr).toContain('expected one line');
});

test('a step that is too long for a label gives way to the command that has it', async () => {
  const home = makeHome({ default: hole }, `${tempFolder()}${`/${'long'.repeat(50)}`.repeat(2)}`);
  const [{ labels }] = (await home.once()).all('finding', { alert: 'HermesTrigramCoverageLow' });
  expect(labels.next).toMatch(/^`hermes-fleet-exporter report --hermes.home \S+ .*` has the steps\.$/);
});

test('`once` carries a page through a pause by its history, and without one says what it cannot judge', async () => {
  const home = makeHome({ default: hole });
  const remembering = ['--history.file', `${tempFolder()}/history.db`];
  expect(alertsOf(await home.once(remembering))).toEqual(HOLE);
  fs.writeFileSync(`${home.root}/.exporter-pause`, '');

  const paused = await home.once(remembering);
  expect([alertsOf(paused), paused.get('history_available'), paused.all('unjudged')]).toEqual([HOLE, 1, []]);
  expect(paused.get('area_state', { area: 'search' })).toBe(3);
  for (const flags of [['--no-history'], ['--history.file', `${configFile('')}/history.db`]]) {
    const metrics = await home.once(flags);
    expect([alertsOf(metrics), metrics.get('history_available'), /level=(warn|error)/.test(metrics.log)]).toEqual([
      [],
      0,
      false,
    ]);
    const unjudged = Object.keys(metrics.by('alert', 'unjudged', { profile: 'default' }));
    expect(unjudged).toContain('HermesTrigramCoverageLow');
    expect(unjudged).not.toContain('HermesGatewayDown');
  }
});

test('a server judges every collector, whichever are scraped, and a mend shows within a minute', async () => {
  const [home, shift] = [makeHome({ default: hole }), `${tempFolder()}/shift`];
  fs.writeFileSync(shift, '0');
  const env = { CLOCK_SHIFT: shift, NODE_OPTIONS: `--require ${fs.realpathSync('test/support/shifted-clock.cjs')}` };
  const server = await home.serve([], { env });
  const narrow = () => server.scrape('?collect[]=memory');
  const first = await narrow();
  expect([alertsOf(first), first.get('messages')]).toEqual([HOLE, undefined]);

  home.sql('default', REBUILD_TRIGRAM);
  fs.writeFileSync(shift, '60');
  const later = await narrow();
  expect(alertsOf(later)).toEqual([]);
  expect(later.get('judged_timestamp_seconds') - first.get('judged_timestamp_seconds')).toBeGreaterThan(60);
});
