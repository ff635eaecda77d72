import fs from 'node:fs';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import YAML from 'yaml';
import { Metrics } from '../support/exposition.js';
import { makeHome, run, tempFolder } from '../support/fixtures.js';
import { makeClones } from '../support/git.js';
import { RULE_FILES } from '../support/monitoring.js';
import { needPrograms } from '../support/needs.js';
import { expectSuccess } from '../support/programs.js';
import { blocksUnder, startScratchHost } from '../support/scratch-host/index.js';

const steps = (heading) => blocksUnder('docs/deploying.md', heading);

/** Only waits change: every hold and interval becomes a second. */
const SHORTEN_WAITS = `
  sed -Ei 's/\\b(for|interval|scrape_interval|group_wait|group_interval): [0-9]+[smh]$/\\1: 1s/' alerts/*.yml deploy/*.yml
  echo 'global: { evaluation_interval: 1s }' >> deploy/scrape-config.yml`;

const LOOPBACK_ONLY = `
  echo 'ARGS=--web.listen-address=127.0.0.1:9100' > /etc/default/prometheus-node-exporter`;

/** A host with the package installed, and a shell in its folder. */
async function startHost(context) {
  const type = startScratchHost(context);
  await type(steps('Install').at(-1));
  await type(SHORTEN_WAITS + LOOPBACK_ONLY);
  await type('id hermes || useradd hermes; usermod --home /srv/hermes hermes; install -d -o hermes /srv/hermes');
  return {
    type,
    /** Closed to all but its owner, as Hermes leaves it. */
    async addHome(folder, owner, profiles) {
      const source = makeHome(profiles).root;
      const files = fs
        .readdirSync(source, { recursive: true })
        .filter((name) => fs.statSync(`${source}/${name}`).isFile());
      await type(`rm -rf ${folder}; mkdir -m 700 ${folder}`);
      for (const name of files) {
        const content = fs.readFileSync(`${source}/${name}`, 'base64');
        await type(`base64 -d <<< '${content}' | install -D -m 600 /dev/stdin ${folder}/${name}`);
      }
      await type(`chown -R ${owner} ${folder}`);
    },
    async scrape(port) {
      const get = () => type(`curl --silent --fail http://127.0.0.1:${port}/metrics`);
      await expect.poll(get).toContain('hermes_fleet_messages{');
      return new Metrics(await get());
    },
  };
}

const withMessages = (messages) => ({ store: { messages } });

