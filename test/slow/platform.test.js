import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome, only, tempFolder } from '../support/fixtures.js';
import { ON_MACOS } from '../support/macos.js';
import { needPrograms, needRoot } from '../support/needs.js';
import { isAlive } from '../support/processes.js';

function mountBtrfs(context) {
  needRoot(context);
  needPrograms(context, 'mkfs.btrfs', 'btrfs');
  const [image, folder] = [`${tempFolder()}/image`, tempFolder()];
  execFileSync('truncate', ['--size=128M', image]);
  execFileSync('mkfs.btrfs', ['--quiet', image]);
  context.skip(spawnSync('mount', ['-o', 'loop', image, folder]).status !== 0, 'needs a kernel that mounts btrfs');
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
  return folder;
}

test('on btrfs a blocking reader is seen, and is not blamed on the same inode in another subvolume', async (context) => {
  const home = makeHome({}, mountBtrfs(context));
  fs.mkdirSync(`${home.root}/profiles`);
  const writers = [];
  for (const profile of ['pinned', 'free']) {
    execFileSync('btrfs', ['subvolume', 'create', home.path(profile)]);
    home.add(profile, { store: { messages: 100 } });
    writers.push(await home.writer(profile));
    await writers.at(-1).append(4);
  }
  const [pinned, free] = ['pinned', 'free'].map((profile) => fs.statSync(`${home.store(profile)}-shm`));
  expect([pinned.ino === free.ino, pinned.dev === free.dev]).toEqual([true, false]);

  await (await home.writer('pinned')).holdRead();
  for (const writer of writers) await writer.append(4);
  const metrics = await home.once(only('files'));
  expect(metrics.by('profile', 'store_wal_blocking_readers')).toEqual({ pinned: 1, free: 0 });
});

test('from another PID namespace a long write is busy, and never needs recovery', async (context) => {
  needRoot(context);
  needPrograms(context, 'unshare');
  const home = makeHome({ default: { store: { messages: 100, journal: 'delete' } } });
  const writer = await home.writer();
  await writer.exec("PRAGMA cache_size = 5; BEGIN IMMEDIATE; INSERT INTO state_meta VALUES ('big', randomblob(1e6))");
  const metrics = await home.once(only('store', 'pages'), {
    wrapper: ['unshare', '--pid', '--kill-child', '--mount-proc'],
  });
  expect(metrics.failures).toEqual(['pages/default: busy', 'store/default: busy']);
  await writer.exec('COMMIT');
});

test('an lsof that hangs is killed at its deadline, and costs only its series', async () => {
  const tools = tempFolder();
  fs.writeFileSync(`${tools}/lsof`, `#!/bin/sh\necho $$ >>${tools}/pids\nexec sleep 600\n`, { mode: 0o755 });
  const home = makeHome({ default: { store: { messages: 100 } }, ada: { store: { messages: 200 } } });
  const metrics = await home.once(only('store', 'holders'), { env: { ...ON_MACOS.env, PATH: tools } });
  expect([metrics.by('profile', 'messages'), metrics.all('store_deleted_wal_holders'), metrics.failures]).toEqual([
    { default: 100, ada: 200 },
    [],
    ['holders/ada: timeout', 'holders/default: timeout'],
  ]);
  expect(fs.readFileSync(`${tools}/pids`, 'utf8').match(/\d+/g).filter(isAlive)).toEqual([]);
});
