import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { addLogLine, modelCall, toolCall } from '../../../src/demo/chats.js';
import { configText, memoryText, writeFiles } from '../../../src/demo/home.js';
import { HOUR, MINUTE } from '../../../src/system/time.js';
import { EMPTY_STORE, expectFindings, inProfile } from '../../support/chats.js';
import { overTime } from '../../support/cron-runs.js';
import { makeHome, now, run, tempFolder } from '../../support/fixtures.js';
import { live, platforms } from '../../support/gateways.js';
import { needPrograms } from '../../support/needs.js';

const DEAF = ['page GatewayDeaf', 'warning GatewayPlatformDown'];
const REPEATING = 'warning LogWarningsRepeating';

/** Calls `use` for each minute from `from` minutes ago to `to` minutes ago, with its age in seconds. */
function each(from, to, use, step = 1) {
  for (let minutes = from; minutes >= to; minutes -= step) use(minutes * MINUTE + 5);
}

const connect = (folder, ...names) =>
  writeFiles(folder, live(platforms(Object.fromEntries(names.map((name) => [name, 'connected'])))));

const failing =
  (names, logger, message, from = 20, to = 0) =>
  ({ folder, log }) => {
    connect(folder, ...names);
    each(from, to, (ago) => log(ago, logger, message));
  };
const and =
  (...acts) =>
  (own) =>
    acts.forEach((act) => act(own));

test('a platform that keeps failing is down, whatever its adapter or SDK says', async () => {
  const signal = failing(['signal'], 'gateway.platforms.signal', '[Signal] canary: la connexion a échoué', 40);
  const received = (ago, platform) => (own) => own.gatewayLog(ago, `inbound message: platform=${platform} msg=canary`);
  const { findingOf, rowOf } = await expectFindings({
    signal: [signal, ...DEAF],
    plugin: [failing(['irc'], 'hermes_plugins.irc_platform.adapter', 'canary'), ...DEAF],
    bundled: [failing(['mattermost'], 'plugins.platforms.mattermost.socket', 'canary'), ...DEAF],
    sdk: [failing(['slack'], 'slack_sdk.socket_mode.aiohttp', 'canary'), ...DEAF],
    'sdk-named-otherwise': [failing(['matrix'], 'mau.client', 'canary'), ...DEAF],
    conflict: [failing(['telegram'], 'telegram.ext.Updater', 'Conflict: canary'), ...DEAF],
    'one-of-two': [
      failing(['whatsapp', 'whatsapp_cloud'], 'gateway.platforms.whatsapp_cloud', 'canary'),
      'warning GatewayPlatformDown',
    ],
    'api-is-no-chat': [failing(['discord', 'api_server'], 'discord.client', 'canary'), ...DEAF],
    'another-received': [and(signal, received(30, 'slack')), ...DEAF],
    'failed-on-after-a-message': [and(signal, received(20 * MINUTE, 'signal')), ...DEAF],
    received: [and(signal, received(2, 'signal'))],
    'received-by-its-row': [and(signal, ({ row }) => row(3, 'user', { session: 'own', source: 'signal' }))],
    brief: [failing(['signal'], 'gateway.platforms.signal', 'canary', 14)],
    over: [failing(['signal'], 'gateway.platforms.signal', 'canary', 60, 11)],
    strangers: [failing(['signal'], 'gateway.platforms.signal', '[Signal] Unauthorized user canary')],
    'other-events': [failing(['feishu'], 'Lark', 'handle message failed, processor not found: canary')],
  });
  expect(findingOf('signal').summary).toMatch(/^signal has kept failing since .*nobody can reach this agent\.$/);
  expect((now() - findingOf('signal').since) / MINUTE).toBeCloseTo(40, 0);
  expect((now() - findingOf('failed-on-after-a-message').since) / MINUTE).toBeCloseTo(20, 0);
  expect(findingOf('conflict').summary).toContain('Another process uses the same token.');
  expect(rowOf('signal')).toMatchObject({ gateway: 'deaf', answering: false });
  expect(rowOf('one-of-two')).toMatchObject({
    answering: true,
    platforms: [
      { platform: 'whatsapp', up: true },
      { platform: 'whatsapp_cloud', up: false },
    ],
  });
});

