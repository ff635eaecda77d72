import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { gatewayState } from '../../src/demo/home.js';
import { background, describeTree, makeHome, only, tempFolder } from '../support/fixtures.js';
import { needPrograms, needRoot } from '../support/needs.js';
import { isSqliteOpen, serveTraced } from '../support/strace.js';

const [OWNER, OTHER] = [61_001, 61_002];
const asOwner = { env: { WRITER_UID: String(OWNER) } };
const mountPoint = fs.mkdtempSync(path.join(tmpdir(), 'hermes-fleet-test-'));
fs.chmodSync(mountPoint, 0o755);
afterAll(() => fs.rmdirSync(mountPoint));

beforeEach((context) => {
  needRoot(context);
  needPrograms(context, 'setpriv', 'unshare', 'strace');
  context.skip(spawnSync('unshare', ['--mount', 'true']).status !== 0, 'needs a mount namespace');
});

/** In a mount namespace of its own, where the checkout and Node can be reached whoever's folders they lie in. */
function as({ uid = 0, setpriv = [], readOnly }) {
  const script = `mount -t tmpfs none "$0"; mkdir "$0/code" "$0/node"; mount --bind "$PWD" "$0/code"; mount --bind "\${2%/bin/node}" "$0/node"
    [ -z "$1" ] || mount --bind -o ro "$1" "$1"; cd /; shift 3
    exec setpriv --reuid ${uid} --regid ${uid} --clear-groups ${setpriv.join(' ')} "$0/node/bin/node" "$0/code/dist/main.js" "$@"`;
  return { wrapper: ['unshare', '--mount', 'sh', '-ec', script, mountPoint, readOnly ?? ''] };
}

async function ownedHome(mode, root) {
  const home = makeHome({ default: { store: { messages: 100 } }, live: { store: { messages: 100 } } }, root);
  spawnSync('chown', ['-R', `${OWNER}:${OWNER}`, home.root]);
  for (const profile of ['default', 'live']) fs.chmodSync(home.path(profile), mode);
  return home;
}

const FIGURES = { default: 100, live: 104 };

test.each([
  ['the owner', 0o700, () => ({ uid: OWNER }), FIGURES],
  ['root', 0o700, () => ({}), FIGURES],
  ['root without CAP_CHOWN', 0o700, () => ({ setpriv: ['--bounding-set=-chown'] }), FIGURES],
  [
    'root that can neither chown nor change user',
    0o700,
    () => ({ setpriv: ['--bounding-set=-chown,-setuid'] }),
    /could lock it out; run the exporter as the owner/,
  ],
  ['another user, who may not write to the folder', 0o755, () => ({ uid: OTHER }), FIGURES],
  ['another user, who may', 0o777, () => ({ uid: OTHER }), /belongs to uid 61001, and uid 61002 could lock it out/],
  ['another user, on a read-only mount', 0o777, (home) => ({ uid: OTHER, readOnly: home.root }), FIGURES],
  ['the owner, on a read-only mount', 0o700, (home) => ({ uid: OWNER, readOnly: home.root }), FIGURES],
  ['another user, who is shut out', 0o700, () => ({ uid: OTHER }), /EACCES\); run the exporter as its owner/],
])('as %s, there are figures or advice, and Hermes can still write', async (_who, mode, identity, expected) => {
  const home = await ownedHome(mode);
  const writer = await home.writer('live', asOwner);
  await writer.append(4);
  const before = describeTree(home.root);

  const metrics = await home.once(['--collector.pages'], as(identity(home)));

  if (expected === FIGURES) {
    expect([metrics.by('profile', 'messages'), metrics.failures]).toEqual([FIGURES, []]);
  } else {
    expect(metrics.log).toMatch(expected);
    expect(new Set(metrics.all('collector_error').map(({ labels }) => labels.reason))).toEqual(new Set(['permission']));
    expect([metrics.all('messages').length, metrics.all('store_size_bytes').length]).toEqual([
      0,
      mode === 0o700 && identity(home).uid ? 0 : 2,
    ]);
  }
  expect(describeTree(home.root)).toEqual(before);
  await writer.append(4);
  await (await home.writer('default', asOwner)).append(4);
});

test("as root, a writer that closes between the look and the open leaves the empty WAL the owner's", async () => {
  const home = await ownedHome(0o700);
  const script = `
    import fs from 'node:fs';
    import { loadSqlite, withConnection } from './dist/sqlite/connect.js';
    import { withSafeUid } from './dist/sqlite/identity.js';
    import { statDatabase } from './dist/sqlite/inspect.js';
    loadSqlite();
    const files = statDatabase(process.argv[1]);
    try {
      withSafeUid(files, () => withConnection(files.path, 'locked', (connection) => connection.exec('SELECT * FROM messages')));
    } catch {}
    console.log(fs.statSync(files.path + '-wal').uid, process.geteuid());`;
  const { stdout, stderr } = spawnSync(
    'setpriv',
    ['--bounding-set=-chown', process.execPath, '--input-type=module', '-e', script, home.store()],
    { encoding: 'utf8' },
  );
  expect(stdout + stderr).toBe(`${OWNER} 0\n`);
  await (await home.writer('default', asOwner)).append(4);
});

