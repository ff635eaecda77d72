import fs from 'node:fs';
import { expect, test } from 'vitest';
import { addDeliveries } from '../../../src/demo/gateways.js';
import { processStat } from '../../../src/platform/linux/proc.js';
import { background, makeHome, now, only } from '../../support/fixtures.js';
import { heartbeat, HOUR, platforms, state } from '../../support/gateways.js';

/** What needs real processes. The readings of each file are in test/unit/gateway.test.js. */

test('a zombie is down, and so is a bare pid that was handed out again', async () => {
  const parent = background(['sh', '-c', 'sleep 0.1 & echo $!; exec sleep 300']);
  const zombie = Number((await parent.printed(/\d+\n/))[0]);
  await expect.poll(() => processStat(zombie).state).toBe('Z');
  const home = makeHome({
    default: { 'gateway.pid': String(parent.pid) },
    zombie: { 'SOUL.md': '', ...state(zombie) },
  });
  fs.utimesSync(`${home.root}/gateway.pid`, 1e9, 1e9);
  expect((await home.once(only('gateway'))).by('profile', 'gateway_up')).toEqual({ default: 0, zombie: 0 });
});

test("a multiplexer's profiles live and die with it, whatever its last heartbeat says", async () => {
  const gateway = background(['sleep', '300']);
  const hostFiles = (telegram) => ({
    ...state(gateway.pid, { served_profiles: ['host', 'default'], ...platforms({ 'default:telegram': telegram }) }),
    ...heartbeat(gateway.pid, 0),
  });
  const home = makeHome({ host: { 'SOUL.md': '', ...hostFiles('connected') }, apart: { 'SOUL.md': '' } });
  const server = await home.serve(only('gateway'));
  const scrape = async (name) => (await server.scrape()).by('profile', name);
  expect(await scrape('gateway_up')).toEqual({ default: 1, host: 1 });
  expect(await scrape('gateway_platform_up')).toEqual({ default: 1 });

  home.add('host', hostFiles('fatal'));
  expect(await scrape('gateway_platform_up')).toEqual({ default: 0 });

  await gateway.stop('SIGKILL');
  for (let round = 0; round < 3; round++) expect(await scrape('gateway_up')).toEqual({ default: 0, host: 0 });
});

test("the ledger is counted by state, and Hermes's own sources keep their names", async () => {
  const store = { messages: 2 };
  const home = makeHome({ default: { store }, well: { store }, none: { store }, odd: { store } });
  const counts = { pending: 1, attempting: 2, delivered: 3, failed: 4, abandoned: 5 };
  const ages = { failed: 3 * HOUR, abandoned: 2 * HOUR };
  const replies = Object.entries(counts).flatMap(([name, count]) => Array(count).fill([name, ages[name] ?? 0]));
  addDeliveries(home.store(), [...replies, ['hunter2', 0]], 'hunter2');
  addDeliveries(home.store('well'), [['delivered', 0]]);
  home.sql('odd', 'CREATE TABLE delivery_obligations (id)');
  const sources = ['local', 'whatsapp_cloud', 'teams', 'google_chat', 'irc', 'oneshot'];
  const rows = [...sources, 'hunter2'].map((source) => `('${source}', '${source}', 1)`);
  home.sql('default', `INSERT INTO sessions (id, source, started_at) VALUES ${rows}`);

  const metrics = await home.once(only('store'));

  expect(metrics.failures).toEqual([]);
  expect(metrics.by('state', 'gateway_deliveries', { profile: 'default' })).toEqual(counts);
  expect(metrics.by('profile', 'gateway_deliveries', { state: 'failed' })).toEqual({ default: 4, well: 0 });
  expect(metrics.by('profile', 'gateway_delivery_failure_timestamp_seconds')).toEqual({
    default: expect.closeTo(now() - 2 * HOUR, -3),
  });
  expect(metrics.by('source', 'sessions', { profile: 'default' })).toMatchObject(
    Object.fromEntries([...sources, 'other'].map((source) => [source, 1])),
  );
  expect(metrics.text).not.toContain('hunter2');
});
