import fs from 'node:fs';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ordinaryCalls } from '../../../src/demo/calls.js';
import { memoryText } from '../../../src/demo/home.js';
import { History } from '../../../src/history/history.js';
import { openDatabase } from '../../../src/sqlite/driver.js';
import { background, damagePage, makeHome, now, run, tempFolder } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';
import { write } from '../../support/usage.js';

const DAY = 86_400;
const atDay = (days) => ({ wrapper: ['faketime', '-f', `${days < 0 ? '' : '+'}${days}d`] });

/** A home with one finding, and a history that has seen it. */
async function remembered(context, files = {}) {
  needPrograms(context, 'faketime');
  const home = makeHome({ default: { store: { messages: 2000 }, 'memories/MEMORY.md': memoryText(2150), ...files } });
  const file = `${tempFolder()}/history.db`;
  const command = (args, options) =>
    run([...args, ...home.flags, '--no-collector.version', '--history.file', file], options);
  const report = async (options, ...args) => JSON.parse((await command(['report', '--json', ...args], options)).stdout);
  const { since } = (await report()).findings[0];
  const expectKept = async () => expect(await report()).toMatchObject({ notices: [], findings: [{ since }] });
  return { home, file, command, report, since, expectKept };
}

test('a kill in mid-write loses nothing', async (context) => {
  const { file, expectKept } = await remembered(context);
  const script = `import { openDatabase } from './dist/sqlite/driver.js';
    globalThis.held = openDatabase(${JSON.stringify(file)});
    held.exec("PRAGMA cache_size = 1; BEGIN; DELETE FROM notes; INSERT INTO events VALUES (NULL, 1, 1, randomblob(5e6))");
    console.log('writing'); setInterval(() => {}, 1000);`;
  const writer = background([process.execPath, '--input-type=module', '-e', script]);
  await writer.printed(/writing/);
  await writer.stop('SIGKILL');
  expect([fs.existsSync(`${file}-journal`), fs.statSync(file).mode & 0o777]).toEqual([true, 0o600]);
  await expectKept();
});

test.for([
  ['a full disk', () => ['sh', '-c', 'trap "" XFSZ; ulimit -f 1; exec "$@"', 'sh']],
  [
    'a read-only file system',
    (folder) => [
      'unshare',
      '-rm',
      'sh',
      '-c',
      'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"',
      folder,
    ],
  ],
])('%s is said once, and what was stored still counts', async ([, wrapperFor], context) => {
  const { file, report, since, expectKept } = await remembered(context);
  const wrapper = wrapperFor(file.replace(/\/[^/]*$/, ''));
  context.skip((await background([...wrapper, 'true']).ended).code !== 0, 'needs a mount namespace');
  expect(await report({ wrapper })).toMatchObject({
    notices: [expect.stringContaining('cannot be written')],
    findings: [{ since }],
  });
  await expectKept();
});

test('a damaged file is moved aside, and one from a newer release is left alone', async (context) => {
  const { file, report, home } = await remembered(context);
  damagePage(file, 'notes');
  const damaged = fs.readFileSync(file);
  const [, aside] = /The old file is (.*)\.$/.exec((await report()).notices[0]);
  expect(fs.readFileSync(aside).equals(damaged)).toBe(true);

  openDatabase(file).exec('PRAGMA user_version = 99').close();
  const newer = fs.readFileSync(file);
  expect((await report()).notices).toEqual([expect.stringContaining('newer release')]);
  expect((await (await home.serve(['--history.file', file])).scrape()).get('messages')).toBe(2000);
  expect(fs.readFileSync(file).equals(newer)).toBe(true);
});

test('a clock that jumps ahead and back loses no day, and dates nothing in the future', async (context) => {
  const { report, command, since } = await remembered(context);
  await report(atDay(900));
  const { findings, generated_at } = await report(atDay(1));
  expect(findings).toMatchObject([{ since }]);
  expect(generated_at).toBeLessThan(now() + 2 * DAY);
  const days = JSON.parse((await command(['history', '--format', 'json'], atDay(1))).stdout);
  expect(days.filter(({ messages }) => messages === 2000)).toHaveLength(3);
});