test('root reads a home that its owner could not reach by that path', async () => {
  const home = await ownedHome(0o700, `${tempFolder()}/volume`);
  const server = await serveTraced(home, only('store'));
  expect((await server.scrape()).by('profile', 'messages')).toEqual({ default: 100, live: 100 });
  expect(server.calls().filter(isSqliteOpen)).toHaveLength(2);
});

test('from a separate PID namespace, locks and holders are unknown, and never 0', async () => {
  const home = makeHome();
  const [writer, reader] = [await home.writer(), await home.writer()];
  await reader.holdRead();
  await writer.append(4);
  const figures = (metrics) =>
    ['messages', 'store_wal_blocking_readers', 'store_deleted_wal_holders'].map((name) => metrics.get(name));
  expect(figures(await home.once())).toEqual([104, 1, 0]);
  expect(
    figures(await home.once([], { wrapper: ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc'] })),
  ).toEqual([104, undefined, undefined]);
});

test("in a sandbox that hides other processes' files, holders are unknown, and never 0", async (context) => {
  const sandbox = ['unshare', '--user', '--map-current-user'];
  context.skip(spawnSync(sandbox[0], [...sandbox.slice(1), 'true']).status !== 0, 'needs a user namespace');
  const metrics = await makeHome().once([], { wrapper: sandbox });
  expect([metrics.get('messages'), metrics.get('store_deleted_wal_holders')]).toEqual([100, undefined]);
});

test('as root, a pause file that the owner cannot reach neither fails a store nor goes unseen', async () => {
  const [home, folder] = [await ownedHome(0o700), tempFolder()];
  const flags = [...only('store'), '--pause-file', `${folder}/pause`];
  expect((await home.once(flags)).by('profile', 'messages')).toEqual({ default: 100, live: 100 });
  fs.writeFileSync(`${folder}/pause.live`, '');
  expect((await home.once(flags)).failures).toEqual(['store/live: paused']);
});

test.each([
  ['entered', 0o600, 'discovery/live: permission'],
  ['listed', 0o000, 'discovery/host: permission'],
])('where profiles/ cannot be %s, its profiles stay listed, with the reason', async (_how, mode, failure) => {
  const home = await ownedHome(0o700);
  const server = await home.serve(only('store'), as({ uid: OWNER }));
  expect((await server.scrape()).failures).toEqual([]);
  fs.chmodSync(`${home.root}/profiles`, mode);
  const metrics = await server.scrape();
  expect(metrics.failures).toEqual(expect.arrayContaining([failure, 'store/live: permission']));
  expect([metrics.all('profile_info').length, metrics.by('profile', 'messages')]).toEqual([2, { default: 100 }]);
});

test('a profile on a hung mount costs only itself, from the start or later on', async (context) => {
  needPrograms(context, 'nsenter');
  context.skip(!fs.existsSync('/dev/fuse'), 'needs /dev/fuse');
  const files = (messages) => ({ store: { messages }, 'gateway_state.json': gatewayState(process.pid) });
  const home = makeHome({ default: files(100), hung: files(7), zed: files(30) });
  const server = await home.serve(['--sample.timeout', '4s'], { wrapper: ['unshare', '--mount'] });
  await server.scrape();
  const writer = await home.writer('zed');

  // A FUSE mount whose server never answers.
  const inside = ['nsenter', '--mount', '--target', String(server.pid)];
  const mount = `exec 3<>/dev/fuse; mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 hung "$0"; echo mounted; exec sleep 600`;
  const hang = background([...inside, 'sh', '-ec', mount, home.path('hung')]);
  await hang.printed(/mounted/);
  await writer.append(4);

  const summary = (metrics) => ({
    messages: metrics.by('profile', 'messages'),
    gateways: metrics.by('profile', 'gateway_up'),
    hung: metrics.reason('store', 'hung'),
    others: metrics.failures.filter((failure) => !failure.includes('/hung')),
  });
  const expected = {
    messages: { default: 100, zed: 34 },
    gateways: { default: 1, zed: 1 },
    hung: 'timeout',
    others: [],
  };
  const within = { 'X-Prometheus-Scrape-Timeout-Seconds': '60' };
  expect(summary(await server.scrape('', within))).toEqual(expected);
  expect(summary(await home.once(['--sample.timeout', '4s'], { wrapper: inside }))).toEqual(expected);
});

test('a profile whose disk is unmounted stays listed, as missing', async (context) => {
  needPrograms(context, 'nsenter');
  const home = makeHome({ default: { store: { messages: 100 } }, ada: {} });
  const server = await home.serve(only('memory'), { wrapper: ['unshare', '--mount'] });
  const inside = (script) =>
    spawnSync('nsenter', ['--mount', '--target', String(server.pid), 'sh', '-ec', script, home.path('ada')]);
  inside('mount -t tmpfs none "$0"; touch "$0/SOUL.md"');
  expect((await server.scrape()).get('memory_characters', { profile: 'ada', file: 'user' })).toBe(0);
  inside('umount "$0"');
  expect((await server.scrape()).failures).toEqual(['discovery/ada: missing', 'memory/ada: missing']);
});
