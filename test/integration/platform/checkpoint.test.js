import fs from 'node:fs';
import { expect, test } from 'vitest';
import { inspect, statDatabase } from '../../../src/sqlite/inspect.js';
import { damagePage, describeTree, makeHome, only } from '../../support/fixtures.js';

const PAGE = 4096;
/** Leaves a table's page as it was, so that the store holds a frame of the WAL with no checkpoint. */
const TAKE_AND_RELEASE = 'PRAGMA secure_delete = ON; INSERT INTO leases VALUES (1); DELETE FROM leases';

/** A run of Hermes that exits without closing its store. */
async function runAndLeave(home, profile, sql = '') {
  const writer = await home.writer(profile);
  await writer.append(200);
  await writer.exec(sql);
  await writer.kill();
}

/** What a checkpoint leaves when it dies: it copies the newest frame of each page, from the lowest page up. */
function copyHalfOfWal(store) {
  const [wal, newest] = [fs.readFileSync(`${store}-wal`), new Map()];
  for (let offset = 32; offset < wal.length; offset += 24 + PAGE) newest.set(wal.readUInt32BE(offset), offset + 24);
  const descriptor = fs.openSync(store, 'r+');
  for (const [page, offset] of [...newest].sort(([a], [b]) => a - b).slice(0, newest.size / 2)) {
    fs.writeSync(descriptor, wal, offset, PAGE, (page - 1) * PAGE);
  }
  fs.closeSync(descriptor);
}

test('a WAL that was left behind and opened again is no stopped checkpoint, unless one did stop', async () => {
  const firstRuns = {
    plain: (home) => runAndLeave(home, 'plain'),
    lease(home) {
      home.sql('lease', `CREATE TABLE leases (id); ${TAKE_AND_RELEASE}`);
      return runAndLeave(home, 'lease', TAKE_AND_RELEASE);
    },
    checkpointed: (home) => runAndLeave(home, 'checkpointed', 'PRAGMA wal_checkpoint(PASSIVE)'),
    damaged(home) {
      home.sql('damaged', 'CREATE TABLE unused (id)');
      damagePage(home.store('damaged'), 'unused');
      return runAndLeave(home, 'damaged');
    },
    async stopped(home) {
      await runAndLeave(home, 'stopped');
      copyHalfOfWal(home.store('stopped'));
    },
  };
  const names = Object.keys(firstRuns);
  const home = makeHome(Object.fromEntries(names.map((name) => [name, { store: { messages: 100 } }])));
  await Promise.all(names.map((name) => firstRuns[name](home).then(() => runAndLeave(home, name))));
  for (const name of names) {
    const { attemptedFrames, checkpointedFrames } = inspect(statDatabase(home.store(name))).walIndex;
    expect([attemptedFrames > 0, checkpointedFrames], name).toEqual([true, 0]);
  }

  const before = describeTree(home.root);
  const metrics = await home.once(only('store', 'pages', 'integrity'));
  expect(metrics.by('profile', 'messages')).toEqual(Object.fromEntries(names.map((name) => [name, 500])));
  expect(metrics.by('profile', 'store_integrity_ok', { part: 'data' })).toEqual({
    plain: 1,
    lease: 1,
    checkpointed: 1,
    damaged: 0,
  });
  expect(metrics.failures.filter((failure) => !failure.includes('damaged'))).toEqual([
    'integrity/stopped: busy',
    'pages/stopped: busy',
  ]);
  expect(describeTree(home.root)).toEqual(before);
});
