import fs from 'node:fs';
import { expect, test } from 'vitest';
import { indexSql, TABLES_SQL } from '../../../src/demo/store.js';
import { makeHome, now, only, tempFolder } from '../../support/fixtures.js';

const insert = (columns, ...rows) =>
  `INSERT INTO messages (session_id, ${columns}) VALUES ${rows.map((row) => `('s', ${row})`)};`;

async function sampleAfter(sql, store = { messages: 0 }) {
  const home = makeHome({ default: { store } });
  home.sql('default', sql);
  const metrics = await home.once(only('store'));
  expect(metrics.failures).toEqual([]);
  return metrics;
}

test('with no messages, counts are 0, ratios are absent, and an index is complete', async () => {
  const metrics = await sampleAfter('');
  expect(metrics.by('role', 'role_messages')).toEqual({ user: 0, assistant: 0, tool: 0, system: 0, other: 0 });
  expect(metrics.by('index', 'fts_completeness_ratio')).toEqual({ unicode: 1, trigram: 1 });
  for (const name of ['compacted_ratio', 'trigram_coverage_ratio', 'oldest_message_timestamp_seconds'])
    expect(metrics.get(name)).toBeUndefined();
});

test('garbage timestamps are ignored', async () => {
  const times = [
    "'yesterday'",
    "x'00'",
    0,
    -5,
    946_684_799,
    1_700_000_000.5,
    1_750_000_000,
    now() + 2 * 86_400,
    1.7e12,
    '9e999',
  ];
  const metrics = await sampleAfter(insert('role, timestamp', ...times.map((time) => `'user', ${time}`)));
  expect([metrics.get('oldest_message_timestamp_seconds'), metrics.get('newest_message_timestamp_seconds')]).toEqual([
    1_700_000_000.5, 1_750_000_000,
  ]);
});

test('unknown roles and sources are `other`, NUL is content, and a NULL `active` is a row like any other', async () => {
  const metrics = await sampleAfter(`
    ${insert('role, content, active, timestamp', "'session_meta', 'x', NULL, 0", "'user', char(0) || 'x', 1, 0", "'user', NULL, 1, 0", "'tool', 'x', 1, 0")}
    DELETE FROM sessions;
    INSERT INTO sessions (id, source, started_at) VALUES ('a', 'my-bot', ${now()}), ('b', '__proto__', 'never'), ('c', 'cron', ${now() - 8 * 86_400})`);
  expect(metrics.by('role', 'role_messages')).toMatchObject({ user: 2, tool: 1, other: 1 });
  expect(metrics.get('content_messages')).toBe(2);
  expect(metrics.by('source', 'sessions')).toEqual({ other: 2, cron: 1 });
  expect(metrics.by('tier', 'aged_sessions')).toEqual({ active: 1, recent: 1, archive: 0, expired: 0 });
});

test('orphan documents hide no missing ones', async () => {
  const metrics = await sampleAfter('UPDATE messages_fts_docsize SET id = id + 5000 WHERE id <= 10', { messages: 100 });
  const unicode = (name) => metrics.get(name, { index: 'unicode' });
  expect(['fts_documents', 'fts_missing_documents', 'fts_completeness_ratio'].map(unicode)).toEqual([100, 10, 0.9]);
});

test('row ids may be sparse, negative or huge', async () => {
  const metrics = await sampleAfter(`
    WITH RECURSIVE n(i) AS (SELECT -3000 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
    INSERT INTO messages (id, session_id, role, content, timestamp) SELECT i * 3074457345618258 + 1, 's', 'user', 'x', 0 FROM n;
    ${insert('id, role, content, timestamp', "9223372036854775807, 'user', 'x', 0")}`);
  expect([
    metrics.get('content_messages'),
    metrics.get('trigram_coverage_ratio'),
    metrics.get('fts_missing_documents', { index: 'trigram' }),
  ]).toEqual([6002, 1, 0]);
});

