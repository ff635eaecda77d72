import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CENSUS } from '../../../src/demo/census.js';
import { buildCensusHome } from '../../../src/demo/home.js';
import { describeTree, makeHome, serve, tempFolder } from '../../support/fixtures.js';
import { childrenOf, isAlive, storeFilesHeld } from '../../support/processes.js';

test('the field census, scraped over HTTP', async () => {
  const home = makeHome({});
  buildCensusHome(home.root);
  home.add('hole', { store: { ...CENSUS.default, layout: 'filtered', trigramDocuments: 164 } });
  const metrics = await (await home.serve()).scrape();

  for (const profile of ['default', 'hole']) {
    expect(metrics.get('messages', { profile })).toBe(58_471);
    expect(metrics.get('compacted_messages', { profile })).toBe(87);
    expect(metrics.get('content_messages', { profile })).toBe(10_872);
    expect(metrics.get('fts_documents', { profile, index: 'trigram' })).toBe(164);
    expect(metrics.get('trigram_coverage_ratio', { profile })).toBeCloseTo(0.0151, 4);
  }
  expect(metrics.by('profile', 'fts_completeness_ratio', { index: 'trigram' })).toMatchObject({
    default: 1,
    hole: 164 / 25_451,
  });
  expect(metrics.get('memory_characters', { profile: 'elm', file: 'user' })).toBe(1353);
  expect(metrics.get('memory_limit_characters', { profile: 'elm', file: 'user' })).toBe(1375);
  expect(metrics.get('commits_behind')).toBe(872);
  expect(metrics.get('ignored_directories', { reason: 'decoy' })).toBe(1);
});

describe.each(['wal', 'delete'])('beside a writer, in %s mode', (journal) => {
  const figures = (metrics) => [metrics.get('messages'), metrics.get('compacted_messages')];

  test('an insert, a compaction and a prune each show in the next scrape', async () => {
    const home = makeHome({ default: { store: { messages: 10_000, journal } } });
    const [server, writer] = [await home.serve(), await home.writer()];
    expect(figures(await server.scrape())).toEqual([10_000, 0]);
    await writer.append(8);
    expect(figures(await server.scrape())).toEqual([10_008, 0]);
    await writer.compact(3000);
    expect(figures(await server.scrape())).toEqual([10_008, 3000]);
    await writer.prune(8000);
    expect(figures(await server.scrape())).toEqual([2008, 2008]);
  });

  test('on an interval, they show after the next sample and not before', async () => {
    const home = makeHome({ default: { store: { messages: 100, journal } } });
    const [hourly, brisk] = [
      await home.serve(['--sample.interval', '1h']),
      await home.serve(['--sample.interval', '200ms']),
    ];
    await expect.poll(async () => (await fetch(`${hourly.url}/-/ready`)).status).toBe(200);

    const writer = await home.writer();
    await writer.append(8);
    await writer.compact(5);
    await writer.prune(10);
    await expect.poll(async () => figures(await brisk.scrape())).toEqual([98, 5]);
    expect(figures(await hourly.scrape())).toEqual([100, 0]);
    expect((await hourly.scrape()).get('collector_interval_seconds', { collector: 'store' })).toBe(3600);
  });
});

test('sampling an idle home changes nothing in it, and holds nothing open', async () => {
  const home = makeHome({
    default: { store: { messages: 500 } },
    ada: { store: { messages: 500, journal: 'delete' } },
  });
  const before = describeTree(home.root);
  const server = await home.serve(['--collector.integrity']);
  await expect.poll(async () => (await server.scrape()).all('store_integrity_ok').length).toBe(4);

  expect((await server.scrape()).failures).toEqual([]);
  expect(storeFilesHeld(server.pid)).toEqual([]);
  expect(describeTree(home.root)).toEqual(before);
});

test('profiles come and go without a restart', async () => {
  const home = makeHome();
  const server = await home.serve();
  home.add('ada', { store: { messages: 7 } });
  expect((await server.scrape()).by('profile', 'messages')).toEqual({ default: 100, ada: 7 });
  fs.rmSync(home.path('ada'), { recursive: true });
  expect((await server.scrape()).text).not.toContain('"ada"');
});

test('the routes', async () => {
  const server = await makeHome().serve(['--web.telemetry-path', '/m:x']);
  const get = (path, headers) => fetch(server.url + path, { headers });
  const statuses = async (...paths) => (await Promise.all(paths.map((path) => get(path)))).map(({ status }) => status);

  expect(await statuses('/-/healthy', '/-/ready', '/', '/m:x', '/metrics')).toEqual([200, 200, 200, 200, 404]);
  expect(
    await statuses('/m:x?collect[]=nope', '/m:x?exclude[]=upstream', '/m:x?collect[]=store&exclude[]=files'),
  ).toEqual([400, 400, 400]);

  const statusOf = async (method) => (await fetch(`${server.url}/m:x`, { method })).status;
  expect([await statusOf('HEAD'), await statusOf('POST'), ...(await statuses('/%zz', '//'))]).toEqual([
    200, 404, 404, 404,
  ]);

  const [zipped, plain] = [await get('/m:x'), await get('/m:x', { 'accept-encoding': 'gzip;q=0' })];
  expect([zipped, plain].map(({ headers }) => headers.get('content-encoding'))).toEqual(['gzip', null]);
  expect(plain.headers.get('content-type')).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect(await zipped.text()).toContain('hermes_fleet_messages{profile="default"} 100\n');
});

test('collect[] and exclude[] choose collectors', async () => {
  const server = await makeHome().serve();
  const chosen = await server.scrape('?collect[]=files&collect%5B%5D=memory');
  expect(Object.keys(chosen.by('collector', 'collector_success'))).toEqual(['discovery', 'files', 'memory']);
  const rest = await server.scrape('?exclude[]=store');
  expect([rest.get('messages'), rest.get('store_wal_size_bytes')]).toEqual([undefined, 0]);
});

test.each(['SIGTERM', 'SIGINT'])('%s stops it cleanly, and leaves no child', async (signal) => {
  const server = await makeHome().serve();
  await server.scrape();
  const children = childrenOf(server.pid);
  const { code, stderr } = await server.stop(signal);

  expect(children).not.toEqual([]);
  expect(children.filter(isAlive)).toEqual([]);
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /^time=\S+ level=info msg="Started hermes-fleet-exporter" version=\S+ home=\S+ collectors=store,\S+ url=\S+ page=\S+\n$/,
  );
});

test.each(['SIGINT', 'SIGKILL'])(
  '--demo runs every collector, keeps moving, and removes its folder on %s',
  async (signal) => {
    const TMPDIR = tempFolder();
    const server = await serve(['--demo'], { env: { TMPDIR } });
    await server.printed(/Demo fleet at http:/);
    const first = await server.scrape();
    expect(first.get('store_wal_size_bytes', { profile: 'alder' })).toBe(67_108_864);
    await expect
      .poll(async () => (await server.scrape()).get('messages', { profile: 'oak' }))
      .toBeGreaterThan(first.get('messages', { profile: 'oak' }));
    await expect.poll(async () => (await server.scrape()).all('store_integrity_ok').length).toBe(30);
    expect((await server.scrape()).failures).toEqual([]);

    await server.stop(signal);
    await expect.poll(() => fs.readdirSync(TMPDIR)).toEqual([]);
  },
);
