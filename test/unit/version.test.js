import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { version } from '../../src/collectors/version.js';
import { readInstall } from '../../src/hermes/version/install.js';
import { memoIn } from '../../src/system/memo.js';
import { describeTree, makeHome, now, tempFolder } from '../support/fixtures.js';
import { git, makeClones } from '../support/git.js';

const DAY = 86_400;
const [HEAD, OTHER] = ['a'.repeat(40), 'b'.repeat(40)];
const INSTALL = {
  'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.21.3"\n',
  'hermes-agent/.git/HEAD': `${HEAD}\n`,
  'hermes-agent/.git/shallow': '',
};
const cache = (fields, age = 60) => ({ '.update_check': { ts: now() - age, ...fields } });
const thirdGeneration = (status, head = HEAD) => ({
  'source-checks/0123.json': { identity: { head }, ts: now(), status: { supported: true, ...status } },
});

const targetOf = ({ root }) => ({ root, installFolders: [`${root}/hermes-agent`] });

/** Runs the collector's three steps. Gives each series by its name, and `fault` if it failed. */
function sample(home, input) {
  const named = fs.existsSync(`${home.root}/profiles`) ? fs.readdirSync(`${home.root}/profiles`) : [];
  const found = {};
  version.combine({
    profiles: ['default', ...named].map((name) => ({
      value: version.collect({ profile: { home: home.path(name) } }),
    })),
    rootValue: version.collectRoot({ target: targetOf(home), memo: memoIn((home.memos ??= {})) }),
    input,
    now: now(),
    emit: (_profile, name, value, labels) => (found[name] = { value: Number(value), labels }),
    fail: (_profile, fault) => (found.fault = fault),
  });
  return found;
}

function evidence(home, input) {
  const found = sample(home, input);
  expect(found.fault).toBeUndefined();
  return [
    found.commits_behind?.value,
    found.update_available?.value,
    found.update_check_timestamp_seconds?.labels.source,
  ];
}
const NONE = [undefined, undefined, undefined];

test.each([
  ['generation 1', cache({ behind: 40, ver: '0.21.3' }), [40, 1, 'cache']],
  ['generation 2', cache({ behind: 300, ver: '0.21.3', head: HEAD }), [300, 1, 'cache']],
  ['generation 3', thirdGeneration({ behind: 12 }), [12, 1, 'cache']],
  ['up to date', cache({ behind: 0 }), [0, 0, 'cache']],
  ['an update of unknown size', thirdGeneration({ behind: -1 }), [undefined, 1, 'cache']],
  [
    'a check that failed',
    { ...cache({ behind: null }), ...thirdGeneration({ behind: 0, error: 'fetch-failed' }) },
    NONE,
  ],
  ['another version', cache({ behind: 40, ver: '0.20.0' }), NONE],
  ['another commit', { ...cache({ behind: 40, head: OTHER }), ...thirdGeneration({ behind: 12 }, OTHER) }, NONE],
  ['up to date 8 days ago', cache({ behind: 0 }, 8 * DAY), NONE],
  ['behind 8 days ago', cache({ behind: 9 }, 8 * DAY), [9, 1, 'cache']],
  ['a time in the future', cache({ behind: 9 }, -9 * DAY), NONE],
  ['an empty file', { '.update_check': '' }, NONE],
  ['a BOM', { '.update_check': `\ufeff{"ts": ${now()}, "behind": 3}` }, [3, 1, 'cache']],
])('a cache of %s', (_what, files, expected) => {
  expect(evidence(makeHome({ default: { ...INSTALL, ...files } }))).toEqual(expected);
});

test('with no install, the newest cache of any profile stands, and a torn one is passed over', () => {
  const home = makeHome({
    default: cache({ behind: 5, ver: '0.18.2' }, 900),
    ada: { 'SOUL.md': '', ...cache({ behind: 8, ver: '0.19.0' }) },
    torn: { 'SOUL.md': '', '.update_check': '{"ts": 17' },
  });
  expect([evidence(home), sample(home).install_info.labels]).toEqual([
    [8, 1, 'cache'],
    { version: '0.19.0', method: 'unknown' },
  ]);
  expect(sample(makeHome({ default: { '.update_check': '{"ts": 17' } })).fault.reason).toBe('invalid');
});

