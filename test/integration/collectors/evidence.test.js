import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../src/system/time.js';
import { EMPTY_STORE, expectFindings, GAVE_UP, inProfile, MARKS, nameOf } from '../../support/chats.js';
import { overTime } from '../../support/cron-runs.js';
import { makeHome, now, run, tempFolder } from '../../support/fixtures.js';
import { lifecycle, live, state } from '../../support/gateways.js';
import { needPrograms } from '../../support/needs.js';

const expectMarked = (table, flags) => expectFindings(table, { schema: MARKS, flags });
const revoked = ({ refused }) => [900, 800].forEach((ago) => refused(ago));
const thrice = (act) => (own) => [3000, 2000, 1000].forEach((ago) => act(own, ago));
const AUTH = 'page MessagesUnanswered auth';
const stop = ({ gatewayLog }, ago, key = 'agent:main:chat') =>
  gatewayLog(ago, `STOP for session ${key} — agent interrupted, session lock released`);
const inTool = ({ row, pay }, ago) => {
  row(ago, 'user');
  row(ago - 2, 'assistant', { tool_calls: '[{}]', finish_reason: 'tool_calls' });
  pay(ago - 2);
  row(ago - 3, 'tool');
};

test('only what a model wrote is an answer', async () => {
  const { rowOf } = await expectMarked({
    'own-page': [(own) => (revoked(own), own.row(700, 'assistant')), AUTH],
    'script-sends': [
      thrice(({ row }, ago) => (row(ago, 'user'), row(ago - 9, 'assistant'))),
      'page MessagesUnanswered unknown',
    ],
    imported: [
      (own) => {
        revoked(own);
        for (const role of ['user', 'assistant']) own.row(60, role, { session: 'new', source: 'another-agent' });
      },
      AUTH,
    ],
    aborted: [
      thrice((own, ago) => {
        inTool(own, ago);
        own.log(ago - 610, 'agent.turn_liveness', 'Turn liveness watchdog aborted turn for session chat: canary');
        own.row(ago - 611, 'assistant', { content: 'Operation interrupted.' });
      }),
      'page MessagesUnanswered stalled',
    ],
    'paid-for': [(own) => (revoked(own), own.row(300, 'user'), own.row(290, 'assistant'), own.pay(290))],
    mended: [(own) => (revoked(own), own.row(700, 'assistant'), own.answered(300), own.pay(295))],
    'never-marked': [
      (own) => {
        own.sql('UPDATE messages SET finish_reason = NULL');
        thrice(({ row, pay }, ago) => (row(ago, 'user'), row(ago - 9, 'assistant'), pay(ago - 9)))(own);
      },
    ],
  });
  expect(rowOf('mended')).toMatchObject({ answered_turns: 2, failed_turns: 2 });
  expect(rowOf('never-marked')).toMatchObject({ answered_turns: 4 });
  await expectFindings({ 'old-store': [(own) => (revoked(own), own.row(700, 'assistant')), AUTH] });
});

test('only what a person wrote, and did not take back, waits for an answer', async () => {
  const typed = (between) => (own) => {
    for (const ago of [900, 880, 860, 840]) {
      if (ago < 900 && between) own.row(ago, 'assistant', { display_kind: 'hidden' });
      own.row(ago, 'user');
    }
    stop(own, 820);
  };
  const starting = (content) => thrice(({ row }, ago) => row(ago, 'user', { content }));
  const SILENT = 'page MessagesUnanswered unknown';
  const { rowOf } = await expectMarked({
    briefs: [starting('[Cron delivery: canary]\ncanary')],
    reloads: [starting('[IMPORTANT: MCP servers have been reloaded. canary]')],
    'by-skill': [starting('[IMPORTANT: The user has invoked the "canary" skill'), SILENT],
    brackets: [starting('[canary] hello'), SILENT],
    stops: [thrice((own, ago) => (own.row(ago, 'user'), stop(own, ago - 12)))],
    'stops-in-tools': [
      thrice((own, ago) => (inTool(own, ago), own.row(ago - 9, 'assistant', { content: 'Operation interrupted.' }))),
    ],
    'stops-elsewhere': [thrice((own, ago) => (own.row(ago, 'user'), stop(own, ago - 12, 'agent:main:other'))), SILENT],
    'stops-too-late': [thrice((own, ago) => (own.refused(ago), stop(own, ago - 12))), AUTH],
    redirected: [typed(true)],
    interrupted: [typed(false)],
    'late-notice': [
      (own) => {
        own.row(5 * HOUR, 'user');
        own.row(600, 'user', { content: '[IMPORTANT: Background process canary' });
        own.row(590, 'assistant', { finish_reason: 'stop' });
      },
    ],
  });
  expect(rowOf('stops')).toMatchObject({ interrupted_turns: 3, unanswered_turns: 0 });
  expect(rowOf('late-notice')).toMatchObject({ answered_turns: 1, answer_p95_seconds: 5 });
});

