import fs from 'node:fs';
import { expect, test } from 'vitest';
import { addDeliveries } from '../../../src/demo/gateways.js';
import { cronJob, isoTime, writeFiles } from '../../../src/demo/home.js';
import { DEAD_PID } from '../../../src/demo/troubles.js';
import { makeHome, now, only, run, tempFolder } from '../../support/fixtures.js';
import {
  heartbeat,
  HOUR,
  lifecycle,
  live,
  platforms,
  starts,
  state,
  systemctl,
  unitFile,
} from '../../support/gateways.js';
import { needPrograms } from '../../support/needs.js';
import { firingAfter } from '../../support/replay.js';

/** Public failures of gateways, each beside a healthy near miss. Numbers are issues of NousResearch/hermes-agent. */

const FLAGS = only('gateway', 'services', 'store', 'version', 'cron');
const SECRET = 'hunter2';

async function findingsOf(home, options) {
  const { stdout } = await run(['report', '--json', ...home.flags, ...FLAGS], options);
  expect(stdout).not.toContain(SECRET);
  return JSON.parse(stdout).findings.filter(({ alert }) => /Gateway|Service|Cron/.test(alert));
}

const short = ({ severity, alert }) => `${severity} ${alert.replace(/^Hermes(Gateway)?/, '')}`;

test('a report and Prometheus raise each failure, and nothing for its near miss', async (context) => {
  needPrograms(context, 'promtool');
  const unseen = { ...state(DEAD_PID), ...heartbeat(DEAD_PID, 5) };
  const stopped = (fields) => state(DEAD_PID, { gateway_state: 'stopped', ...fields });
  const fatal = { state: 'fatal', error_message: SECRET, error_code: SECRET };
  const deadTicker = {
    'cron/ticker_heartbeat': String(now() - 10 * HOUR),
    'cron/jobs.json': { jobs: [cronJob('a', { next_run_at: isoTime(-2 * HOUR) })] },
  };
  const [deaf, platformDown] = ['page Deaf', 'warning PlatformDown'];

  // Each is its files, what a report raises, and what Prometheus raises where that differs.
  const cases = {
    well: [
      {
        ...live({ session_store: { status: 'ok' }, code_version: '0.21.3' }),
        ...starts(9000, 900, 600, 300, 200, 100),
      },
      [],
    ],
    'fatal-28919': [live(platforms({ telegram: fatal, api_server: 'connected' })), [deaf], [deaf, platformDown]],
    'needs-attention': [
      live(platforms({ irc: { state: 'retrying', needs_attention: true } })),
      [deaf],
      [deaf, platformDown],
    ],
    'retrying-90386': [live(platforms({ telegram: 'retrying' })), [platformDown], [deaf, platformDown]],
    'one-of-two': [live(platforms({ telegram: fatal, slack: 'connected' })), [platformDown]],
    'no-chat': [live(platforms({ webhook: fatal })), [platformDown]],
    'not-in-use': [live(platforms({ irc: 'paused', slack: { ...fatal, writer_pid: DEAD_PID } })), []],
    'stuck-87128': [{ ...live(), ...heartbeat(process.pid, 10 * HOUR), ...deadTicker }, ['page Unresponsive']],
    'store-93088': [live({ session_store: { status: 'unavailable' } }), ['page StoreUnavailable']],
    'restart-11258': [stopped({ restart_requested: true, exit_reason: SECRET }), ['page Down']],
    'on-purpose': [stopped({ restart_requested: false }), []],
    signalled: [{ ...unseen, ...lifecycle(DEAD_PID, { phase: 'exited' }) }, ['page Down']],
    container: [unseen, ['info Unverified'], []],
    'loop-57739': [{ ...live(), ...starts(60, 50, 40, 30, 20, 10) }, ['warning RestartLoop']],
    'old-code-95294': [live({ code_version: '0.21.0' }), ['warning RestartPending']],
    undelivered: [{ store: { messages: 2 } }, ['warning DeliveryFailed']],
    'delivered-since': [{ store: { messages: 2 } }, []],
    service: [live(), ['warning ServiceLooping']],
  };
  const home = makeHome({
    default: { 'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.21.3"\n' },
    ...Object.fromEntries(Object.entries(cases).map(([name, [files]]) => [name, { 'SOUL.md': '', ...files }])),
  });
  addDeliveries(home.store('undelivered'), [['abandoned', HOUR]], SECRET);
  addDeliveries(home.store('delivered-since'), [
    ['failed', 30 * HOUR],
    ['delivered', 5],
    ['attempting', 1],
  ]);

  const HOME = tempFolder();
  const looping = 'ActiveState=activating SubState=auto-restart NRestarts=812';
  const units = { well: 'ActiveState=active NRestarts=40', service: looping, gone: looping };
  const unitOf = (name) => `hermes-gateway-${name}.service`;
  for (const name in units) writeFiles(`${HOME}/.config/systemd/user`, { [unitOf(name)]: unitFile(home.path(name)) });
  const PATH = systemctl(Object.fromEntries(Object.entries(units).map(([name, lines]) => [unitOf(name), lines])));
  const options = { env: { HOME, PATH } };

  const [findings, metrics] = await Promise.all([findingsOf(home, options), home.once(FLAGS, options)]);

  const expected = (pick) =>
    [
      ...Object.entries(cases).flatMap(([name, row]) => pick(row).map((one) => `${one} ${name}`)),
      'warning ServiceOrphaned',
    ].sort();
  const reported = findings
    .filter((one) => !one.explained_by)
    .map((one) => `${short(one)} ${one.profile ?? ''}`.trim());
  expect(reported.sort()).toEqual(expected((row) => row[1]));
  const firing = firingAfter([[metrics, 20]]).filter((alert) => /Gateway|Service|Ticker/.test(alert));
  expect(firing.map((alert) => alert.replace(/Hermes(Gateway)?/, '')).sort()).toEqual(
    expected((row) => row[2] ?? row[1]),
  );

  const wordsOf = (alert) =>
    findings.filter((one) => one.alert === alert).map((one) => `${one.summary} ${one.next_step}`)[0];
  expect(wordsOf('HermesGatewayUnverified')).toMatch(/heartbeat \d+ ?\w+ old/);
  expect(wordsOf('HermesGatewayUnresponsive')).toMatch(/silent for 10 ?h/);
  expect(wordsOf('HermesGatewayServiceLooping')).toMatch(
    /hermes-gateway-service\.service .* 812 times.*journalctl --user/,
  );
  expect(wordsOf('HermesServiceOrphaned')).toContain('systemctl --user disable --now hermes-gateway-gone.service');
});