test.each([
  [
    { '.git/HEAD': HEAD, 'install-stamp.json': { commit: HEAD, source: 'git', baseVersion: '0.30.1', distance: 12 } },
    '0.30.1',
    'git',
  ],
  [
    { '.git/HEAD': OTHER, 'install-stamp.json': { commit: HEAD, source: 'git', baseVersion: '0.30.1' } },
    'unknown',
    'git',
  ],
  [{ '.hermes_build_sha': HEAD, 'hermes_agent/hermes_cli/__init__.py': "__version__ = '0.21.0'" }, '0.21.0', 'docker'],
  [{ 'hermes_agent-0.18.2.dist-info/METADATA': '' }, '0.18.2', 'pip'],
  [{ '.install_method': 'nix\n', 'hermes_cli/__init__.py': '__version__ = "0.20.3"' }, '0.20.3', 'nix'],
])('an install of %j', (files, version, method) => {
  const home = makeHome({
    default: Object.fromEntries(Object.entries(files).map(([name, content]) => [`hermes-agent/${name}`, content])),
  });
  expect(sample(home)).toEqual({ install_info: { value: 1, labels: { version, method } } });
});

test("a PyPI install's 1 is no count", () => {
  const home = makeHome({
    default: { 'hermes-agent/hermes_agent-0.18.2.dist-info/METADATA': '', ...cache({ behind: 1, ver: '0.18.2' }) },
  });
  expect(evidence(home)).toEqual([undefined, 1, 'cache']);
});

describe('a real clone', () => {
  test('is counted from its refs, loose or packed, and is left as it was', () => {
    const home = makeHome({ default: cache({ behind: 2 }, 600) });
    const { install } = makeClones(home, { behind: 7 });
    expect(evidence(home)).toEqual([7, 1, 'git']);
    git(install, 'pack-refs', '--all');
    const before = describeTree(home.root);
    expect(evidence(home)).toEqual([7, 1, 'git']);
    expect(describeTree(home.root)).toEqual(before);
  });

  test('dates from its last fetch of main', () => {
    const home = makeHome({ default: cache({ behind: 20 }) });
    const { install } = makeClones(home, { behind: 7 });
    fs.utimesSync(`${install}/.git/FETCH_HEAD`, now() - 8 * DAY, now() - 8 * DAY);
    expect(evidence(home)).toEqual([20, 1, 'cache']);
    fs.rmSync(home.path('default', '.update_check'));
    git(install, 'merge', 'origin/main');
    expect(evidence(home)).toEqual(NONE);
  });

  test('is up to date when fresh, and says nothing when shallow', () => {
    const [fresh, shallow] = [makeHome({}), makeHome({})];
    makeClones(fresh);
    makeClones(shallow, { behind: 7, shallow: true });
    expect([evidence(fresh), evidence(shallow)]).toEqual([[0, 0, 'git'], NONE]);
  });

  test('is read through git where its refs are in a reftable', ({ skip }) => {
    skip(spawnSync('git', ['init', '--ref-format=reftable', tempFolder()]).status !== 0, 'needs git 2.45 or later');
    const [fresh, home, cloneFlags] = [makeHome({}), makeHome({}), ['--ref-format=reftable']];
    makeClones(fresh, { cloneFlags });
    const { install, head } = makeClones(home, { behind: 7, cloneFlags });
    const before = describeTree(home.root);
    expect([evidence(fresh), evidence(home), readInstall(targetOf(home), memoIn({})).commit]).toEqual([
      [0, 0, 'git'],
      [7, 1, 'git'],
      head,
    ]);
    expect(describeTree(home.root)).toEqual(before);
    git(install, 'merge', 'origin/main~2');
    expect(evidence(home)).toEqual([2, 1, 'git']);
  });
});

