import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { CENSUS } from '../../../src/demo/census.js';
import { configText, cronJob, gatewayState, memoryText, skillText } from '../../../src/demo/home.js';
import { damageSearchIndex, DEAD_PID } from '../../../src/demo/troubles.js';
import { Writer } from '../../../src/demo/writer.js';
import { background, damagePage, makeHome, now, only, REBUILD_TRIGRAM } from '../../support/fixtures.js';
import { makeClones } from '../../support/git.js';
import { needPrograms } from '../../support/needs.js';
import { storeFilesHeld } from '../../support/processes.js';
import { firingAfter } from '../../support/replay.js';

/** Public failures of real fleets, rebuilt on disk. Numbers are issues and pull requests of NousResearch/hermes-agent. */

const MIB = 1024 * 1024;
const store = { messages: 400 };
const HOLE_PAGES = ['page HermesSearchIndexIncomplete default', 'page HermesTrigramCoverageLow default missing_rows'];
const steadyFor70Minutes = async (home, flags) => firingAfter([[await home.once(flags), 70]]);
const single = (files) => makeHome({ default: { store, ...files } });

beforeEach((context) => needPrograms(context, 'promtool'));

test('#72716: 239 documents, with no marker and every trigger in place', async () => {
  expect(await steadyFor70Minutes(single({ store: { messages: 24_000, trigramDocuments: 239 } }))).toEqual(HOLE_PAGES);
});

test.each([
  ['by design', 'interactive', ['page HermesTrigramCoverageLow default by_design']],
  ['by a dead index', 'filtered', HOLE_PAGES],
])('2,941 messages added and none indexed, %s', async (_why, layout, expected) => {
  const home = single({
    store: { ...CENSUS.default, messages: 55_530, tool: 31_550, content: 9401, layout, trigramDocuments: 164 },
  });
  if (layout === 'filtered')
    home.sql(
      'default',
      'DROP TRIGGER messages_fts_trigram_insert; CREATE TRIGGER messages_fts_trigram_insert AFTER INSERT ON messages BEGIN SELECT 1; END',
    );
  await (await home.writer()).append(2941, { source: 'cron' });
  const metrics = await home.once();
  expect([metrics.get('messages'), metrics.get('trigram_coverage_ratio')]).toEqual([58_471, 164 / 10_872]);
  expect(firingAfter([[metrics, 40]])).toEqual(expected);
});

test('a merge shrinks the blocks, and moves no gauge of coverage', async () => {
  const home = single();
  const writer = await home.writer();
  for (let segment = 0; segment < 12; segment++) await writer.append(2);
  const sample = async (sql) => {
    await writer.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
    const metrics = await home.once(['--collector.pages']);
    return {
      blocks: metrics.get('fts_blocks', { index: 'trigram' }),
      coverage: metrics.series.filter(({ name }) => /documents|coverage|completeness/.test(name)),
    };
  };
  const [before, after] = [
    await sample(''),
    await sample("INSERT INTO messages_fts_trigram (messages_fts_trigram) VALUES ('optimize')"),
  ];
  expect(after.blocks).toBeLessThan(before.blocks);
  expect(after.coverage).toEqual(before.coverage);
});

test('a rebuild that changes nothing resolves nothing, even under a live writer', async () => {
  const home = single({ store: { messages: 3000, trigramDocuments: 100 } });
  const [server, writer] = [await home.serve(), await home.writer()];
  const phases = [[await server.scrape(), 40]];
  await writer.exec(
    "INSERT INTO state_meta VALUES ('fts_rebuild_high_water', '3000'), ('fts_rebuild_progress', '200')",
  );
  for (let step = 0; step < 8; step++) {
    await writer.append(40);
    phases.push([await server.scrape(), 5]);
  }
  expect(firingAfter(phases)).toEqual(HOLE_PAGES);
  await writer.exec(REBUILD_TRIGRAM);
  expect(firingAfter([...phases, [await server.scrape(), 2]])).toEqual([]);
});

test('a WAL at exactly 64 MiB', async () => {
  const home = single();
  await (await home.writer()).pinWal();
  expect(await steadyFor70Minutes(home)).toEqual(['page HermesWalPinned default']);
});

test('#35201: a long reader pages before the size shows it', async () => {
  const home = single();
  const [writer, reader] = [await home.writer(), await home.writer()];
  await reader.holdRead();
  await writer.churn(17 * MIB);
  expect(await steadyFor70Minutes(home)).toEqual(['page HermesWalCheckpointStalled default']);
});

