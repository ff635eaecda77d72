import fs from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { memoryText } from '../../../src/demo/home.js';
import { unitText } from '../../../src/platform/services/install.js';
import { background, makeHome, now, run, tempFolder } from '../../support/fixtures.js';
import { standIn } from '../../support/gateways.js';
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
  const [, line] = /^ *(?:\* ){5}(.*)/m.exec((await setup('cat > /dev/null')).stdout);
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