test("under a shared gateway, a plugin's failures count for the profile that its logger names", async () => {
  const served = ['default', 'ada', 'bob'];
  const keys = { ntfy: 'connected', 'ada:ntfy': 'connected', 'bob:ntfy': 'connected' };
  const home = makeHome({
    default: { store: EMPTY_STORE, ...live({ served_profiles: served, ...platforms(keys) }) },
    ada: { store: EMPTY_STORE },
    bob: { store: EMPTY_STORE },
  });
  const digest = createHash('sha256').update(home.path('bob')).digest('hex').slice(0, 12);
  const logger = `hermes_plugins.ntfy_platform__home_${digest}.adapter`;
  inProfile(home, 'default', ({ log }) => each(20, 0, (ago) => log(ago, logger, 'Stream error')));
  const { findings } = JSON.parse((await run(['report', '--json', '--no-collector.version', ...home.flags])).stdout);
  expect(findings.map(({ profile, alert }) => `${profile} ${alert}`)).toEqual([
    'bob HermesGatewayDeaf',
    'bob HermesGatewayPlatformDown',
  ]);
});

test('turns that fail to be saved page once that lasts, and so does a store that can take none', async () => {
  const unsaved =
    (from, logger = 'run_agent', message = 'Session DB append_message failed: canary') =>
    ({ log }) =>
      each(from, 1, (ago) => log(ago, logger, message, 'chat'), 4);
  const trigger = (body) => (own) => own.sql(`CREATE TRIGGER own AFTER INSERT ON messages BEGIN ${body}; END`);
  const { findingOf } = await expectFindings({
    lasting: [unsaved(13), 'page MessagesUnsaved'],
    lagged: [unsaved(13, 'gateway.run', 'Persisted transcript lagged canary'), 'page MessagesUnsaved'],
    reworded: [unsaved(13, 'agent.persistence', 'Could not save the turn: canary'), 'page MessagesUnsaved'],
    locked: [
      unsaved(13, 'gateway.session', 'gateway.session: state.db routing save failed: database is locked'),
      'page MessagesUnsaved',
    ],
    short: [unsaved(5), 'warning MessagesUnsaved'],
    once: [unsaved(1)],
    'saved-since': [and(unsaved(13), ({ row }) => row(30, 'user'))],
    quoted: [unsaved(13, 'agent.tool_executor', 'Session DB append_message failed: canary')],
    'table-gone': [trigger('INSERT INTO gone VALUES (new.id)'), 'page MessagesUnsaved'],
    'function-of-hermes': [trigger('SELECT only_hermes_has(new.id)')],
  });
  expect(findingOf('table-gone').labels.cause).toBe('schema');
});