const NO_LOGIN = 'Primary provider auth failed: canary — trying fallback';

test('a dead login counts once for each message, in any wording', async () => {
  const twice = ({ log }, ago, gap) => [ago, ago - gap].forEach((at) => log(at, 'gateway.run', NO_LOGIN));
  const { rowOf, findingOf } = await expectMarked({
    doubled: [(own) => [900, 800].forEach((ago) => twice(own, ago, 1)), AUTH],
    'slowly-doubled': [
      (own) => (own.gatewayLog(901, 'inbound message: platform=telegram canary'), twice(own, 900, 20)),
      'warning MessagesUnanswered auth',
    ],
    'new-chats': [
      thrice(({ gatewayLog, log }, ago) => {
        gatewayLog(ago, 'Invalidated run generation for agent:main:chat → 2 (session_reset)');
        log(ago, 'gateway.run', NO_LOGIN);
      }),
    ],
    'fell-back': [(own) => (twice(own, 900, 1), own.answered(898))],
    newest: [
      thrice(({ log }, ago) => log(ago, 'gateway.run', 'Model resolution failed for session agent:main:chat: canary')),
      AUTH,
    ],
    'newest-quota': [
      thrice(({ log }, ago) => log(ago, 'gateway.run', 'Model resolution failed for session x: quota is spent')),
      'page MessagesUnanswered rate_limit',
    ],
  });
  expect(findingOf('doubled').value).toBe(2);
  expect(findingOf('doubled').next_step).toMatch(/send the agent a message/);
  expect(rowOf('fell-back').failed_turns).toBe(0);
});

test('a fallback after a dead login is found, and a model that was chosen is not', () => {
  const onSpare = (logger) => (own) => {
    fs.writeFileSync(`${own.folder}/config.yaml`, 'model: alpha\nfallback_model: { provider: other, model: spare }\n');
    for (const hours of [5, 4, 3, 2, 1]) {
      if (logger) own.log(hours * HOUR + 1, logger, NO_LOGIN);
      own.answered(hours * HOUR);
      own.pay(hours * HOUR - 5, { model: 'spare', calls: 1 });
    }
    own.sql(`UPDATE sessions SET model = 'spare', model_config = '{"gateway_runtime": {"fallback_active": false}}'`);
  };
  return expectMarked({
    older: [onSpare('gateway.run'), 'warning FallbackInUse'],
    newest: [onSpare('hermes_cli.runtime_provider'), 'warning FallbackInUse'],
    chosen: [onSpare()],
  });
});

test('calls that are given up count from the API and the desktop app, until one is answered there', () => {
  const calls = (source, why) => thrice(({ refused }, ago) => refused(ago, why, { session: `s${ago}`, source }));
  const where = { session: 'later', source: 'api_server' };
  return expectMarked({
    api: [calls('api_server'), AUTH],
    desktop: [calls('desktop'), AUTH],
    'api-mended': [(own) => (calls('api_server')(own), own.answered(300, 5, where))],
    'bad-requests': [calls('api_server', 'HTTP 400')],
    'hung-up': [thrice(({ row }, ago) => row(ago, 'user', where))],
    'only-api-answers': [
      (own) => (thrice(({ row }, ago) => row(ago, 'user'))(own), own.answered(300, 5, where)),
      'page MessagesUnanswered unknown',
    ],
  });
});

