import escapeHtml from 'escape-html';
import { expect, test } from 'vitest';
import { CHECKS } from '../../../src/checks/catalogue/index.js';
import { parsePolicy } from '../../../src/checks/policy/file.js';
import { shellWord } from '../../../src/system/text.js';
import { choosePaths, Links } from '../../../src/view/links.js';
import { renderPage } from '../../../src/web/site.js';
import { Watcher } from '../../../src/web/watcher.js';
import { newAuditor } from '../../support/audits.js';

const NOW = 1_800_000_000;
const sample = (name, value, labels = {}) => ({ name, value, labels });

/** One root with one profile, whose store has a size and whatever `changes` add. */
function snapshotWith({ path = '/srv/hermes', root = {}, results = [], pending = [], listedAt = NOW } = {}) {
  const result = (collector, more) => ({
    collector,
    root: 'hermes',
    samples: [],
    notes: {},
    seconds: 0,
    succeededAt: NOW,
    ...more,
  });
  const profiles = [{ name: 'ada', home: `${path}/profiles/ada` }];
  return {
    takenAt: NOW,
    hostname: 'attic',
    build: { version: '0', node: '0', sqlite: '0' },
    intervals: ['discovery', 'files', 'store'].map((name) => [name, 0]),
    roots: [{ name: 'hermes', path, pauseFile: '/run/pause', isListed: true, profiles, ignored: [], ...root }],
    results: [
      result('discovery', { succeededAt: listedAt }),
      result('files', { profile: 'ada', samples: [sample('store_size_bytes', 4096)] }),
      ...results.map(({ collector, ...more }) => result(collector, { profile: 'ada', ...more })),
    ],
    pending,
  };
}

function siteOf(takeSnapshot, policy = {}, metricsPath = '/metrics') {
  const watcher = new Watcher({ get: takeSnapshot }, newAuditor(), () => parsePolicy(policy, 'test.yml'));
  return { answer: (name, query) => renderPage(name, query, new Links(choosePaths(metricsPath)), watcher) };
}

async function open(name, { query = {}, snapshot = snapshotWith(), policy = {}, metricsPath = '/metrics' } = {}) {
  const site = siteOf(async () => snapshot, policy, metricsPath);
  const { status, body } = await site.answer(name, new URLSearchParams(query));
  const main = /<main[^]*<\/main>/.exec(body.toString())[0];
  return { status, all: body.toString(), main, text: main.replace(/<[^>]*>/g, '').replace(/\s+/g, ' ') };
}

const largeStore = (gibibytes) => {
  const snapshot = snapshotWith();
  snapshot.results[1].samples = [sample('store_size_bytes', gibibytes * 2 ** 30)];
  return snapshot;
};

test('a healthy fleet is plain, and the same one with a sample pending is not', async () => {
  expect((await open('fleet')).main).toContain('id="verdict" class="ok"');
  const snapshot = snapshotWith({ pending: [{ collector: 'store', root: 'hermes', profile: 'ada' }] });
  for (const name of ['fleet', 'profile']) {
    const { main, text } = await open(name, { snapshot, query: { profile: 'ada' } });
    expect(main).toContain('id="verdict" class="unknown"');
    expect(main).toContain('data-refresh-seconds="3"');
    expect(text).toMatch(/Cannot tell.*ada.*first sample is not in yet/);
    expect(text).not.toMatch(/[Nn]o findings|\bOK\b/);
  }
});

test('the time shown is that of the reading, which can be older than the snapshot', async () => {
  const { main } = await open('fleet', { snapshot: snapshotWith({ listedAt: NOW - 240 }) });
  expect(main).toContain('<time datetime="2027-01-15T07:56:00.000Z">');
});

test('a warning past its critical limit says so, and is not red', async () => {
  const { main, text } = await open('fleet', { snapshot: largeStore(50) });
  expect(text).toContain('Past the critical limit');
  expect(main).toMatch(/<td class=" ?warning">\s*50.0 GiB/);
  expect(main).not.toMatch(/class="[^"]*page/);
});

