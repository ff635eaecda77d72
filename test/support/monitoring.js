import { execSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { expect, onTestFinished } from 'vitest';
import YAML from 'yaml';
import { writeFiles } from '../../src/demo/home.js';
import { background, tempFolder } from './fixtures.js';

/** Real Prometheus and Alertmanager on 127.0.0.1, with the shipped files and only their durations shortened. */

export const RULE_FILES = fs
  .readdirSync('alerts')
  .filter((name) => name.endsWith('.rules.yml'))
  .map((name) => fs.realpathSync(`alerts/${name}`));
export const RULES = RULE_FILES.flatMap((file) =>
  YAML.parse(fs.readFileSync(file, 'utf8')).groups.flatMap(({ rules }) => rules),
);
export const ALERTS = RULES.filter(({ alert }) => alert);

export async function freeAddress() {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return `127.0.0.1:${port}`;
}

export async function startHttpServer(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export async function waitForUrl(url) {
  await expect.poll(async () => (await fetch(url)).status).toBe(200);
}

/** A minute becomes a second, and no hold is longer than 15 s. */
function shorten(rules) {
  const minutes = (count, unit) => count * { m: 1, h: 60, d: 1440 }[unit];
  return rules
    .replace(/(\[|offset )(\d+)([mhd])\b/g, (_, lead, count, unit) => `${lead}${minutes(count, unit)}s`)
    .replace(/interval: \d+s/g, 'interval: 1s')
    .replace(/for: (\d+)([mhd])/g, (_, count, unit) => `for: ${Math.min(15, minutes(count, unit))}s`);
}

export async function startAlertmanager() {
  const delivered = [];
  const webhook = await startHttpServer(async (request, response) => {
    const { alerts } = JSON.parse(Buffer.concat(await request.toArray()));
    delivered.push(
      ...alerts.map(({ status, labels, annotations }) => ({ path: request.url, status, ...labels, ...annotations })),
    );
    response.end();
  });
  const [folder, address] = [tempFolder(), await freeAddress()];
  const config = fs
    .readFileSync('alerts/alertmanager.yml', 'utf8')
    .replaceAll('127.0.0.1:5001', webhook)
    // Half a second off the rules' beat, or a message could go out between the end of a cause and that of its effect.
    .replace(/group_wait: \w+/g, 'group_wait: 4500ms')
    .replace(/group_interval: \w+/g, 'group_interval: 4s');
  writeFiles(folder, { 'alertmanager.yml': config });
  background([
    'prometheus-alertmanager',
    `--config.file=${folder}/alertmanager.yml`,
    `--storage.path=${folder}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
  ]);
  await waitForUrl(`http://${address}/-/ready`);
  return {
    address,
    pages: (status = 'firing') => delivered.filter((alert) => alert.path === '/page' && alert.status === status),
    delivered,
  };
}

/** `hosts` maps each instance name to an exporter. `scrapeConfigs` replaces the usual job, and `adapt` edits the rules. */
export async function startPrometheus({ hosts = {}, alertmanager, scrapeConfigs, adapt = shorten, flags = [] }) {
  const [folder, address] = [tempFolder(), await freeAddress()];
  const targets = Object.entries(hosts).map(([instance, { url, labels }]) => ({
    targets: [new URL(url).host],
    labels: { instance, ...labels },
  }));
  writeFiles(folder, {
    ...Object.fromEntries(
      RULE_FILES.map((file, position) => [`${position}.rules.yml`, adapt(fs.readFileSync(file, 'utf8'))]),
    ),
    'prometheus.yml': {
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: ['*.rules.yml'],
      alerting: { alertmanagers: alertmanager ? [{ static_configs: [{ targets: [alertmanager.address] }] }] : [] },
      scrape_configs: scrapeConfigs ?? [{ job_name: 'hermes-fleet', static_configs: targets }],
    },
  });
  background([
    'prometheus',
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
    ...flags,
  ]);
  await waitForUrl(`http://${address}/-/ready`);

  async function api(path, parameters) {
    const response = await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`);
    const { data, error } = await response.json();
    if (error) throw new Error(`${error} in ${parameters.query}`);
    return data;
  }
  return {
    address,
    api,
    query: async (query) =>
      (await api('query', { query })).result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) })),
    ruleErrors: async () =>
      (await api('rules')).groups.flatMap(({ rules }) => rules.flatMap(({ lastError }) => lastError || [])),
  };
}

/** A Prometheus in agent mode, with the shipped config edited as its comments say. */
export async function startAgent({ exporter, receiver, instance, sleeps }) {
  const folder = tempFolder();
  const config = fs
    .readFileSync('deploy/agent.yml', 'utf8')
    .replace('127.0.0.1:19742', new URL(exporter.url).host)
    .replace('my-host', instance)
    .replace('#sleeps', sleeps ? 'sleeps' : '#')
    .replace('https://prometheus.example.org', `http://${receiver.address}`)
    .replace('30s', '500ms')
    .replace('max_shards', 'batch_send_deadline: 200ms, max_shards');
  writeFiles(folder, { 'agent.yml': config });
  const isThird = execSync('prometheus --version 2>&1', { encoding: 'utf8' }).includes('version 3.');
  return background([
    'prometheus',
    isThird ? '--agent' : '--enable-feature=agent',
    `--config.file=${folder}/agent.yml`,
    `--storage.agent.path=${folder}/data`,
    `--web.listen-address=${await freeAddress()}`,
  ]);
}
