import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { judge } from '../../../src/checks/judge/judge.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { buildStore } from '../../../src/demo/store.js';
import { openDatabase } from '../../../src/sqlite/driver.js';
import { background, damagePage, makeHome, now, run, sampleOnce, tempFolder } from '../../support/fixtures.js';
import { heartbeat, live, state } from '../../support/gateways.js';
import { needPrograms, needRoot } from '../../support/needs.js';
import { snapshotOf } from '../../support/snapshots.js';
import { write } from '../../support/usage.js';

const store = { messages: 400 };

function reporter(home, options) {
  const flags = ['report', '--json', ...home.flags, '--history.file', `${tempFolder()}/history.db`];
  return async () => {
    const audit = JSON.parse((await run(flags, options)).stdout);
    return { ...audit, told: audit.findings.filter((one) => one.severity !== 'info' && !one.explained_by) };
  };
}

test('a config that does not parse is one finding, which says that Hermes ignores it', async () => {
  const home = makeHome({
    default: { store, 'config.yaml': 'model: a\n  bad: [canary\n' },
    ada: { 'config.yaml': '' },
  });
  expect((await reporter(home)()).told).toMatchObject([
    { alert: 'HermesConfigInvalid', profile: 'default', summary: expect.stringMatching(/line 2.*ignores/) },
  ]);
});

test('a full disk is told as that, and blames neither the gateway nor a small store', async (context) => {
  needRoot(context);
  context.skip(spawnSync('unshare', ['--mount', 'true']).status !== 0, 'needs a mount namespace');
  const stale = { ...heartbeat(process.pid, 900), 'cron/ticker_heartbeat': String(now() - 900) };
  const source = makeHome({ default: { store, ...state(process.pid), ...stale } });
  const disk = tempFolder();
  const script =
    'mount -t tmpfs -o size=64m none "$0"; cp -a "$1" "$0/home"; cat /dev/zero > "$0/else" || shift; exec "$@"';
  const wrapper = ['unshare', '--mount', 'sh', '-ec', script, disk, source.root];
  const { told } = await reporter({ flags: ['--hermes.home', `${disk}/home`] }, { wrapper })();
  expect(told).toMatchObject([{ alert: 'HermesDiskNearlyFull', summary: expect.stringContaining('is full') }]);
  expect(told[0].summary + told[0].next_step).not.toMatch(/largest part|prune/);
  expect((await reporter(source)()).told.map(({ alert }) => alert)).toEqual(['HermesGatewayUnresponsive']);
});

test.each([
  ['the store and its WAL', ['', '-wal', '-shm'], false],
  ['all, and an empty store is begun', ['', '-wal', '-shm'], true],
  ['the store alone', [''], false],
])('after rm of %s, the steps name the holder and lose no message', async (_, suffixes, isBegun) => {
  const home = makeHome({ default: { store, ...live() } });
  const [report, writer, HOME] = [reporter(home), await home.writer(), tempFolder()];
  await report();
  await writer.append(30);
  for (const suffix of suffixes) fs.rmSync(home.store() + suffix);
  if (isBegun) buildStore(home.store(), { messages: 0, sessions: 0 });
  const { told } = await report();
  expect(told).toMatchObject([{ severity: 'page', next_step: expect.stringContaining(`pid ${writer.pid}`) }]);
  for (const { run: line } of told[0].commands) {
    if (line.includes('gateway stop')) await writer.kill();
    else if (!line.includes('gateway restart'))
      execFileSync('sh', ['-ec', line], { env: { HOME, PATH: process.env.PATH } });
  }
  expect(await home.writer().then((again) => again.value('SELECT count(*) FROM messages'))).toBe(430);
});

test("no other finding's restart comes before the rescue", async () => {
  const home = makeHome({
    default: { store, ...state(process.pid), ...heartbeat(process.pid, 900) },
    ada: { store, 'SOUL.md': '' },
  });
  const stuck = async () => (await reporter(home)()).told.find(({ profile }) => profile === 'default').next_step;
  await (await home.writer('ada')).append(1);
  expect(await stuck()).not.toContain('only after');
  fs.rmSync(home.store('ada'));
  expect(await stuck()).toContain('only after the steps of HermesDeletedWalHeld');
});

