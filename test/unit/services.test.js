import fs from 'node:fs';
import { build, buildBinary } from 'plist';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { services } from '../../src/collectors/services.js';
import { writeFiles } from '../../src/demo/home.js';
import { memoIn } from '../../src/system/memo.js';
import { monotonicMs } from '../../src/system/time.js';
import { makeHome, tempFolder } from '../support/fixtures.js';
import { standIn, systemctl, unitFile } from '../support/gateways.js';
import { switchPlatform } from '../support/macos.js';

const UNITS = '.config/systemd/user';
const RUNNING = 'ActiveState=active SubState=running NRestarts=0 ExecMainStatus=0';

/** A user with a root of two profiles. `sample` runs the collector in this process, with only `path` on the PATH. */
function makeUser() {
  const userHome = tempFolder();
  const home = makeHome({ default: {}, ada: {} }, `${userHome}/.hermes`);
  onTestFinished(() => vi.unstubAllEnvs());
  const memo = memoIn({});
  const sample = async (path, { root = home.root, names = ['default', 'ada'] } = {}) => {
    vi.stubEnv('PATH', path);
    const rootValue = await services.collectRoot({ target: { root, userHome }, memo });
    const profiles = names.map((name) => {
      const profile = { name, home: home.path(name) };
      return { profile, value: services.collect({ profile }) };
    });
    const found = {};
    const emit = (profile, metric, value, labels = {}) => {
      const own = (found[profile?.name ?? 'root'] ??= {});
      if (metric === 'gateway_service_state') own.state = value ? labels.state : own.state;
      else if (metric === 'gateway_service_restarts') own.restarts = value;
      else if (metric === 'orphaned_services') own.count = value;
      else if (value) (own.named ??= []).push(labels.unit);
    };
    services.combine({ profiles, rootValue, emit });
    return found;
  };
  return { ...home, userHome, sample, write: (files) => writeFiles(userHome, files) };
}

