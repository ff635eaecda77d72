import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sum } from '../../../src/system/values.js';
import { damagePage, makeHome, now, only, tempFolder } from '../../support/fixtures.js';

test('a store that was there and is gone is missing, and a profile that never had one is not', async () => {
  const soul = { 'SOUL.md': '' };
  const home = makeHome({
    default: { store: { messages: 5 } },
    moved: { store: { messages: 5 } },
    backup: { 'state.db.aside': 'x' },
    sidecar: { 'state.db-wal': '', ...soul },
    served: { 'gateway_state.json': {}, ...soul },
    fresh: soul,
  });
  const server = await home.serve(only('files'));
  const fromDisk = { default: 0, backup: 1, sidecar: 1, served: 1 };
  expect((await server.scrape()).by('profile', 'store_missing')).toEqual({ ...fromDisk, moved: 0 });
  fs.renameSync(home.store('moved'), `${tempFolder()}/state.db`);
  expect((await server.scrape()).by('profile', 'store_missing')).toEqual({ ...fromDisk, moved: 1 });
});

test('a quarantine dates from the time in its name, or else from the file', async () => {
  const store = { messages: 5 };
  const home = makeHome({
    default: { store, 'state.db.zeroed-20260301-101500-77.bak': '', 'state.db.zeroed-20260102-000000-9-1.bak': '' },
    unnamed: { store, 'state.db.zeroed-unknown-77.bak': '' },
    updated: { store, 'state.db.pre-update-emergency-20260301-101500.bak': '' },
  });
  const metrics = await home.once(only('files'), { env: { TZ: 'UTC' } });
  expect(metrics.by('profile', 'store_quarantine_timestamp_seconds')).toEqual({
    default: Date.parse('2026-03-01T10:15:00Z') / 1000,
    unnamed: expect.closeTo(now(), -3),
  });
});

test('a store restored with cp -p is counted again, even where its totals are the same', async () => {
  const home = makeHome({
    default: { store: { messages: 10_000, tool: 6000 } },
    backup: { store: { messages: 10_000, tool: 6000 } },
  });
  home.sql('backup', "UPDATE messages SET role = 'system' WHERE role = 'user' AND id BETWEEN 3000 AND 4000");
  const server = await home.serve(only('store'));
  const system = async (profile) => (await server.scrape()).get('role_messages', { profile, role: 'system' });
  expect(await system('backup')).toBeGreaterThan(await system('default'));
  execFileSync('cp', ['-p', home.store('backup'), home.store()]);
  expect(await system('default')).toBe(await system('backup'));
});

test('pages and integrity follow a repair and a VACUUM at once, and parts never exceed the file', async () => {
  const home = makeHome({ default: { store: { messages: 4000 } } });
  const sound = fs.readFileSync(home.store());
  damagePage(home.store(), 'sessions');
  const server = await home.serve(only('files', 'pages', 'integrity'));
  const verdict = async () => {
    const metrics = await server.scrape();
    return [metrics.get('store_integrity_ok', { part: 'data' }), metrics.failures];
  };
  await expect.poll(async () => (await verdict())[0]).toBe(0);
  fs.writeFileSync(home.store(), sound);
  await expect.poll(verdict).toEqual([1, []]);

  const share = async () => {
    const metrics = await server.scrape();
    return sum(metrics.all('store_part_bytes').map(({ value }) => value)) / metrics.get('store_size_bytes');
  };
  await expect.poll(share).toBeGreaterThan(0.5);
  home.sql('default', 'DELETE FROM messages WHERE id > 100; VACUUM');
  expect(await share()).toBeLessThanOrEqual(1);
  await expect.poll(share).toBeGreaterThan(0.5);
});

test("a profile's own pause file holds its figures alone", async () => {
  const home = makeHome({ default: { store: { messages: 10 } }, ada: { store: { messages: 20 } } });
  const server = await home.serve(only('store'));
  await server.scrape();
  home.add('default', { '.exporter-pause.ada': '' });
  for (const profile of ['default', 'ada']) await (await home.writer(profile)).append(4);

  const metrics = await server.scrape();
  expect([metrics.by('profile', 'messages'), metrics.failures]).toEqual([{ default: 14, ada: 20 }, []]);
  expect([metrics.get('paused'), metrics.by('profile', 'profile_paused')]).toEqual([0, { default: 0, ada: 1 }]);
  expect(metrics.by('profile', 'pause_timestamp_seconds')).toEqual({ ada: expect.closeTo(now(), -3) });
  fs.rmSync(`${home.root}/.exporter-pause.ada`);
  expect((await server.scrape()).by('profile', 'messages')).toEqual({ default: 14, ada: 24 });
  expect(server.stderr.match(/Paused|No longer paused/g)).toEqual(['Paused', 'No longer paused']);
});
