import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { upstream } from '../../src/collectors/upstream.js';
import { writeFiles } from '../../src/demo/home.js';
import { isNewerOpenClaw, readOpenClawVersion } from '../../src/hermes/version/openclaw.js';
import { askUpstream } from '../../src/hermes/version/upstream.js';
import { memoIn } from '../../src/system/memo.js';
import { makeHome, now, tempFolder } from '../support/fixtures.js';
import { COMPARISON, mockGitHub, release } from '../support/github.js';
import { freeAddress } from '../support/monitoring.js';

const [HEAD, OTHER] = ['a'.repeat(40), 'b'.repeat(40)];
const REPOSITORY = '/api/v3/repos/NousResearch/hermes-agent';
const HOUR_MS = 3_600_000;
const ask = (url, timeoutMs = 30_000) => askUpstream(HEAD, undefined, { url, timeoutMs });

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, undefined);
  }
});
afterEach(() => void vi.unstubAllEnvs().useRealTimers());

test.each([
  ['lacks the commit', [404, {}, { message: 'Not Found' }], /does not have the installed commit/],
  ['has a spent rate limit', [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' }], /rate limit/],
  ['answers nonsense', [200, {}, { ahead_by: 'many' }], /no count/],
  ['answers with no JSON', [200, {}], /SyntaxError/],
  ['sends too much', [200, {}, { ahead_by: 1, files: '+'.repeat(5e6) }], /over the limit of 4 MiB/],
  ['never answers', undefined, /no answer within 0.05 s/],
])('there is a reason when GitHub %s', async (_what, answer, message) => {
  const { url } = await mockGitHub(() => answer);
  await expect(ask(url, answer ? 30_000 : 50)).rejects.toMatchObject({
    reason: 'upstream',
    message: expect.stringMatching(message),
  });
});

test('a refused connection is named', async () => {
  await expect(ask(`http://${await freeAddress()}`)).rejects.toThrow(/ECONNREFUSED/);
});

test('a proxy is used, but not for a host in NO_PROXY or below one', async () => {
  const { url } = await mockGitHub(() => COMPARISON);
  const { port } = new URL(url);
  const tunnels = [];
  const proxy = http.createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  proxy.on('connect', (request, socket) => {
    tunnels.push(request.url);
    socket.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(port, '127.0.0.1').on('error', () => undefined)).pipe(socket);
  });
  await once(proxy, 'listening');
  const address = `127.0.0.1:${proxy.address().port}`;

  vi.stubEnv('HTTPS_PROXY', `http://${address}`);
  await expect(ask(url.replace('http:', 'https:')), 'the mock speaks no TLS').rejects.toThrow(/no usable answer/);
  expect(new Set(tunnels.splice(0))).toEqual(new Set([`127.0.0.1:${port}`]));

  vi.stubEnv('HTTP_PROXY', `http://${address}`);
  // As text, 127.0.0.1 is below 0.1 as api.github.com is below github.com.
  for (const [list, expected] of [
    ['other.example', 1],
    ['other.example, 127.0.0.1', 0],
    ['0.1', 0],
    ['*', 0],
  ]) {
    vi.stubEnv('NO_PROXY', list);
    expect([(await ask(url)).behind, tunnels.splice(0).length], list).toEqual([123, expected]);
  }
  vi.stubEnv('HTTPS_PROXY', address);
  await expect(ask(url)).rejects.toThrow(/HTTPS_PROXY.* is not a URL/);
});

describe('the collector', () => {
  /** Gives a function that runs it once more, some hours later. */
  function collectorOn(home, url, names = ['default']) {
    vi.useFakeTimers({ toFake: ['Date'] });
    const memo = memoIn({});
    return async (hoursLater = 0) => {
      vi.setSystemTime(Date.now() + hoursLater * HOUR_MS);
      return upstream.collectRoot({
        target: {
          root: home.root,
          installFolders: [`${home.root}/hermes-agent`],
          upstream: { url },
          workLimitMs: 30_000,
        },
        profiles: names.map((name) => ({ name, home: home.path(name) })),
        memo,
        runAgainIn() {},
      });
    };
  }
  const checkout = (commit) => ({ 'hermes-agent/.git/HEAD': commit });
  const onChannel = (channel) => ({ 'source-checks/1.json': { identity: { channel }, ts: now(), status: {} } });

  test('asks every 6 hours and after an update, conditionally, and keeps its answer through a failure', async () => {
    let answer = COMPARISON;
    const [home, { url, requests }] = [makeHome({ default: checkout(HEAD) }), await mockGitHub(() => answer)];
    const run = collectorOn(home, url);
    await run();
    await run(5);
    answer = [304];
    expect(await run(2)).toMatchObject({ answer: { behind: 123, checkedAt: now() } });
    answer = [500];
    expect(await run(7)).toMatchObject({ answer: { behind: 123 }, fault: { reason: 'upstream' } });
    expect(await run(1)).toMatchObject({ answer: { behind: 123 }, fault: { reason: 'upstream' } });
    home.add('default', checkout(OTHER));
    await expect(run()).rejects.toThrow(/status 500/);
    expect(requests.map(({ headers }) => headers['if-none-match'])).toEqual([undefined, '"one"', '"one"', undefined]);
  });

  test.each([
    [429, () => ({ 'retry-after': String(10 * 3600) })],
    [403, () => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.round(now()) + 10 * 3600) })],
  ])('waits out a rate limit with status %i, even after an update', async (status, headers) => {
    const home = makeHome({ default: checkout(HEAD) });
    const { url, requests } = await mockGitHub(() => (requests.length === 1 ? [status, headers()] : COMPARISON));
    const run = collectorOn(home, url);
    await expect(run()).rejects.toThrow(/rate limit/);
    home.add('default', checkout(OTHER));
    await expect(run(9)).rejects.toThrow(/rate limit/);
    expect([(await run(2)).answer.commit, requests.length]).toEqual([OTHER, 2]);
  });

  test('compares with the latest release on stable, and asks nothing on another channel', async () => {
    const { url, requests } = await mockGitHub((request) =>
      request.url.endsWith('/latest') ? release('v0.30.1') : COMPARISON,
    );
    const on = (channel) => collectorOn(makeHome({ default: { ...checkout(HEAD), ...onChannel(channel) } }), url)();
    expect([(await on('stable')).answer.channel, await on('canary')]).toEqual(['stable', undefined]);
    expect(requests.map((request) => request.url)).toEqual([
      `${REPOSITORY}/releases/latest`,
      `${REPOSITORY}/compare/${HEAD}...v0.30.1?per_page=1&page=2`,
    ]);
  });

  test("takes a gateway's commit where there is no install", async () => {
    const [home, { url }] = [makeHome({}), await mockGitHub(() => COMPARISON)];
    const run = collectorOn(home, url, ['default', 'ada']);
    await expect(run()).rejects.toMatchObject({ reason: 'missing' });
    home.add('ada', { 'gateway_state.json': { code_sha: OTHER } });
    expect((await run()).answer).toMatchObject({ commit: OTHER, behind: 123 });
  });
});