test('the cause is that of the latest message', async () => {
  const afterEmpty = (why) => (own) => {
    own.row(2000, 'user');
    own.row(1990, 'assistant', { content: '(empty)' });
    own.refused(900, why);
  };
  await expectMarked({
    'no-such-model': [afterEmpty('reason=model_not_found HTTP 404'), 'page MessagesUnanswered not_found'],
    unexplained: [afterEmpty('HTTP 418'), 'page MessagesUnanswered unknown'],
  });
});

test("a served profile's lines in the host's log are its own", async () => {
  const served = ['default', 'ada', 'bo', 'cy'];
  const home = makeHome(Object.fromEntries(served.map((name) => [name, { store: EMPTY_STORE }])));
  home.add('default', live({ served_profiles: served }));
  for (const name of served) home.sql(name, MARKS);
  inProfile(home, 'ada', ({ row }) => [900, 800].forEach((ago) => row(ago, 'user', { session: 'of-ada' })));
  inProfile(home, 'default', ({ log }) => {
    for (const ago of [898, 798]) {
      log(ago, 'agent.conversation_loop', `${GAVE_UP} (reason=billing HTTP 402)`, 'of-ada');
      log(ago, 'gateway.run', 'Model resolution failed for session agent:bo:telegram:dm:1: canary');
    }
  });
  const { findings, profiles } = JSON.parse((await run(['report', '--json', ...home.flags])).stdout);
  expect(findings.filter(({ profile }) => profile).map((one) => `${one.profile} ${nameOf(one)}`)).toEqual([
    'ada page MessagesUnanswered billing',
    `bo ${AUTH}`,
  ]);
  expect(profiles[0].provider_failures).toBe('none');
});

const waiting =
  (minutes, answers, seconds, tools = 0) =>
  ({ answered, row, lease, sql }) => {
    sql('DELETE FROM messages');
    for (let day = answers; day > 0; day--) {
      answered(day * DAY + HOUR, seconds);
      for (let tool = 0; tool < tools; tool++) row(day * DAY + HOUR - 1, 'tool');
    }
    row(minutes * MINUTE, 'user');
    lease(minutes * MINUTE);
  };

test("a wait for the model is judged by the profile's own past", async () => {
  const { rowOf } = await expectMarked({
    'quick-9': [waiting(9, 5, 8)],
    'quick-11': [waiting(11, 5, 8), 'warning TurnStuck'],
    'quick-31': [waiting(31, 5, 8), 'page TurnStuck'],
    'middling-15': [waiting(15, 5, 8 * MINUTE)],
    'middling-17': [waiting(17, 5, 8 * MINUTE), 'warning TurnStuck'],
    'slow-89': [waiting(89, 5, 45 * MINUTE)],
    'slow-91': [waiting(91, 5, 45 * MINUTE), 'page TurnStuck'],
    'slow-with-tools': [waiting(89, 5, 45 * MINUTE, 40)],
    'slow-long-ago': [(own) => (waiting(11, 20, 8)(own), own.answered(30 * DAY, HOUR)), 'warning TurnStuck'],
    'new-29': [waiting(29, 4, 8)],
    'new-31': [waiting(31, 4, 45 * MINUTE), 'page TurnStuck'],
    'just-leased': [({ row, lease }) => (row(5 * HOUR, 'user'), lease(2))],
  });
  expect(['quick-9', 'quick-11', 'quick-31'].map((name) => rowOf(name).answering)).toEqual([true, false, false]);

  const config = `${tempFolder()}/config.yml`;
  fs.writeFileSync(config, 'thresholds: { model-wait: 30m }\n');
  await expectMarked({ quick: [waiting(29, 5, 8)], slow: [waiting(31, 5, 45 * MINUTE), 'page TurnStuck'] }, [
    '--config.file',
    config,
  ]);
});

const PARKED = "MCP server 'my-notes' failed (state: degraded → parked)";
const GONE = 'warning McpServerGone';

