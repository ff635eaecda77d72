import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { ENDLESS_VIEW, makeHome, only, replaceTrigramView } from '../../support/fixtures.js';
import { childrenOf, filesHeldBy, isAlive, samplersOf } from '../../support/processes.js';

const store = { messages: 100 };
const FAST_ONLY = only('store', 'files', 'memory', 'config', 'cron', 'gateway', 'version');
const within = (seconds) => ({ 'X-Prometheus-Scrape-Timeout-Seconds': String(seconds) });

function stuckHome(...stuck) {
  const home = makeHome({
    ...Object.fromEntries(stuck.map((name) => [name, { store }])),
    default: { store },
    zed: { store },
  });
  for (const name of stuck) replaceTrigramView(home, name, ENDLESS_VIEW);
  return home;
}

async function childHolding(server, file) {
  const find = () => childrenOf(server.pid).find((pid) => filesHeldBy(pid).includes(file));
  await expect.poll(find).toBeDefined();
  return find();
}

test('a stuck store times out alone, is killed, and recovers once mended', async () => {
  const home = stuckHome('stuck');
  const server = await home.serve([...FAST_ONLY, '--sample.timeout', '3s']);
  const metrics = await server.scrape('', within(60));
  expect([metrics.failures, metrics.by('profile', 'messages')]).toEqual([
    ['store/stuck: timeout'],
    { default: 100, zed: 100 },
  ]);

  replaceTrigramView(home, 'stuck', 'SELECT id, content FROM messages');
  await expect.poll(async () => (await server.scrape()).get('messages', { profile: 'stuck' })).toBe(100);
  expect(server.stderr.match(/Collector \w+ \w+/g)).toEqual(['Collector is failing', 'Collector has recovered']);
});

test('a scrape answers by its deadline with what is ready, and twelve stuck stores do not starve the rest', async () => {
  const home = stuckHome(...Array.from({ length: 12 }, (_, position) => `stuck${position}`));
  // The stuck samples would outlast the test, so every answer here came from the scrape's own deadline.
  const server = await home.serve([...FAST_ONLY, '--sample.timeout', '1h']);
  await expect
    .poll(async () => (await server.scrape('', within(2))).by('profile', 'messages'))
    .toEqual({ default: 100, zed: 100 });
  await (await home.writer('zed')).append(4);
  await expect.poll(async () => (await server.scrape('', within(2))).get('messages', { profile: 'zed' })).toBe(104);
  expect((await server.scrape('', within(2))).all('memory_characters')).toHaveLength(28);
  expect(samplersOf(server.pid).filter(isAlive).length).toBeLessThanOrEqual(12);
});

test.each(['SIGKILL', 'SIGBUS'])('%s costs only the task that the child held', async (signal) => {
  const home = stuckHome('stuck');
  const server = await home.serve([...FAST_ONLY, '--sample.timeout', '1h']);
  const scrape = server.scrape('', within(120));
  process.kill(await childHolding(server, home.store('stuck')), signal);
  const metrics = await scrape;
  expect([metrics.failures, metrics.by('profile', 'messages')]).toEqual([
    ['store/stuck: crashed'],
    { default: 100, zed: 100 },
  ]);
  expect(server.stderr).toContain(signal);
});

test('children that are killed or frozen while idle are replaced', async () => {
  const server = await makeHome().serve([...FAST_ONLY, '--sample.timeout', '2s']);
  for (const signal of ['SIGKILL', 'SIGSTOP']) {
    await server.scrape();
    const victims = samplersOf(server.pid);
    for (const pid of victims) process.kill(pid, signal);
    await expect.poll(async () => [(await server.scrape()).failures, victims.filter(isAlive)]).toEqual([[], []]);
    expect((await server.scrape()).get('messages')).toBe(100);
  }
});

test('with the parent killed, no child outlives it, even in mid-query', async () => {
  const home = stuckHome('stuck');
  const server = await home.serve(['--sample.interval', '1h', '--sample.timeout', '1h']);
  const stuckChild = await childHolding(server, home.store('stuck'));
  const children = childrenOf(server.pid);
  onTestFinished(() => isAlive(stuckChild) && process.kill(stuckChild, 'SIGKILL'));
  expect((await fetch(`${server.url}/-/ready`)).status).toBe(503);
  await server.stop('SIGKILL');
  await expect.poll(() => children.filter(isAlive), { timeout: 20_000 }).toEqual([]);
});

test('where children cannot start, the exporter says so in one line', async () => {
  const home = makeHome({ default: { 'fail.cjs': 'if (process.send) process.exit(9);' } });
  await expect(home.once([], { env: { NODE_OPTIONS: `--require ${home.root}/fail.cjs` } })).rejects.toThrow(
    /^[^\n]+sampling process ended with status 9\n$/,
  );
});

test('200 concurrent scrapes, a quarter of them abandoned, share samples, and leave memory flat', async () => {
  const home = makeHome({ default: { store: { messages: 20_000 } }, ada: { store } });
  // With room to spare V8 lets garbage pile up, which would look like a leak.
  const env = { NODE_OPTIONS: '--max-old-space-size=64 --max-semi-space-size=1' };
  const server = await home.serve(FAST_ONLY, { env });
  const memoryMib = () =>
    Number(/RssAnon:\s+(\d+)/.exec(fs.readFileSync(`/proc/${server.pid}/status`, 'utf8'))[1]) / 1024;
  const abandon = (afterMs) =>
    fetch(`${server.url}/metrics`, { signal: AbortSignal.timeout(afterMs) }).then(
      (response) => response.body.cancel(),
      () => {},
    );

  const [sizes, samplesPerWave] = [[], []];
  for (let wave = 0; wave < 12; wave++) {
    const answers = (
      await Promise.all(Array.from({ length: 200 }, (_, n) => (n % 4 ? server.scrape('', within(60)) : abandon(n))))
    ).filter(Boolean);
    expect(answers.map((metrics) => metrics.get('messages', { profile: 'default' }))).toEqual(Array(150).fill(20_000));
    const samples = new Set(
      answers.map((metrics) =>
        metrics.get('collector_last_success_timestamp_seconds', { profile: 'default', collector: 'store' }),
      ),
    );
    samplesPerWave.push(samples.size);
    sizes.push(memoryMib());
  }
  // How many overlap in one wave is up to the kernel.
  expect(Math.min(...samplesPerWave)).toBeLessThan(75);
  expect(Math.min(...sizes.slice(-4)) - Math.max(...sizes.slice(0, 4))).toBeLessThan(25);
  expect(server.stderr.trim().split('\n')).toHaveLength(1);
});

test('the deadline bounds a count that takes many turns', async () => {
  const home = makeHome({ default: { store: { messages: 20_000 } }, ada: { store } });
  const slowly = `SELECT id, content FROM messages WHERE length(hex(zeroblob(400000 + id % 2))) > 0`;
  replaceTrigramView(home, 'default', slowly);
  const metrics = await home.once([...only('store'), '--sample.timeout', '1s']);
  expect([metrics.failures, metrics.by('profile', 'messages')]).toEqual([['store/default: timeout'], { ada: 100 }]);
});
