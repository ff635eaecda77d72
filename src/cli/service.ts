import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defaultRoot, isInside } from '../hermes/profiles.js';
import type { Installer, Program } from '../platform/services/install.js';
import { errorCode, ifReadable } from '../system/failure.js';
import { plainText } from '../system/phrase.js';
import { shellWord } from '../system/text.js';
import { UsageError } from '../system/usage-error.js';
import { NAME, PACKAGE_FOLDER } from '../version.js';
import { replaceFile } from './output.js';
import type { Settings } from './settings.js';
import { chooseRoots } from './target.js';

/** This program as a service: what it runs, and how it takes the place of the one before. */

/** What Hermes, the exporter and its requests go by, and a service would otherwise lack. */
const PASSED_ON = [
  ...['XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'HERMES_HOME', 'HERMES_MANAGED_DIR', 'OPENCLAW_STATE_DIR', 'LANG', 'TZ'],
  'NODE_EXTRA_CA_CERTS',
  ...['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
];

/** A proxy's address may hold a password. */
const PRIVATE = 0o600;
const START_SECONDS = 90;

export function programOf(configFile: string, settings: Settings): Program {
  const folders = [
    ...(process.env.PATH ?? '').split(':').filter((one) => path.isAbsolute(one) && !one.includes('node_modules')),
    path.dirname(process.execPath),
  ];
  const passed = PASSED_ON.flatMap((name) => {
    const value = process.env[name];
    return value ? [[name, name === 'NODE_EXTRA_CA_CERTS' ? path.resolve(value) : value] as const] : [];
  });
  return {
    name: NAME,
    description: 'Watches Hermes Agent profiles',
    command: [process.execPath, `${PACKAGE_FOLDER}/dist/main.js`, '--config.file', configFile],
    environment: { PATH: [...new Set(folders)].join(':'), ...Object.fromEntries(passed) },
    mayGainPrivileges: Boolean(settings['notify.command']),
  };
}

/** Hermes deletes its own Node when it moves to a newer one, and every package that was installed with it. */
export function refuseHermesNode(settings: Settings): void {
  const homes = [defaultRoot(process.env, homedir()), ...chooseRoots(settings).map((root) => root.path)];
  const real = homes.map((home) => ifReadable(() => fs.realpathSync(home)) ?? home);
  for (const [what, file] of [
    ['Node', process.execPath],
    ['package', PACKAGE_FOLDER],
  ] as const) {
    if (real.some((home) => isInside(home, file)))
      throw new UsageError(
        `this ${what}, ${file}, lies in a Hermes home, where an update of Hermes can delete it. Install Node 22 or later from your system's packages or nodejs.org, install ${NAME} with that Node's npm, and run setup again`,
      );
  }
}

type Address = Settings['web.listen-address'];

export async function refuseIfTaken({ host, port }: Address): Promise<void> {
  const server = createServer().listen({ host, port });
  try {
    await once(server, 'listening');
  } catch (error) {
    throw new UsageError(
      `the service could not listen on ${host ?? ''}:${port} (${errorCode(error) ?? 'error'}); stop what does, or give --web.listen-address`,
    );
  } finally {
    await once(server.close(), 'close');
  }
}

/** The port was free a moment ago, so what answers there now is the service. It listens only once it has found its homes. */
async function waitForAnswer(
  { host = 'localhost', port }: Address,
  installer: Installer,
  signal: AbortSignal,
): Promise<void> {
  const deadline = Date.now() + 1000 * START_SECONDS;
  while (port > 0) {
    const socket = connect({ host, port });
    const hasAnswered = await once(socket, 'connect').then(
      () => true,
      () => false,
    );
    socket.destroy();
    if (hasAnswered) return;
    if (Date.now() > deadline || signal.aborted)
      throw new UsageError(`the service did not answer on ${host}:${port}. ${plainText(installer.whereItLogs)}`);
    await sleep(250);
  }
}

interface Replacement {
  program: Program;
  address: Address;
  configFile: string;
  saveConfig: () => void;
  signal: AbortSignal;
}

/** If the new service does not answer, the settings and the service are put back as they were. */
export async function replaceService(
  installer: Installer,
  { program, address, configFile, saveConfig, signal }: Replacement,
): Promise<void> {
  const target = ifReadable(() => fs.realpathSync(configFile)) ?? configFile;
  const [config, service] = [target, installer.file].map((file) =>
    fs.existsSync(file) ? fs.readFileSync(file) : undefined,
  );
  try {
    if (service) await installer.stop();
    await refuseIfTaken(address);
    saveConfig();
    fs.mkdirSync(path.dirname(installer.file), { recursive: true });
    replaceFile(installer.file, await installer.textOf(program), PRIVATE);
    await installer.start();
    await waitForAnswer(address, installer, signal);
  } catch (error) {
    if (config) replaceFile(target, config);
    else fs.rmSync(target, { force: true });
    if (service) {
      replaceFile(installer.file, service);
      await installer.start();
    } else if (fs.existsSync(installer.file)) await installer.remove();
    const outcome = service ? 'The old settings and service are back' : 'Nothing was changed';
    throw new UsageError(`${(error as Error).message.replace(/\.$/, '')}. ${outcome}.`);
  }
}

/** Cron limits the length of a line, so it is given a script. */
const cronScriptOf = (configFile: string): string => path.join(path.dirname(configFile), `${NAME}-notify.sh`);

export function writeCronScript(configFile: string, { command, environment }: Program): void {
  const variables = Object.entries(environment).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  const text = `# Written by ${NAME} setup, for cron.\n${variables.join('')}exec ${[...command, 'notify'].map(shellWord).join(' ')}\n`;
  replaceFile(cronScriptOf(configFile), text, PRIVATE);
}

/** Cron takes a bare percent sign for the end of the line. */
export const crontabLine = (configFile: string): string =>
  `* * * * * /bin/sh ${shellWord(cronScriptOf(configFile)).replaceAll('%', '\\%')}`;
