import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { askUpstream } from '../../../src/hermes/version/upstream.js';
import { describeTree, makeHome, now, only } from '../../support/fixtures.js';
import { git, makeClones } from '../../support/git.js';
import { freeAddress, startHttpServer } from '../../support/monitoring.js';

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

async function evidence(home, flags = []) {
  const metrics = await home.once([...only('version'), ...flags]);
  return [
    metrics.get('commits_behind'),
    metrics.get('update_available'),
    metrics.all('update_check_timestamp_seconds')[0]?.labels.source,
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
])('a cache of %s', async (_what, files, expected) => {
  expect(await evidence(makeHome({ default: { ...INSTALL, ...files } }))).toEqual(expected);
});

test('with no install, the newest cache of any profile stands, and a torn one is passed over', async () => {
  const home = makeHome({
    default: cache({ behind: 5, ver: '0.18.2' }, 900),
    ada: { 'SOUL.md': '', ...cache({ behind: 8, ver: '0.19.0' }) },
    torn: { 'SOUL.md': '', '.update_check': '{"ts": 17' },
  });
  const metrics = await home.once();
  expect([
    metrics.get('commits_behind'),
    metrics.get('install_info', { version: '0.19.0', method: 'unknown' }),
  ]).toEqual([8, 1]);
  expect((await makeHome({ default: { '.update_check': '{"ts": 17' } }).once()).failures).toEqual([
    'version/host: invalid',
  ]);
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
])('an install of %j', async (files, version, method) => {
  const home = makeHome({
    default: Object.fromEntries(Object.entries(files).map(([name, content]) => [`hermes-agent/${name}`, content])),
  });
  const metrics = await home.once(only('version'));
  expect(metrics.all('install_info').map(({ labels }) => labels)).toEqual([{ version, method }]);
  expect(metrics.get('commits_behind')).toBeUndefined();
});

test("a PyPI install's 1 is no count", async () => {
  const home = makeHome({
    default: { 'hermes-agent/hermes_agent-0.18.2.dist-info/METADATA': '', ...cache({ behind: 1, ver: '0.18.2' }) },
  });
  expect(await evidence(home)).toEqual([undefined, 1, 'cache']);
});

describe('a real clone', () => {
  test('is counted from its refs, loose or packed, and is left as it was', async () => {
    const home = makeHome({ default: cache({ behind: 2 }, 600) });
    const { install } = makeClones(home, { behind: 7 });
    expect(await evidence(home)).toEqual([7, 1, 'git']);
    git(install, 'pack-refs', '--all');
    const before = describeTree(home.root);
    expect(await evidence(home)).toEqual([7, 1, 'git']);
    expect(describeTree(home.root)).toEqual(before);
  });

  test('dates from its last fetch of main', async () => {
    const home = makeHome({ default: cache({ behind: 20 }) });
    const { install } = makeClones(home, { behind: 7 });
    fs.utimesSync(`${install}/.git/FETCH_HEAD`, now() - 8 * DAY, now() - 8 * DAY);
    expect(await evidence(home)).toEqual([20, 1, 'cache']);
    fs.rmSync(home.path('default', '.update_check'));
    git(install, 'merge', 'origin/main');
    expect(await evidence(home)).toEqual(NONE);
  });

  test('is up to date when fresh, and says nothing when shallow', async () => {
    const [fresh, shallow] = [makeHome({}), makeHome({})];
    makeClones(fresh);
    makeClones(shallow, { behind: 7, shallow: true });
    expect([await evidence(fresh), await evidence(shallow)]).toEqual([[0, 0, 'git'], NONE]);
  });
});

describe('the upstream check', () => {
  async function mockGitHub(answer) {
    const requests = [];
    const address = await startHttpServer((request, response) => {
      requests.push(request);
      const [status, headers, body] = answer(request) ?? [];
      if (status) response.writeHead(status, headers).end(JSON.stringify(body));
    });
    return { requests, url: `http://${address}/api/v3` };
  }
  const comparison = [200, { etag: '"one"' }, { status: 'diverged', ahead_by: 123, behind_by: 2 }];
  const localHome = () => makeHome({ default: { ...INSTALL, ...cache({ behind: 40 }), token: 'ghp_example\r\n' } });

  test('is off until asked for, and then asks once, with the token', async () => {
    const [home, { requests, url }] = [localHome(), await mockGitHub(() => comparison)];
    expect(await evidence(home, ['--upstream.url', url])).toEqual([40, 1, 'cache']);
    expect(requests).toEqual([]);

    const server = await home.serve([
      '--upstream.check',
      '--upstream.url',
      url,
      '--upstream.token-file',
      `${home.root}/token`,
    ]);
    await expect.poll(async () => (await server.scrape()).get('commits_behind')).toBe(123);
    expect(requests.map((request) => [request.url, request.headers.authorization])).toEqual([
      [`/api/v3/repos/NousResearch/hermes-agent/compare/${HEAD}...main?per_page=1`, 'Bearer ghp_example'],
    ]);

    home.add('default', { 'hermes-agent/.git/HEAD': OTHER });
    expect((await server.scrape()).get('commits_behind')).toBe(40);
  });

  test('`once` waits for it', async () => {
    const { url } = await mockGitHub(() => comparison);
    expect(await evidence(localHome(), ['--upstream.check', '--upstream.url', url])).toEqual([123, 1, 'upstream']);
  });

  test.each([
    ['lacks the commit', [404, {}, { message: 'Not Found' }], /does not have the installed commit/],
    ['has a spent rate limit', [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }], /rate limit/],
    ['answers nonsense', [200, {}, { ahead_by: 'many' }], /no count/],
    ['never answers', undefined, /TimeoutError/],
  ])('leaves the local evidence standing when upstream %s', async (_what, answer, message) => {
    const { requests, url } = await mockGitHub(() => answer);
    const metrics = await localHome().once(['--upstream.check', '--upstream.url', url, '--sample.timeout', '6s']);
    expect([metrics.get('commits_behind'), metrics.failures, requests.length]).toEqual([
      40,
      ['upstream/host: upstream'],
      1,
    ]);
    expect(metrics.log).toMatch(message);
  });

  test('asks conditionally, and learns how long a limit lasts', async () => {
    let answer = comparison;
    const { requests, url } = await mockGitHub(() => answer);
    const ask = (commit, last, base = url) => askUpstream(commit, last, { url: base, timeoutMs: 30_000 });
    const first = await ask(HEAD);
    answer = [304];
    expect(await ask(HEAD, { ...first, checkedAt: 0 })).toMatchObject({
      behind: 123,
      checkedAt: expect.closeTo(now(), -3),
    });

    answer = [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.round(now()) + 30_000) }];
    await expect(ask(OTHER, first)).rejects.toMatchObject({ waitSeconds: expect.closeTo(30_000, -3) });
    answer = [429, { 'retry-after': '90' }];
    await expect(ask(OTHER, first)).rejects.toMatchObject({ waitSeconds: 90 });
    expect(requests.map(({ headers }) => headers['if-none-match'])).toEqual([undefined, '"one"', undefined, undefined]);
    await expect(ask(HEAD, first, `http://${await freeAddress()}`)).rejects.toThrow(/ECONNREFUSED/);
  });
});
