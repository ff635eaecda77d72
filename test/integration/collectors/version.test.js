import { expect, test } from 'vitest';
import { makeHome, now, only } from '../../support/fixtures.js';
import { COMPARISON, mockGitHub, release } from '../../support/github.js';

const [HEAD, OTHER] = ['a'.repeat(40), 'b'.repeat(40)];
const CLAW = { 'claw/openclaw.json': { meta: { lastTouchedVersion: '2026.9.6' } } };
const localHome = () =>
  makeHome({
    default: { 'hermes-agent/.git/HEAD': `${HEAD}\n`, token: 'ghp_example\r\n', ...CLAW },
    ada: { 'SOUL.md': '', '.update_check': { ts: now() - 60, behind: 40 } },
  });
const flags = (home, url) => [
  ...only('version', 'openclaw'),
  '--upstream.url',
  url,
  '--openclaw.dir',
  `${home.root}/claw`,
];
const healthyGitHub = () => mockGitHub(({ url }) => (url.includes('openclaw') ? release('v2026.10.1') : COMPARISON));
const figures = (metrics) => [
  metrics.get('commits_behind'),
  metrics.get('openclaw_info', { version: '2026.9.6' }),
  metrics.get('openclaw_update_available'),
  metrics.failures,
];

test('GitHub is not asked until the flag says so, and then once for each question, with the token', async () => {
  const [home, { requests, url }] = [localHome(), await healthyGitHub()];
  expect([figures(await home.once(flags(home, url))), requests]).toEqual([[40, 1, undefined, []], []]);

  const server = await home.serve([
    ...flags(home, url),
    '--upstream.check',
    '--upstream.token-file',
    `${home.root}/token`,
  ]);
  await expect.poll(async () => figures(await server.scrape())).toEqual([123, 1, 1, []]);
  expect(requests.map((request) => [request.url, request.headers.authorization]).sort()).toEqual([
    [`/api/v3/repos/NousResearch/hermes-agent/compare/${HEAD}...main?per_page=1&page=2`, 'Bearer ghp_example'],
    ['/api/v3/repos/openclaw/openclaw/releases/latest', 'Bearer ghp_example'],
  ]);

  home.add('default', { 'hermes-agent/.git/HEAD': OTHER });
  expect((await server.scrape()).get('commits_behind')).toBe(40);
});

test('`once` waits for GitHub, and Hermes in Docker gets its count from the commit that its gateway names', async () => {
  const home = makeHome({ default: { 'gateway_state.json': { code_version: '0.30.1', code_sha: HEAD }, ...CLAW } });
  const metrics = await home.once([...flags(home, (await healthyGitHub()).url), '--upstream.check']);
  expect([figures(metrics), metrics.get('install_info', { version: '0.30.1' })]).toEqual([[123, 1, 1, []], 1]);
});

test('local figures stand when GitHub fails', async () => {
  const [home, { url }] = [localHome(), await mockGitHub(() => [503])];
  const metrics = await home.once([...flags(home, url), '--upstream.check']);
  expect(figures(metrics)).toEqual([40, 1, undefined, ['openclaw_release/host: upstream', 'upstream/host: upstream']]);
  expect(metrics.log).toMatch(/status 503/);
});

test("HERMES_MANAGED_DIR holds the administrator's config", async () => {
  const home = makeHome({ default: { 'policy/config.yaml': 'memory: {memory_char_limit: 777}' } });
  const metrics = await home.once(only('memory'), { env: { HERMES_MANAGED_DIR: `${home.root}/policy` } });
  expect(metrics.get('memory_limit_characters', { file: 'memory' })).toBe(777);
});
