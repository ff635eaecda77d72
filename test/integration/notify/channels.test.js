import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { cronJob, memoryText } from '../../../src/demo/home.js';
import { parseDestination } from '../../../src/notify/services.js';
import { overTime } from '../../support/cron-runs.js';
import { makeHome, run } from '../../support/fixtures.js';
import { startHttpServer } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';
import { SERVICE_NAMES, startService } from '../../support/services.js';

beforeEach((context) => needPrograms(context, 'faketime'));

const store = { messages: 400 };
const failed = (id) =>
  cronJob(id, {
    last_status: 'error',
    schedule: { kind: 'interval', minutes: 10_000 },
    next_run_at: '2099-01-01T00:00:00Z',
  });

/** Gives a function that runs `notify` after this many more minutes. */
async function notifying(home, flags) {
  const clock = await overTime(home);
  await clock.run('notify', ...flags);
  return (minutes) => ((clock.ahead += 60 * minutes), clock.run('notify', ...flags));
}

test('a storm of 50 findings with one page reaches every service at once, loudly, and a warning later quietly', async () => {
  const jobs = Array.from({ length: 49 }, (_, at) => failed(`${at}<b>&*_日本語_*${'ж'.repeat(20)}`));
  const home = makeHome({ default: { store, 'cron/jobs.json': { jobs } }, zed: { store } });
  home.sql('zed', 'DROP TRIGGER messages_fts_insert');
  const services = await Promise.all(SERVICE_NAMES.map(startService));
  const after = await notifying(home, [...services.flatMap(({ flags }) => flags), '--hostname', 'büro']);
  expect(await after(20)).toMatchObject({ code: 0, stderr: '' });
  home.add('zed', { 'memories/MEMORY.md': memoryText(2150) });
  for (const minutes of [1, 20]) await after(minutes);

  for (const { name, shown, requests } of services) {
    const [storm, warning] = shown;
    expect([requests, shown.length], name).toEqual([2, 2]);
    expect(storm.title ?? storm.text, name).toMatch(
      /^URGENT: zed on büro\. Hermes has stopped keeping .* \(\+49 more\)/,
    );
    const [, more] = /And (\d+) more: \d+ warnings/.exec(storm.text);
    expect(Number(more) + storm.text.match(/^(URGENT|WARNING): Hermes/gm).length, name).toBe(50);
    expect(storm.text, name).toMatch(/^URGENT: HermesSearchIndexStale in zed\n.*\nNext: /m);
    expect([storm.isLoud ?? true, storm.isUrgent ?? true, warning.isLoud ?? false], name).toEqual([true, true, false]);
  }
  expect(services.find(({ name }) => name === 'discord').shown[0].text).toContain('<b\\>&\\*\\_日本語\\_\\*');
});

test('a server that takes less than its service gets the worst finding all the same', async () => {
  const home = makeHome({ default: { store, 'cron/jobs.json': { jobs: [...'abcdefghij'].map(failed) } } });
  const ntfy = await startService('ntfy');
  ntfy.answer = ({ raw }) => (raw.length > 1000 ? [413, { error: 'too large' }] : undefined);
  const after = await notifying(home, ntfy.flags);
  expect((await after(20)).code).toBe(0);
  expect(ntfy.shown).toMatchObject([{ text: expect.stringMatching(/HermesCronJobFailed[^]*And \d more/) }]);
});

test.each([
  ['telegram', [429, { description: 'Too Many Requests', parameters: { retry_after: 1800 } }]],
  ['discord', [429, { message: 'Too Many Requests' }, { 'Retry-After': '1800' }]],
])('%s is left alone for as long as it asks, and a second channel goes on', async (name, refusal) => {
  const home = makeHome({ default: { store, 'memories/MEMORY.md': memoryText(2150) } });
  const [busy, other] = [await startService(name), await startService(name)];
  const after = await notifying(home, [...other.flags, ...busy.flags]);
  busy.answer = () => refusal;
  expect((await after(20)).stderr).toContain(
    `The ${name}-2 channel for notices has failed 1 time (HTTP 429: Too Many Requests)`,
  );
  busy.answer = undefined;
  await after(25);
  expect([busy.requests, other.shown.length]).toEqual([1, 1]);
  await after(6);
  expect([busy.shown.length, other.shown.length]).toEqual([1, 1]);
});

test.each(SERVICE_NAMES)('a failure of %s gives its reason, and none of its URL', async (name) => {
  const service = await startService(name);
  service.answer = ({ path, query }) => [403, { error: `no access to ${path} ${JSON.stringify(query)}` }];
  const { code, stderr } = await run(['notify', '--test', ...service.flags]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(`through ${name} (HTTP 403: no access to /`)]);
  expect(stderr).not.toContain('canary');
});

test('a heartbeat that is not found has failed', async () => {
  const address = await startHttpServer(({ url }, response) =>
    response.end(url === '/known' ? 'OK' : 'OK (not found)'),
  );
  const beat = (path) => run(['notify', '--test', '--notify.heartbeat-url', `http://${address}${path}`]);
  expect((await beat('/known')).code).toBe(0);
  expect((await beat('/mistyped')).stderr).toContain('HTTP 200: OK (not found)');
});

test('a message goes through the proxy that the environment names', async () => {
  const [ntfy, tunnels] = [await startService('ntfy'), []];
  const proxy = http.createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(net.connect(ntfy.address.split(':')[1], '127.0.0.1').on('error', () => undefined)).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close());
  const env = { HTTP_PROXY: `http://127.0.0.1:${proxy.address().port}` };
  await run(['notify', '--test', ...ntfy.flags], { env });
  await run(['notify', '--test', ...ntfy.flags], { env: { ...env, NO_PROXY: '127.0.0.1' } });
  expect([tunnels, ntfy.shown.length]).toEqual([[ntfy.address], 2]);
});

test.each([
  ['https://ntfy.sh/topic', 'ntfy'],
  ['https://api.telegram.org/bot1:a/sendMessage?chat_id=1', 'telegram'],
  ['https://discord.com/api/webhooks/1/a', 'discord'],
  ['https://hooks.slack.com/services/a/b/c', 'slack'],
  ['https://api.pushover.net/1/messages.json?token=a&user=b', 'pushover'],
  ['gotify+https://push.example.org/?token=a', 'gotify'],
  ['https://ntfy.sh.example.org/topic', 'url'],
  ['https://api.telegram.org/bot1:a/sendMessage', 'a URL of telegram needs ?chat_id=...'],
  ['https://api.pushover.net/1/messages.json?token=a', 'a URL of pushover needs ?user=...'],
  ['https://ntfy.sh/', 'a URL of ntfy needs a topic after its host'],
  ['ntfy.sh/topic', 'expected an http or https URL'],
])('%s is %s', (typed, expected) => {
  const found = parseDestination(typed);
  expect(found.service?.name ?? found).toBe(expected);
});
