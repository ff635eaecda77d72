import fs from 'node:fs';
import { expect, test } from 'vitest';
import YAML from 'yaml';
import { Metrics } from '../../support/exposition.js';
import { background, makeHome, run, tempFolder } from '../../support/fixtures.js';
import { freeAddress, RULE_FILES, waitForUrl } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';
import { MAIN } from '../../support/processes.js';
import { expectSuccess } from '../../support/programs.js';

const readYaml = (file) => YAML.parse(fs.readFileSync(file, 'utf8'));

test("promtool accepts the stack's prometheus.yml, and finds the rules", (context) => {
  needPrograms(context, 'promtool');
  expect(expectSuccess(['promtool', 'check', 'config', 'deploy/prometheus.yml']).stdout).toContain(
    `${RULE_FILES.length} rule files found`,
  );
});

test("the launchd plist parses, and its command starts the exporter and logs under the user's Library", async (context) => {
  needPrograms(context, 'python3');
  const toJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const plist = JSON.parse(expectSuccess(['python3', '-c', toJson, 'deploy/hermes-fleet-exporter.plist']).stdout);
  expect(plist).toMatchObject({ Label: 'hermes-fleet-exporter', RunAtLoad: true });

  const [user, address] = [`${tempFolder()}/a user`, await freeAddress()];
  makeHome(undefined, `${user}/.hermes`);
  for (const folder of ['bin', 'Library/Logs']) fs.mkdirSync(`${user}/${folder}`, { recursive: true });
  fs.symlinkSync(MAIN, `${user}/bin/hermes-fleet-exporter`);
  fs.symlinkSync(process.execPath, `${user}/bin/node`);
  const PATH = `${user}/bin:${plist.EnvironmentVariables.PATH}`;
  const agent = background(plist.ProgramArguments, {
    env: { HOME: user, PATH, HERMES_EXPORTER_WEB_LISTEN_ADDRESS: address },
  });
  await waitForUrl(`http://${address}/-/ready`);

  const served = new Metrics(await (await fetch(`http://${address}/metrics`)).text());
  expect([served.get('messages', { profile: 'default' }), (await agent.stop()).code]).toEqual([100, 0]);
  expect(fs.readFileSync(`${user}/Library/Logs/hermes-fleet-exporter.log`, 'utf8')).toContain('Started');
});

test('systemd accepts the unit with no complaint', (context) => {
  needPrograms(context, 'systemd-analyze');
  expect(expectSuccess(['systemd-analyze', 'verify', 'deploy/hermes-fleet-exporter@.service'])).toEqual({
    stdout: '',
    stderr: '',
  });
});

test('docker-compose accepts the stack, for the demo and for a real home', (context) => {
  needPrograms(context, 'docker-compose');
  const exporter = (args, env) =>
    YAML.parse(expectSuccess(['docker-compose', '-f', 'deploy/compose.yml', ...args, 'config'], env).stdout).services
      .exporter;
  const root = tempFolder();
  expect(exporter([]).command).toEqual(['--demo']);
  expect(exporter(['-f', 'deploy/compose.home.yml'], { HERMES_ROOT: root, HERMES_OWNER: '1001:1001' })).toMatchObject({
    command: ['serve'],
    user: '1001:1001',
    volumes: [{ source: root, target: '/hermes', read_only: true }, expect.stringContaining(':/state')],
  });
});

test('the stack has pinned images, ports on loopback, and mounts that exist', () => {
  const all = (key) => Object.values(readYaml('deploy/compose.yml').services).flatMap((service) => service[key] ?? []);
  const mounts = Object.fromEntries(all('volumes').map((volume) => volume.split(':')));
  expect(all('image').filter((image) => !/:v?\d+\.\d+\.\d+/.test(image))).toEqual([]);
  expect(all('ports').map((port) => port.split(':')[0])).toEqual(Array(4).fill('127.0.0.1'));
  expect(Object.keys(mounts).filter((source) => source.startsWith('.') && !fs.existsSync(`deploy/${source}`))).toEqual(
    [],
  );
  expect(readYaml('deploy/grafana/dashboards.yml').providers[0].options.path).toBe(mounts['../dashboards']);
});

test("the stack's stand-in pager prints what is delivered, and survives what is not an alert", async () => {
  const address = await freeAddress();
  const pager = background([process.execPath, 'deploy/print-alerts.mjs', address.split(':')[1]]);
  await expect.poll(async () => (await fetch(`http://${address}/`)).status).toBe(400);
  const alert = {
    status: 'firing',
    labels: { severity: 'page', alertname: 'HermesWalPinned' },
    annotations: { description: 'It is 64MiB.' },
  };
  await fetch(`http://${address}/page`, { method: 'POST', body: JSON.stringify({ alerts: [alert] }) });
  await expect.poll(() => pager.stdout).toBe('page firing HermesWalPinned: It is 64MiB.\n');
});

test('node_exporter serves every series of `once --output`, with no error', async (context) => {
  needPrograms(context, 'prometheus-node-exporter');
  const [folder, address] = [tempFolder(), await freeAddress()];
  expect((await run(['once', '--demo', '--output', `${folder}/hermes.prom`])).code).toBe(0);
  const nodeExporter = background([
    'prometheus-node-exporter',
    '--collector.disable-defaults',
    '--collector.textfile',
    `--collector.textfile.directory=${folder}`,
    `--web.listen-address=${address}`,
  ]);
  await waitForUrl(`http://${address}/metrics`);

  const served = new Metrics(await (await fetch(`http://${address}/metrics`)).text());
  const written = new Metrics(fs.readFileSync(`${folder}/hermes.prom`, 'utf8'));
  expect([served.get('node_textfile_scrape_error'), served.get('messages', { profile: 'default' })]).toEqual([
    0, 58_471,
  ]);
  expect(served.text.match(/^hermes_fleet_/gm)).toHaveLength(written.series.length);
  expect([fs.readdirSync(folder), nodeExporter.stderr.includes('level=error')]).toEqual([['hermes.prom'], false]);
});