test('a server and two reports share it', async (context) => {
  const { home, file, report, since, expectKept } = await remembered(context);
  const server = await home.serve(['--no-collector.version', '--history.file', file]);
  for (let round = 0; round < 3; round++) {
    const [metrics, ...reports] = await Promise.all([
      server.scrape(),
      report(),
      report(),
      fetch(`${server.url}/report.json`).then((answer) => answer.json()),
    ]);
    expect([metrics.get('messages'), ...reports.map(({ findings }) => findings[0].since)]).toEqual([
      2000,
      since,
      since,
      since,
    ]);
  }
  await expectKept();
});

test("only the day's first report reads a whole store, and a later one sees any change that is cheap to see", async (context) => {
  const { home, report } = await remembered(context);
  damagePage(home.store(), 'messages_fts_idx');
  fs.writeFileSync(home.path('default', 'memories/MEMORY.md'), memoryText(1100));
  expect((await report()).profiles).toMatchObject([{ integrity: 'sound', memory_percent: 50 }]);
  for (const day of [1.1, 1.1]) expect((await report(atDay(day))).profiles[0].integrity).toBe('data damaged');
});

test('notify reads little of a store that has grown, and still counts a prune', async (context) => {
  needPrograms(context, 'strace');
  const home = makeHome({ default: { store: { messages: 40_000 } } });
  const [file, trace] = [`${tempFolder()}/history.db`, `${tempFolder()}/trace`];
  const pagesRead = async () => {
    const wrapper = ['strace', '-f', '--seccomp-bpf', '-qq', '-y', '-e', 'trace=pread64', '-o', trace];
    const flags = ['--no-collector.integrity', '--notify.command', 'cat', '--history.file', file];
    await run(['notify', ...home.flags, ...flags], { wrapper });
    return fs.readFileSync(trace, 'utf8').match(/state\.db>/g).length;
  };
  const stored = () =>
    new History(file)
      .transact((tables) => tables.note(tables.owner(home.root), 'past').value.rows)
      .find((row) => row.profile).last_known.messages.value;
  const whole = await pagesRead();
  const writer = await home.writer();
  await writer.append(7);
  expect([(await pagesRead()) < 0.6 * whole, stored()]).toEqual([true, 40_007]);
  await writer.exec('DELETE FROM messages WHERE id <= 100');
  await pagesRead();
  expect(stored()).toBe(39_907);
});

test('a long chat has bounds at first, and then counts when it is spent, whatever is pruned', async (context) => {
  const { home, report, command } = await remembered(context);
  const spend = (cost, at) =>
    write(home.store(), (writer) => writer.spend({ session: 'long', at, ...ordinaryCalls(1, 100), cost }));
  home.sql('default', 'DELETE FROM session_model_usage; DELETE FROM sessions');
  spend(3, now() - 20 * DAY);
  spend(100, now() - 60);
  const fresh = (await command(['report', '--no-history'])).stdout.replace(/\s+/g, ' ');
  expect(fresh).toContain('At most $103.00 in the last 24 hours');

  await report(atDay(2));
  spend(400, now() + 2.5 * DAY);
  const { profiles, findings } = await report(atDay(3));
  expect([profiles[0].spent_day_usd, profiles[0].week_cost_usd]).toEqual([400, 0]);
  expect(findings.map(({ alert }) => alert)).toContain('HermesDailyCostHigh');
  home.sql('default', 'DELETE FROM session_model_usage; DELETE FROM sessions');
  expect((await report(atDay(3.01))).profiles[0].spent_day_usd).toBe(400);
});

test('calls with no price are never $0.00, in a long chat too', async (context) => {
  const { home, command } = await remembered(context, { store: { messages: 0, sessions: 0 } });
  for (const at of [now() - 20 * DAY, now()])
    write(home.store(), (writer) => writer.spend({ session: 'long', at, input: 900 }));
  expect((await command(['report'])).stdout).not.toContain('$0');
  expect(JSON.parse((await command(['history', '--format', 'json'])).stdout).at(-1).spent_usd).toBe(null);
});

