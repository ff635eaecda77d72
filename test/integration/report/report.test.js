import fs from 'node:fs';
import { expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { makeHome, now, run, tempFolder } from '../../support/fixtures.js';

const small = { store: { messages: 100 } };
const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const report = (home, args = [], options) => run(['report', ...home.flags, ...args], options);
const json = async (home, args = []) => JSON.parse((await report(home, ['--json', ...args])).stdout);
const fresh = (behind) => ({ '.update_check': { ts: now(), behind } });

test('the overview has the verdict, a row for each profile, totals, and findings with the worst first', async () => {
  const long = 'n'.repeat(64);
  const home = makeHome({
    default: {
      store: { messages: 100, compacted: 10 },
      'memories/USER.md': memoryText(1353),
      'profiles/default/state.db': '',
      ...fresh(872),
    },
    broken: { 'state.db': 'not a database'.repeat(100) },
    [long]: hole,
  });
  const { code, stdout, stderr } = await report(home, ['--collector.pages', '--collector.integrity']);
  const cells = (start) => new RegExp(`^${start} .*`, 'm').exec(stdout)[0].split(/\s+/);
  const flat = stdout.replace(/\s+/g, ' ');

  expect([code, stderr]).toEqual([0, '']);
  expect(flat).toMatch(
    /^URGENT: 2 urgent findings and 2 warnings in 3 profiles \(1 not fully seen\)\. Hermes fleet on \S+, \d{4}-\d\d-\d\d /,
  );
  expect(cells('default').slice(3)).toEqual(['0', 'B', '100', '10.0%', '100.0%', '100.0%', '0.0%', '98.4%']);
  expect(cells(`${long}\n`).slice(5, 9)).toEqual(['3,000', '0.0%', '13.3%', '13.3%']);
  expect(cells('broken').slice(1, 9)).toEqual(['1.4', 'KiB', '0', 'B', '-', '-', '-', '-']);
  expect(cells('Total').at(-1)).toBe('-');
  for (const words of [
    home.root,
    '872 commits behind',
    'profiles/default (a decoy',
    'Sound in 2 profiles',
    '% of default',
  ])
    expect(flat).toContain(words);
  expect(stdout.match(/(?<=^Steps: )\w+/gm).sort()).toEqual([
    'HermesMemoryNearlyFull',
    'HermesStoreUnreadable',
    'HermesTrigramCoverageLow',
    'HermesVersionDrift',
  ]);
  expect(stdout.lastIndexOf('URGENT')).toBeLessThan(stdout.indexOf('WARNING'));
  expect(stdout.match(/^- Next: /gm)).toHaveLength(4);
  expect(stdout.split('\n').filter((line) => line.length > 80 && !line.includes(home.root))).toEqual([]);
});

test('with no update check a healthy home is ok and says so in its heading, and Prometheus keeps its note', async () => {
  const home = makeHome();
  const { code, stdout } = await run(['report', '--fail-on', 'info', ...home.flags]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^OK: no findings[^]*not checked for\supdates/)]);
  expect((await home.once()).all('finding', { alert: 'HermesVersionUnknown' })).toHaveLength(1);
});

test('--profile gives every figure of one profile, and names the others if there is none such', async () => {
  const store = { messages: 1000, sessions: 100, tool: 400, content: 500, compacted: 50 };
  const home = makeHome({ default: hole, ada: { store, 'skills/one/SKILL.md': '---\nname: one\n---\n' } });
  const { profiles, findings } = await json(home, ['--profile', 'ada']);
  const [ada] = profiles;
  expect([profiles.length, findings.filter(({ profile }) => profile !== null)]).toEqual([1, []]);
  expect(ada).toMatchObject({
    sessions: 100,
    tool_ratio: 0.4,
    content_messages: 500,
    trigram_documents: 600,
    skills: 1,
  });
  expect(ada.active_sessions + ada.recent_sessions + ada.archive_sessions + ada.expired_sessions).toBe(100);
  expect([ada.history_seconds / 86_400, ada.messages_per_day]).toEqual([expect.closeTo(100, 0), expect.closeTo(10, 0)]);
  expect(ada.home_store_bytes).toBeGreaterThanOrEqual(ada.size_bytes);
  expect(await report(home, ['--profile', 'adda'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('no profile "adda"; the profiles are default and ada'),
  });
});

test('--fail-on exits with 2 for a finding, and with 3 where none fails it but a store was not seen', async () => {
  const home = makeHome({ default: { ...small, ...fresh(872) } });
  const codes = async (...gates) => {
    const runs = await Promise.all(gates.map((gate) => report(home, gate ? ['--fail-on', gate] : [])));
    return runs.map(({ code }) => code);
  };
  expect(await codes('page', 'warning', 'loud')).toEqual([0, 2, 1]);
  home.add('default', { '.exporter-pause': '' });
  expect(await codes(undefined, 'page', 'info')).toEqual([0, 3, 2]);
});

test('a file that is no report of this fleet, or cannot be saved, stops the command and is left as it is', async () => {
  const folder = tempFolder();
  const [notes, foreign] = [`${folder}/notes.txt`, `${folder}/foreign.json`];
  fs.writeFileSync(notes, 'my notes');
  fs.copyFileSync('test/integration/report/saved/version-2.json', foreign);
  const before = fs.readFileSync(foreign, 'utf8');
  const cases = [
    [['--compare', notes, '--save', notes], 'not valid JSON'],
    [['--save', notes], 'not valid JSON'],
    [['--compare', foreign, '--save', foreign], 'a report of another fleet, at /tmp/fleet/.hermes'],
    [['--save', `${folder}/none/audit.json`], 'cannot write'],
  ];
  // This home is missing, so an error about anything else came before the sample.
  const runs = await Promise.all(cases.map(([args]) => run(['report', '--hermes.home', `${folder}/home`, ...args])));
  expect(runs).toMatchObject(
    cases.map(([, cause]) => ({ code: 1, stdout: '', stderr: expect.stringContaining(cause) })),
  );
  expect([notes, foreign].map((file) => fs.readFileSync(file, 'utf8'))).toEqual(['my notes', before]);
});

test.for([
  ['a full disk', '"$@" >/dev/full', 'cannot write the output'],
  ['a reader that has gone', '"$@" | true', 'nothing read the output'],
])('news that is lost to %s is not saved', async ([, line, cause], { skip }) => {
  skip(line.includes('/dev/full') && !fs.existsSync('/dev/full'));
  const file = `${tempFolder()}/audit.json`;
  const wrapper = ['sh', '-c', line, 'sh'];
  const { stderr } = await report(makeHome({ default: hole }), ['--quiet', '--compare', file, '--save', file], {
    wrapper,
  });
  expect([stderr, fs.existsSync(file)]).toEqual([expect.stringContaining(cause), false]);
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

test('the next step for a hole follows its cause', async () => {
  const holed = { store: { messages: 100, trigramDocuments: 5 } };
  const home = makeHome({ default: holed, rebuilding: holed, stale: holed });
  home.sql('rebuilding', "INSERT INTO state_meta VALUES ('fts_rebuild_high_water', '100')");
  home.sql('stale', "INSERT INTO state_meta VALUES ('fts_stale', '1')");
  const { findings } = await json(home);
  const steps = ['default', 'rebuilding', 'stale'].map(
    (name) => findings.find(({ profile }) => profile === name).next_step,
  );
  expect(steps.map((step) => step.includes("VALUES ('rebuild')"))).toEqual([true, false, false]);
  expect(steps[1]).not.toBe(steps[2]);
});