test('any other logger that keeps warning is named, and known chatter is not', async () => {
  const warns =
    (logger, from = 16, step = 2) =>
    ({ log }) =>
      each(from, 0, (ago) => log(ago, logger, 'canary'), step);
  const tools =
    (minutes, workedPerFailure, sessionOf = () => 'one') =>
    ({ folder }) =>
      each(minutes, 0, (ago) => {
        const [at, session] = [now() - ago, sessionOf(ago)];
        addLogLine(`${folder}/logs/errors.log`, ...toolCall(at, 'patch', false, session));
        for (let call = 0; call < workedPerFailure; call++)
          addLogLine(`${folder}/logs/agent.log`, ...toolCall(at + 1, 'patch', true, session));
      });
  const { findingOf } = await expectFindings({
    plugin: [warns('plugins.memory.honcho'), REPEATING],
    brief: [warns('plugins.memory.honcho', 14)],
    sparse: [warns('plugins.memory.honcho', 120, 4)],
    chatter: [and(warns('agent.auxiliary_client'), warns('tools.registry'))],
    loop: [tools(125, 1), REPEATING],
    'short-loop': [tools(110, 0)],
    'long-work': [tools(125, 4)],
    'many-sessions': [tools(200, 0, (ago) => `run${Math.floor(ago / HOUR)}`)],
  });
  expect(findingOf('plugin').labels.logger).toBe('plugins.memory.honcho');
  expect(findingOf('loop').summary).toMatch(/^One session's tools have kept failing for 2/);
});

test('a logger can be accepted alone, folds into what explains it, and forged names are capped', async () => {
  const home = makeHome({
    default: { store: EMPTY_STORE, ...live() },
    forged: { store: EMPTY_STORE, ...live() },
    refused: { store: EMPTY_STORE, ...live() },
  });
  const warn = (log, loggers) => each(16, 0, (ago) => loggers.forEach((logger) => log(ago, logger, 'canary')));
  inProfile(home, 'default', ({ log }) => warn(log, ['plugins.one', 'plugins.two']));
  const names = Array.from({ length: 200 }, (_, position) => `forged.n${position}`);
  inProfile(home, 'forged', ({ log }) => warn(log, names));
  inProfile(home, 'refused', ({ log, refused }) => {
    for (const ago of [30 * MINUTE, 25 * MINUTE]) refused(ago);
    warn(log, ['agent.credential_pool']);
  });
  const flags = [...home.flags, '--config.file', `${tempFolder()}/config.yml`];
  await run(['accept', 'HermesLogWarningsRepeating', '--label=logger=plugins.one', '--reason=known', ...flags]);
  const { findings, accepted } = JSON.parse((await run(['report', '--json', ...flags])).stdout);
  const of = (name) => findings.filter(({ profile, labels }) => profile === name && labels.logger);
  expect([accepted, of('default')].map((own) => own.map(({ labels }) => labels.logger))).toEqual([
    ['plugins.one'],
    ['plugins.two'],
  ]);
  expect(of('forged')).toHaveLength(11);
  expect(of('refused')).toMatchObject([{ explained_by: 'HermesMessagesUnanswered' }]);
});

test("the day's calls give a median, a 95th percentile and a share of errors, and are absent with no such lines", async () => {
  const add = (folder, lines) => lines.forEach((line) => addLogLine(`${folder}/logs/agent.log`, ...line));
  const { rowOf } = await expectFindings({
    busy: [
      ({ folder }) =>
        add(folder, [
          modelCall(now() - 30 * HOUR, 900),
          toolCall(now() - 30 * HOUR, 'patch', false),
          ...Array.from({ length: 21 }, (_, call) => modelCall(now() - HOUR, call + 0.5)),
          ...[true, true, true, false].map((worked) => toolCall(now() - 60, 'patch', worked)),
          [now() - 60, 'agent.tool_executor', 'tool patch failed (0.12s): canary', 'chat', 'INFO'],
          [now() - 50, 'gateway.run', 'API call #1: latency=700s', 'chat', 'INFO'],
        ]),
    ],
    'later-keys': [
      ({ agentLog }) => agentLog(9, 'agent.turn_usage', 'API call #2: id=7 in=? latency=4.0s ttfb=1s', 'chat', 'INFO'),
    ],
    'warnings-only': [({ folder }) => add(folder, [toolCall(now() - 60, 'patch', false)])],
    'no-log': [() => {}],
  });
  const figuresOf = (name) =>
    ['model_call_median_seconds', 'model_call_p95_seconds', 'tool_error_ratio'].map((key) => rowOf(name)[key]);
  expect(['busy', 'later-keys', 'warnings-only', 'no-log'].map(figuresOf)).toEqual([
    [10.5, 19.5, 0.25],
    [4, 4, null],
    [null, null, null],
    [null, null, null],
  ]);
});

test('a rotation, a copy over the log and a restart count no call twice, and names of tools are capped', async () => {
  const home = makeHome();
  const log = home.path('default', 'logs/agent.log');
  let at = now() - 600;
  const call = (seconds, tool, worked = true) =>
    [modelCall((at += 5), seconds), toolCall(at + 1, tool, worked)].forEach((line) => addLogLine(log, ...line));
  const flags = ['--history.file', `${tempFolder()}/history.db`];
  async function seen(server) {
    const metrics = await server.scrape();
    const value = (name, labels) => metrics.all(name, labels)[0]?.value;
    return [
      value('model_call_duration_seconds_count'),
      value('model_call_duration_seconds_sum'),
      value('model_call_duration_seconds_bucket', { le: '5' }),
      value('tool_calls_total', { tool: 'patch', outcome: 'error' }),
      value('tool_error_ratio'),
    ];
  }
  call(100, 'patch');
  const first = await home.serve(flags);
  expect(await seen(first)).toEqual([0, 0, 0, 0, 0]);
  call(3, 'patch', false);
  expect(await seen(first)).toEqual([1, 3, 1, 1, 1 / 2]);
  call(7, 'patch');
  fs.renameSync(log, `${log}.1`);
  call(11, 'patch');
  expect(await seen(first)).toEqual([3, 21, 1, 1, 1 / 4]);
  fs.copyFileSync(log, `${log}.new`);
  fs.renameSync(`${log}.new`, log);
  call(30, 'patch');
  expect(await seen(first)).toEqual([4, 51, 1, 1, 1 / 5]);
  await first.stop();

  const second = await home.serve(flags);
  expect(await seen(second)).toEqual([0, 0, 0, 0, 1 / 5]);
  for (let tool = 0; tool < 45; tool++) call(1, `forged${tool}`);
  expect(await seen(second)).toEqual([45, 45, 45, 0, 1 / 50]);
  const worked = (await second.scrape()).all('tool_calls_total', { outcome: 'ok' });
  expect([worked.length, worked.find(({ labels }) => labels.tool === 'other').value]).toEqual([21, 26]);
});

test('an emptied memory file is told with where a copy may be, and a new model is on the timeline', async (context) => {
  needPrograms(context, 'faketime');
  const files = { store: { messages: 10 }, 'config.yaml': configText(), 'memories/USER.md': memoryText(900) };
  const home = makeHome({ default: files, tidy: files });
  const clock = await overTime(home);
  const ofProfiles = async () => (await clock.report()).findings.filter(({ profile }) => profile);
  expect(await ofProfiles()).toEqual([]);
  home.add('default', {
    'memories/USER.md': memoryText(40),
    'config.yaml': 'model: { default: dear-9, provider: far }',
  });
  home.add('tidy', { 'memories/USER.md': memoryText(400) });
  clock.ahead += 10 * MINUTE;
  expect(await ofProfiles()).toMatchObject([
    { profile: 'default', alert: 'HermesMemoryEmptied', next_step: expect.stringContaining('backup') },
    { profile: 'default', severity: 'info', summary: expect.stringMatching(/now dear-9 \(far\), and was example\//) },
  ]);
  const server = await home.serve(['--history.file', clock.history]);
  expect((await (await fetch(server.url)).text()).split('id="timeline"')[1]).toContain('The model is now dear-9');
});

test('/health fails for a profile while it has a page whose hold is over', async (context) => {
  needPrograms(context, 'faketime');
  const store = { messages: 10 };
  const home = makeHome({
    default: { store },
    broken: { store },
    warned: { store, 'memories/MEMORY.md': memoryText(2190) },
    new: { store },
  });
  const breakStore = (name) =>
    home.sql(name, 'CREATE TRIGGER own AFTER INSERT ON messages BEGIN DELETE FROM gone; END');
  breakStore('broken');
  const history = `${tempFolder()}/history.db`;
  const clock = await overTime(home, { history });
  clock.ahead = -20 * MINUTE;
  await clock.report();
  breakStore('new');
  const server = await home.serve(['--history.file', history]);
  const ask = async (query) => {
    const response = await fetch(`${server.url}/health${query}`);
    return `${response.status} ${(await response.text()).trim()}`;
  };
  expect(await ask('?profile=broken')).toBe('503 broken: HermesMessagesUnsaved');
  expect(await ask('')).toBe('503 broken: HermesMessagesUnsaved');
  for (const name of ['default', 'warned', 'new']) expect(await ask(`?profile=${name}`)).toBe('200 OK');
  expect(await ask('?profile=nobody')).toMatch(/^404/);
});

test('a line of any length is read by its start, and so are those after it', async () => {
  const { rowOf } = await expectFindings({
    long: [
      ({ agentLog }) => {
        for (const [seconds, length] of [
          [2, 65_400],
          [3, 300_000],
          [4, 0],
          [5, 65_500],
          [6, 0],
        ])
          agentLog(9, 'agent.loop', `API call #1: latency=${seconds}s ${'x'.repeat(length)}`, 'chat', 'INFO');
      },
    ],
  });
  expect(rowOf('long')).toMatchObject({ model_call_median_seconds: 4, model_call_p95_seconds: 6 });
});
