import fs from 'node:fs';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { code, type Phrase } from '../../system/phrase.js';
import { xdgFolder } from '../../system/operator-file.js';
import { shellWord } from '../../system/text.js';
import { UsageError } from '../../system/usage-error.js';
import { isMacos } from '../os.js';
import { ask, type Answer } from './service.js';

/** Running a program for this user, with no root, under whichever service manager there is. */

export interface Program {
  name: string;
  description: string;
  command: string[];
  environment: Record<string, string>;
  /** It runs a command of the operator's, which may need what sudo and some mailers do. */
  mayGainPrivileges?: boolean;
}

export interface Installer {
  file: string;
  textOf: (program: Program) => Promise<string>;
  /** Whether a service manager answers for this user. */
  isThere: () => Promise<boolean>;
  start: () => Promise<void>;
  stop: () => Promise<unknown>;
  /** Stops it, and deletes its file. It needs no manager. */
  remove: () => Promise<void>;
  whereItLogs: Phrase;
  /** What keeps it from running while the user is away, if anything. */
  advise: () => Promise<Phrase[]>;
}

/** To stop a service can take a manager this long. */
const PATIENCE_MS = 100_000;

export const installerFor = (name: string): Installer => (isMacos() ? launchAgent(name) : userUnit(name));

/** After a plain `su`, these two still lead to the other user's manager. */
function systemctl(...args: string[]): Promise<Answer | undefined> {
  const folder = `/run/user/${process.getuid?.()}`;
  const own = { XDG_RUNTIME_DIR: folder, DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/bus` };
  return ask('systemctl', ['--user', ...args], own, PATIENCE_MS);
}

async function must(what: string, answer: Promise<Answer | undefined>): Promise<void> {
  const { code = -1, stderr = 'it is not installed' } = (await answer) ?? {};
  if (code !== 0) throw new UsageError(`${what} failed: ${stderr.trim()}`);
}

export function unitText({ description, command, environment, mayGainPrivileges }: Program): string {
  const quote = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');
  // systemd fills variables into the arguments, but not into the program's path.
  const words = command.map((word, position) => quote(position === 0 ? word : word.replaceAll('$', '$$$$')));
  const variables = Object.entries(environment).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}\n`);
  return `[Unit]
Description=${description}
StartLimitIntervalSec=0

[Service]
ExecStart=${words.join(' ')}
${variables.join('')}Restart=always
RestartSec=10
KillMode=mixed
NoNewPrivileges=${mayGainPrivileges ? 'no' : 'yes'}

[Install]
WantedBy=default.target
`;
}

function userUnit(name: string): Installer {
  const unit = `${name}.service`;
  const folder = path.join(xdgFolder('XDG_CONFIG_HOME', '.config'), 'systemd/user');
  const file = path.join(folder, unit);
  return {
    file,
    textOf: (program) => Promise.resolve(unitText(program)),
    isThere: async () => (await systemctl('show', '--property=Version'))?.code === 0,
    async start() {
      for (const args of [['daemon-reload'], ['enable', unit], ['restart', unit]])
        await must(`systemctl --user ${args.join(' ')}`, systemctl(...args));
    },
    stop: () => systemctl('stop', unit),
    async remove() {
      await systemctl('disable', '--now', unit);
      for (const one of [file, path.join(folder, 'default.target.wants', unit)]) fs.rmSync(one, { force: true });
      await systemctl('daemon-reload');
    },
    whereItLogs: ['Its log is in ', code(`journalctl --user -u ${name}`), '.'],
    async advise() {
      const answer = await ask('loginctl', ['show-user', String(process.getuid?.()), '--property=Linger']);
      // It fails for a user who is neither logged in nor lingering, as it does where systemd is not running.
      const hasSystemd = answer?.code === 0 || fs.existsSync('/run/systemd/system');
      const enable = code(`sudo loginctl enable-linger ${shellWord(userInfo().username)}`, true);
      return hasSystemd && !answer?.stdout.includes('Linger=yes')
        ? [['Lingering is off, so a service runs only while you are logged in. Turn it on with ', enable, '.']]
        : [];
    },
  };
}

function launchAgent(name: string): Installer {
  const file = `${homedir()}/Library/LaunchAgents/${name}.plist`;
  const log = `${homedir()}/Library/Logs/${name}.log`;
  const [desktop, background] = ['gui', 'user'].map((kind) => `${kind}/${process.getuid?.()}`) as [string, string];
  const launchctl = (...args: string[]): Promise<Answer | undefined> => ask('launchctl', args, {}, PATIENCE_MS);
  const exists = async (target: string): Promise<boolean> => (await launchctl('print', target))?.code === 0;

  /** `bootout` returns while the job is still ending, and until it has, `bootstrap` fails. */
  async function stop(): Promise<void> {
    for (const job of [desktop, background].map((domain) => `${domain}/${name}`)) {
      await launchctl('bootout', job);
      for (let tries = 0; tries < 120 && (await exists(job)); tries++) await sleep(250);
    }
  }
  return {
    file,
    async textOf({ command, environment }) {
      const { build } = await import('plist');
      const job = {
        Label: name,
        ProgramArguments: command,
        EnvironmentVariables: environment,
        LimitLoadToSessionType: (await exists(desktop)) ? 'Aqua' : 'Background',
        StandardErrorPath: log,
        RunAtLoad: true,
        KeepAlive: true,
      };
      return `${build(job)}\n`;
    },
    isThere: () => Promise.resolve(true),
    async start() {
      fs.mkdirSync(path.dirname(log), { recursive: true });
      await stop();
      // Over SSH, with nobody at the screen, there is no desktop's domain.
      await must('launchctl bootstrap', launchctl('bootstrap', (await exists(desktop)) ? desktop : background, file));
    },
    stop,
    async remove() {
      await stop();
      fs.rmSync(file);
    },
    whereItLogs: [`Its log is ${log}.`],
    advise: () => Promise.resolve([['After a restart of the Mac, it runs once you have logged in.']]),
  };
}
