import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { COLLECTORS } from '../../src/collectors/index.js';
import { configText, gatewayState } from '../../src/demo/home.js';
import { addHealthyJobs } from '../../src/demo/jobs.js';
import { Writer } from '../../src/demo/writer.js';
import { inspect, statDatabase } from '../../src/sqlite/inspect.js';
import { observe } from '../../src/sqlite/observe.js';
import { makeHome, only } from '../support/fixtures.js';
import { makeClones } from '../support/git.js';
import { ON_MACOS } from '../support/macos.js';
import { needPrograms } from '../support/needs.js';
import { storeFilesHeld } from '../support/processes.js';
import { isSqliteOpen, isStoreOpen, serveTraced } from '../support/strace.js';

/** The rules of docs/safety.md, checked against the system calls that the exporter really makes. */

beforeEach((context) => needPrograms(context, 'strace'));

const store = { messages: 6000 };
const isFast = ({ intervalSeconds }) => intervalSeconds === 0;
const texts = (calls) => calls.map(({ text }) => text);
const allSampled = (server, count) =>
  expect.poll(async () => (await server.scrape()).all('store_integrity_ok', { part: 'data' }).length).toBe(count);

const SYSTEMS = Object.entries({ Linux: {}, macOS: ON_MACOS });

test.each(SYSTEMS)(
  'on the path for %s, every collector keeps the rules, on idle and live stores',
  async (_name, system) => {
    const files = {
      '.env': 'KEY=1',
      'auth.json': '{}',
      'gateway.lock': '{}',
      'config.yaml': configText(),
      'gateway_state.json': gatewayState(process.pid),
    };
    const home = makeHome({
      default: { store, ...files },
      idle: { store },
      classic: { store: { ...store, journal: 'delete' } },
    });
    makeClones(home, { behind: 2 });
    const writer = await home.writer();
    await writer.append(4);
    const server = await serveTraced(home, ['--collector.integrity'], system);
    await allSampled(server, 3);
    await writer.append(4);
    expect((await server.scrape()).by('profile', 'messages')).toEqual({ default: 6008, idle: 6000, classic: 6000 });
    const inHome = server.calls().filter(({ text }) => text.includes(home.root) && !text.startsWith('execve'));

    // SQLite asks for write access to a live WAL, whatever the connection's mode, and never uses it.
    const writes = inHome.filter(({ text }) =>
      /^(unlink|rename|mkdir|f?chown|f?chmod|link|symlink|utime|truncate)|O_RDWR|O_WRONLY|O_CREAT/.test(text),
    );
    expect(
      texts(writes).filter((text) => !text.includes(`"${home.store()}-wal"`) || !text.startsWith('openat')),
      'rule 1',
    ).toEqual([]);
    expect(storeFilesHeld(server.pid), 'rule 2').toEqual([]);

    const held = new Map();
    const rawOpensUnderConnection = inHome.filter((call) => {
      const descriptors = held.get(call.pid) ?? held.set(call.pid, new Set()).get(call.pid);
      if (isSqliteOpen(call)) descriptors.add(/= (\d+)</.exec(call.text)?.[1]).delete(undefined);
      descriptors.delete(/^close\((\d+)/.exec(call.text)?.[1]);
      return isStoreOpen(call) && !isSqliteOpen(call) && descriptors.size > 0;
    });
    expect(inHome.filter(isSqliteOpen)).not.toEqual([]);
    expect(texts(rawOpensUnderConnection), 'rule 3').toEqual([]);

    const locks = texts(inHome).filter((text) => /^flock|F_(OFD_)?SETLK/.test(text));
    expect(
      locks.filter((text) => !text.includes(`<${home.store()}`) || text.includes('F_WRLCK')),
      'rules 5 and 7',
    ).toEqual([]);
    expect(
      texts(inHome).filter((text) => /^openat.*(\.env|auth\.json|gateway\.lock)"/.test(text)),
      'rule 8',
    ).toEqual([]);
    expect(
      texts(server.calls()).filter((text) => /^connect.*AF_INET|^execve\("[^"]*hermes"/.test(text)),
      'rules 7 and 9',
    ).toEqual([]);
    expect(texts(inHome.filter(({ pid }) => pid === server.pid)), 'the server itself never touches the home').toEqual(
      [],
    );
  },
);

test('an unchanged store is not opened with SQLite, idle or live', async () => {
  const home = makeHome({ default: { store }, live: { store } });
  await (await home.writer('live')).append(4);
  const server = await serveTraced(home, ['--no-collector.pages']);
  await server.scrape();
  expect(texts((await server.callsDuring(() => server.scrape())).filter(isSqliteOpen))).toEqual([]);
});

test('an idle scrape opens no file in the home, but for the headers of its stores', async () => {
  const files = { 'config.yaml': configText(), 'memories/MEMORY.md': 'A note.', 'logs/errors.log': 'A line.\n' };
  const home = makeHome({ default: { store: { messages: 100 }, ...files }, live: { store: { messages: 100 } } });
  addHealthyJobs(home.root, 3);
  await (await home.writer('live')).append(4);
  const server = await serveTraced(home, only(...COLLECTORS.filter(isFast).map(({ name }) => name)));
  const opened = async () =>
    (await server.callsDuring(() => server.scrape()))
      .filter(({ text }) => text.startsWith('openat') && text.includes(home.root) && !text.includes('O_DIRECTORY'))
      .filter((call) => isSqliteOpen(call) || !/\.db(-wal|-shm)?"/.test(call.text))
      .map(({ text }) => /"(.*)"/.exec(text)[1]);
  await expect.poll(opened).toEqual([]);

  home.add('default', { 'memories/MEMORY.md': 'Another note.' });
  expect(await opened()).toEqual([`${home.root}/memories/MEMORY.md`]);
});

test('no store file is opened while the pause file exists, and the last good figures stand', async () => {
  const home = makeHome();
  const writer = await home.writer();
  await writer.append(4);
  const server = await serveTraced(home, ['--no-collector.pages']);
  const before = await server.scrape();
  home.add('default', { '.exporter-pause': '' });
  await writer.append(4);

  let paused;
  expect(texts((await server.callsDuring(async () => (paused = await server.scrape()))).filter(isStoreOpen))).toEqual(
    [],
  );
  const lastSuccess = (metrics) => metrics.get('collector_last_success_timestamp_seconds', { collector: 'store' });
  expect([paused.get('paused'), paused.get('messages'), paused.failures, lastSuccess(paused)]).toEqual([
    1,
    104,
    [],
    lastSuccess(before),
  ]);
  expect(paused.get('store_wal_size_bytes')).toBeGreaterThan(before.get('store_wal_size_bytes'));

  const startedPaused = await serveTraced(home, ['--collector.integrity']);
  await expect
    .poll(async () => (await startedPaused.scrape()).failures)
    .toEqual(['answers', 'days', 'integrity', 'pages', 'store', 'usage'].map((name) => `${name}/default: paused`));
  expect(texts(startedPaused.calls().filter(isStoreOpen))).toEqual([]);

  fs.rmSync(`${home.root}/.exporter-pause`);
  expect((await server.scrape()).get('messages')).toBe(108);
});

test('pages and integrity take no lock on a store of 300 MB under a live writer, and hold up no scrape', async () => {
  const padding = '.'.repeat(100_000);
  const home = makeHome({
    default: { store: { messages: 6000, text: (role) => (role === 'tool' ? padding : 'some words') } },
  });
  expect(fs.statSync(home.store()).size).toBeGreaterThan(300e6);
  const writer = await home.writer();
  await writer.append(2);
  await writer.appendEvery(200, 2);

  const server = await serveTraced(home, only('pages', 'integrity', 'memory'));
  const first = await server.scrape();
  expect([first.get('memory_characters', { file: 'user' }), first.all('store_integrity_ok')]).toEqual([0, []]);
  await allSampled(server, 1);
  const metrics = await server.scrape();
  expect(metrics.by('part', 'store_integrity_ok')).toEqual({ data: 1, fts: 1 });
  expect(metrics.get('store_part_bytes', { part: 'messages' })).toBeGreaterThan(300e6);
  expect(texts(server.calls()).filter((text) => /SETLK/.test(text) && text.includes('state.db'))).toEqual([]);
  await writer.append(2);
});

test('where a checkpoint stopped half-way, they are busy, and give no figure', async () => {
  const home = makeHome();
  const [writer, reader] = [await home.writer(), await home.writer()];
  await writer.append(4);
  await reader.holdRead();
  await writer.append(4);
  await writer.exec('PRAGMA wal_checkpoint(PASSIVE)');
  const metrics = await home.once(['--collector.pages', '--collector.integrity']);
  expect([metrics.failures, metrics.get('messages')]).toEqual([
    ['integrity/default: busy', 'pages/default: busy'],
    108,
  ]);
});

const observation = (home) => ({ path: home.store(), mayLock: true, patienceMs: 30_000, checkAllowed() {} });
const countRows = (connection) => connection.prepare('SELECT count(*) FROM messages').pluck().get();

test.each([
  [
    'written to',
    (home) => {
      const writer = new Writer(home.store());
      writer.append(4);
      writer.close();
    },
    104,
  ],
  ['replaced', (home) => fs.renameSync(makeHome({ default: { store: { messages: 7 } } }).store(), home.store()), 7],
])('a lock-free reading of a store that is %s in mid-read does not count', (_how, disturb, expected) => {
  const home = makeHome();
  const readings = [];
  const accepted = observe(observation(home), (reader) =>
    reader.snapshot((connection) => {
      if (readings.push(countRows(connection)) === 1) disturb(home);
      return readings.at(-1);
    }),
  );
  expect([readings, accepted]).toEqual([[100, expected], expected]);
});

test('between locked reads there is a gap with no lock, in which a writer can truncate the WAL', async () => {
  const home = makeHome();
  const writer = await home.writer();
  await writer.append(4);
  const isReadLocked = () =>
    new RegExp(`READ +${process.pid} \\S+:${fs.statSync(`${home.store()}-shm`).ino} 12[3-7] `).test(
      fs.readFileSync('/proc/locks', 'utf8'),
    );
  const [waits, realWait] = [[], Atomics.wait];
  Atomics.wait = (...args) => (waits.push({ milliseconds: args[3], locked: isReadLocked() }), realWait(...args));
  try {
    observe(observation(home), (reader) => {
      const longRead = (connection) => (
        countRows(connection),
        realWait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10),
        isReadLocked()
      );
      expect([reader.snapshot(longRead), reader.snapshot(longRead)]).toEqual([true, true]);
    });
  } finally {
    Atomics.wait = realWait;
  }
  expect(waits).toEqual([{ milliseconds: 5, locked: false }]);
});

test('a commit that changes no size moves the fingerprint', async () => {
  for (const journal of ['wal', 'delete']) {
    const home = makeHome({ default: { store: { messages: 10, journal } } });
    const writer = await home.writer();
    const seen = new Set();
    for (let commit = 0; commit < 20; commit++) {
      await writer.exec(`UPDATE schema_version SET version = ${100 + commit}; PRAGMA wal_checkpoint(RESTART)`);
      seen.add(inspect(statDatabase(home.store())).fingerprint);
    }
    expect(seen.size).toBe(20);
  }
});