test('the steps for systemd and Prometheus lead from a bare Prometheus to a page', async (context) => {
  needPrograms(context, 'prometheus', 'prometheus-alertmanager', 'promtool');
  const { type, addHome, scrape } = await startHost(context);
  await addHome('/srv/hermes/.hermes', 'hermes:', { default: withMessages(31), ada: withMessages(47) });
  await type(steps('systemd').join('\n'));
  const metrics = await scrape(19_742);
  expect(metrics.get('messages', { profile: 'ada' })).toBe(47);
  expect(metrics.text).not.toMatch(/^hermes_fleet_collector_error/m);

  const [copyRules, copyConfigs, keepLocal, restart, query, startPager, stop, start, ...rest] = steps('Prometheus');
  expect(rest).toEqual([]);
  await type(`${copyRules}\n${copyConfigs}\n${keepLocal}`);
  expect(await type(restart)).toContain(`${RULE_FILES.length} rule files found`);
  await expect.poll(async () => (await type(query)).match(/(?<=profile=")\w+/g)?.sort()).toEqual(['ada', 'default']);

  expect((await type('ss -Hltn')).match(/\S+(?=:909\d)/g)).toEqual(['127.0.0.1', '127.0.0.1']);

  const pages = async () => (await type('cat /run/pager.log')).match(/^page \w+ HermesExporterDown/gm);
  await type(`touch /run/pager.log; (${startPager}) >> /run/pager.log &`);
  await type(stop);
  await expect.poll(pages).toEqual(['page firing HermesExporterDown']);
  await type(start);
  await expect.poll(pages).toEqual(['page firing HermesExporterDown', 'page resolved HermesExporterDown']);
});

test('scrape-config.yml, merged into a prometheus.yml in any folder, loads every rule file', async (context) => {
  needPrograms(context, 'promtool');
  const { type } = await startHost(context);
  const ours = YAML.parse(fs.readFileSync('deploy/scrape-config.yml', 'utf8'));
  const merged = { ...ours, scrape_configs: [{ job_name: 'node' }, ...ours.scrape_configs] };
  await type(steps('Prometheus')[0]);
  await type(`echo '${JSON.stringify(merged)}' > /srv/prometheus.yml`);
  expect(await type('promtool check config /srv/prometheus.yml')).toContain(`${RULE_FILES.length} rule files found`);
});

test("the textfile steps and the cron line work as the home's owner", async (context) => {
  needPrograms(context, 'prometheus-node-exporter');
  const { type, addHome, scrape } = await startHost(context);
  const [setUp, crontab] = steps('Without a server');
  await addHome('/srv/hermes/.hermes', 'hermes:', { default: withMessages(31) });
  await type(`${setUp}\nsystemctl start prometheus-node-exporter`);
  const first = await scrape(9100);
  expect([first.get('node_textfile_scrape_error'), first.get('messages', { profile: 'default' })]).toEqual([0, 31]);

  await addHome('/srv/hermes/.hermes', 'hermes:', { default: withMessages(32) });
  const [, path, user, command] = /^(PATH=.*)\n(?:\S+ ){5}(\S+) (.*)$/.exec(crontab);
  await type(`sudo -u ${user} env ${path} ${command}`);
  expect((await scrape(9100)).get('messages', { profile: 'default' })).toBe(32);
});

test("the docker command reads a home that belongs to Hermes's image", async (context) => {
  const { type, addHome, scrape } = await startHost(context);
  await addHome('~/.hermes', '10000:10000', { default: withMessages(53) });
  await type(steps('Docker').at(-1));
  expect((await scrape(19_742)).get('messages', { profile: 'default' })).toBe(53);
});

test("one exporter reads several containers' folders, and judges their gateways by heartbeat", async (context) => {
  const { type, addHome, scrape } = await startHost(context);
  // Pid 1 is alive on the host too, as another process.
  const gateway = (secondsSinceBeat) => ({
    'gateway_state.json': JSON.stringify({ gateway_state: 'running', pid: 1, start_time: 7 }),
    'state/gateway.heartbeat': JSON.stringify({ pid: 1, updated_at: new Date(Date.now() - secondsSinceBeat * 1000) }),
  });
  await addHome('~/.hermes-work', '10000:10000', { default: { ...withMessages(41), ...gateway(0) } });
  await addHome('~/.hermes-personal', '10000:10000', { default: { ...withMessages(13), ...gateway(600) } });
  await type(steps('Several containers')[0]);

  const metrics = await scrape(19_742);
  const byRoot = (name) => ['work', 'personal'].map((root) => metrics.get(name, { root, profile: 'default' }));
  expect([byRoot('messages'), byRoot('gateway_up')]).toEqual([
    [41, 13],
    [1, 0],
  ]);
});

test("compose's Alertmanager reaches the pager by name, before and after a restart", async (context) => {
  needPrograms(context, 'prometheus-alertmanager', 'amtool');
  const { type } = await startHost(context);
  const { alertmanager, pager } = YAML.parse(fs.readFileSync('deploy/compose.yml', 'utf8')).services;
  const quoted = (words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  expect(pager.network_mode).toBeUndefined();
  await type(`
    echo '127.0.0.2 pager' > /etc/hosts
    mkdir -p /etc/hermes-fleet /alertmanager; cp -r alerts /etc/hermes-fleet/; cp deploy/print-alerts.mjs /
    ln -sf "$(command -v prometheus-alertmanager)" /usr/local/bin/alertmanager
    ${quoted(pager.command)} > /run/pager.log &`);

  for (const name of ['Before', 'After']) {
    await type(`${quoted([...alertmanager.entrypoint, ...alertmanager.command])} 2> /dev/null &`);
    const send = `amtool --alertmanager.url=http://127.0.0.1:9093 alert add ${name} severity=page; cat /run/pager.log`;
    await expect.poll(() => type(send)).toContain(`page firing ${name}`);
    await type('kill $!; wait $!');
  }
});

test("the unit's sandbox allows every system call and socket of a report, git and systemctl", async (context) => {
  needPrograms(context, 'strace', 'systemd-analyze', 'systemctl', 'git');
  const unit = fs.readFileSync('deploy/hermes-fleet-exporter@.service', 'utf8');
  const setting = (name) => new RegExp(`^${name}=(.*)`, 'm').exec(unit)[1].split(' ');
  const expand = (name) =>
    name.startsWith('@')
      ? expectSuccess(['systemd-analyze', 'syscall-filter', name])
          .stdout.match(/(?<=^ +)[@\w-]+$/gm)
          .flatMap(expand)
      : name;
  // Node's probe for protection keys gets an error, and goes on without them.
  const allowed = [...setting('SystemCallFilter').flatMap(expand), 'pkey_alloc', 'pkey_mprotect'];

  const [home, folder] = [makeHome(), tempFolder()];
  makeClones(home, { behind: 2 });
  // A socket of our own, which hangs up, stands in for the user's systemd.
  fs.mkdirSync(`${folder}/systemd`);
  let connections = 0;
  const manager = net.createServer((socket) => (connections++, socket.destroy())).listen(`${folder}/systemd/private`);
  onTestFinished(() => manager.close());
  const { code, stdout } = await run(['report', '--json', '--collector.pages', ...home.flags], {
    wrapper: [
      'strace',
      '-f',
      '-qq',
      '-o',
      `${folder}/trace`,
      'sh',
      '-c',
      'systemctl --user show a.service; exec "$@"',
      '-',
    ],
    env: { XDG_RUNTIME_DIR: folder },
  });

  const trace = fs.readFileSync(`${folder}/trace`, 'utf8');
  const calls = new Set(trace.match(/(?<=^\d+ +)\w+(?=\()/gm));
  expect([code, connections > 0, calls.has('statfs'), trace.includes('"rev-list"')], stdout).toEqual([
    0,
    true,
    true,
    true,
  ]);
  expect([...calls].filter((call) => !allowed.includes(call))).toEqual([]);
  expect(setting('RestrictAddressFamilies')).toEqual(expect.arrayContaining(trace.match(/(?<= socket\()\w+/g)));
});