describe('beside a gateway', () => {
  const gateway = (fields) => ({ 'gateway_state.json': { gateway_state: 'running', ...fields } });
  const running = gateway({ code_version: '0.21.3', code_sha: HEAD });

  test.each([
    ['an older version', cache({ behind: 1360, ver: '0.9.0' }), NONE],
    [
      'an older version, and a checkout as old',
      { ...cache({ behind: 1360, ver: '0.9.0' }), 'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.9.0"' },
      NONE,
    ],
    ['another commit', cache({ behind: 1360, ver: '0.21.3', head: OTHER }), NONE],
    ['another commit, with no version', thirdGeneration({ behind: 1360 }, OTHER), NONE],
    ['the same code', cache({ behind: 11, ver: '0.21.3', head: HEAD }), [11, 1, 'cache']],
    ['a later version, which awaits a restart', cache({ behind: 12, ver: '0.100.0', head: OTHER }), [12, 1, 'cache']],
    [
      'the installed commit, which awaits a restart',
      { ...INSTALL, 'hermes-agent/.git/HEAD': OTHER, ...thirdGeneration({ behind: 13 }, OTHER) },
      [13, 1, 'cache'],
    ],
  ])('a cache of %s', (_what, files, expected) => {
    expect(evidence(makeHome({ default: files, ada: running }))).toEqual(expected);
  });

  test('with no install, the code is that of a live gateway and not of a dead one', () => {
    const home = makeHome({ default: gateway({ code_version: '0.20.0', code_sha: OTHER }), ada: running });
    fs.utimesSync(home.path('default', 'gateway_state.json'), now() - DAY, now() - DAY);
    const answer = (commit) => ({ answer: { commit, channel: 'main', behind: 55, checkedAt: now() } });
    expect([
      sample(home).install_info.labels.version,
      evidence(home, answer(HEAD)),
      evidence(home, answer(OTHER)),
    ]).toEqual(['0.21.3', [55, 1, 'upstream'], NONE]);
  });
});

describe('the update channel', () => {
  const record = (id, fields) => ({ 'config.yaml': JSON.stringify({ update: { installs: { [id]: fields } } }) });
  const idOf = (folder) => createHash('sha256').update(folder).digest('hex').slice(0, 16);
  const onStable = (status) => ({
    'source-checks/1.json': {
      identity: { channel: 'stable' },
      ts: now() - 600,
      status: { supported: true, ...status },
    },
  });
  const newCode = { 'hermes-agent/hermes_cli/update_channel.py': 'def _tracks_official_origin(root): ...' };
  const OFFICIAL = 'https://github.com/NousResearch/hermes-agent.git';
  const BY_MAIN = [0, 0, 'git'];

  test.each([
    ['stable, by its id', (install) => record(idOf(install), { channel: 'stable' }), NONE],
    [
      'stable, seen through another mount',
      () => record('1a', { channel: 'stable', path: '/home/u/.hermes/hermes-agent' }),
      NONE,
    ],
    ["another install's", () => record('1a', { channel: 'stable', path: '/src/hermes-agent' }), BY_MAIN],
    ['stable by the last check, and current', () => onStable({ behind: 0 }), [0, 0, 'cache']],
    ['stable, with a release out', () => onStable({ behind: -1 }), [undefined, 1, 'cache']],
    ['stable, and ahead of the release', () => onStable({ behind: -1, rollback: true }), [0, 0, 'cache']],
    ['stable, and the check failed', () => onStable({ error: 'release-unavailable' }), NONE],
    [
      'main again',
      (install) => ({ ...onStable({ behind: 0 }), ...record(idOf(install), { channel: 'main' }) }),
      BY_MAIN,
    ],
    ['stable by default', () => newCode, NONE],
    ['main on older code', () => ({}), BY_MAIN],
    ['main on a fork', () => newCode, BY_MAIN, 'https://github.com/someone/hermes-agent.git'],
  ])('is %s', (_what, files, expected, origin = OFFICIAL) => {
    const home = makeHome({});
    home.add('default', {
      'hermes-agent/.git/HEAD': HEAD,
      'hermes-agent/.git/refs/remotes/origin/main': HEAD,
      'hermes-agent/.git/config': `[remote "origin"]\n\turl = ${origin}\n`,
      ...files(`${home.root}/hermes-agent`),
    });
    expect(evidence(home)).toEqual(expected);
  });
});
