import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome, now, run } from '../../support/fixtures.js';
import { configFile } from '../../support/policy.js';

/** Real homes in which something cannot be seen, and the verdict that the built command gives. */

const store = { messages: 400 };
const hole = { store: { messages: 3000, trigramDocuments: 200 } };
const report = async (...args) => JSON.parse((await run(['report', '--json', ...args])).stdout);
const headlines = ({ findings }) =>
  findings
    .filter(({ severity, explained_by: cause }) => severity !== 'info' && !cause)
    .map(({ severity, alert, root, profile }) => `${severity} ${alert} ${profile ?? root}`)
    .sort();

function stamp(seconds) {
  const local = new Date(1000 * seconds - 60_000 * new Date().getTimezoneOffset());
  return local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
}

test('a store that is gone, quarantined, out of reach or long paused is one finding each', async () => {
  const home = makeHome({
    default: { store },
    fresh: { 'config.yaml': '' },
    moved: { store, 'config.yaml': '' },
    zeroed: { store, [`state.db.zeroed-${stamp(now() - 3600)}-42.bak`]: '\0\0' },
    'zeroed-long-ago': { store, [`state.db.zeroed-${stamp(now() - 30 * 86_400)}-42.bak`]: '\0\0' },
    paused: hole,
    hole,
  });
  fs.renameSync(home.store('moved'), `${home.store('moved')}.old`);
  fs.symlinkSync(`${home.root}/unmounted`, home.path('away'));
  const pauseFile = `${home.root}/.exporter-pause.paused`;
  fs.writeFileSync(pauseFile, '');
  fs.utimesSync(pauseFile, now() - 9 * 86_400, now() - 9 * 86_400);

  const result = await report(...home.flags);
  expect(headlines(result)).toEqual([
    'page HermesStoreMissing moved',
    'page HermesStoreQuarantined zeroed',
    'page HermesTrigramCoverageLow hole',
    'warning HermesCollectorFailing away',
    'warning HermesPausedTooLong paused',
  ]);
  expect(result.findings.find(({ alert }) => alert === 'HermesPausedTooLong')).toMatchObject({
    summary: expect.stringContaining('9 d'),
    next_step: expect.stringContaining(`\`rm ${pauseFile}\``),
  });
  expect([...new Set(result.unseen.map(({ profile }) => profile))].sort()).toEqual(['away', 'paused']);
});

test('a paused fleet is unknown, until the pause is ignored', async () => {
  const home = makeHome({ default: { ...hole, '.exporter-pause': '' } });
  expect((await report(...home.flags)).verdict).toBe('unknown');
  expect((await report(...home.flags, '--ignore-pause')).verdict).toBe('page');
});

test('one root of two that is gone is one page', async () => {
  const home = makeHome();
  const result = await report(...home.flags, '--hermes.home', `work=${home.root}/unmounted`);
  expect(headlines(result)).toEqual(['page HermesHomeMissing work']);
});

test('`once` publishes the policy, and tells of a profile that is not there', async () => {
  const policy =
    'profiles: {default: {thresholds: {store-large: 2GiB}}, gone: {retired: true}}\naccept: [HermesWalPinned]';
  const metrics = await makeHome().once(['--config.file', configFile(policy)]);
  expect(metrics.get('threshold', { profile: 'default', threshold: 'store-large' })).toBe(2 ** 31);
  expect(metrics.get('accepted', { profile: 'default', alert: 'HermesWalPinned' })).toBe(1);
  expect(metrics.log).toContain('The policy names the profile gone');
});

test('`explain` needs no home, and shows the thresholds in force', async () => {
  const flags = ['--config.file', configFile('profiles: {ada: {thresholds: {store-large: 2GiB}}}')];
  const [list, one, wrong] = await Promise.all(
    [[], ['storelarge'], ['HermesStoreLage']].map((name) => run(['explain', ...name, ...flags])),
  );
  expect(list.stdout).toMatch(/^- HermesWalPinned \(page\)/m);
  expect(one.stdout).toMatch(
    /^HermesStoreLarge\n.*sessions prune --dry-run.*`store-large` is 300 MiB \(2 GiB for ada\)/s,
  );
  expect(wrong).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('did you mean HermesStoreLarge?'),
  });
});