describe('systemd', () => {
  const name = 'hermes-gateway-ada.service';
  const activeFor = (seconds) =>
    `ActiveEnterTimestampMonotonic=${Math.max(1, Math.round(1000 * monotonicMs() - seconds * 1e6))}`;
  const waiting = 'ActiveState=activating SubState=auto-restart';

  test.each([
    ['running', () => RUNNING, 'active', 0, false],
    ['waiting for its 9,000th restart', () => `${waiting} NRestarts=9000 ExecMainStatus=1`, 'activating', 9000, true],
    ['seconds into such an attempt', () => `ActiveState=active NRestarts=9000 ${activeFor(2)}`, 'active', 9000, true],
    ['steady after many restarts', () => `ActiveState=active NRestarts=57 ${activeFor(40)}`, 'active', 57, false],
    ['waiting after one crash', () => `${waiting} NRestarts=1 ExecMainStatus=1`, 'activating', 1, false],
    ['waiting for a planned restart', () => `${waiting} NRestarts=57 ExecMainStatus=75`, 'activating', 57, false],
    ['failed', () => 'ActiveState=failed NRestarts=4 ExecMainStatus=78', 'failed', 4, false],
    ['reloading, under a systemd that counts no restarts', () => 'ActiveState=reloading', 'active', undefined, false],
  ])('a unit that is %s', async (_, lines, state, restarts, isLooping) => {
    const user = makeUser();
    user.write({ [`${UNITS}/${name}`]: unitFile(user.path('ada'), '--profile ada') });
    expect(await user.sample(systemctl({ [name]: lines() }))).toEqual({
      ada: { state, restarts, named: isLooping ? [name] : undefined },
      root: { count: 0 },
    });
  });

  test('a count that rises between samples is a loop, and hides no other unit of the profile', async () => {
    const user = makeUser();
    user.write({
      [`${UNITS}/hermes-a.service`]: unitFile(user.root),
      [`${UNITS}/hermes-b.service`]: unitFile(user.root),
    });
    const at = async (restarts) =>
      (
        await user.sample(
          systemctl({ 'hermes-a.service': RUNNING, 'hermes-b.service': `ActiveState=active NRestarts=${restarts}` }),
        )
      ).default;
    expect((await at(7)).named).toBeUndefined();
    expect(await at(9)).toEqual({ state: 'active', restarts: 9, named: ['hermes-b.service'] });
    expect((await at(9)).named).toBeUndefined();
  });

  const file = `${UNITS}/${name}`;
  const service = (lines) => ({ [file]: `[Service]\nExecStart=/bin/hermes gateway run\n${lines}\n` });
  test.each([
    ['its home, and not its name', ({ root }) => ({ [file]: unitFile(`${root}/`) }), 'default'],
    ['a profile of the same name in another root', () => ({ [file]: unitFile('/srv/other/profiles/ada') }), undefined],
    ['a gone profile of another root', () => ({ [file]: unitFile('/srv/other/profiles/gone') }), undefined],
    ['a flag that overrides the home', ({ root }) => ({ [file]: unitFile(root, '-p ada') }), 'ada'],
    ['no home at all', () => service(''), 'default'],
    [
      'a specifier, among other variables',
      () => service("Environment = A='b c' HERMES_HOME=%h/.hermes/profiles/ada D=e"),
      'ada',
    ],
    ['a continued line', () => service('Environment=A=b \\\n  HERMES_HOME=~/.hermes/profiles/ada'), 'ada'],
    ['a comment', () => service('# Environment=HERMES_HOME=/srv/other'), 'default'],
    ['a BOM and CRLF', ({ path }) => ({ [file]: `\ufeff${unitFile(path('ada')).replaceAll('\n', ' \r\n')}` }), 'ada'],
    [
      'a drop-in',
      ({ root, path }) => ({ [file]: unitFile(root), [`${file}.d/a.conf`]: `Environment=HERMES_HOME=${path('ada')}` }),
      'ada',
    ],
    ['a watchdog on a timer', () => service('Type=oneshot'), undefined],
    ['a masked unit', () => ({ [file]: '' }), undefined],
  ])('a unit is matched by %s', async (_, files, expected) => {
    const user = makeUser();
    user.write(files(user));
    const { root, ...profiles } = await user.sample(systemctl({ [name]: RUNNING }));
    expect([Object.keys(profiles)[0], root?.named]).toEqual([expected, undefined]);
  });

  test('instances of a template count, and a dashboard does not', async () => {
    const user = makeUser();
    user.write({
      [`${UNITS}/hermes@.service`]: unitFile('%h/.hermes/profiles/%i'),
      [`${UNITS}/hermes-dashboard.service`]: unitFile(user.root).replace('gateway run', 'dashboard'),
    });
    fs.mkdirSync(`${user.userHome}/${UNITS}/default.target.wants`);
    fs.symlinkSync('../hermes@.service', `${user.userHome}/${UNITS}/default.target.wants/hermes@ada.service`);
    expect(Object.keys(await user.sample(systemctl({ 'hermes@ada.service': RUNNING })))).toEqual(['ada', 'root']);
  });

  test('links to the root and to a profile are followed', async () => {
    const user = makeUser();
    const elsewhere = `${tempFolder()}/my "bo" 100%`;
    fs.mkdirSync(elsewhere);
    fs.symlinkSync(elsewhere, user.path('bo'));
    fs.symlinkSync(user.root, `${user.userHome}/link`);
    user.write({
      [file]: unitFile(user.path('ada')),
      [`${UNITS}/hermes-bo.service`]: unitFile(elsewhere.replaceAll('"', '\\"').replace('%', '%%')),
    });
    const path = systemctl({ [name]: RUNNING, 'hermes-bo.service': RUNNING });
    const found = await user.sample(path, { root: `${user.userHome}/link`, names: ['ada', 'bo'] });
    expect(Object.keys(found)).toEqual(['ada', 'bo', 'root']);
  });

  test('a unit whose profile is gone is named', async () => {
    const user = makeUser();
    user.write({
      [file]: unitFile(user.path('ada')),
      [`${UNITS}/hermes-gateway-old.service`]: unitFile(user.path('old')),
    });
    expect(
      await user.sample(systemctl({ [name]: RUNNING, 'hermes-gateway-old.service': `${waiting} NRestarts=9` })),
    ).toEqual({
      ada: { state: 'active', restarts: 0 },
      root: { count: 1, named: ['hermes-gateway-old.service'] },
    });
  });

  test.each([
    ['is not installed', undefined],
    ['is not the init system', 'echo "System has not been booted with systemd as init system (PID 1)." >&2; exit 1'],
    ['has no manager for the user', "echo 'Failed to connect to bus: No such file or directory' >&2; exit 1"],
    ['says so in newer words', "echo 'Failed to connect to user scope bus via local transport' >&2; exit 1"],
  ])('where systemd %s there are no series, and no failure', async (_, script) => {
    const user = makeUser();
    user.write({ [file]: unitFile(user.path('gone')) });
    expect(await user.sample(script ? standIn('systemctl', script) : tempFolder())).toEqual({});
  });

  test.each([
    ['echo hunter2 >&2; exit 4', 'io', 'systemctl show ended with code 4'],
    ['echo hunter2', 'invalid', `systemctl show gave no state for ${name}`],
  ])('any other answer is a failure that quotes nothing: %s', async (script, reason, message) => {
    const user = makeUser();
    const path = standIn('systemctl', script);
    expect(await user.sample(path), 'with no unit, it is not run').toEqual({});
    user.write({ [file]: unitFile(user.root) });
    await expect(user.sample(path)).rejects.toMatchObject({ reason, message });
  });
});

