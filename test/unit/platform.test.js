import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { managedConfigFile } from '../../src/hermes/config.js';
import { readMemory } from '../../src/hermes/memory.js';
import { processStat } from '../../src/platform/linux/proc.js';
import { findDeletedHolders, scanHolders } from '../../src/platform/locks.js';
import { parseProcessLine, parseSidecars } from '../../src/platform/macos.js';
import { isRunning, startTimeOf } from '../../src/platform/processes.js';
import { explainLoadFailure } from '../../src/sqlite/driver.js';
import { background, now, tempFolder } from '../support/fixtures.js';
import { switchPlatform } from '../support/macos.js';
import { needPrograms } from '../support/needs.js';

describe.each(['linux', 'darwin'])('on %s', (platform) => {
  const begin = (context) => (needPrograms(context, 'ps', 'lsof'), switchPlatform(platform));

  test('a record is of a running process only if the pid has not been reused', async (context) => {
    begin(context);
    const { pid, stop } = background(['sleep', '600']);
    const startTime = startTimeOf(pid);
    const runs = (record) => isRunning({ pid, writtenAt: now(), ...record });
    expect({
      exact: runs({ startTime }),
      drifted: [runs({ startTime: startTime - 237 }), runs({ startTime: startTime + 299 })],
      reused: runs({ startTime: startTime - 6000 }),
      undated: runs({}),
      undatedAndOlderThanTheProcess: runs({ writtenAt: now() - 3600 }),
      noPid: [0, -1, 1.5, 2 ** 40].map((other) => runs({ pid: other })),
    }).toEqual({
      exact: true,
      drifted: [platform === 'darwin', platform === 'darwin'],
      reused: false,
      undated: true,
      undatedAndOlderThanTheProcess: false,
      noPid: [false, false, false, false],
    });
    if (platform === 'darwin') expect(startTime / 100).toBeCloseTo(now(), -3);

    await stop();
    expect(runs({ startTime })).toBe(false);
  });

  test('a zombie is not running', async (context) => {
    begin(context);
    const parent = background(['sh', '-c', 'sleep 600 & echo $!; exec sleep 600']);
    const pid = Number((await parent.printed(/\d+/))[0]);
    await expect.poll(() => processStat(parent.pid).command).toBe('sleep');
    process.kill(pid);
    await expect.poll(() => processStat(pid).state).toBe('Z');
    expect(isRunning({ pid, writtenAt: now() })).toBe(false);
  });

  test('a holder counts once its sidecar is deleted or replaced, and until it lets go', async (context) => {
    begin(context);
    const [folder, neighbour] = [`${tempFolder()}/Zoë's agents`, tempFolder()];
    fs.mkdirSync(folder);
    const stores = [folder, neighbour].map((parent) => `${parent}/state.db`);
    for (const store of stores) for (const suffix of ['', '-wal', '-shm']) fs.writeFileSync(store + suffix, '');
    const holder = background([
      'sh',
      '-c',
      'exec 3<"$0-wal" 4<"$0-shm" 5<"$1-wal"; echo held; exec sleep 600',
      ...stores,
    ]);
    await holder.printed(/held/);
    const counts = (scan = scanHolders()) => stores.map((path) => findDeletedHolders(path, scan)?.length);

    const before = scanHolders();
    expect(counts(before)).toEqual([0, 0]);
    for (const suffix of ['-wal', '-shm']) fs.rmSync(stores[0] + suffix);
    expect(counts()).toEqual([1, 0]);
    for (const suffix of ['-wal', '-shm']) fs.writeFileSync(stores[0] + suffix, '');
    expect(counts()).toEqual([1, 0]);
    await holder.stop();
    expect(counts(before), 'a writer that closed after the scan').toEqual([0, 0]);
  });
});

test('an lsof that fails gives a reason, and no count', () => {
  switchPlatform('darwin');
  const folder = tempFolder();
  fs.writeFileSync(`${folder}/lsof`, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  vi.stubEnv('PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const store = { path: folder, database: fs.statSync(folder) };
  expect(() => findDeletedHolders(store.path, scanHolders())).toThrow('lsof listed no open files');
});

test("macOS's own forms of ps and lsof output are read", () => {
  expect(['Ss+  Sat Sep  5 09:03:08 2026    \n', 'Z    Sat Sep 12 00:00:00 2026\n', ''].map(parseProcessLine)).toEqual([
    { isZombie: false, startTime: Date.UTC(2026, 8, 5, 9, 3, 8) / 10 },
    { isZombie: true, startTime: Date.UTC(2026, 8, 12) / 10 },
    undefined,
  ]);
  const listing = [
    ...['p71', 'f3', 'i1152921500312767057', 'n/System/Volumes/Data/Users/zoe\\xcc\\x88/state.db-wal'],
    ...['f4', 'n/tmp/socket-wal', 'p72', 'f9', 'i5', 'n/Users/a/state.db', 'f10', 'i6', 'n/Users/a/state.db-shm'],
  ];
  expect(parseSidecars(listing.join('\n'))).toEqual([
    { pid: 71, database: '/Users/zoë/state.db', suffix: '-wal', inode: '1152921500312767057' },
    { pid: 72, database: '/Users/a/state.db', suffix: '-shm', inode: '6' },
  ]);
});

test.each([
  [
    "The module 'x.node'\nwas compiled against a different Node.js version using\nNODE_MODULE_VERSION 115.",
    /^better-sqlite3 was built for another version of Node than v\d.*npm rebuild better-sqlite3` in \//,
  ],
  ["Module did not self-register: 'x.node'.", /another version of Node/],
  [
    'Could not locate the bindings file. Tried:\n → x.node',
    /^better-sqlite3 has not been built.*install script allowed/,
  ],
  ['x.node: invalid ELF header', /invalid ELF header\); run `npm rebuild/],
])('a failed load says what to do: %j', (message, advice) => {
  const error = Object.assign(new Error(message), { code: 'ERR_DLOPEN_FAILED' });
  expect(explainLoadFailure('better-sqlite3', error)).toMatch(advice);
});

test('after a move from Node 20, it asks to be installed again', () => {
  const error = new Error("Cannot find module 'better-sqlite3-13'\nRequire stack:");
  expect(explainLoadFailure('better-sqlite3-13', error)).toMatch(/under Node 20.*install it again/);
});

test('HERMES_MANAGED_DIR replaces /etc/hermes, unless it is blank', () => {
  expect(
    [undefined, ' ', ' /opt/policy/ '].map((HERMES_MANAGED_DIR) => managedConfigFile({ HERMES_MANAGED_DIR })),
  ).toEqual(['/etc/hermes/config.yaml', '/etc/hermes/config.yaml', '/opt/policy/config.yaml']);
});

test('a memory switch is read as Hermes reads it', () => {
  const home = tempFolder();
  const isOn = (value) => readMemory(home, { memory: { memory_enabled: value } }).some(({ file }) => file === 'memory');
  expect([undefined, null, true, 1, ' Yes ', 'on', '1', '${MEMORY}'].filter((value) => !isOn(value))).toEqual([]);
  expect([false, 0, 'false', 'off', '', 'enabled', []].filter(isOn)).toEqual([]);
});