test('an MCP server is back once it has registered its tools, or one of them has worked', () => {
  const parked = (then) => (own) => {
    fs.writeFileSync(`${own.folder}/config.yaml`, 'mcp_servers: { my-notes: {}, mail: {} }\n');
    own.log(2 * HOUR, 'tools.mcp_tool', PARKED);
    then(own);
  };
  const used = (ago, tool_name, content = 'canary') => parked(({ row }) => row(ago, 'tool', { tool_name, content }));
  const registered = (how) =>
    parked(({ agentLog }) => agentLog(HOUR, 'tools.mcp_tool', `MCP server 'my-notes' (${how}): registered 2 tool(s)`));
  return expectMarked({
    used: [used(HOUR, 'mcp__my_notes__search')],
    'used-before': [used(3 * HOUR, 'mcp__my_notes__search'), GONE],
    'used-another': [used(HOUR, 'mcp__mail__search'), GONE],
    'used-in-vain': [used(HOUR, 'mcp__my_notes__search', '{"error": "canary"}'), GONE],
    reloaded: [registered('stdio')],
    cached: [registered('lazy'), GONE],
  });
});

async function watched(context, act) {
  needPrograms(context, 'faketime');
  const started = lifecycle(process.pid, { start_time: now() - DAY });
  const home = makeHome({ default: { store: EMPTY_STORE, ...state(process.pid), ...started } });
  home.sql('default', MARKS);
  const clock = await overTime(home);
  const change = (how) => inProfile(home, 'default', how, clock.now());
  change(act);
  return { home, clock, change };
}

test.for([
  [
    'Hermes gives it up',
    ({ log }) => log(0, 'agent.loop', 'API call failed after 3 retries. Connection error.', 'chat'),
  ],
  ['it is stopped and sent again', (own) => (stop(own, 20), own.row(10, 'user'), own.lease(10))],
  ['the gateway is restarted', () => {}],
])('a hung turn stays a page when %s, until there is an answer', async ([, end], context) => {
  const { clock, change } = await watched(context, waiting(31, 5, 8));
  expect(await clock.notify(0, MINUTE)).toEqual(['new HermesTurnStuck default']);
  change((own) => (own.sql('DELETE FROM session_turn_leases'), end(own)));
  expect(await clock.notify(MINUTE, 5 * MINUTE)).toEqual([]);
  change(({ answered }) => answered(20));
  expect(await clock.notify(MINUTE, 5 * MINUTE)).toEqual(['resolved HermesTurnStuck default']);
});

test('an MCP server that is still gone is resolved neither by time nor by a restart', async (context) => {
  const { home, clock, change } = await watched(context, ({ log }) => log(HOUR, 'tools.mcp_tool', PARKED));
  const restart = () => home.add('default', lifecycle(process.pid, { start_time: clock.now() }));
  expect(await clock.notify(0, MINUTE, 40 * DAY, 5 * MINUTE)).toEqual([
    'new HermesMcpServerGone default',
    'reminder HermesMcpServerGone default',
  ]);
  restart();
  expect(await clock.notify(30, 3 * MINUTE)).toEqual([]);
  change(({ log }) => log(0, 'tools.mcp_tool', PARKED));
  expect(await clock.notify(5 * MINUTE, 5 * MINUTE)).toEqual([]);
  restart();
  expect(await clock.notify(6 * MINUTE, 5 * MINUTE)).toEqual(['resolved HermesMcpServerGone default']);
});

test("a served profile's page is not resolved while its host's log cannot be read", async (context) => {
  const { home, clock, change } = await watched(context, () => {});
  home.add('default', state(process.pid, { served_profiles: ['default', 'ada'] }));
  home.add('ada', { store: EMPTY_STORE });
  change(({ log }) =>
    [90, 60].forEach((ago) => log(ago, 'gateway.run', 'Model resolution failed for session agent:ada:1')),
  );
  expect(await clock.notify(0, MINUTE)).toEqual(['new HermesMessagesUnanswered ada']);
  fs.writeFileSync(home.store(), 'x'.repeat(9000));
  expect(await clock.notify(MINUTE, 5 * MINUTE)).toEqual([]);
});
