import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { memoryText } from '../../src/demo/home.js';
import { background, ENDLESS_VIEW, makeHome, now, replaceTrigramView, run, tempFolder } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';
import { MAIN } from '../support/processes.js';

const fullMemory = { 'memories/MEMORY.md': memoryText(2190) };

/** A user with a healthy ~/.hermes, and a folder that stands for /usr/local/bin. */
function makeUser() {
  const [HOME, bin] = [`${tempFolder()}/an operator`, tempFolder()];
  const healthy = { store: { messages: 100 } };
  const home = makeHome(
    { default: { ...healthy, '.update_check': { ts: now(), behind: 0 } }, ada: healthy },
    `${HOME}/.hermes`,
  );
  fs.symlinkSync(MAIN, `${bin}/hermes-fleet-exporter`);
  fs.symlinkSync(process.execPath, `${bin}/node`);
  return { HOME, bin, home };
}

test('the crontab mails news once, and nothing otherwise', async () => {
  const { HOME, bin, home } = makeUser();
  const lines = fs
    .readFileSync('deploy/daily/crontab', 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

  const [, folders] = /^PATH=(.*)/.exec(lines[0]);
  // Cron would take a percent sign for a line break.
  const [, command] = /^(?:[\d*]+ ){5}([^%]+)$/.exec(lines[1]);
  async function mail() {
    const env = { HOME, PATH: folders.replace('/usr/local/bin', bin) };
    const { stdout, stderr } = await background(['/bin/sh', '-c', command], { cwd: HOME, env }).ended;
    return stdout + stderr;
  }

  expect(await mail()).toBe('');
  home.add('ada', fullMemory);
  expect(await mail()).toMatch(/^WARNING HermesMemoryNearlyFull\n- ada: /m);
  expect(await mail()).toBe('');
});

/** Runs a script job by Hermes's rules, and gives what the chat would get. */
async function runScriptJob(hermesHome, args, env) {
  const option = (name) => args[args.indexOf(name) + 1];
  const script = fs.realpathSync(path.resolve(hermesHome, 'scripts', option('--script')));
  if (!script.startsWith(`${hermesHome}/scripts/`)) throw new Error('the script is outside scripts/');
  if (!args.includes('--no-agent')) throw new Error('the job would run an agent');
  const program = /\.(?:sh|bash)$/.test(script) ? '/bin/bash' : 'python3';
  const options = { cwd: path.dirname(script), env: { ...env, HERMES_HOME: hermesHome } };
  const { code, stdout, stderr } = await background([program, script], options).ended;
  if (!args.includes('--deliver')) return undefined;
  if (code !== 0) return `Script failed: ${stderr}${stdout}`.slice(0, 180);
  const lines = stdout.trim().split('\n');
  return [lines[0], lines.at(-1)].some((line) => /^(?:\[?SILENT\]?|NO.REPLY|)$/i.test(line))
    ? undefined
    : stdout.trim();
}

test('the Hermes job delivers news once, and a failure whole', async () => {
  const { HOME, bin, home } = makeUser();
  const env = { HOME, PATH: `${bin}:/usr/bin:/bin` };
  fs.writeFileSync(`${bin}/hermes`, '#!/bin/sh\nprintf "%s\\n" "$@"\n', { mode: 0o755 });
  const [create] = /hermes cron create .*/.exec(fs.readFileSync('deploy/daily/fleet-audit.sh', 'utf8'));
  const steps = `mkdir -p ~/.hermes/scripts; cp deploy/daily/fleet-audit.sh ~/.hermes/scripts/; ${create}`;
  const args = (await background(['/bin/sh', '-ec', steps], { env }).ended).stdout.split('\n');
  expect(args.slice(0, 3)).toEqual(['cron', 'create', '0 7 * * *']);
  const chat = () => runScriptJob(home.root, args, env);

  expect(await chat()).toBeUndefined();
  home.add('ada', fullMemory);
  expect(await chat()).toMatch(/^## WARNING: 1 warning in 2 profiles; 1 new\..*- ada: .*Next: /s);
  expect(await chat()).toBeUndefined();
  fs.writeFileSync(`${HOME}/.hermes-audit-chat.json`, '{"generated_at": 17');
  expect(await chat()).toMatch(
    /not valid JSON.*remove it to start afresh\nThe fleet audit could not run \(exit 1\)\.$/,
  );
});

const onTerminal = ['sh', '-c', 'exec script --quiet --return --command "$*" /dev/null', 'sh'];

test('colour is for a terminal without NO_COLOR', async (context) => {
  needPrograms(context, 'script');
  const { flags } = makeHome();
  const runs = [
    {},
    { wrapper: onTerminal, env: { TERM: 'xterm' } },
    { wrapper: onTerminal, env: { TERM: 'xterm', NO_COLOR: '1' } },
  ];
  const outputs = await Promise.all(runs.map((options) => run(['report', ...flags], options)));
  expect(outputs.map(({ stdout }) => stdout.includes('\x1b['))).toEqual([false, true, false]);
});

test('progress goes only to a terminal, and never under --quiet', async (context) => {
  needPrograms(context, 'script');
  const home = makeHome();
  replaceTrigramView(home, 'default', ENDLESS_VIEW);
  const report = (args, options) => run(['report', ...home.flags, '--sample.timeout', '3s', ...args], options);
  const outputs = await Promise.all([
    report([]),
    report([], { wrapper: onTerminal }),
    report(['--quiet'], { wrapper: onTerminal }),
  ]);
  expect(outputs.map(({ stdout, stderr }) => /Sampling: \d+ of \d+ done/.test(stdout + stderr))).toEqual([
    false,
    true,
    false,
  ]);
  expect(outputs[0]).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('HermesCollectorFailing') });
});
