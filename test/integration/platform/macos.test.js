import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { gatewayState } from '../../../src/demo/home.js';
import { describeTree, makeHome, now, only, run } from '../../support/fixtures.js';
import { ON_MACOS, platformEnvironment } from '../../support/macos.js';
import { needPrograms } from '../../support/needs.js';

beforeEach((context) => needPrograms(context, 'ps', 'lsof'));

const SPILL =
  "PRAGMA cache_size = 5; BEGIN IMMEDIATE; DELETE FROM messages; INSERT INTO state_meta VALUES ('big', randomblob(1e6))";

test('on macOS a gateway is known by its start since the epoch, give or take its drift', async () => {
  const startedAt = now() - process.uptime();
  const recorded = (seconds) => ({
    'SOUL.md': '',
    'gateway_state.json': { ...gatewayState(process.pid), start_time: Math.round(seconds * 100) },
  });
  const home = makeHome({
    exact: recorded(startedAt),
    drifted: recorded(startedAt - 2),
    reused: recorded(startedAt - 600),
  });
  const metrics = await home.once(only('gateway'), ON_MACOS);
  expect(metrics.by('profile', 'gateway_up')).toEqual({ exact: 1, drifted: 1, reused: 0 });
});

test('on macOS locks are unknown, a long write is busy, and no store is changed', async () => {
  const [wal, classic] = [{ store: { messages: 100 } }, { store: { messages: 200, journal: 'delete' } }];
  const home = makeHome({ idle: wal, pinned: wal, orphaned: wal, writing: classic, died: classic });
  const [pinned, reader, orphaned, writing, died] = await Promise.all(
    ['pinned', 'pinned', 'orphaned', 'writing', 'died'].map((profile) => home.writer(profile)),
  );
  await pinned.append(4);
  await reader.holdRead();
  await Promise.all([pinned.append(4), orphaned.append(4), writing.exec(SPILL), died.exec(SPILL).then(died.kill)]);
  for (const suffix of ['-wal', '-shm']) fs.rmSync(home.store('orphaned') + suffix);
  await expect.poll(() => now() - fs.statSync(`${home.store('writing')}-journal`).ctimeMs / 1000).toBeGreaterThan(1);

  const before = describeTree(home.root);
  const metrics = await home.once(only('store', 'files', 'holders', 'pages'), ON_MACOS);
  expect(metrics.by('profile', 'messages')).toEqual({ idle: 100, pinned: 108, orphaned: 100 });
  expect(metrics.failures).toEqual([
    'pages/died: busy',
    'pages/writing: busy',
    'store/died: needs_recovery',
    'store/writing: busy',
  ]);
  expect(metrics.all('store_wal_blocking_readers')).toEqual([]);
  expect(metrics.by('profile', 'store_deleted_wal_holders')).toEqual({
    idle: 0,
    pinned: 0,
    orphaned: 1,
    writing: 0,
    died: 0,
  });
  expect(describeTree(home.root)).toEqual(before);
  await Promise.all([writing.exec('COMMIT'), pinned.append(4)]);
});

test('on native Windows one line says to use WSL', async () => {
  const { code, stdout, stderr } = await run(['report'], { env: platformEnvironment('win32') });
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^.*WSL.*\n$/);
});
