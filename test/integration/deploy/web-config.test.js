import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import bcrypt from 'bcryptjs';
import { beforeEach, expect, test } from 'vitest';
import { writeFiles } from '../../../src/demo/home.js';
import { makeCertificate } from '../../support/certificates.js';
import { background, makeHome, run, tempFolder } from '../../support/fixtures.js';
import { startPrometheus } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';

beforeEach((context) => needPrograms(context, 'openssl'));

const PASSWORD = 'correct: horse ü';
const TLS = { cert_file: 'server.crt', key_file: 'server.key' };
const MUTUAL = { ...TLS, client_ca_file: 'ca.crt', client_auth_type: 'RequireAndVerifyClientCert' };
const usersWith = (password) => ({ prometheus: bcrypt.hashSync(password, 4) });
const STRICT = { tls_server_config: MUTUAL, basic_auth_users: usersWith(PASSWORD) };
const GOOD = { client: 'client', auth: `prometheus:${PASSWORD}` };

function makeFiles(config) {
  const folder = tempFolder();
  for (const [name, signer] of [['ca'], ['server', 'ca'], ['client', 'ca'], ['other-ca'], ['stranger', 'other-ca']])
    makeCertificate(folder, name, signer);
  writeFiles(folder, { 'web.yml': config, empty: '' });
  return folder;
}

async function secured(config) {
  const folder = makeFiles(config);
  const server = await makeHome().serve(['--web.config.file', `${folder}/web.yml`]);
  const read = (name) => fs.readFileSync(`${folder}/${name}`);

  /** The status, or `refused` where there was no answer. */
  async function status(path, { client, ca = 'ca', ...options } = {}) {
    const identity = client && { cert: read(`${client}.crt`), key: read(`${client}.key`) };
    const request = https.get(server.url + path, { agent: false, ca: read(`${ca}.crt`), ...identity, ...options });
    const [response] = await once(request, 'response').catch(() => []);
    const body = Buffer.concat((await response?.toArray()) ?? []).toString();
    if (response?.statusCode !== 200) expect(body).not.toMatch(/hermes_fleet|default/);
    return response?.statusCode ?? 'refused';
  }
  return { folder, server, status, rewrite: (next) => writeFiles(folder, { 'web.yml': next }) };
}

test('a real Prometheus gets figures with the right credentials, and with no others', async (context) => {
  needPrograms(context, 'prometheus');
  const { folder, server } = await secured(STRICT);
  const tls = (client) => ({
    ca_file: `${folder}/ca.crt`,
    ...(client && { cert_file: `${folder}/${client}.crt`, key_file: `${folder}/${client}.key` }),
  });
  const right = {
    scheme: 'https',
    tls_config: tls('client'),
    basic_auth: { username: 'prometheus', password: PASSWORD },
  };
  const jobs = {
    right,
    plain: { ...right, scheme: 'http' },
    no_certificate: { ...right, tls_config: tls() },
    strange_certificate: { ...right, tls_config: tls('stranger') },
    no_password: { ...right, basic_auth: undefined },
    wrong_password: { ...right, basic_auth: { username: 'prometheus', password: 'guess' } },
    wrong_user: { ...right, basic_auth: { username: 'nobody', password: PASSWORD } },
  };
  const targets = [{ targets: [new URL(server.url).host] }];
  const prometheus = await startPrometheus({
    scrapeConfigs: Object.entries(jobs).map(([name, job]) => ({ job_name: name, static_configs: targets, ...job })),
  });

  await expect.poll(() => prometheus.query('up')).toHaveLength(Object.keys(jobs).length);
  await expect.poll(() => prometheus.query('hermes_fleet_messages')).toMatchObject([{ job: 'right', value: 100 }]);
  expect(await prometheus.query('max_over_time(up[1m]) == 1')).toMatchObject([{ job: 'right' }]);
});

test('without credentials only the two probes answer', async () => {
  const { status } = await secured(STRICT);
  const paths = ['/-/healthy', '/-/ready', '/metrics', '/', '/nothing', '/-/healthy/../../metrics'];
  const statuses = (options) => Promise.all(paths.map((path) => status(path, options)));
  expect(await statuses(GOOD)).toEqual([200, 200, 200, 200, 404, 200]);
  expect(await statuses()).toEqual([200, 200, 403, 403, 403, 403]);
  expect(await statuses({ ...GOOD, client: 'stranger' })).toEqual([200, 200, 403, 403, 403, 403]);
  expect(await statuses({ ...GOOD, auth: 'prometheus:guess' })).toEqual([200, 200, 401, 401, 401, 401]);
});

test.each([
  ['NoClientCert', [200, 200, 200]],
  ['RequestClientCert', [200, 200, 200]],
  ['RequireAnyClientCert', [403, 200, 200]],
  ['VerifyClientCertIfGiven', [200, 403, 200]],
  ['RequireAndVerifyClientCert', [403, 403, 200]],
])('%s answers no certificate, a strange one and a good one with %j', async (type, expected) => {
  const base = type.includes('Verify') ? MUTUAL : TLS;
  const { status } = await secured({ tls_server_config: { ...base, client_auth_type: type } });
  expect(await Promise.all([undefined, 'stranger', 'client'].map((client) => status('/metrics', { client })))).toEqual(
    expected,
  );
});

