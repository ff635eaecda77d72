import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { text as readAll } from 'node:stream/consumers';
import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import { Auditor } from '../audit/auditor.js';
import { code, type Phrase } from '../system/phrase.js';
import { History } from '../history/history.js';
import { isTellable } from '../notify/ledger.js';
import { installerFor, type Installer, type Program } from '../platform/services/install.js';
import { listed } from '../system/format.js';
import { defaultConfigFile } from '../system/operator-file.js';
import { UsageError } from '../system/usage-error.js';
import { asList, type Mapping } from '../system/values.js';
import { NAME, PACKAGE_FOLDER } from '../version.js';
import { list, paragraph, section, type Block, type Sentence } from '../view/blocks.js';
import { choosePaths } from '../view/links.js';
import { renderText } from '../view/text.js';
import { readWebConfig } from '../web/web-config.js';
import { acceptCommand } from '../view/accept-command.js';
import { inCapitals } from '../view/words.js';
import { configFileOf, editConfig, saveConfig, setKey } from './config-file.js';
import { loadSettings, settingsIn } from './load-settings.js';
import { createNotifier, hasNotifier } from './notify.js';
import { openHistory } from './open-history.js';
import { print, terminal } from './output.js';
import { resolveRoot } from './roots.js';
import { crontabLine, programOf, refuseHermesNode, refuseIfTaken, replaceService, writeCronScript } from './service.js';
import { ALL_SETTINGS, type Settings } from './settings.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export interface SetupOptions {
  dryRun?: true;
  remove?: true;
}

/** `flags` are the settings that were typed. */
export async function setup(typed: Invocation, flags: Mapping, { dryRun }: SetupOptions): Promise<void> {
  if (typed.settings.demo) throw new UsageError('the demo cannot be set up as a service');
  const file = configFileOf(typed.settings);
  const given = Object.keys(flags).filter((name) => flags[name] !== undefined && name !== 'config.file');
  const config = editConfig(file, (document) =>
    given.forEach((name) => setKey(document, name, asSaved(name, flags[name], typed.settings))),
  );
  // The service has the file to go by, and none of this shell's variables.
  const settings = settingsIn(config, file);
  const invocation = { ...typed, settings };
  const program = programOf(file, settings);
  const installer = installerFor(NAME);
  const hasManager = await installer.isThere();
  const address = settings['web.listen-address'];

  // Whatever can fail is tried before anything is changed.
  refuseHermesNode(settings);
  const auditor = openHistory(settings, 'notify');
  createNotifier(invocation, auditor, true);
  const isOwnPort = fs.existsSync(installer.file) && portInUse(file) === address.port;
  if (hasManager && !isOwnPort) await refuseIfTaken(address);
  invocation.log.level = 'error';
  const snapshot = await withSampler(invocation, { command: 'notify', auditor }, sampleOnce);
  const { audit } = (dryRun ? new Auditor(new History(undefined)) : auditor).assess(snapshot, settings.policy);
  const done: Sentence[] =
    dryRun || !hasNotifier(settings) ? [] : await testAsService(config, file, settings, typed.signal);

  const save = (): void => saveConfig(file, config, true);
  if (!dryRun && hasManager)
    await replaceService(installer, { program, address, configFile: file, saveConfig: save, signal: typed.signal });
  else if (!dryRun) {
    save();
    writeCronScript(file, program);
  }
  done.push(
    `${dryRun ? 'Would save' : 'Saved'} ${given.length > 0 ? listed(given.map((name) => `--${flags[name] === false ? 'no-' : ''}${name}`)) : 'the settings'} in ${file}.`,
    ...(hasManager ? await describeService(installer, settings, dryRun) : await describeCron(installer, file)),
  );
  if (PACKAGE_FOLDER.includes('/_npx/'))
    done.push('This copy lies in the cache of npx, which npm may clear. Install it, and run setup again.');
  if (!(settings['notify.command'] || settings['notify.url']))
    done.push('Nobody will be told: add --notify.url or --notify.command.');
  else if (!settings['notify.heartbeat-url'])
    done.push('Nobody will notice if this monitor dies: add --notify.heartbeat-url.');
  await say(done, firstFindings(audit, settings));
}

