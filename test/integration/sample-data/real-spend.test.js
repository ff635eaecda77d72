import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openDatabase } from '../../../src/sqlite/driver.js';
import { makeHome, only, tempFolder } from '../../support/fixtures.js';
import { needSampleData } from '../../support/needs.js';
import { plainSpend } from '../../support/usage.js';

function spendOf(metrics, profile) {
  const labels = { profile, window: 'all' };
  const [calls, cost] = [metrics.get('session_api_calls', labels), metrics.get('session_cost_usd', labels)];
  return { ...metrics.by('kind', 'session_tokens', labels), calls, cost };
}

test("the spend in a home that Hermes wrote equals Hermes's own sums", async (context) => {
  const root = tempFolder();
  fs.cpSync(`${needSampleData(context)}/real-home`, root, { recursive: true });
  const { profiles, taken_at } = JSON.parse(fs.readFileSync(`${root}/expected.json`, 'utf8'));
  const home = makeHome({}, root);
  for (const profile of Object.keys(profiles))
    home.sql(profile, `UPDATE sessions SET started_at = started_at + unixepoch() - ${taken_at}`);

  const metrics = await home.once(only('usage'));

  expect(metrics.failures).toEqual([]);
  expect(Object.keys(profiles)).toHaveLength(3);
  for (const [profile, { overall, by_model, by_source }] of Object.entries(profiles)) {
    expect(spendOf(metrics, profile), profile).toEqual({
      input: overall.input_tokens,
      output: overall.output_tokens,
      cache_read: overall.cache_read_tokens,
      cache_write: overall.cache_write_tokens,
      calls: overall.api_calls,
      cost: expect.closeTo(overall.estimated_cost_usd, 12),
    });
    expect(metrics.get('session_unpriced_tokens', { profile, window: 'all' })).toBe(
      by_model['mock-local']?.total_tokens ?? 0,
    );
    const ofJobs = (name) => metrics.all(name, { profile }).reduce((sum, { value }) => sum + value, 0);
    expect(ofJobs('cron_job_tokens')).toBe(by_source.cron?.total_tokens ?? 0);
    expect(ofJobs('cron_job_cost_usd')).toBeCloseTo(by_source.cron?.estimated_cost_usd ?? 0, 12);
  }
});

test('the spend in stores of every schema equals plain SQL', async (context) => {
  const stores = `${needSampleData(context)}/stores`;
  const names = fs.readdirSync(stores);
  const home = makeHome(
    Object.fromEntries(names.map((name) => [name, { 'state.db': fs.readFileSync(`${stores}/${name}/state.db`) }])),
  );

  const metrics = await home.once(only('usage'));

  expect(names).toHaveLength(19);
  for (const name of names) {
    const store = openDatabase(home.store(name));
    const truth = plainSpend(store);
    store.close();
    expect(truth.input).toBeGreaterThan(25_000);
    expect(spendOf(metrics, name), name).toEqual({ ...truth, cost: expect.closeTo(truth.cost, 12) });
  }
  expect(spendOf(metrics, 'v06-fresh').calls).toBeUndefined();
});
