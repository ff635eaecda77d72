import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { continueWalk, HOME_PARTS, partOf, startWalk } from '../../src/hermes/disk.js';
import { MAX_COUNTED_ENTRIES, MAX_WAITING_PATHS, toSpace } from '../../src/system/disk-usage.js';
import { makeHome, tempFolder } from '../support/fixtures.js';

const kib = (count) => 'x'.repeat(count * 1024);
const du = (...args) =>
  1024 *
  parseInt(
    execFileSync('du', ['-skc', ...args], { encoding: 'latin1' })
      .trim()
      .split('\n')
      .at(-1),
  );
const total = (parts) => Object.values(parts).reduce((sum, bytes) => sum + bytes, 0);
const allBut = (...parts) => HOME_PARTS.filter((part) => !parts.includes(part));

const FILES = {
  'state.db': kib(40),
  'state.db-wal': kib(12),
  'logs/mcp-stderr.log': kib(100),
  'checkpoints/store/objects/ab/cd': kib(200),
  'backups/pre-update.zip': kib(32),
  'state-snapshots/1/state.db': kib(44),
  'state.db.retired-wal-1-2/wal': kib(16),
  'sessions/request_dump_1.json': kib(300),
  'cron/output/job/run.md': kib(20),
  'cache/images/a.png': kib(60),
  'audio_cache/b.ogg': kib(68),
  'skills/notes/SKILL.md': kib(8),
  'workspace/logs/deep.log': kib(400),
  'config.yaml': '{}',
};

/** One step a turn, with the walk copied in between, as it is between processes. */
function measure(home, { name = 'default', install = [], allowedMs = Infinity, eachTurn } = {}) {
  let walk = startWalk(home, name === 'default', install, allowedMs);
  do eachTurn?.((walk = structuredClone(walk)));
  while (!continueWalk((walk = structuredClone(walk)), 0));
  return Object.fromEntries(walk.finished);
}

function spyOn(object, name, replacement) {
  const original = object[name].bind(object);
  const spy = vi.spyOn(object, name).mockImplementation((...args) => replacement(original, ...args));
  onTestFinished(() => spy.mockRestore());
}

test('each part equals du of its entries, and together they equal du of the home', () => {
  const { root } = makeHome({ default: FILES });
  const of = (...names) => du(...names.map((name) => `${root}/${name}`));
  const parts = measure(root);
  expect(parts).toMatchObject({
    store: of('state.db', 'state.db-wal'),
    logs: of('logs'),
    checkpoints: of('checkpoints'),
    backups: of('backups', 'state-snapshots', 'state.db.retired-wal-1-2'),
    sessions: of('sessions'),
    cron: of('cron'),
    cache: of('cache', 'audio_cache'),
    skills: of('skills'),
  });
  expect(total(parts)).toBe(du(root));
});

test('links, sparse files, FIFOs and odd names count as they do for du', () => {
  const { root } = makeHome(
    { default: { 'logs/a.log': kib(100), 'workspace/é ü\n/file': kib(24) } },
    `${tempFolder()}/hôme`,
  );
  const outside = makeHome({ default: { big: kib(900) } }).root;
  fs.linkSync(`${root}/logs/a.log`, `${root}/workspace/same.log`);
  for (const link of ['sessions', 'workspace/out']) fs.symlinkSync(outside, `${root}/${link}`);
  fs.symlinkSync(root, `${root}/workspace/loop`);
  fs.symlinkSync('gone/'.repeat(40), `${root}/workspace/dangling`);
  execFileSync('mkfifo', [`${root}/logs/pipe`]);
  fs.writeFileSync(`${root}/logs/sparse.log`, '');
  fs.truncateSync(`${root}/logs/sparse.log`, 2 ** 33);
  const notUtf8 = Buffer.concat([Buffer.from(`${root}/`), Buffer.from([0xff, 0xfe])]);
  fs.mkdirSync(notUtf8);
  fs.writeFileSync(Buffer.concat([notUtf8, Buffer.from([0x2f, 0x80])]), kib(52));

  const parts = measure(root);
  expect([Object.keys(parts), total(parts)]).toEqual([HOME_PARTS, du(root)]);
  expect([parts.logs, parts.sessions, parts.cron]).toEqual([du(`${root}/logs`), du(`${root}/sessions`), 0]);
});

