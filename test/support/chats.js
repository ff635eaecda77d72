import { expect } from 'vitest';
import { addLogLine, addTurn } from '../../src/demo/chats.js';
import { HOUR } from '../../src/system/time.js';
import { makeHome, now, run } from './fixtures.js';
import { live } from './gateways.js';
import { write } from './usage.js';

export const EMPTY_STORE = { messages: 0, sessions: 0 };
export const GAVE_UP = 'API call aborted on non-retryable client error';

/** The columns by which today's Hermes tells one kind of row from another. */
export const MARKS = `ALTER TABLE messages ADD finish_reason; ALTER TABLE messages ADD display_kind;
  ALTER TABLE sessions ADD session_key; UPDATE sessions SET session_key = 'agent:main:' || id;
  UPDATE messages SET finish_reason = 'stop' WHERE role = 'assistant';
  CREATE TABLE session_turn_leases (conversation_id, acquired_at, expires_at)`;

/** Gives `act` the means to write in a profile as Hermes does. Times are in seconds before now. */
export function inProfile(home, name, act, start = now()) {
  write(home.store(name), (writer) => {
    const folder = home.path(name);
    const logTo =
      (file) =>
      (ago, ...line) =>
        addLogLine(`${folder}/logs/${file}.log`, start - ago, ...line);
    const sql = (text) => writer.store.exec(text);
    function row(ago, role, { session = 'chat', source = 'telegram', ...more } = {}) {
      writer.store
        .prepare('INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, ?, ?)')
        .run(session, source, start - ago);
      const values = { session_id: session, role, content: 'canary', timestamp: start - ago, ...more };
      const names = Object.keys(values);
      writer.store.prepare(`INSERT INTO messages (${names}) VALUES (:${names.join(', :')})`).run(values);
    }
    const pay = (ago, more) => writer.spend({ session: 'chat', at: start - ago, input: 900, ...more });
    const log = logTo('errors');
    act({
      writer,
      folder,
      sql,
      row,
      pay,
      log,
      gatewayLog: (ago, message) => logTo('gateway')(ago, 'gateway.run', message),
      agentLog: logTo('agent'),
      answered(ago, seconds = 5, where = {}) {
        row(ago, 'user', where);
        row(ago - seconds, 'assistant', { ...where, finish_reason: 'stop' });
      },
      refused(ago, why = 'reason=auth HTTP 401', where = {}) {
        row(ago, 'user', where);
        log(ago - 2, 'agent.conversation_loop', `${GAVE_UP} (${why}): canary`, where.session ?? 'chat');
      },
      lease: (ago) => sql(`INSERT INTO session_turn_leases VALUES ('chat', ${start - ago}, ${start + HOUR})`),
    });
  });
}

export const nameOf = ({ severity, alert, labels }) =>
  [severity, alert.slice(6), labels.failure ?? []].flat().join(' ');

/** Each row is name: [what happens in a profile that answered ten hours ago, its findings]. */
export async function expectFindings(table, { schema = '', flags = [] } = {}) {
  const names = Object.keys(table);
  const home = makeHome(Object.fromEntries(names.map((name) => [name, { store: EMPTY_STORE, ...live() }])));
  for (const [name, [act]] of Object.entries(table)) {
    inProfile(home, name, (own) => {
      addTurn(own.writer, 'chat', now() - 10 * HOUR, 5);
      own.sql(schema);
      act(own);
    });
  }
  const { stdout } = await run(['report', '--json', ...home.flags, ...flags]);
  const audit = JSON.parse(stdout);
  const of = (name) => audit.findings.filter(({ profile }) => profile === name).map(nameOf);
  expect([Object.fromEntries(names.map((name) => [name, of(name)])), audit.unseen]).toEqual([
    Object.fromEntries(Object.entries(table).map(([name, [, ...expected]]) => [name, expected])),
    [],
  ]);
  expect(stdout).not.toMatch(/canary|How is it going/);
  const ofProfile = (list) => (name) => list.find(({ profile }) => profile === name);
  return { rowOf: ofProfile(audit.profiles), findingOf: ofProfile(audit.findings) };
}
