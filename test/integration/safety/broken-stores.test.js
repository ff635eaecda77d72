import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { buildStore } from '../../../src/demo/store.js';
import { damagePage, describeTree, makeHome, only } from '../../support/fixtures.js';

const SPILL =
  "PRAGMA cache_size = 5; BEGIN IMMEDIATE; DELETE FROM messages; INSERT INTO state_meta VALUES ('big', randomblob(1e6))";

async function killWriter(home, sql = '') {
  const writer = await home.writer('bad');
  await writer.append(4);
  await writer.exec(sql);
  await writer.kill();
}

const replaceWith = (make) => (home, store) => (fs.rmSync(store), make(store));

/** Each is [what is done to the store, the reason or the true count, its journal mode]. */
const DAMAGE = {
  'an empty store beside a WAL': [async (home, store) => (await killWriter(home), fs.truncateSync(store, 0)), 'empty'],
  'a text file': [(home, store) => fs.writeFileSync(store, 'no database\n'.repeat(100)), 'not_sqlite'],
  'a FIFO': [replaceWith((store) => execFileSync('mkfifo', [store])), 'not_sqlite'],
  'a folder': [replaceWith((store) => fs.mkdirSync(store)), 'not_sqlite'],
  'a dangling link': [replaceWith((store) => fs.symlinkSync('/no/such/store', store)), 'missing'],
  'a header alone': [(home, store) => fs.truncateSync(store, 200), 'corrupt'],
  'a truncated store': [(home, store) => fs.truncateSync(store, 8 * 4096), 'corrupt'],
  'a damaged page': [(home, store) => damagePage(store, 'messages'), 'corrupt'],
  'a malformed schema': [
    (home) =>
      home.sql(
        'bad',
        "PRAGMA writable_schema = ON; INSERT INTO sqlite_master SELECT * FROM sqlite_master WHERE name = 'sessions'",
      ),
    'corrupt',
  ],
  "someone else's database": [(home) => home.sql('bad', 'DROP TABLE messages'), 'invalid'],
  'a hot journal': [(home) => killWriter(home, SPILL), 'needs_recovery', 'delete'],
  'WAL frames with no -shm': [
    async (home, store) => (await killWriter(home), fs.rmSync(`${store}-shm`)),
    'needs_recovery',
  ],
  'a FIFO for a WAL': [(home, store) => execFileSync('mkfifo', [`${store}-wal`]), 'invalid'],
  'a writer killed in mid-transaction': [(home) => killWriter(home, SPILL), 504],
  'a journal that was never armed': [
    (home) => killWriter(home, 'BEGIN IMMEDIATE; DELETE FROM schema_version'),
    504,
    'delete',
  ],
  'a junk WAL': [(home, store) => fs.writeFileSync(`${store}-wal`, 'junk'.repeat(5000)), 500],
  'a junk -shm': [
    async (home, store) => (await killWriter(home), fs.writeFileSync(`${store}-shm`, 'junk'.repeat(8192))),
    504,
  ],
  'an empty WAL': [(home, store) => fs.writeFileSync(`${store}-wal`, ''), 500],
};

test.each(Object.entries(DAMAGE))(
  '%s gives true figures or a reason, is left as it was, and recovers',
  async (_what, [damage, expected, journal]) => {
    const home = makeHome({
      default: { store: { messages: 100 } },
      bad: { store: { messages: 500, journal }, 'SOUL.md': '' },
    });
    const store = home.store('bad');
    const server = await home.serve(['--no-collector.pages']);
    const series = (metrics) =>
      metrics.series.filter(({ labels }) => labels.profile === 'default' || labels.collector === 'memory').length;
    await expect.poll(async () => (await server.scrape()).all('store_integrity_ok', { part: 'data' }).length).toBe(2);
    await expect.poll(async () => (await server.scrape()).all('home_part_bytes', { part: 'store' }).length).toBe(2);
    await expect.poll(async () => (await server.scrape()).all('skills').length).toBe(2);
    const healthySeries = series(await server.scrape());

    await damage(home, store);
    const before = describeTree(home.root);
    await home.once(['--collector.pages', '--collector.integrity']);
    await server.scrape();
    const metrics = await server.scrape();
    const hasFailed = typeof expected === 'string';

    expect([metrics.reason('store', 'bad'), metrics.get('messages', { profile: 'bad' })]).toEqual(
      hasFailed ? [expected, undefined] : [undefined, expected],
    );
    expect(metrics.get('collector_success', { collector: 'store', profile: 'bad' })).toBe(hasFailed ? 0 : 1);
    expect(series(metrics)).toBe(healthySeries);
    expect(describeTree(home.root)).toEqual(before);
    expect(server.stderr.match(/is failing" collector=store/g) ?? []).toHaveLength(hasFailed ? 1 : 0);

    for (const suffix of ['', '-wal', '-shm', '-journal']) fs.rmSync(store + suffix, { recursive: true, force: true });
    buildStore(store, { messages: 42 });
    const mended = await server.scrape();
    // If `days` has met the damage in the background, it may wait 5 minutes to try again.
    const failures = mended.failures.filter((failure) => !failure.startsWith('days/'));
    expect([mended.get('messages', { profile: 'bad' }), failures]).toEqual([42, []]);
  },
);

test('a journal with a live writer is busy: the last good figures stand, and nothing uncommitted is seen', async () => {
  const home = makeHome({ default: { store: { messages: 500, journal: 'delete' } } });
  const [server, writer] = [await home.serve(only('store', 'usage', 'answers')), await home.writer()];
  await server.scrape();
  await writer.exec(SPILL);
  const [held, fresh] = [await server.scrape(), await home.once()];
  expect([held.get('messages'), held.failures, fresh.get('messages'), fresh.failures]).toEqual([
    500,
    [],
    undefined,
    ['answers', 'days', 'store', 'usage'].map((collector) => `${collector}/default: busy`),
  ]);
  await writer.exec('COMMIT');
  expect((await server.scrape()).get('messages')).toBe(0);
});

test('an index with a tokenizer that only Hermes has is counted, and is not called corrupt', async () => {
  const home = makeHome();
  home.sql(
    'default',
    "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(sql, '''trigram''', '''cjk_unicode61''') WHERE name = 'messages_fts_trigram'",
  );
  const metrics = await home.once(['--collector.integrity']);
  expect([metrics.get('fts_documents', { index: 'trigram' }), metrics.by('part', 'store_integrity_ok')]).toEqual([
    50,
    { data: 1, fts: 1 },
  ]);
});