test('a resumed TLS session gains nothing', async () => {
  const { status } = await secured({ tls_server_config: MUTUAL });
  for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
    for (const [client, expected] of [
      [undefined, 403],
      ['stranger', 403],
      ['client', 200],
    ]) {
      const options = { client, maxVersion, agent: new https.Agent({ keepAlive: false }) };
      expect([await status('/metrics', options), await status('/metrics', options)]).toEqual([expected, expected]);
    }
  }
});

test('min_version keeps older clients out', async () => {
  const { status } = await secured({ tls_server_config: { ...TLS, min_version: 'TLS13' } });
  expect([await status('/', { maxVersion: 'TLSv1.2' }), await status('/')]).toEqual(['refused', 200]);
});

test('changed users, certificates and CAs apply without a restart', async () => {
  const { folder, status, rewrite } = await secured(STRICT);
  const keptOpen = { ...GOOD, agent: new https.Agent({ keepAlive: true }) };
  expect(await status('/metrics', keptOpen)).toBe(200);

  rewrite({ ...STRICT, basic_auth_users: usersWith('new') });
  expect([await status('/metrics', keptOpen), await status('/metrics', { ...GOOD, auth: 'prometheus:new' })]).toEqual([
    401, 200,
  ]);

  rewrite({ ...STRICT, tls_server_config: { ...MUTUAL, client_ca_file: 'other-ca.crt' } });
  expect(await status('/metrics', keptOpen)).not.toBe(200);
  expect([await status('/metrics', keptOpen), await status('/metrics', { ...GOOD, client: 'stranger' })]).toEqual([
    403, 200,
  ]);

  makeCertificate(folder, 'server', 'other-ca');
  expect([await status('/-/healthy'), await status('/-/healthy', { ca: 'other-ca' })]).toEqual(['refused', 200]);
});

test('a reload never drops to plain or open', async () => {
  const { folder, server, status, rewrite } = await secured(STRICT);
  const spoilers = [
    () => rewrite(''),
    () => rewrite('tls_server_config: ['),
    () => rewrite({ tls_server_config: MUTUAL }),
    () => rewrite({ ...STRICT, tls_server_config: TLS }),
    () => rewrite(`tls_server_config: ${JSON.stringify(MUTUAL)}\nbasic_auth_users:\n`),
    () => rewrite({ ...STRICT, tls_server_config: { ...MUTUAL, client_ca_file: 'empty' } }),
    () => fs.rmSync(`${folder}/web.yml`),
  ];
  for (const spoil of spoilers) {
    spoil();
    const tries = [GOOD, { client: 'client' }, { auth: GOOD.auth }];
    expect(await Promise.all(tries.map((options) => status('/metrics', options)))).toEqual([200, 401, 403]);
    await expect(fetch(server.url.replace('https', 'http'))).rejects.toThrow();
  }
  expect(server.stderr.match(/Keeping the last good web config/g)).toHaveLength(spoilers.length);
});

test.each([
  [{ http_server_config: {} }, /Unrecognized key: "http_server_config"/],
  [{ tls_server_config: { ...TLS, cipher_suites: [] } }, /tls_server_config: Unrecognized key: "cipher_suites"/],
  [{ tls_server_config: { cert_file: 'server.crt' } }, /tls_server_config.key_file/],
  [{ tls_server_config: { ...TLS, key_file: 'gone.key' } }, /cannot read .*gone.key/],
  [{ tls_server_config: { ...TLS, key_file: 'client.key' } }, /cannot be used/],
  [{ tls_server_config: { ...TLS, key_file: 'empty' } }, /cannot be used/],
  [{ tls_server_config: { ...TLS, client_ca_file: 'ca.crt' } }, /go together/],
  [{ tls_server_config: { ...MUTUAL, client_ca_file: undefined } }, /go together/],
  [{ basic_auth_users: { prometheus: PASSWORD } }, /basic_auth_users.prometheus: not a bcrypt hash/],
  ['basic_auth_users: [', /not valid YAML/],
])('the broken file %j stops start-up with one line', async (config, message) => {
  const args = ['--web.config.file', `${makeFiles(config)}/web.yml`, '--web.listen-address', '127.0.0.1:0'];
  const { code, stderr } = await run([...makeHome({}).flags, ...args]);
  expect([code, stderr.split('\n').length, stderr.includes(PASSWORD)]).toEqual([1, 2, false]);
  expect(stderr).toMatch(message);
});

test("the container's health check works with TLS, without it, and not without a server", async () => {
  const check = async ({ url }) => {
    const env = { HERMES_EXPORTER_WEB_LISTEN_ADDRESS: `:${new URL(url).port}` };
    return (await background([process.execPath, 'deploy/health-check.mjs'], { env }).ended).code;
  };
  const [plain, { server }] = [await makeHome().serve(), await secured(STRICT)];
  expect([await check(server), await check(plain), await check(await plain.stop())]).toEqual([0, 0, 1]);
});
