import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { unitText } from '../../../src/platform/services/install.js';
import { background, makeHome, now, run, tempFolder } from '../../support/fixtures.js';
import { standIn } from '../../support/gateways.js';
import { platformEnvironment } from '../../support/macos.js';
import { freeAddress, startHttpServer } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';
import { MAIN } from '../../support/processes.js';
import { expectSuccess } from '../../support/programs.js';
import { startReceiver } from '../../support/receiver.js';

beforeEach((context) => needPrograms(context, 'faketime'));
const fullMemory = () =>
  makeHome({
    default: {
      store: { messages: 10 },
      'memories/MEMORY.md': memoryText(2150),
      '.update_check': { ts: now(), behind: 0 },
    },
  });
const later = (hours) => ({ wrapper: ['faketime', '-f', `+${hours}h`] });

test('runs from cron on one history tell a thing once, and exit 1 while it has not arrived', async () => {
  const [home, receiver] = [fullMemory(), await startReceiver()];
  const flags = ['notify', ...home.flags, ...receiver.flags, '--history.file', `${tempFolder()}/history.db`];
  expect(await run(flags)).toMatchObject({ code: 0, stdout: '', stderr: '' });
  receiver.status = 500;
  expect(await run(flags, later(2))).toMatchObject({ code: 1, stderr: expect.stringContaining('HTTP 500') });
  expect(receiver.beats).toBe(1);
  receiver.status = 200;
  const together = await Promise.all([1, 2, 3].map(() => run(flags, later(3))));
  expect([together.map(({ code }) => code), receiver.news()]).toEqual([
    [0, 0, 0],
    ['new HermesMemoryNearlyFull default'],
  ]);
});

test('with no history it refuses, and with one that cannot be written it tells once', async () => {
  const [home, receiver] = [fullMemory(), await startReceiver()];
  const notify = (...flags) => run(['notify', ...home.flags, ...receiver.flags, ...flags]);
  expect(await notify('--no-history')).toMatchObject({ code: 1, stderr: expect.stringContaining('needs the history') });
  for (const hours of [0, 1, 2])
    await run(['notify', ...home.flags, ...receiver.flags, '--history.file', '/dev/null/history.db'], later(hours));
  expect(receiver.messages).toMatchObject([
    { text: expect.stringMatching(/cannot be written[^]*HermesMemoryNearlyFull/) },
  ]);
});

test('a command that hangs is ended at its deadline', async () => {
  const { code, stderr } = await run(['notify', '--test', '--notify.command', 'sleep 9999 # canary'], {
    wrapper: ['faketime', '-m', '-f', '+0 x50'],
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining('no end within 30 s')]);
  expect(stderr).not.toContain('canary');
});

function account(systemctl) {
  const HOME = `${tempFolder()}/my 100% home`;
  fs.mkdirSync(HOME);
  const env = { HOME, XDG_CONFIG_HOME: `${HOME}/.config`, XDG_STATE_HOME: `${HOME}/state` };
  const calls = `${tempFolder()}/calls`;
  env.PATH = `${standIn('systemctl', systemctl ? `echo "$*" >> ${calls}` : 'exit 1')}:${standIn('loginctl', 'echo Linger=no')}:/usr/bin:/bin`;
  const [config, unit] = ['hermes-fleet-exporter/config.yml', 'systemd/user/hermes-fleet-exporter.service'].map(
    (name) => `${HOME}/.config/${name}`,
  );
  return { env, config, unit, calls };
}

test('setup saves, tests, installs and says what comes first; run again, it changes only what is given', async (context) => {
  needPrograms(context, 'systemd-analyze');
  const [home, receiver, { env, config, unit, calls }] = [fullMemory(), await startReceiver(), account(true)];
  const flags = ['setup', ...home.flags, ...receiver.flags, '--web.listen-address', '127.0.0.1:0'];
  expect((await run([...flags, '--dry-run'], { env })).stdout).toContain('Would install');
  expect([fs.existsSync(config), receiver.messages]).toEqual([false, []]);

  const { code, stdout } = await run(flags, { env });
  expect([code, fs.statSync(config).mode & 0o777, receiver.messages.length, receiver.beats]).toEqual([0, 0o600, 1, 1]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /Lingering is off.*http:\/\/127.*accept HermesMemoryNearlyFull --profile default/,
  );
  expect(fs.readFileSync(calls, 'utf8')).toContain('--user restart hermes-fleet-exporter.service');
  expect(stdout + fs.readFileSync(unit, 'utf8')).not.toContain('canary-token');
  expectSuccess(['systemd-analyze', 'verify', unit]);

  fs.appendFileSync(config, '# Mine.\n');
  const before = fs.readFileSync(config, 'utf8').split('\n');
  await run(['setup', '--log.level', 'warn'], { env });
  await run(['accept', 'memorynearlyfull', '--profile', 'default', '--reason', 'it: "fits"'], { env });
  expect(fs.readFileSync(config, 'utf8').split('\n')).toEqual(expect.arrayContaining([...before, 'log.level: warn']));
  expect(JSON.parse((await run(['report', '--json'], { env })).stdout)).toMatchObject({
    findings: [],
    accepted: [{ accepted: { reason: 'it: "fits"' } }],
  });

  await run(['setup', '--remove'], { env });
  expect([unit, config].map(fs.existsSync)).toEqual([false, true]);
});

