import fs from 'node:fs';
import { expect, test } from 'vitest';
import { addRefusedTurn, addTurn, logLine } from '../../../src/demo/chats.js';
import { openDatabase } from '../../../src/sqlite/driver.js';
import { expectFindings } from '../../support/chats.js';
import { makeHome, now, only, run } from '../../support/fixtures.js';

const store = { messages: 0, sessions: 0 };
const HOUR = 3600;

const ask = (writer, ...hoursAgo) => hoursAgo.forEach((hours) => addTurn(writer, 'chat', now() - hours * HOUR));
const refuse = ({ writer, folder }) =>
  [3, 2].forEach((hours) => addRefusedTurn(folder, writer, 'chat', now() - hours * HOUR));
const lease = `CREATE TABLE session_turn_leases (conversation_id, expires_at); INSERT INTO session_turn_leases VALUES ('chat', ${now() + 600})`;
const delegation = (
  state,
  hours,
) => `CREATE TABLE async_delegations (delivery_state, completed_at, updated_at, origin_session);
  INSERT INTO async_delegations VALUES ('${state}', ${now() - hours * HOUR}, ${now() - hours * HOUR}, 'chat')`;

test('unanswered messages page whatever the cause, and what only looks like them does not', () =>
  expectFindings({
    idle: [() => {}],
    silent: [({ writer }) => ask(writer, 4, 3, 2), 'page MessagesUnanswered unknown'],
    'only-two': [({ writer }) => ask(writer, 3, 2)],
    revoked: [refuse, 'page MessagesUnanswered auth'],
    recovered: [(own) => (refuse(own), addTurn(own.writer, 'other', now() - HOUR, 5))],
    terminal: [({ writer, sql }) => (ask(writer, 4, 3, 2), sql("UPDATE sessions SET source = 'cli'"))],
    chatter: [
      ({ writer, sql }) => (
        ask(writer, 4, 3, 2),
        sql('ALTER TABLE messages ADD observed; UPDATE messages SET observed = id > 2')
      ),
    ],
    'behind-cron': [
      ({ writer }) => (ask(writer, 4, 3, 2), writer.append(9000, { source: 'cron', pays: false })),
      'page MessagesUnanswered unknown',
    ],
    'weeks-ago': [
      ({ writer, sql }) => (ask(writer, 4, 3, 2), sql('UPDATE messages SET timestamp = timestamp - 2e6')),
      'info MessagesUnanswered unknown',
    ],
    quoted: [
      ({ writer, log }) => (
        ask(writer, 2),
        log(2 * HOUR - 1, 'gateway.run', 'canary said Non-retryable client error: HTTP 401', 'chat')
      ),
    ],
  }));

test('stuck work is found, and work that is only slow is not', () =>
  expectFindings({
    hung: [({ writer, sql }) => (ask(writer, 1), sql(lease)), 'page TurnStuck'],
    thinking: [({ writer, sql }) => (ask(writer, 0.1), sql(lease))],
    undelivered: [({ sql }) => sql(delegation('pending', 2)), 'warning DelegationUndelivered'],
    delivered: [({ sql }) => sql(delegation('delivered', 2))],
    parked: [
      ({ log }) => log(HOUR, 'tools.mcp_tool', "MCP server 'canary' failed (connected → parked)"),
      'warning McpServerGone',
    ],
    'just-parked': [({ log }) => log(300, 'tools.mcp_tool', "MCP server 'canary' failed (connected → parked)")],
    'no-adapter': [
      ({ log }) => log(HOUR, 'gateway.run', 'No adapter available for slack'),
      'page GatewayAdapterMissing',
    ],
    'before-start': [({ log }) => log(30 * HOUR, 'gateway.run', 'No adapter available for slack')],
  }));

test('the demo has a revoked key and a fallback, and opens with who answers', async () => {
  const { summary, findings } = JSON.parse((await run(['report', '--demo', '--brief'])).stdout);
  expect(summary).toContain('12 of 15 agents answering');
  expect(findings).toContainEqual(
    expect.objectContaining({ alert: 'HermesMessagesUnanswered', profile: 'dogwood', labels: { failure: 'auth' } }),
  );
  expect(findings).toContainEqual(expect.objectContaining({ alert: 'HermesFallbackInUse', profile: 'pine' }));
});

test('the log is followed through rotation, truncation, a huge line, bad bytes and another time zone', async () => {
  const home = makeHome({ default: { store, 'logs/errors.log': '' } });
  const [server, file] = [await home.serve(only('answers')), home.path('default', 'logs/errors.log')];
  const line = (session, hours = 0) =>
    logLine(now() + hours * HOUR, 'agent.loop', 'Non-retryable client error: HTTP 402', session);
  const steps = [
    () => fs.appendFileSync(file, line('a')),
    () => (fs.appendFileSync(file, line('b')), fs.renameSync(file, `${file}.1`), fs.writeFileSync(file, '')),
    () => fs.writeFileSync(file, line('c')),
    () => fs.writeFileSync(file, line('d') + logLine(now(), 'other', 'something longer')),
    () => fs.appendFileSync(file, Buffer.concat([Buffer.from([0xff, 0xfe, 10]), Buffer.from(line('e'))])),
    () => (fs.truncateSync(file, 2 ** 30), fs.appendFileSync(file, `\n${line('f')}`)),
    // Read in our own zone, it would be 13 hours ahead, and never leave the day.
    () => fs.appendFileSync(file, line('g', 13)),
  ];
  for (const [position, step] of steps.entries()) {
    step();
    expect((await server.scrape()).get('provider_failures', { failure: 'billing' }), String(step)).toBe(position + 1);
  }
});

test('a kanban card that is refused, or run over and over, is found', async () => {
  const home = makeHome();
  const board = (reason, runs, outcome = 'reclaimed') => {
    fs.rmSync(`${home.root}/kanban.db`, { force: true });
    openDatabase(`${home.root}/kanban.db`)
      .exec(
        `CREATE TABLE tasks (id, status, assignee, created_at); INSERT INTO tasks VALUES ('a', 'ready', 'ada', 1), ('b', 'running', 'ada', 1);
        CREATE TABLE task_events (task_id, kind, payload, created_at); INSERT INTO task_events VALUES ('a', 'respawn_guarded', '{"reason": "${reason}"}', ${now() - 3 * HOUR});
        CREATE TABLE task_runs (task_id, started_at, outcome); ${`INSERT INTO task_runs VALUES ('b', ${now()}, '${outcome}');`.repeat(runs)}`,
      )
      .close();
    return run(['report', '--brief', '--no-collector.version', ...home.flags]).then(({ stdout }) =>
      JSON.parse(stdout)
        .findings.map(({ alert }) => alert)
        .sort(),
    );
  };
  expect(await board('blocker_auth', 8)).toEqual(['HermesKanbanCardLooping', 'HermesKanbanCardRefused']);
  expect(await board('active_pr', 7)).toEqual([]);
  for (const meant of ['review_requested', 'changes_requested', 'rate_limited', 'blocked', 'scheduled'])
    expect(await board('active_pr', 8, meant), meant).toEqual([]);
});