test("steps find Hermes's own backups, go on from a repair that failed, and count the agents that they stop", async () => {
  const served = ['default', 'ada', 'bo'];
  const home = makeHome({
    default: { store, ...live({ served_profiles: served, parked_profiles: { cy: '' } }) },
    ada: { store },
    bo: { store },
  });
  home.add('cy', { store });
  home.add('alone', { store, ...live() });
  home.add('bo', { 'state.db.repair-attempts.json': { failed_attempts: 1 } });
  for (const name of ['ada', 'bo']) damagePage(home.store(name), 'idx_messages_session');
  fs.writeFileSync(home.store('alone'), 'x'.repeat(9000));
  const { told } = await reporter(home)();
  const of = (name) => told.find(({ profile }) => profile === name);
  expect(of('ada').next_step).toMatch(/all 3 agents.*sessions repair.*sessions recover .*--allow-partial/);
  expect(of('bo').next_step).toMatch(/sessions recover/);
  expect(of('bo').next_step).not.toMatch(/sessions repair/);
  expect(of('cy').next_step).toMatch(/gateway restart.*all 3 agents/);
  expect(of('alone').next_step).not.toMatch(/agents/);

  const HOME = tempFolder();
  fs.writeFileSync(`${HOME}/hermes-backup-2027.zip`, '');
  const looks = of('alone').commands.filter(({ changes }) => !changes);
  const found = looks.map(
    ({ run: line }) => spawnSync('sh', ['-c', line], { env: { HOME, PATH: process.env.PATH } }).stdout,
  );
  expect(found.join()).toContain('hermes-backup-2027.zip');
});

/** Spoils one entry of an index, which no count notices. */
function spoil(file) {
  const connection = openDatabase(file);
  const page = connection
    .prepare("SELECT pageno FROM dbstat WHERE name = 'idx_sessions_started' AND pagetype = 'leaf'")
    .pluck()
    .get();
  connection.close();
  const bytes = fs.readFileSync(file);
  bytes[page * 4096 - 4] ^= 0x55;
  fs.writeFileSync(file, bytes);
}

test.each([
  ['cp -p', ['-p'], ''],
  ['cp of an older one', [], 'DELETE FROM messages WHERE id > 390'],
])('a damaged backup that is put back with %s is checked again', async (_, flags, sql) => {
  const home = makeHome({ default: { store } });
  const [report, backup] = [reporter(home), `${tempFolder()}/state.db`];
  fs.copyFileSync(home.store(), backup);
  openDatabase(backup).exec(sql).close();
  spoil(backup);
  expect((await report()).profiles[0].integrity).toBe('sound');
  execFileSync('cp', [...flags, backup, home.store()]);
  expect((await report()).profiles[0].integrity).toBe('data damaged');
});

test("the newest Hermes's writes, and its chmod at each open, leave the day's verdict alone", async () => {
  const home = makeHome({ default: { store } });
  const report = reporter(home);
  const checkedAt = async () =>
    (await report()).collectors.find((one) => one.collector === 'integrity').last_success_at;
  const first = await checkedAt();
  for (const rows of [0, 5]) {
    if (rows) write(home.store(), (writer) => writer.append(rows));
    fs.chmodSync(home.store(), 0o600);
    expect(await checkedAt()).toBe(first);
  }
});

test('a damaged store that has changed says that a new check is due', () => {
  const verdict = { collector: 'integrity', root: 'home', profile: 'ada' };
  const summaryOf = (isOutdated) =>
    judge(
      snapshotOf({ home: { ada: [['store_integrity_ok', 0, { part: 'data' }]] } }, [{ ...verdict, isOutdated }]),
      NO_POLICY,
    ).findings[0].summary;
  expect([true, false].map((one) => summaryOf(one).includes('a new check is due'))).toEqual([true, false]);
});

test('`once --demo` has its integrity series', async () => {
  expect((await sampleOnce(['--demo'])).all('store_integrity_ok', { part: 'data' })).toHaveLength(15);
});

test("holders are unknown where some of the owner's processes may not be looked into", async (context) => {
  needRoot(context);
  needPrograms(context, 'setpriv');
  // Like a container under AppArmor, it sees into processes that are confined as it is, and into no others.
  const wrapper = ['setpriv', '--bounding-set', '-sys_ptrace'];
  const home = makeHome();
  await background([...wrapper, 'sh', '-c', 'echo up; exec sleep 900']).printed(/up/);
  expect((await home.once([], { wrapper })).get('store_deleted_wal_holders')).toBe(undefined);
  expect((await home.once()).get('store_deleted_wal_holders')).toBe(0);
});