test("a unit's command line starts the exporter in an empty environment, from a path with a space", async (context) => {
  needPrograms(context, 'systemd-analyze');
  const folder = `${tempFolder()}/my apps`;
  fs.mkdirSync(folder);
  fs.symlinkSync(process.execPath, `${folder}/node`);
  fs.symlinkSync(MAIN, `${folder}/main.js`);
  const command = [
    `${folder}/node`,
    `${folder}/main.js`,
    ...makeHome().flags,
    '--no-history',
    '--config.file',
    `${folder}/config.yml`,
  ];
  fs.writeFileSync(`${folder}/config.yml`, 'web.listen-address: 127.0.0.1:0\n');
  const text = unitText({ description: 'A test', command, environment: { PATH: folder } });
  const unit = `${tempFolder()}/own.service`;
  fs.writeFileSync(unit, text);
  expectSuccess(['systemd-analyze', 'verify', unit]);
  const server = background(['sh', '-c', `exec env -i ${/^ExecStart=(.*)/m.exec(text)[1]}`]);
  const [, url] = await server.printed(/url=(\S+)/);
  expect(await (await fetch(`${url}/metrics`)).text()).toContain('hermes_fleet_messages{profile="default"} 100');
});

test('a notifier that fails changes nothing, and with no service manager the crontab line works', async () => {
  const [home, { env, config }] = [fullMemory(), account(false)];
  const setup = (command) => run(['setup', ...home.flags, '--notify.command', command], { env });
  expect([(await setup('exit 3')).code, fs.existsSync(config)]).toEqual([1, false]);
  env.PATH += `:/${'long'.repeat(300)}`;
  const [, line] = /^ *(?:\* ){5}(.*)/m.exec((await setup('cat > /dev/null')).stdout);
  expect(line.length).toBeLessThan(300);
  expectSuccess(['env', '-i', `TMPDIR=${tempFolder()}`, 'sh', '-c', line.replaceAll('\\%', '%')]);
});

test('a changed policy applies without a restart, and the report is served as JSON', async () => {
  const [home, { env }] = [fullMemory(), account(false)];
  const server = await home.serve([], { env });
  const verdict = async () => (
    await server.scrape(),
    (await (await fetch(`${server.url}/report.json?brief`)).json()).verdict
  );
  await expect.poll(verdict).toBe('warning');
  await run(['accept', 'HermesMemoryNearlyFull'], { env });
  await expect.poll(verdict).toBe('ok');
});

test('setup with a taken port leaves the service alone, and one that does not start puts the old one back', async () => {
  const [home, { env, config, unit, calls }] = [fullMemory(), account(true)];
  await run(['setup', ...home.flags, '--web.listen-address', '127.0.0.1:0'], { env });
  const state = () => [config, unit].map((file) => fs.readFileSync(file, 'utf8'));
  const before = state();
  fs.writeFileSync(calls, '');
  const taken = await run(['setup', '--web.listen-address', await startHttpServer(() => undefined)], { env });
  expect([taken.code, taken.stderr, state()]).toEqual([1, expect.stringContaining('EADDRINUSE'), before]);
  expect(fs.readFileSync(calls, 'utf8')).not.toMatch(/stop|restart/);

  const flags = ['--web.listen-address', await freeAddress(), '--notify.command', 'true', '--sample.timeout', '1h'];
  const dead = await run(['setup', ...flags], { env, wrapper: ['faketime', '-m', '-f', '+0 x30'] });
  expect([dead.code, dead.stderr, state()]).toEqual([1, expect.stringMatching(/did not answer.*are back/), before]);
  expect(fs.readFileSync(calls, 'utf8').match(/restart/g)).toHaveLength(2);
});

test("the test message has the service's environment, a channel can be removed, and --remove needs no config", async () => {
  const [home, { env, config, unit }, seen] = [fullMemory(), account(true), `${tempFolder()}/seen`];
  const flags = [...home.flags, '--web.listen-address', '127.0.0.1:0', '--notify.command', `env > ${seen}`];
  await run(['setup', ...flags], { env: { ...env, ONLY_IN_THIS_SHELL: '1', https_proxy: 'http://u:p@127.0.0.1:9' } });
  const variables = fs.readFileSync(seen, 'utf8');
  expect(variables).not.toContain('ONLY_IN_THIS_SHELL');
  expect(variables).toMatch(
    /^(?=[^]*https_proxy=)(?=[^]*HERMES_FLEET_SEVERITY=test)(?=[^]*HERMES_FLEET_TITLE=Hermes on)/,
  );
  expect(fs.readFileSync(unit, 'utf8')).toMatch(/https_proxy=[^]*NoNewPrivileges=no/);
  expect(fs.statSync(unit).mode & 0o777).toBe(0o600);

  expect((await run(['setup', '--no-notify.command'], { env })).stdout).toContain('Nobody will be told');
  expect(fs.readFileSync(config, 'utf8')).not.toContain('notify');
  expect(fs.readFileSync(unit, 'utf8')).toContain('NoNewPrivileges=yes');
  fs.writeFileSync(config, 'not: [yaml');
  expect([(await run(['setup', '--remove'], { env })).code, fs.existsSync(unit)]).toEqual([0, false]);
});

