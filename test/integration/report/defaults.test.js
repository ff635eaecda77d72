import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { configText, cronJob, isoTime } from '../../../src/demo/home.js';
import { agentOutput, outputPath } from '../../../src/demo/jobs.js';
import { DEAD_PID } from '../../../src/demo/troubles.js';
import { seeded } from '../../support/seeded.js';
import { damagePage, makeHome, now, only, run, tempFolder } from '../../support/fixtures.js';
import { live, standIn, state } from '../../support/gateways.js';
import { cleanEnvironment, MAIN } from '../../support/processes.js';
import { write } from '../../support/usage.js';

const json = async (home, ...args) => JSON.parse((await run(['report', '--json', ...home.flags, ...args])).stdout);
const ticking = { 'cron/ticker_heartbeat': String(now()), 'cron/ticker_last_success': String(now()) };

test.each([1, 2, 3, 4])('each printed command reaches its own home through a shell (seed %d)', async (seed) => {
  const { pick } = seeded(seed * 104_729);
  const odd = () =>
    Array.from({ length: 9 }, () =>
      pick(['My Drive ', '`id`', '$HOME', "'", '"', '\\', 'é', '*', ';', '(2)', '&', '#', '!', '%s']),
    ).join('');
  const [id, root, cwd] = [`j${odd()}x`, `${tempFolder()}/${odd()}/Hermes Agent backups 2026`, tempFolder()];
  const jobs = [cronJob(id, { last_status: 'error' })];
  const home = makeHome(
    { default: { store: { messages: 3000, trigramDocuments: 200 }, 'cron/jobs.json': { jobs }, ...ticking } },
    root,
  );
  const programs = ['hermes', 'nohup', 'sqlite3', 'cp', 'ls', 'hermes-fleet-exporter'].map((name) =>
    standIn(name, 'printf "%s\\n" "$HERMES_HOME" "$@"'),
  );
  const env = { PATH: `${programs.join(':')}:/usr/bin:/bin`, HOME: tempFolder() };
  const commands = (await json(home)).findings
    .filter((one) => !one.explained_by)
    .flatMap((one) => one.commands.map((command) => command.run));
  const [text, markdown] = await Promise.all(
    ['text', 'markdown'].map((format) => run(['report', '--profile=default', '--format', format, ...home.flags])),
  );

  const words = commands.map((command) =>
    execFileSync('sh', ['-c', command.replace(/ >.dev.null.*/, '')], { cwd, env, encoding: 'utf8' }).split('\n'),
  );
  expect(words.filter((own) => !own.some((word) => word.startsWith(root)))).toEqual([]);
  expect(words.flat()).toEqual(expect.arrayContaining([id, `${root}/state.db`]));
  for (const { stdout } of [text, markdown])
    expect(commands.filter((command) => !stdout.includes(command))).toEqual([]);
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('damage that no count meets fails a plain report, and the command that confirms it finds it again', async () => {
  const home = makeHome({ default: { store: { messages: 3000 } } });
  damagePage(home.store(), 'messages_fts_data');
  const { code, stdout } = await run(['report', '--json', '--fail-on', 'warning', ...home.flags]);
  const [{ alert, commands }] = JSON.parse(stdout).findings;
  expect([code, alert]).toEqual([2, 'HermesStoreDamaged']);
  expect(
    (
      await run(
        commands
          .find((command) => command.run.includes(' report '))
          .run.split(' ')
          .slice(1),
      )
    ).stdout,
  ).toContain('Steps: HermesStoreDamaged');
  expect((await home.once()).all('store_integrity_ok')).toEqual([]);
});

test('damage that another collector meets withdraws the verdict', async () => {
  const home = makeHome({ default: { store: { messages: 300 } } });
  const server = await home.serve();
  const verdict = async () => (await server.scrape()).get('store_integrity_ok', { part: 'data' });
  await expect.poll(verdict).toBe(1);
  damagePage(home.store(), 'messages');
  expect(await verdict()).not.toBe(1);
  await expect.poll(verdict).toBe(0);
});

test('what stops with no error is found, and its healthy twin is not', async () => {
  const outputs = (text) =>
    Object.fromEntries([1, 2, 3].map((days) => [outputPath('a', now() - 3600 - 86_400 * (days - 1)), text]));
  const job = (fields, files) => ({ 'cron/jobs.json': { jobs: [cronJob('a', fields)] }, ...ticking, ...files });
  const table = {
    empty: [job({}, outputs(agentOutput('(No response generated)'))), 'CronJobEmpty'],
    silent: [job({}, outputs(agentOutput('[SILENT]')))],
    'quiet-script': [job({ no_agent: true, script: 'a.sh' }, outputs(''))],
    'self-paused': [
      job({ enabled: false, state: 'paused', paused_reason: 'Auto-paused by scheduler: no route' }),
      'CronJobHalted',
    ],
    paused: [job({ enabled: false, state: 'paused', paused_reason: 'holiday' })],
    completed: [job({ enabled: false, state: 'completed', repeat: { times: null, completed: 4 } }), 'CronJobHalted'],
    counted: [job({ enabled: false, state: 'completed', repeat: { times: 4, completed: 4 } })],
    script: [
      job(
        { script: 'a.sh' },
        outputs(agentOutput('Fine.', '## Script Error\nThe data-collection script failed. Report this to the user.')),
      ),
      'CronScriptFailed',
    ],
    thread: [job({ last_delivery_error: 'thread 7 not found; delivered without thread_id' }), 'CronDeliveryFailed'],
    'on-hold': [
      job({ last_run_at: isoTime(-3 * 86_400), next_run_at: isoTime(3600), quota_hold_until: isoTime(3000) }),
    ],
    'twice-said': [{ 'config.yaml': `${configText()}model: other\n` }, 'ConfigKeyRepeated'],
    'not-a-db': [
      {
        store: { messages: 5 },
        [`state.db.notadb-${isoTime(0)
          .replace(/\D/g, '')
          .replace(/^(.{8})(.{6}).*/, '$1-$2')}-7.bak`]: 'x',
      },
      'StoreQuarantined',
    ],
    idle: [state(DEAD_PID, { gateway_state: 'stopped', exit_reason: 'auto-started gateway idle for 600s' })],
    default: [live({ served_profiles: ['default'], parked_profiles: { aside: 'its store is locked' } })],
    aside: [{ 'SOUL.md': '' }, 'GatewayProfileUnserved'],
    'no-id': [job({ id: undefined, last_status: 'error' }), 'CronJobFailed'],
  };
  const home = makeHome(
    Object.fromEntries(Object.entries(table).map(([name, [files]]) => [name, { 'SOUL.md': '', ...files }])),
  );
  for (const name of ['idle', 'default']) home.add(name, { store: { messages: 5 } });
  const findings = (await json(home)).findings.filter(({ severity, profile }) => severity !== 'info' && profile);
  const of = (name) => findings.filter(({ profile }) => profile === name);
  expect(Object.keys(table).map((name) => [name, ...of(name).map(({ alert }) => alert.slice(6))])).toEqual(
    Object.entries(table).map(([name, [, ...alerts]]) => [name, ...alerts]),
  );
  expect(of('thread')[0].summary).toContain('thread');
  expect(of('no-id')[0].next_step).not.toContain('unknown');
});

test('an output that is edited in place is read again', async () => {
  const file = outputPath('a', now() - 3600);
  const home = makeHome({
    default: { 'cron/jobs.json': { jobs: [cronJob('a')] }, [file]: agentOutput('(No response generated)') },
  });
  const server = await home.serve(only('cron'));
  const empty = async () => (await server.scrape()).get('cron_job_empty_runs');
  expect([await empty(), await empty()]).toEqual([1, 1]);
  fs.writeFileSync(home.path('default', file), agentOutput('All is well.'));
  expect(await empty()).toBe(0);
});

test("a job's cost is known when its sessions are named by a hash", async () => {
  const home = makeHome({
    default: { store: { messages: 0, sessions: 0 }, 'cron/jobs.json': { jobs: [cronJob('a1b2c3d4e5f6')] } },
  });
  write(home.store(), (writer) =>
    writer.spend({ session: `local-${'a'.repeat(64)}`, source: 'cron', input: 5, cost: 3 }),
  );
  home.sql(
    'default',
    `CREATE TABLE session_admissions (seq INTEGER PRIMARY KEY, principal_id, request_id, target_session_id, status);
  INSERT INTO session_admissions SELECT 1, 'cron-owner', 'cron:a1b2c3d4e5f6:7', id, 'terminal' FROM sessions`,
  );
  expect((await home.once()).get('cron_job_cost_usd')).toBe(3);
});

test('JSON that nests without end is refused', async () => {
  const home = makeHome({ default: { 'cron/jobs.json': '['.repeat(2e6) + ']'.repeat(2e6) } });
  expect((await home.once(only('cron'))).reason('cron', 'default')).toMatch(/too_large|invalid/);
});

test("a saved report keeps its mode and leaves no draft, and its jobs' names need the flag again", async () => {
  const home = makeHome({
    default: { 'cron/jobs.json': { jobs: [cronJob('a', { name: 'canary', last_status: 'error' })] }, ...ticking },
  });
  const folder = tempFolder();
  const file = `${folder}/audit.json`;
  fs.writeFileSync(file, '', { mode: 0o600 });
  fs.writeFileSync(`${file}.${DEAD_PID}.tmp`, '');
  await json(home, '--cron.job-names', '--save', file);
  expect([fs.statSync(file).mode & 0o777, fs.readdirSync(folder)]).toEqual([0o600, ['audit.json']]);
  home.add('default', { 'cron/jobs.json': { jobs: [cronJob('a', { name: 'canary' })] } });
  const compared = await json(home, '--compare', file);
  expect([compared.resolved.length, JSON.stringify(compared).includes('canary')]).toEqual([1, false]);
});

test('a name that is not ours is refused, and the reply says how to allow it', async () => {
  const home = makeHome();
  const ask = async ({ url }, host) => {
    const [response] = await once(http.get(`${url}/metrics`, { headers: { host }, agent: false }), 'response');
    return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
  };
  const [plain, named] = [await home.serve(), await home.serve(['--web.allowed-hosts', 'Other.example'])];
  expect(await ask(plain, 'other.example')).toMatch(/^403 .*--web\.allowed-hosts/);
  for (const host of ['localhost:80', '127.0.0.1', '[::1]:19742']) expect(await ask(plain, host)).toMatch(/^200/);
  expect(
    [await ask(named, 'other.example:80'), await ask(named, 'localhost.example')].map((text) => text.slice(0, 3)),
  ).toEqual(['200', '403']);
});

test('SIGTERM stops a server whose log nobody reads', async () => {
  // Each of these is a line of the log.
  const noise = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [`HERMES_EXPORTER_${'X'.repeat(1500)}${at}`, '1']),
  );
  const server = spawn(process.execPath, [MAIN, '--demo', '--web.listen-address=127.0.0.1:0'], {
    env: cleanEnvironment(noise),
  });
  onTestFinished(() => server.kill('SIGKILL'));
  await once(server.stdout, 'data');
  server.kill();
  expect(await once(server, 'exit')).toEqual([0, null]);
});