describe('OpenClaw', () => {
  test('versions are in order of year, month, patch and correction', () => {
    const rising = ['2025.12.30', '2026.9.6-beta.2', '2026.9.6', '2026.9.6-2', '2026.9.6-10', '2026.9.10', '2026.10.1'];
    for (const [position, one] of rising.entries()) {
      expect(rising.filter((other) => isNewerOpenClaw(`v${one}`, other))).toEqual(rising.slice(0, position));
    }
    expect(isNewerOpenClaw('nightly', '2026.9.6')).toBeUndefined();
  });

  const written = (version) => JSON.stringify({ url: 'https://a.example', meta: { lastTouchedVersion: version } });
  test.each([
    ['JSON', written('2026.9.6'), undefined, '2026.9.6'],
    [
      'JSON5',
      "\ufeff{\r\n// lastTouchedVersion: '2026.1.1'\r\nmeta: { lastTouchedVersion: '2026.9.7', },\r\n}",
      undefined,
      '2026.9.7',
    ],
    ['no version', written('sk-secret'), undefined, undefined],
    ['a config older than the package', written('2026.9.6'), '2026.10.2', '2026.10.2'],
    ['a config newer than the package', written('2026.9.6'), '2026.8.1', '2026.9.6'],
    ['the package alone', '{}', '2026.10.2', '2026.10.2'],
  ])('the version is read from %s', (_what, config, installed, expected) => {
    const folder = tempFolder();
    writeFiles(folder, {
      'openclaw.json': config,
      'lib/openclaw.mjs': '',
      'lib/package.json': { name: 'openclaw', version: installed },
    });
    fs.symlinkSync('lib/openclaw.mjs', `${folder}/openclaw`);
    vi.stubEnv('PATH', `/nonexistent:${folder}`);
    expect(readOpenClawVersion(folder)).toBe(expected);
  });
});