test('#72156: a 3 GB WAL left after VACUUM', async () => {
  const home = single();
  await (await home.writer()).exec('VACUUM; PRAGMA wal_checkpoint(PASSIVE)');
  fs.truncateSync(`${home.store()}-wal`, 3e9);
  expect(firingAfter([[await home.once(), 20]])).toEqual(['page HermesWalOversized default']);
});

test('#96976: a large WAL, fully checkpointed, is not stalled', async () => {
  const home = single();
  await (
    await home.writer()
  ).exec("INSERT INTO state_meta VALUES ('big', zeroblob(30e6)); PRAGMA wal_checkpoint(PASSIVE)");
  const metrics = await home.once();
  expect(metrics.get('store_wal_frames')).toBeGreaterThan(7000);
  expect(firingAfter([[metrics, 70]])).toEqual([]);
});

test('#106393: a stale index behind a resident process, which is never the exporter', async () => {
  const home = single();
  home.sql(
    'default',
    `INSERT INTO state_meta VALUES ('fts_stale', '1'), ('fts_rebuild_deferral', '{"attempts": 292}')`,
  );
  const server = await home.serve(['--no-collector.pages']);
  const metrics = await server.scrape();
  expect(metrics.get('fts_rebuild_deferrals')).toBe(292);
  expect(storeFilesHeld(server.pid)).toEqual([]);
  expect(firingAfter([[metrics, 20]])).toEqual(Array(2).fill('page HermesSearchIndexStale default'));
});

test('#109966, #110173: a gateway holds a deleted WAL', async () => {
  const home = makeHome({ default: { store }, other: { store } });
  await (await home.writer()).append(1);
  for (const suffix of ['-wal', '-shm']) fs.rmSync(home.store() + suffix);
  const metrics = await home.once();
  expect(metrics.by('profile', 'store_deleted_wal_holders')).toEqual({ default: 1, other: 0 });
  expect(firingAfter([[metrics, 10]])).toEqual(['page HermesDeletedWalHeld default']);
});

test('#89293: sync triggers gone', async () => {
  const home = single();
  home.sql('default', 'DROP TRIGGER messages_fts_insert');
  expect(await steadyFor70Minutes(home)).toEqual(['page HermesSearchIndexStale default']);
});

test('#45383: b-tree damage', async () => {
  const home = makeHome({ default: { store }, hidden: { store } });
  damagePage(home.store(), 'messages');
  damagePage(home.store('hidden'), 'sqlite_sequence');
  expect(await steadyFor70Minutes(home, ['--collector.integrity'])).toEqual([
    'page HermesStoreDamaged default',
    'page HermesStoreDamaged hidden',
    'page HermesStoreUnreadable default',
  ]);
});

test('#86027: an index that this SQLite calls malformed only warns', async () => {
  const home = single({ store: { ...store, layout: 'inline' } });
  const writer = new Writer(home.store());
  damageSearchIndex(writer);
  writer.close();
  expect(await steadyFor70Minutes(home, ['--collector.integrity'])).toEqual([
    'warning HermesSearchIndexMalformed default',
  ]);
});

test('#96591: a malformed store is logged once', async () => {
  const home = single();
  damagePage(home.store(), 'messages');
  const server = await home.serve([...only('store'), '--log.level', 'debug']);
  for (let scrape = 0; scrape < 50; scrape++)
    expect((await server.scrape()).failures).toEqual(['store/default: corrupt']);
  expect(server.stderr.match(/corrupt/g)).toHaveLength(1);
});

test('#22478: 10.7 GB in 99 days warns of size and growth', async () => {
  const home = single();
  const sampleAt = (bytes) => (fs.truncateSync(home.store(), bytes), home.once());
  const phases = [
    [await sampleAt(10.376e9), 2 * 24 * 60],
    [await sampleAt(10.7e9), 26 * 60],
  ];
  expect(firingAfter(phases, { step: 60 })).toEqual([
    'warning HermesStoreGrowingFast default',
    'warning critical HermesStoreLarge default',
  ]);
});

test('#42405: MEMORY.md at 2,113 of 2,200', async () => {
  expect(await steadyFor70Minutes(single({ 'memories/MEMORY.md': memoryText(2113) }))).toEqual([
    'warning HermesMemoryNearlyFull default',
  ]);
});