test("setup refuses Hermes's own Node", async () => {
  const [home, { env, config }] = [fullMemory(), account(true)];
  const node = `${home.root}/tools/node-24/bin/node`;
  fs.cpSync(process.execPath, node);
  const { code, stderr } = await background([node, MAIN, 'setup', ...home.flags], { env }).ended;
  expect([code, stderr, fs.existsSync(config)]).toEqual([1, expect.stringContaining('nodejs.org'), false]);
});

test('a report shows when a finding was told and that a channel fails, with or without the flags', async () => {
  const [home, receiver] = [fullMemory(), await startReceiver()];
  const flags = [...home.flags, '--history.file', `${tempFolder()}/history.db`];
  const brief = async (hours, ...more) =>
    JSON.parse((await run(['report', '--brief', ...flags, ...more], later(hours))).stdout);
  expect((await brief(0)).findings).toMatchObject([{ told_at: null, due_at: null }]);
  const [{ since, due_at: dueAt }] = (await brief(0, ...receiver.flags)).findings;
  expect(dueAt - since).toBeCloseTo(900, -2);
  receiver.status = 500;
  await run(['notify', ...flags, ...receiver.flags], later(1));
  expect((await brief(1)).notices).toEqual([expect.stringContaining('has failed 1 time (HTTP 500)')]);
  receiver.status = 200;
  await run(['notify', ...flags, ...receiver.flags], later(2));
  expect(await brief(2)).toMatchObject({ notices: [], findings: [{ told_at: expect.any(Number), due_at: null }] });
  expect((await run(['report', ...flags], later(3))).stdout.replace(/\s+/g, ' ')).toMatch(/told (60 min|1 h) ago/);
});

test('a home that is moved under its name keeps its history, and a second home of that name does not take it', async () => {
  const [folder, history] = [tempFolder(), `${tempFolder()}/history.db`];
  const files = { default: { store: { messages: 10 }, 'memories/MEMORY.md': memoryText(2150) } };
  for (const name of ['.hermes', 'other']) makeHome(files, `${folder}/${name}`);
  const since = async (root, hours) => {
    const { stdout } = await run(['report', '--json', '--hermes.home', root, '--history.file', history], later(hours));
    return Math.round((JSON.parse(stdout).findings[0].since - now()) / 3600) + 0;
  };
  expect([await since(`${folder}/.hermes`, 0), await since(`hermes=${folder}/other`, 1)]).toEqual([0, 1]);
  fs.renameSync(`${folder}/.hermes`, `${folder}/moved`);
  expect([await since(`hermes=${folder}/moved`, 2), await since(`hermes=${folder}/moved`, 3)]).toEqual([0, 0]);
});

test("over SSH on a Mac, setup uses the user's domain, and waits for the old job to end", async () => {
  const [home, { env }, folder] = [fullMemory(), account(false), tempFolder()];
  // The job lingers for three looks after bootout, and cannot be bootstrapped meanwhile.
  const launchctl = `cd ${folder}; case "$1 $2" in
    *' gui/'*) exit 125 ;;
    'bootout '*) [ ! -e job ] || echo 3 > ending ;;
    'print '*) [ ! -e ending ] || { echo $(($(cat ending) - 1)) > left; mv left ending; grep -q '[1-9]' ending || rm job ending; }; test -e job ;;
    'bootstrap '*) [ ! -e job ] || exit 5; cp "$3" job ;;
  esac`;
  const onMac = {
    env: { ...env, ...platformEnvironment('darwin'), PATH: `${standIn('launchctl', launchctl)}:${env.PATH}` },
  };
  for (const level of ['warn', 'error']) {
    const flags = [...home.flags, '--web.listen-address', '127.0.0.1:0', '--log.level', level];
    expect(await run(['setup', ...flags], onMac)).toMatchObject({ code: 0, stderr: '' });
  }
  expect(fs.readFileSync(`${folder}/job`, 'utf8')).toContain('<string>Background</string>');
  await run(['setup', '--remove'], onMac);
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("the system unit leaves out the user's command, and sends no heartbeat in its name", async () => {
  const [receiver, config] = [await startReceiver(), `${tempFolder()}/config.yml`];
  fs.writeFileSync(config, `notify: { command: exit 3, heartbeat-url: "${receiver.url}" }`);
  const [, name, value] = /^Environment=(\w+COMMAND)=(.*)/m.exec(
    fs.readFileSync('deploy/hermes-fleet-exporter@.service', 'utf8'),
  );
  const test = (...flags) => run(['notify', '--test', '--config.file', config, ...flags], { env: { [name]: value } });
  expect([(await test()).stderr, receiver.beats]).toEqual([expect.stringContaining('nobody to tell'), 0]);
  expect([(await test('--notify.url', receiver.url)).code, receiver.beats]).toEqual([0, 1]);
});
