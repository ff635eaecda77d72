import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ordinaryCalls } from '../../../src/demo/calls.js';
import { addLogLine, modelCall, toolCall } from '../../../src/demo/chats.js';
import { addDeliveries } from '../../../src/demo/gateways.js';
import { configText, cronJob, memoryText, skillText, writeFiles } from '../../../src/demo/home.js';
import { agentOutput, outputPath, recordRuns } from '../../../src/demo/jobs.js';
import { DEFINITIONS } from '../../../src/exposition/definitions.js';
import { makeHome, now, tempFolder } from '../../support/fixtures.js';
import { HOUR, live, starts, systemctl, unitFile } from '../../support/gateways.js';
import { needPrograms } from '../../support/needs.js';
import { write } from '../../support/usage.js';

/** These take GitHub, a notifier, a certain day or a fault that this home lacks, and have tests of their own. */
const NOT_IN_FIXTURE =
  /^(adapter|answer|blocked|config_(invalid|repeated)|filesystem_full|log_|model_change|platform|store_(lost|maintenance|refuses)|cron_job_(failure_info|halted|lacks|missed_thread|script|skipped)|delegation|fallback|(first|last)_un(answered|finished|saved)|gateway_(deaf|drain|hard|host_memory|idle|last_alive|memory|profile_unserved|stop_)|kanban|mcp|month|notify|openclaw_update|provider|turn_waiting|unjudged)/;

/** A server on a home that gives every other metric a series. */
async function serveFullHome() {
  const counts = { messages: 200, sessions: 20, tool: 90, content: 80, compacted: 30, interactive: 40 };
  const jobs = [
    cronJob('a1', { skills: ['disk-watch', 'gone', 'plugin:other'] }),
    cronJob('b2', { schedule: '0 7 * * *' }),
  ];
  const home = makeHome({
    default: {
      store: { ...counts, layout: 'interactive' },
      'state.db.zeroed-unknown-7.bak': 'Nothing.',
      'config.yaml': configText(),
      'memories/MEMORY.md': memoryText(2113),
      'skills/ops/disk-watch/SKILL.md': skillText('disk-watch'),
      'cron/jobs.json': { jobs },
      'cron/ticker_heartbeat': String(now()),
      'cron/ticker_last_success': String(now()),
      [outputPath('a1', now() - HOUR)]: agentOutput('All is well.'),
      ...live({ code_version: '0.20.3', session_store: { status: 'ok' }, served_profiles: ['default', 'broken'] }),
      ...starts(60, 120),
      '.update_check': { ts: now(), behind: 12, ver: '0.20.3' },
      '.exporter-pause.resting': '',
      'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.20.3"',
      'hermes-agent/hermes_cli/config.py': '"_config_version": 42,',
    },
    broken: { 'state.db': 'This is no database.', ESTOP: '' },
    resting: { 'SOUL.md': '' },
  });
  recordRuns(home.root, [
    { job: 'a1', at: now() - HOUR },
    { job: 'b2', at: now(), status: 'running' },
  ]);
  addDeliveries(home.store(), [['failed', HOUR]]);
  for (const line of [modelCall(now() - 9, 3.5), toolCall(now() - 8, 'terminal', true)])
    addLogLine(home.path('default', 'logs/agent.log'), ...line);
  const run = { session: 'cron_a1_20260101_070000', source: 'cron', ...ordinaryCalls(3, 1000) };
  write(home.store(), (writer) => writer.spend(run));
  await (await home.writer()).append(4);

  const HOME = tempFolder();
  writeFiles(HOME, {
    '.openclaw/openclaw.json': { meta: { lastTouchedVersion: '2026.9.6' } },
    '.config/systemd/user/hermes-gateway.service': unitFile(home.root),
    '.config/systemd/user/hermes-gateway-old.service': unitFile(home.path('old')),
    'exporter.yml': 'thresholds: {memory-percent: 85}\naccept: [{alert: HermesWalPinned, reason: known}]\n',
  });
  const unit = (name) => [name, `Id=${name} LoadState=loaded ActiveState=active SubState=running NRestarts=2`];
  const PATH = systemctl(Object.fromEntries(['hermes-gateway.service', 'hermes-gateway-old.service'].map(unit)));
  const flags = ['--collector.integrity', '--cron.job-names', '--retired-models', 'alpha-2'];
  const server = await home.serve([...flags, '--config.file', `${HOME}/exporter.yml`], { env: { HOME, PATH } });
  const absent = (metrics) =>
    [...DEFINITIONS.keys()].filter((name) => metrics.all(name).length + metrics.all(`${name}_count`).length === 0);
  await expect.poll(async () => absent(await server.scrape()).filter((name) => !NOT_IN_FIXTURE.test(name))).toEqual([]);
  const slow = ['services', 'holders', 'skills', 'disk', 'days', 'pages', 'integrity'];
  const answered = (metrics) =>
    slow.map(
      (collector) => metrics.all('collector_success', { collector }).filter(({ labels }) => labels.profile).length,
    );
  await expect.poll(async () => answered(await server.scrape())).toEqual(slow.map(() => 3));
  return server;
}

const VARYING =
  /^(process_\w+|\w+(?:timestamp_seconds|duration_seconds|wal_generation|filesystem_\w+|home_part_bytes|spent_usd|descriptor\w+))(\{.*\})? .+$/gm;

test('a scrape of every metric matches the golden file, keeps the released series, and passes promtool', async (context) => {
  const metrics = await (await serveFullHome()).scrape();
  const steady = metrics.text
    .replace(/^.*month_forecast_usd.*\n+/gm, '')
    .replace(/^hermes_fleet_finding\{.*area="disk".*\n/gm, '')
    .replace(/,hold=.*/g, '}')
    .replace(VARYING, '$1$2 0')
    .replace(/(build_info|root_info|filesystem_\w+)\{.*\}/g, (series) =>
      series.replace(/(?<!profile)="[^"]+"/g, '=""'),
    );
  await expect(steady).toMatchFileSnapshot('golden.prom');

  const shapes = metrics.text.replace(/="[^"]*"| \S+$/gm, '').split('\n');
  const released = fs.readFileSync(new URL('released-series.txt', import.meta.url), 'utf8').split('\n');
  expect(released.filter((shape) => !shapes.includes(shape))).toEqual([]);

  needPrograms(context, 'promtool');
  const lint = spawnSync('promtool', ['check', 'metrics'], { input: metrics.text, encoding: 'utf8' });
  expect([lint.status, lint.stderr]).toEqual([0, '']);
});