test('a retired profile is not called well', async () => {
  const { text } = await open('fleet', {
    snapshot: largeStore(50),
    policy: { profiles: { ada: { retired: 'true' } } },
  });
  expect(text).toMatch(/ada Retired 50.0 GiB/);
});

test('the column for completeness shows a hole in the word index', async () => {
  const samples = [
    sample('fts_completeness_ratio', 1, { index: 'trigram' }),
    sample('fts_completeness_ratio', 0.42, { index: 'unicode' }),
  ];
  const { text } = await open('fleet', { snapshot: snapshotWith({ results: [{ collector: 'store', samples }] }) });
  expect(text).toContain('word 42.0%');
});

test('the runbooks have an anchor for each alert, working links, and the thresholds in force', async () => {
  const { main, text } = await open('runbooks', { policy: { thresholds: { 'store-large': '700MiB' } } });
  const ids = [...main.matchAll(/ id="([^"]+)"/g)].map(([, id]) => id);
  const links = [...main.matchAll(/ href="([^"]+)"/g)].map(([, link]) => link);
  expect(ids).toEqual(expect.arrayContaining(CHECKS.map(({ alert }) => alert.toLowerCase())));
  expect(links.filter((link) => !ids.includes(link.slice(1)))).toEqual([]);
  expect(text).toContain('store-large is 700 MiB (by default');
});

test('the runbooks take no sample', async () => {
  const site = siteOf(() => Promise.reject(new Error('sampled')));
  expect((await site.answer('runbooks', new URLSearchParams())).status).toBe(200);
});

test('the reason of an acceptance gives no markup, picture or link', async () => {
  const reason = '<b>x</b> ![i](https://example.org/i) [l](https://example.org/l) \u202e';
  const { main, text } = await open('runbooks', { policy: { accept: [{ alert: 'HermesWalPinned', reason }] } });
  expect(text).toContain('&lt;b&gt;x&lt;/b&gt; !i (https://example.org/i) l (https://example.org/l) \\u202e');
  expect(main).not.toMatch(/<img|href="http/);
});

test("every alert's steps have the profile's paths in place of the blanks", async () => {
  for (const { alert } of CHECKS) {
    const { text } = await open('runbooks', { query: { alert, profile: 'ada' } });
    expect(text, alert).not.toMatch(/&lt;(home|root|profile)&gt;|is the Hermes root/);
  }
});

test('paths in the steps are escaped for a shell, and the pause file is the one in use', async () => {
  const snapshot = snapshotWith({ path: '/my `x` <root>' });
  const { text } = await open('runbooks', { snapshot, query: { alert: 'HermesStoreDamaged', profile: 'ada' } });
  expect(text).toContain(
    `lsof ${escapeHtml(shellWord('/my `x` <root>')).replaceAll('&#39;', "'")}/profiles/ada/state.db`,
  );
  expect(text).toContain('touch /run/pause.ada');
});

test.each([
  ['profile', { profile: 'bob' }],
  ['profile', { profile: 'ada', root: 'other' }],
  ['runbooks', { alert: 'HermesNothing' }],
  ['runbooks', { alert: 'HermesWalPinned', profile: 'bob' }],
])('%s %j is not found', async (name, query) => {
  expect(await open(name, { query })).toMatchObject({ status: 404, text: expect.stringContaining('There is no') });
});

test('a sort key that is no column gives the usual order', async () => {
  const { main } = await open('fleet', { query: { sort: 'constructor', order: 'asc' } });
  expect(main).toMatch(/aria-sort="ascending"\s*>\s*<a[^>]*>Worst finding/);
});

test.each([
  ['/metrics', ['./', './runbooks', './metrics']],
  ['/', ['./status', './runbooks', './']],
  ['/runbooks', ['./', './status', './runbooks']],
  ['/status', ['./', './runbooks', './status']],
])('with the metrics at %s, the links are %j', async (metricsPath, links) => {
  const { all } = await open('fleet', { metricsPath });
  expect([.../<header>[^]*<\/header>/.exec(all)[0].matchAll(/href="([^"#]+)"/g)].map(([, link]) => link)).toEqual(
    links,
  );
});