test('"162% of budget": each file stands against its own limit', async () => {
  const metrics = await single({ 'memories/MEMORY.md': memoryText(1980), 'memories/USER.md': memoryText(1100) }).once();
  expect(metrics.by('file', 'memory_used_percent')).toEqual({ memory: 90, user: 80 });
  expect(firingAfter([[metrics, 20]])).toEqual([]);
});

test("#80157, #84591: no count by git stands in a shallow clone, and the compare API's does", async () => {
  const home = single();
  makeClones(home, { behind: 7, shallow: true, version: '0.17.0' });
  for (const behind of [20_356, 1]) {
    home.add('default', { '.update_check': { ts: now(), behind, ver: '0.17.0' } });
    const metrics = await home.once();
    expect([metrics.get('commits_behind'), metrics.get('update_available')]).toEqual([undefined, 1]);
  }
  home.add('default', {
    'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.20.3"',
    '.update_check': { ts: now(), behind: 123, ver: '0.20.3' },
  });
  const metrics = await home.once();
  expect(metrics.get('commits_behind')).toBe(123);
  expect(firingAfter([[metrics, 20]])).toEqual(['warning HermesVersionDrift']);
});

test('#32612: the ticker dead for 15 hours under a live gateway', async () => {
  const home = single({
    'gateway_state.json': gatewayState(process.pid),
    'cron/ticker_heartbeat': String(now() - 15 * 3600),
  });
  expect(await steadyFor70Minutes(home)).toEqual(['page HermesCronTickerStale default']);
});

test('#83993: status ok, with a delivery error', async () => {
  const home = single({ 'cron/jobs.json': { jobs: [cronJob('a', { last_delivery_error: 'chat not found' })] } });
  expect(await steadyFor70Minutes(home)).toEqual(['warning HermesCronDeliveryFailed default']);
});

test('7 of 16 jobs name archived skills, and report ok', async () => {
  const jobs = Array.from({ length: 16 }, (_, job) => cronJob(`job${job}`, { skills: [job < 7 ? 'old' : 'live'] }));
  const home = single({
    'cron/jobs.json': { jobs },
    'skills/.archive/old/SKILL.md': skillText('old'),
    'skills/ops/live/SKILL.md': skillText('live'),
  });
  expect(await steadyFor70Minutes(home)).toEqual(Array(7).fill('warning critical HermesCronSkillMissing default'));
});

test('a profile still selects a retired model', async () => {
  const home = makeHome({
    default: { store, 'config.yaml': configText() },
    ada: { 'config.yaml': configText({ model: 'acme/old-1' }) },
  });
  expect(await steadyFor70Minutes(home, ['--retired-models', 'old-1'])).toEqual([
    'warning HermesRetiredModelInUse ada',
  ]);
});

test('the 0-byte decoy is not the default profile', async () => {
  const metrics = await single({ 'profiles/default/state.db': '' }).once();
  expect(metrics.by('profile', 'messages')).toEqual({ default: 400 });
  expect(firingAfter([[metrics, 20]])).toEqual([]);
});

test('"connected" with a dead pid is down, and "disconnected" under a multiplexer is up', async () => {
  const [own, multiplexer] = [background(['sleep', '300']), background(['sleep', '300'])];
  const home = makeHome({
    default: { store, 'gateway_state.json': gatewayState(multiplexer.pid, { served_profiles: ['default', 'served'] }) },
    served: {
      store,
      'gateway_state.json': gatewayState(DEAD_PID, { platforms: { telegram: { state: 'disconnected' } } }),
    },
    dies: { store, 'gateway_state.json': gatewayState(own.pid) },
  });
  const before = await home.once();
  await own.stop('SIGKILL');
  const after = await home.once();
  expect(after.by('profile', 'gateway_up')).toEqual({ default: 1, served: 1, dies: 0 });
  expect(
    firingAfter([
      [before, 5],
      [after, 15],
    ]),
  ).toEqual(['page HermesGatewayDown dies']);
});

test('an OpenClaw tree with no config and no database is abandoned', async () => {
  const home = single({ 'user/.openclaw/agents/main/notes.txt': '' });
  const metrics = await home.once([], { env: { HOME: `${home.root}/user` } });
  expect(metrics.by('state', 'openclaw_state')).toEqual({ abandoned: 1, configured: 0, running: 0 });
});