/** The port of the settings as they stand, which may be what this run is to mend. */
function portInUse(file: string): number | undefined {
  try {
    return loadSettings({ 'config.file': file }, {}, true)['web.listen-address'].port;
  } catch {
    return undefined;
  }
}

/** As typed, but with paths that hold from any folder. Undefined for a channel that is to go. */
function asSaved(name: string, typed: unknown, settings: Settings): unknown {
  const { value: kind, canBeOff } = ALL_SETTINGS[name] ?? {};
  const parsed = (settings as unknown as Mapping)[name];
  if (canBeOff && parsed === false) return undefined;
  if (kind === '[NAME=]DIR') return asList(typed).map((root) => resolveRoot(String(root), '.'));
  if (kind === 'FILE' || kind === 'DIR') return parsed;
  return Array.isArray(typed) && (kind === 'LIST' || typed.length > 1) ? typed : String(typed);
}

/** In a process that has the service's environment and folder, and no terminal. */
async function testAsService(config: string, file: string, settings: Settings, signal: AbortSignal): Promise<string[]> {
  const draft = `${file}.${process.pid}.tmp`;
  const {
    command: [node = '', ...args],
    environment,
  }: Program = programOf(draft, settings);
  const { username } = userInfo();
  const env = { HOME: homedir(), USER: username, LOGNAME: username, ...environment };
  saveConfig(draft, config, true);
  try {
    const child = spawn(node, [...args, 'notify', '--test'], {
      env,
      cwd: homedir(),
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    signal.addEventListener('abort', () => child.kill());
    const [said, problem] = await Promise.all([readAll(child.stdout), readAll(child.stderr), once(child, 'exit')]);
    if (child.exitCode !== 0)
      throw new UsageError(problem.replace(`${NAME}: `, '') || 'the test message was interrupted');
    return said.trim().split('\n');
  } finally {
    fs.rmSync(draft);
  }
}

async function describeService(installer: Installer, settings: Settings, dryRun?: true): Promise<Sentence[]> {
  const { host = 'localhost', port } = settings['web.listen-address'];
  const file = settings['web.config.file'];
  const scheme = file && readWebConfig(file, () => undefined).tls ? 'https' : 'http';
  const page = `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}${choosePaths(settings['web.telemetry-path']).fleet}`;
  return [
    `${dryRun ? 'Would install and start' : 'Installed and started'} ${installer.file}.`,
    installer.whereItLogs,
    ...(await installer.advise()),
    `The status page is at ${page}`,
  ];
}

async function describeCron(installer: Installer, file: string): Promise<Sentence[]> {
  const advice = (await installer.advise()).map((one): Phrase => [...one, ' Then run setup again.']);
  const lead = advice.length > 0 ? 'Or, with ' : 'With ';
  return [
    'Nothing is watching yet, as no service manager answers for this user.',
    ...advice,
    [lead, code('crontab -e', true), ', add this line: ', code(crontabLine(file), true)],
  ];
}

function firstFindings(audit: Audit, settings: Settings): Block[] {
  const file = configFileOf(settings);
  const first = audit.findings
    .filter((finding) => isTellable(finding, settings['notify.severity']))
    .map((finding): Phrase => [
      `${inCapitals(finding.severity)} in ${placeName(audit, finding)}: ${finding.summary} If that is meant, run `,
      acceptCommand(audit, finding, file === defaultConfigFile() ? [] : ['--config.file', file]),
    ]);
  return first.length > 0
    ? section('first', 'These will be told first', list(first))
    : paragraph(['There is nothing to tell just now.']);
}

/** It reads no setting, so that a broken config file cannot stop it. */
export async function removeService({ dryRun }: SetupOptions): Promise<void> {
  const installer = installerFor(NAME);
  const isInstalled = fs.existsSync(installer.file);
  if (isInstalled && !dryRun) await installer.remove();
  await say([
    isInstalled
      ? `${dryRun ? 'Would stop and remove' : 'Stopped and removed'} ${installer.file}.`
      : ['No service is installed. If you added a crontab line, remove it with ', code('crontab -e', true), '.'],
    'The config file and the history stay.',
  ]);
}

async function say(done: Sentence[], rest: Block[] = []): Promise<void> {
  await print(renderText([...list(done), ...rest], terminal()));
}
