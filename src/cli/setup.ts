import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { placeName } from '../audit/narrow.js';
import { Auditor } from '../audit/auditor.js';
import { code, type Phrase } from '../system/phrase.js';
import { History } from '../history/history.js';
import { isTellable } from '../notify/ledger.js';
import { installerFor, type Installer, type Program } from '../platform/services/install.js';
import { errorCode } from '../system/failure.js';
import { listed } from '../system/format.js';
import { shellWord } from '../system/text.js';
import { UsageError } from '../system/usage-error.js';
import { asList, type Mapping } from '../system/values.js';
import { NAME, PACKAGE_FOLDER } from '../version.js';
import { list, paragraph, section, type Block, type Sentence } from '../view/blocks.js';
import { choosePaths } from '../view/links.js';
import { renderText } from '../view/text.js';
import { readWebConfig } from '../web/web-config.js';
import { acceptCommand, configFileOf, editConfig, saveConfig, setKey } from './config-file.js';
import { createNotifier, hasNotifier, sendTest } from './notify.js';
import { openHistory } from './open-history.js';
import { print, replaceFile, terminal } from './output.js';
import { resolveRoot } from './roots.js';
import { ALL_SETTINGS, type Settings } from './settings.js';
import { sampleOnce, withSampler, type Invocation } from './with-sampler.js';

export interface SetupOptions {
  dryRun?: true;
  remove?: true;
}

/** What Hermes and the exporter go by, and a service would otherwise lack. None of them is a secret. */
const PASSED_ON = [
  'XDG_STATE_HOME',
  'XDG_CONFIG_HOME',
  'HERMES_HOME',
  'HERMES_MANAGED_DIR',
  'OPENCLAW_STATE_DIR',
  'LANG',
  'TZ',
];

/** `flags` are the settings that were typed. */
export async function setup(invocation: Invocation, flags: Mapping, { dryRun, remove }: SetupOptions): Promise<void> {
  const { settings, log, signal } = invocation;
  if (settings.demo) throw new UsageError('the demo cannot be set up as a service');
  const file = configFileOf(settings);
  const auditor = openHistory(settings, 'notify');
  const program = programOf(file);
  const installer = await installerFor(program);
  if (remove) return say(await uninstall(installer, dryRun, file));

  // Whatever can fail is tried before anything is changed.
  createNotifier(settings, auditor, true, signal);
  const given = Object.keys(flags).filter((name) => flags[name] !== undefined && name !== 'config.file');
  const config = editConfig(file, (document) =>
    given.forEach((name) => setKey(document, name, asSaved(name, flags[name], settings))),
  );
  if (installer && !fs.existsSync(installer.file)) await refuseIfTaken(settings);
  log.level = 'error';
  const snapshot = await withSampler(invocation, { command: 'notify', auditor }, sampleOnce);
  const { audit } = (dryRun ? new Auditor(new History(undefined)) : auditor).assess(snapshot, settings.policy);
  const done: Sentence[] = dryRun
    ? []
    : await sendTest(settings, { env: { HOME: homedir(), ...program.environment }, signal });

  if (!dryRun) saveConfig(file, config, true);
  done.push(
    `${dryRun ? 'Would save' : 'Saved'} ${given.length > 0 ? listed(given.map((name) => `--${name}`)) : 'the settings'} in ${file}.`,
  );
  if (installer && !dryRun) {
    fs.mkdirSync(path.dirname(installer.file), { recursive: true });
    replaceFile(installer.file, installer.text);
    await installer.start();
  }
  if (installer)
    done.push(
      `${dryRun ? 'Would install and start' : 'Installed and started'} ${installer.file}.`,
      ...(await installer.advise()),
      `The status page is at ${pageAddress(settings)}`,
    );
  else
    done.push([
      'No service manager answers for this user. With ',
      code('crontab -e', true),
      ', add this line: ',
      code(crontabLine(program), true),
    ]);
  if (PACKAGE_FOLDER.includes('/_npx/'))
    done.push('This copy lies in the cache of npx, which npm may clear. Install it, and run setup again.');
  if (!hasNotifier(settings)) done.push('Nobody will be told: add --notify.command or --notify.url.');
  else if (!settings['notify.heartbeat-url'])
    done.push('Nobody will notice if this monitor dies: add --notify.heartbeat-url.');

  const first = audit.findings
    .filter(isTellable)
    .map((finding): Phrase => [
      `${finding.severity.toUpperCase()} in ${placeName(audit, finding)}: ${finding.summary} If that is meant, run `,
      code(acceptCommand(audit, finding, settings), true),
    ]);
  await say(
    done,
    first.length > 0
      ? section('first', 'These will be told first', list(first))
      : paragraph(['There is nothing to tell just now.']),
  );
}

async function say(done: Sentence[], rest: Block[] = []): Promise<void> {
  await print(renderText([...list(done), ...rest], terminal()));
}

function programOf(configFile: string): Program {
  const folders = [
    ...(process.env.PATH ?? '').split(':').filter((one) => path.isAbsolute(one) && !one.includes('node_modules')),
    path.dirname(process.execPath),
  ];
  const passed = PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]] as const] : []));
  return {
    name: NAME,
    description: 'Watches Hermes Agent profiles',
    command: [process.execPath, `${PACKAGE_FOLDER}/dist/main.js`, '--config.file', configFile],
    environment: { PATH: [...new Set(folders)].join(':'), ...Object.fromEntries(passed) },
  };
}

/** As typed, but with paths that hold from any folder. */
function asSaved(name: string, typed: unknown, settings: Settings): unknown {
  const kind = ALL_SETTINGS[name]?.value;
  if (kind === '[NAME=]DIR') return asList(typed).map((root) => resolveRoot(String(root), '.'));
  if (kind === 'FILE' || kind === 'DIR') return (settings as unknown as Mapping)[name];
  return Array.isArray(typed) ? typed : String(typed);
}

/** Cron takes a bare percent sign for the end of the line. */
function crontabLine({ command, environment }: Program): string {
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${shellWord(value)}`);
  return `* * * * * ${[...variables, ...[...command, 'notify'].map(shellWord)].join(' ').replaceAll('%', '\\%')}`;
}

async function refuseIfTaken({ 'web.listen-address': { host, port } }: Settings): Promise<void> {
  const server = createServer().listen({ host, port });
  try {
    await once(server, 'listening');
  } catch (error) {
    throw new UsageError(
      `the service could not listen on ${host ?? ''}:${port} (${errorCode(error) ?? 'error'}); stop what does, or give --web.listen-address`,
    );
  } finally {
    server.close();
  }
}

function pageAddress(settings: Settings): string {
  const { host = 'localhost', port } = settings['web.listen-address'];
  const file = settings['web.config.file'];
  const scheme = file && readWebConfig(file, () => undefined).tls ? 'https' : 'http';
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}${choosePaths(settings['web.telemetry-path']).fleet}`;
}

async function uninstall(
  installer: Installer | undefined,
  dryRun: true | undefined,
  file: string,
): Promise<Sentence[]> {
  const kept = `${file} and the history stay.`;
  if (!installer || !fs.existsSync(installer.file))
    return [
      ['No service is installed. If you added a crontab line, remove it with ', code('crontab -e', true), '.'],
      kept,
    ];
  if (!dryRun) {
    await installer.stop();
    fs.rmSync(installer.file);
  }
  return [`${dryRun ? 'Would stop and remove' : 'Stopped and removed'} ${installer.file}.`, kept];
}