test.each([
  ['spell numbers', 'i + 7', 'id'],
  ['are names', "'msg-' || i", 'rowid'],
])('ids that are text and %s', async (_how, id, key) => {
  const home = makeHome({ default: {} });
  home.sql(
    'default',
    `${TABLES_SQL.replace('id INTEGER PRIMARY KEY AUTOINCREMENT', 'id TEXT PRIMARY KEY')} ${indexSql('trigram', 'filtered', 0)}
    DROP TRIGGER messages_fts_trigram_insert;
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
    INSERT INTO messages (id, session_id, role, content, timestamp) SELECT ${id}, 's', iif(i % 2, 'user', 'tool'), 'words', 0 FROM n;
    INSERT INTO messages_fts_trigram (rowid, content) SELECT ${key}, content FROM messages WHERE role = 'user' AND rowid > 20`,
  );
  const metrics = await home.once(only('store'));
  expect(['fts_documents', 'fts_expected_documents', 'fts_missing_documents'].map((name) => metrics.get(name))).toEqual(
    [590, 600, 10],
  );
});

test.each([512, 65_536])('pages of %d bytes, with a live WAL', async (pageSize) => {
  const home = makeHome({ default: { store: { messages: 100, pageSize } } });
  await (await home.writer()).append(4);
  const metrics = await home.once();
  expect(metrics.get('messages')).toBe(104);
  expect(metrics.get('store_wal_frames')).toBe((metrics.get('store_wal_size_bytes') - 32) / (pageSize + 24));
});

test('a path with spaces, ?, #, % and other scripts', async () => {
  const home = makeHome(
    { default: { store: { messages: 5 } }, live: { store: { messages: 5 } } },
    `${tempFolder()}/my home?mode=rw#50%25 Дом 家`,
  );
  await (await home.writer('live')).append(1);
  expect((await home.once()).by('profile', 'messages')).toEqual({ default: 5, live: 6 });
});

test('features come from the schema, whatever version it claims', async () => {
  const metrics = await sampleAfter(
    'UPDATE schema_version SET version = 99; ALTER TABLE messages DROP COLUMN compacted; DROP TABLE state_meta',
    { messages: 10, layout: 'none' },
  );
  expect(metrics.all('store_info')[0].labels).toMatchObject({ journal_mode: 'wal', fts_layout: 'none' });
  expect(metrics.get('store_schema_version')).toBe(99);
  expect(metrics.text).not.toMatch(/^hermes_fleet_(compacted|trigram|fts_stale|maintenance)|index="trigram"/m);
});

test('backups count, and sidecars and locks do not', async () => {
  const files = {
    'state.db.corrupt.1.bak': 1,
    'state.db.malformed-backup-2': 20,
    'state.db.retired-wal-3/state.db': 300,
    'state-snapshots/a/state.db': 4000,
    'state.db.repair.lock': 7,
    'state.db.repair-attempts.json': 7,
  };
  const home = makeHome({
    default: {
      store: { messages: 1 },
      ...Object.fromEntries(Object.entries(files).map(([name, size]) => [name, 'x'.repeat(size)])),
    },
  });
  await (await home.writer()).append(1);
  expect((await home.once()).get('store_backup_bytes')).toBe(4321);
});

test("WAL gauges match SQLite's own, and a blocking reader shows in the next scrape", async () => {
  const home = makeHome();
  const [server, writer, reader] = [await home.serve(), await home.writer(), await home.writer()];
  const wal = async () => {
    const metrics = await server.scrape();
    return ['frames', 'checkpointed_frames', 'blocking_readers', 'generation'].map((name) =>
      metrics.get(`store_wal_${name}`),
    );
  };
  await writer.append(4);
  await reader.holdRead();
  const [held, , blockers, generation] = await wal();
  expect(blockers).toBe(0);

  await writer.append(4);
  await writer.exec('PRAGMA wal_checkpoint(PASSIVE)');
  const frames = (fs.statSync(`${home.store()}-wal`).size - 32) / 4120;
  expect(await wal()).toEqual([frames, held, 1, generation]);

  await reader.exec('ROLLBACK');
  expect(await wal()).toEqual([frames, held, 0, generation]);
  await writer.exec('PRAGMA wal_checkpoint(RESTART)');
  await writer.append(1);
  expect((await wal())[3]).toBe((generation + 1) % 2 ** 32);
});