test('a week can be posted, with what was raised and resolved in it, and the days open in a spreadsheet', async (context) => {
  const { home, command, report } = await remembered(context);
  home.add('1e5', { 'config.yaml': 'model: {default: "=cmd()"}' });
  home.add('default', { 'memories/MEMORY.md': memoryText(500), 'memories/USER.md': memoryText(1370) });
  await report(atDay(3));
  write(home.store(), (writer) => writer.append(40));
  const { stdout } = await command(['report', '--since', '7d', '--format', 'markdown'], atDay(7));
  expect(stdout).toMatch(/1 new, 1 resolved[^]*\+40 messages[^]*RESOLVED[^]*\(new, /);

  const [head, ...rows] = (await command(['history', '--format', 'csv'], atDay(7))).stdout
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const column = (name, profile) => rows.filter((row) => row[2] === profile).map((row) => row[head.indexOf(name)]);
  expect(head.slice(0, 4)).toEqual(['day', 'root', 'profile', 'messages_added']);
  expect(column('messages', 'default').slice(-8)).toEqual(['2000', '', '', '2000', '', '', '', '2040']);
  expect(column('messages_added', 'default').slice(5, 10)).toEqual(Array(5).fill('20'));
  expect(column('model', "'1e5").at(-1)).toBe("'=cmd()");
});

test("it holds no job's name or prompt, and never lies in a home", async (context) => {
  const jobs = [
    {
      id: 'a1',
      name: 'canary',
      prompt: 'canary',
      schedule: { kind: 'interval', minutes: 60 },
      last_status: 'error',
      last_error: 'canary',
    },
  ];
  const { home, file, report } = await remembered(context, { 'cron/jobs.json': { jobs } });
  expect(JSON.stringify(await report({}, '--cron.job-names'))).toContain('canary');
  const connection = openDatabase(file);
  const bodies = connection
    .prepare('SELECT body FROM notes UNION ALL SELECT body FROM events UNION ALL SELECT body FROM points')
    .pluck()
    .all();
  connection.close();
  expect(bodies.map((body) => inflateSync(body)).join()).toMatch(/^(?![^]*canary)[^]*a1/);
  expect((await run(['report', ...home.flags, '--history.file', home.path('default', 'h.db')])).stderr).toContain(
    'would lie inside',
  );
  const link = `${tempFolder()}/link`;
  fs.symlinkSync(home.root, link);
  expect(
    (await run(['report', '--hermes.home', link], { env: { XDG_STATE_HOME: `${home.root}/own` } })).stdout,
  ).toContain('There is no history');
  expect(fs.existsSync(`${home.root}/own`)).toBe(false);
});

test('a history of format 1 opens whole', async (context) => {
  needPrograms(context, 'faketime');
  const [file, home] = [
    `${tempFolder()}/history.db`,
    makeHome({ default: { store: { messages: 2100 }, 'memories/MEMORY.md': memoryText(2150) } }),
  ];
  const connection = openDatabase(file).exec(fs.readFileSync('test/integration/report/saved/history-1.sql', 'utf8'));
  connection.prepare("UPDATE owners SET path = :root, given_as = :root WHERE path LIKE '/%'").run({ root: home.root });
  connection.close();
  const args = [
    'report',
    '--json',
    '--since',
    '2d',
    '--no-collector.disk',
    '--no-collector.version',
    ...home.flags,
    '--history.file',
    file,
  ];
  const audit = JSON.parse((await run(args, { wrapper: ['faketime', '2027-01-12 12:00:00'] })).stdout);
  const START = Date.UTC(2027, 0, 10, 12) / 1000;
  expect(audit).toMatchObject({
    notices: [],
    profiles: [{ change: { messages: 100 } }],
    findings: [{ alert: 'HermesMemoryNearlyFull', status: 'standing', since: expect.closeTo(START, -2) }],
  });
  const told = new History(file).transact((tables) => tables.note(tables.owner('notifier'), 'command').value.entries);
  expect(told).toMatchObject([
    { finding: { alert: 'HermesMemoryNearlyFull' }, toldAt: expect.closeTo(START + 7200, -2) },
  ]);
});