describe('launchd', () => {
  const label = 'ai.hermes.gateway-ada';
  const job = (home) => ({
    Label: label,
    ProgramArguments: ['/usr/bin/python', '-m', 'hermes_cli.main', 'gateway', 'run'],
    EnvironmentVariables: { HERMES_HOME: home },
  });
  const launchctl = (domain, lines) =>
    standIn(
      'launchctl',
      `[ "$*" = 'print ${domain}/${process.getuid()}/${label}' ] || exit 113\n` +
        `printf '${label} = {\\n\\t${lines.join('\\n\\t')}\\n\\tcoalition = {\\n\\t\\tstate = active\\n\\t}\\n}\\n'`,
    );
  const userWith = (content) => {
    switchPlatform('darwin');
    const user = makeUser();
    user.write({ [`Library/LaunchAgents/${label}.plist`]: content(user) });
    return user;
  };

  test.each([
    [
      'running',
      'gui',
      ['state = running', 'runs = 1', 'last exit code = (never exited)'],
      { state: 'active', restarts: 0 },
    ],
    ['running with no login session', 'user', ['state = running', 'runs = 8'], { state: 'active', restarts: 7 }],
    [
      'in a loop',
      'gui',
      ['state = spawn scheduled', 'runs = 412', 'last exit code = 1'],
      { state: 'activating', restarts: 411, named: [label] },
    ],
    [
      'ended in error',
      'gui',
      ['state = not running', 'runs = 2', 'last exit code = 78: EX_CONFIG'],
      { state: 'failed', restarts: 1 },
    ],
    ['not loaded', 'nowhere', [], { state: 'inactive' }],
  ])('a job that is %s', async (_, domain, lines, expected) => {
    const user = userWith(({ path }) => build(job(path('ada'))));
    expect(await user.sample(launchctl(domain, lines))).toEqual({ ada: expected, root: { count: 0 } });
  });

  test.each([
    ['binary', buildBinary],
    ['saved with a BOM and CRLF', (value) => `\ufeff${build(value).replaceAll('\n', '\r\n')}`],
  ])('a job whose profile is gone is named, also if its file is %s', async (_, encode) => {
    const user = userWith(({ path }) => encode(job(path('gone'))));
    expect(await user.sample(launchctl('gui', ['state = running']))).toEqual({ root: { count: 1, named: [label] } });
    expect(await user.sample(tempFolder())).toEqual({});
  });

  test('a file that launchd cannot load is no job', async () => {
    const user = userWith(() => '{ Label = ');
    expect(await user.sample(launchctl('gui', ['state = running']))).toEqual({});
  });
});