test("only the root's own profile leaves out profiles/ and Hermes's code", () => {
  const code = { 'hermes-agent/run.py': kib(500), 'venv/lib/site-packages/hermes.py': kib(700) };
  const home = makeHome({ default: { ...FILES, ...code }, ada: { ...code, 'profiles/x': kib(90) } });
  const install = [`${home.root}/venv/lib/site-packages`, '/nonexistent'];
  expect(total(measure(home.root, { install }))).toBe(
    du(home.root) - du(`${home.root}/profiles`, `${home.root}/hermes-agent`, install[0]),
  );
  expect(total(measure(home.path('ada'), { name: 'ada', install }))).toBe(du(home.path('ada')));
});

test('a home that is itself a link is followed', () => {
  const [{ root }, link] = [makeHome({ default: FILES }), `${tempFolder()}/link`];
  fs.symlinkSync(root, link);
  expect(total(measure(link))).toBe(du(root));
});

test('a folder that is deleted, or becomes a link out of the home, between two turns is counted as it then is', () => {
  const { root } = makeHome({ default: FILES });
  const outside = makeHome({ default: { big: kib(900) } }).root;
  const eachTurn = ({ remaining: [{ waiting }] }) => {
    if (waiting.at(-1) === `${root}/cache/images`) fs.rmSync(`${root}/cache/images`, { recursive: true });
    if (waiting.at(-1) !== `${root}/cron/output`) return;
    fs.rmSync(`${root}/cron/output`, { recursive: true });
    fs.symlinkSync(outside, `${root}/cron/output`);
  };
  const parts = measure(root, { eachTurn });
  expect([parts.cron, parts.cache]).toEqual([du(`${root}/cron`), du(`${root}/cache`, `${root}/audio_cache`)]);
  expect(fs.existsSync(`${root}/cache/images`)).toBe(false);
});

test.each([
  ['files', (count) => (count.entries = MAX_COUNTED_ENTRIES - 1)],
  ['folders', (count) => count.waiting.unshift(...Array(MAX_WAITING_PATHS).fill('/nonexistent'))],
])('a part with too many %s has no figure, and the others keep theirs', (_what, bringToLimit) => {
  const walk = startWalk(makeHome({ default: FILES }).root, true, [], Infinity);
  bringToLimit(walk.remaining.find(({ part }) => part === 'checkpoints'));
  expect([continueWalk(walk, Infinity), walk.finished.map(([part]) => part)]).toEqual([true, allBut('checkpoints')]);
});

test('a slow part uses only its share of the time', () => {
  const logs = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`logs/${index}`, '']));
  const { root } = makeHome({ default: { ...FILES, ...logs } });
  let clock = 0;
  spyOn(performance, 'now', () => clock);
  spyOn(
    fs,
    'lstatSync',
    (lstat, path, options) => ((clock += path.includes(`${root}/logs/`) ? 1000 : 1), lstat(path, options)),
  );
  expect(Object.keys(measure(root, { allowedMs: 10_000 }))).toEqual(allBut('logs'));
  expect(clock).toBeLessThan(6000);
});

test("an entry's part goes by its whole name", () => {
  const expected = {
    'state.db-journal': 'store',
    'state.db.pre-update-emergency-20260101.bak': 'backups',
    'state.db.malformed-backup-1-wal': 'backups',
    'state.db.repair.lock': 'other',
    image_cache: 'cache',
    store: 'other',
    'logs.old': 'other',
  };
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, partOf(name)]))).toEqual(expected);
});

test.each([
  ['ext4', { type: 0xef53, bsize: 4096 }, { freeBytes: 4096 * 30, sizeBytes: 4096 * 100 }],
  ['ZFS', { type: 0x2fc12fc1, bsize: 131_072 }, { freeBytes: 131_072 * 30, sizeBytes: 131_072 * 100 }],
  ['virtiofs', { type: 0x65735546, bsize: 2 ** 20, frsize: 4096 }, { freeBytes: 4096 * 30, sizeBytes: 4096 * 100 }],
  ['virtiofs under a Node without frsize', { type: 0x65735546, bsize: 2 ** 20 }, undefined],
  ['ramfs, which has no size', { type: 0x858458f6, bsize: 4096, blocks: 0, bavail: 0 }, undefined],
])('the space of %s', (_name, stats, expected) => {
  expect(toSpace({ blocks: 100, bfree: 35, bavail: 30, ...stats })).toEqual(expected);
});
