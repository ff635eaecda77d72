import fs from 'node:fs';
import { expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { ENDLESS_VIEW, makeHome, now, replaceTrigramView, run } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';

const small = { store: { messages: 100 } };
const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const report = (home, args = [], options) => run(['report', ...home.flags, ...args], options);
const json = async (home) => JSON.parse((await report(home, ['--json'])).stdout);
const fresh = (behind) => ({ '.update_check': { ts: now(), behind } });

test('the table has a row for each profile, totals, and findings with the worst first', async () => {
  const home = makeHome({
    default: { store: { messages: 100, compacted: 10 }, 'memories/USER.md': memoryText(1353), ...fresh(872) },
    hole,
  });
  const { code, stdout, stderr } = await report(home);
  const cells = (name) => new RegExp(`^${name} .*`, 'm').exec(stdout)[0].split(/ +/);

  expect([code, stderr.replace(/Sampling.*\n/g, '')]).toEqual([0, '']);
  expect(cells('default').slice(3)).toEqual(['0', 'B', '100', '10.0%', '100.0%', '100.0%', '0.0%', '98.4%']);
  expect(cells('hole').slice(5, 9)).toEqual(['3,000', '0.0%', '13.3%', '13.3%']);
  expect(cells('Total').at(-1)).toBe('3,100');
  expect(stdout).toContain('872 commits behind');
  expect(stdout.match(/^[A-Z]+ \w+ Hermes\w+$/gm)).toEqual([
    'PAGE hole HermesTrigramCoverageLow',
    'PAGE hole HermesSearchIndexIncomplete',
    'WARNING default HermesMemoryNearlyFull',
    'WARNING host HermesVersionDrift',
  ]);
  expect(stdout.match(/^ {2}Next: /gm)).toHaveLength(4);
});

test('it fits 80 columns, with the demo and with the longest name allowed', async () => {
  const outputs = [await run(['report', '--demo']), await report(makeHome({ default: small, ['n'.repeat(64)]: hole }))];
  expect(outputs.flatMap(({ stdout }) => stdout.split('\n')).filter((line) => line.length > 80)).toEqual([]);
  expect(outputs[1].stdout).toContain('n'.repeat(64));
});

test('colour is for a terminal without NO_COLOR', async (context) => {
  needPrograms(context, 'script');
  const home = makeHome({ default: hole });
  const wrapper = ['sh', '-c', 'exec script --quiet --return --command "$*" /dev/null', 'sh'];
  const isColoured = async (options) => (await report(home, [], options)).stdout.includes('\x1b[');
  expect([
    await isColoured(),
    await isColoured({ wrapper, env: { TERM: 'xterm' } }),
    await isColoured({ wrapper, env: { TERM: 'xterm', NO_COLOR: '1' } }),
  ]).toEqual([false, true, false]);
});

test('text from disk cannot steer the terminal', async () => {
  const home = makeHome({ default: { ...small, 'cron/jobs.json': [{ id: 'a\x1b[2J\nb', last_status: 'error' }] } });
  const { stdout } = await report(home);
  expect(stdout).toContain('job a\\u001b[2J?b failed');
});

test('--json has the documented shape', async () => {
  const result = await json(makeHome({ default: hole }));
  const [, example] = /```json\n(.*?)```/s.exec(fs.readFileSync('docs/report.md', 'utf8'));
  const shape = (value) => {
    if (Array.isArray(value)) return [shape(value[0])];
    if (typeof value !== 'object' || value === null) return 'value';
    return Object.entries(value).map(([key, inner]) => [key, shape(inner)]);
  };
  expect(shape(result)).toEqual(shape(JSON.parse(example)));
  expect(result.profiles[0]).toMatchObject({ messages: 3000, trigram_completeness_ratio: 200 / 1500 });
});

test('an unreadable store is a dash or null, and spoils the total in place of lowering it', async () => {
  const home = makeHome({ default: small, broken: { 'state.db': 'not a database'.repeat(100) } });
  const { profiles, totals, findings } = await json(home);
  expect([profiles.map(({ messages }) => messages), totals.messages]).toEqual([[100, null], null]);
  expect(findings[0]).toMatchObject({ alert: 'HermesStoreUnreadable', severity: 'page', profile: 'broken' });
  expect((await report(home)).stdout).toMatch(/^broken +1\.4 KiB +0 B +- +- +- +- /m);
});

test('findings fail the command only with --fail-on', async () => {
  const home = makeHome({ default: { ...small, ...fresh(872) } });
  const codes = [];
  for (const args of [[], ...['page', 'warning', 'info', 'loud'].map((severity) => ['--fail-on', severity])])
    codes.push((await report(home, args)).code);
  expect(codes).toEqual([0, 0, 2, 2, 1]);
});

test('a stalled WAL names its reader, in the finding and in no label', async () => {
  const home = makeHome({ default: small, healthy: small });
  const [writer, reader] = [await home.writer(), await home.writer()];
  await writer.append(1);
  await reader.holdRead();
  await writer.churn(17 * 2 ** 20);
  await (await home.writer('healthy')).pinWal();

  const stalled = (await json(home)).findings.filter(({ alert }) => alert === 'HermesWalCheckpointStalled');
  const command = fs.readFileSync(`/proc/${reader.pid}/comm`, 'utf8').trim();
  expect(stalled).toMatchObject([
    { profile: 'default', summary: expect.stringContaining(`pid ${reader.pid} (${command})`) },
  ]);
  expect((await home.once()).series.flatMap(({ labels }) => Object.values(labels))).not.toContain(String(reader.pid));
});

test('a slow sample shows its progress on stderr, and leaves the JSON clean', async () => {
  const home = makeHome();
  replaceTrigramView(home, 'default', ENDLESS_VIEW);
  const { code, stdout, stderr } = await report(home, ['--json', '--sample.timeout', '3s']);
  expect(stderr).toMatch(/^Sampling: \d+ of \d+ done$/m);
  expect([code, JSON.parse(stdout).findings[0].alert]).toEqual([0, 'HermesCollectorFailing']);
});

test('the next step for a hole follows its cause', async () => {
  const holed = { store: { messages: 100, trigramDocuments: 5 } };
  const home = makeHome({ default: holed, rebuilding: holed, stale: holed });
  home.sql('rebuilding', "INSERT INTO state_meta VALUES ('fts_rebuild_high_water', '100')");
  home.sql('stale', "INSERT INTO state_meta VALUES ('fts_stale', '1')");
  const { findings } = await json(home);
  const steps = (name) => [...new Set(findings.filter(({ profile }) => profile === name).map((one) => one.next_step))];
  expect(['default', 'rebuilding', 'stale'].map(steps)).toEqual([
    [expect.stringContaining('rebuild the index')],
    [expect.stringContaining('under way')],
    [expect.stringContaining('start Hermes again')],
  ]);
});