test("a served profile's repair stops its host's gateway, and with no service starts it detached", async () => {
  const home = makeHome({
    default: live({ served_profiles: ['default', 'ada'] }),
    ada: { store: { messages: 3000, trigramDocuments: 200 } },
  });
  const { findings } = JSON.parse((await run(['report', '--json', ...home.flags])).stdout);
  const commands = findings.find(({ alert }) => alert === 'HermesTrigramCoverageLow').commands.map((one) => one.run);
  expect([commands[0], commands.at(-1)]).toEqual([
    `HERMES_HOME=${home.root} hermes -p default gateway stop`,
    `HERMES_HOME=${home.root} nohup hermes -p default gateway restart >/dev/null 2>&1 &`,
  ]);
  expect(fs.readFileSync('docs/runbooks.md', 'utf8')).not.toMatch(/hermes (-p \S+ )?version/);
});

test('a multiplexer that dies pages once, for its host', async (context) => {
  needPrograms(context, 'promtool');
  const fields = { served_profiles: ['default', 'host', 'bo'], ...platforms({ 'bo:irc': 'fatal' }) };
  const home = makeHome({ host: { 'SOUL.md': '', ...state(process.pid, fields) }, bo: { store: { messages: 2 } } });
  const [before, [deaf]] = await Promise.all([home.once(FLAGS), findingsOf(home)]);
  expect([deaf.alert, deaf.profile]).toEqual(['HermesGatewayDeaf', 'bo']);
  expect(deaf.next_step).toMatch(/^Read the error in `HERMES_HOME=\S+ hermes -p host gateway status`/);

  home.add('host', state(DEAD_PID, fields));
  const [after, findings] = await Promise.all([home.once(FLAGS), findingsOf(home)]);

  expect(
    firingAfter([
      [before, 3],
      [after, 15],
    ]),
  ).toEqual(['page HermesGatewayDown host']);
  expect(findings.filter((one) => !one.explained_by)).toMatchObject([
    {
      alert: 'HermesGatewayDown',
      profile: 'host',
      summary: expect.stringContaining('depend on it: 2'),
      next_step: expect.stringContaining('-p host gateway restart'),
    },
  ]);
  expect(
    findings
      .filter((one) => one.explained_by)
      .map(({ profile }) => profile)
      .sort(),
  ).toEqual(['bo', 'default']);
});
