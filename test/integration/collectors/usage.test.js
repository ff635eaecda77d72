import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cronJob } from '../../../src/demo/home.js';
import { DAY, HOUR } from '../../../src/system/time.js';
import { makeHome, now, only, run as runCommand } from '../../support/fixtures.js';
import { storeWith } from '../../support/usage.js';

const ODD_MODEL = 'a "model"\\\n<b>';

test('once gives the windows and the jobs, under a multiplexed gateway too, and no counters', async () => {
  const home = makeHome({
    default: { 'cron/jobs.json': '{ not json' },
    ada: { 'cron/jobs.json': { jobs: [cronJob('digest')] }, 'SOUL.md': '' },
    bare: { store: { messages: 4, layout: 'none' } },
  });
  const run = { session: 'cron_digest_20260101_060000', source: 'cron', profile: 'ada', at: now() - HOUR };
  storeWith(home.store(), [
    { ...run, model: ODD_MODEL, input: 100, output: 20, cacheRead: 3, cost: 1.5 },
    { session: 'helper', source: 'subagent', parent: run.session, input: 4000 },
    { session: 'monday', input: 50_000, calls: 4, cost: 0.25, at: now() - 3 * DAY },
    { session: 'spring', input: 600_000, cost: 30, at: now() - 90 * DAY },
  ]);
  home.sql('bare', 'ALTER TABLE sessions DROP COLUMN input_tokens');

  const metrics = await home.once(only('usage'));

  const windows = (name, labels) => Object.values(metrics.by('window', name, { profile: 'default', ...labels }));
  expect(metrics.failures).toEqual([]);
  expect(windows('session_tokens', { kind: 'input' })).toEqual([4100, 54_100, 54_100, 654_100]);
  expect(windows('session_cost_usd')).toEqual([1.5, 1.75, 1.75, 31.75]);
  expect(windows('session_api_calls')).toEqual([2, 6, 6, 7]);
  expect(windows('session_unpriced_tokens')).toEqual([4000, 4000, 4000, 4000]);
  expect(metrics.all('session_top_spender_info', { window: '1d' })).toMatchObject([
    { labels: { source: 'cron', job_id: 'digest' } },
  ]);
  expect(['cost_usd', 'tokens', 'unpriced_tokens'].map((name) => metrics.by('profile', `cron_job_${name}`))).toEqual([
    { ada: 1.5 },
    { ada: 4123 },
    { ada: 4000 },
  ]);
  expect(metrics.all('session_tokens', { profile: 'bare' })).toEqual([]);
  expect(metrics.all('tokens_total')).toEqual([]);
});

test('counters start at 0, follow a live writer, and hold through a prune and a damaged store', async () => {
  const home = makeHome({ default: {} });
  const chat = { session: 'chat', source: 'telegram', model: 'm' };
  storeWith(home.store(), [{ ...chat, input: 9000, cost: 3, at: now() - 40 * DAY }]);
  const backup = fs.readFileSync(home.store());
  const server = await home.serve(only('usage'));
  const counters = async () => {
    const metrics = await server.scrape();
    const labels = { model: 'm', source: 'telegram' };
    const [cost, calls] = ['cost_usd_total', 'api_calls_total'].map((name) => metrics.get(name, labels));
    const stored = metrics.get('session_cost_usd', { window: 'all' });
    return { ...metrics.by('kind', 'tokens_total', labels), cost, calls, stored };
  };
  await expect
    .poll(counters)
    .toEqual({ input: 0, output: 0, cache_read: 0, cache_write: 0, cost: 0, calls: 0, stored: 3 });

  const writer = await home.writer();
  await writer.spend({ ...chat, input: 11, output: 22, cacheRead: 33, cacheWrite: 44, cost: 0.5, calls: 2 });
  const spent = { input: 11, output: 22, cache_read: 33, cache_write: 44, cost: 0.5, calls: 2 };
  await expect.poll(counters).toEqual({ ...spent, stored: 3.5 });
  await writer.exec('DELETE FROM sessions');
  await expect.poll(counters).toEqual({ ...spent, stored: 0 });

  await writer.close();
  fs.writeFileSync(home.store(), 'not a database'.repeat(100));
  await expect.poll(async () => (await server.scrape()).reason('usage', 'default')).toBe('not_sqlite');
  fs.writeFileSync(home.store(), backup);
  await expect.poll(counters).toEqual({ ...spent, stored: 3 });
});

test("a report's finding names the model, source and job of a costly day, and leaves a cheaper day alone", async () => {
  const home = makeHome({ costly: { 'SOUL.md': '' }, busy: { 'SOUL.md': '' } });
  const chat = { session: 'chat', model: 'small', input: 9_000_000 };
  storeWith(home.store('costly'), [
    { ...chat, cost: 4 },
    { session: 'cron_a1_20260101_060000', source: 'cron', model: 'large', input: 1, cost: 16 },
  ]);
  storeWith(home.store('busy'), [
    { ...chat, cost: 14.5 },
    { session: 'yesterday', input: 1, cost: 50, at: now() - 25 * HOUR },
  ]);

  const { stdout } = await runCommand(['report', '--json', ...home.flags, ...only('usage')]);

  const findings = JSON.parse(stdout).findings.filter(({ alert }) => alert === 'HermesDailyCostHigh');
  expect(findings.map(({ profile }) => profile)).toEqual(['costly']);
  expect(findings[0].summary).toMatch(/\$20\.00 .* model large in cron sessions of job a1\./);
});
