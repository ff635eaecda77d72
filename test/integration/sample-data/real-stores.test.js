import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Metrics } from '../../support/exposition.js';
import { describeTree, makeHome } from '../../support/fixtures.js';
import { needSampleData } from '../../support/needs.js';

const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

if (!process.env.HERMES_SAMPLE_DATA)
  console.warn('Skipping the tests on real Hermes stores: HERMES_SAMPLE_DATA is not set.');

test('stores written by real Hermes releases give every expected figure, and are left as they were', async (context) => {
  const stores = `${needSampleData(context)}/stores`;
  const labels = fs.readdirSync(stores);
  const home = makeHome(
    Object.fromEntries(labels.map((label) => [label, { 'state.db': fs.readFileSync(`${stores}/${label}/state.db`) }])),
  );
  const before = describeTree(home.root);

  const metrics = await home.once(['--collector.pages', '--collector.integrity']);

  expect(labels).toHaveLength(19);
  expect(metrics.failures).toEqual([]);
  for (const profile of labels) {
    for (const [series, expected] of Object.entries(readJson(`${stores}/${profile}/expected.json`).metrics)) {
      const [{ name, labels: wanted }] = new Metrics(`${series} 0`).series;
      expect
        .soft(metrics.get(name, { ...wanted, profile }), `${profile} ${series}`)
        .toEqual(expected === null ? undefined : expect.closeTo(expected, 12));
    }
    expect(metrics.by('part', 'store_integrity_ok', { profile }), profile).toEqual({ data: 1, fts: 1 });
    const partBytes = metrics.all('store_part_bytes', { profile }).reduce((sum, { value }) => sum + value, 0);
    expect(partBytes + metrics.get('store_free_bytes', { profile }), profile).toBe(
      metrics.get('store_size_bytes', { profile }),
    );
  }
  const layout = (profile) => metrics.all('store_info', { profile })[0].labels.fts_layout;
  expect(['v08-fresh', 'v26-legacy-unoptimized', 'v26-fresh', 'v33-hybrid'].map(layout)).toEqual([
    'none',
    'inline',
    'filtered',
    'interactive',
  ]);
  expect(describeTree(home.root)).toEqual(before);
});

test("memory files count as Hermes's own parser counts them", async (context) => {
  const vectors = readJson(`${needSampleData(context)}/memory-vectors.json`);
  const files = ({ hex }) => ({ 'SOUL.md': '', 'memories/MEMORY.md': Buffer.from(hex, 'hex') });
  const metrics = await makeHome(
    Object.fromEntries(vectors.map((vector, position) => [`v${position}`, files(vector)])),
  ).once();

  expect(vectors).toHaveLength(13);
  for (const [position, { name, readable, chars, entries }] of vectors.entries()) {
    const labels = { profile: `v${position}`, file: 'memory' };
    const found = [
      metrics.get('memory_characters', labels),
      metrics.get('memory_entries', labels),
      metrics.reason('memory', labels.profile),
    ];
    expect(found, name).toEqual(readable ? [chars, entries, undefined] : [undefined, undefined, 'invalid']);
  }
});
