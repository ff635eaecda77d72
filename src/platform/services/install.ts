import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { code, type Phrase } from '../../system/phrase.js';
import { xdgFolder } from '../../system/operator-file.js';
import { UsageError } from '../../system/usage-error.js';
import { isMacos } from '../os.js';
import { ask, type Answer } from './service.js';

/** Running a program for this user, with no root, under whichever service manager there is. */

export interface Program {
  name: string;
  description: string;
  command: string[];
  environment: Record<string, string>;
}

export interface Installer {
  file: string;
  text: string;
  start: () => Promise<void>;
  stop: () => Promise<unknown>;
  /** Where its log is, and anything that would keep it from running. */
  advise: () => Promise<Phrase[]>;
}

/** Undefined where no service manager answers for this user. */
export async function installerFor(program: Program): Promise<Installer | undefined> {
  if (isMacos()) return launchAgent(program);
  return (await systemctl('show', '--property=Version'))?.code === 0 ? userUnit(program) : undefined;
}

const systemctl = (...args: string[]): Promise<Answer | undefined> =>
  ask('systemctl', ['--user', ...args], { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}` });

async function must(what: string, answer: Promise<Answer | undefined>): Promise<void> {
  const { code = -1, stderr = 'it is not installed' } = (await answer) ?? {};
  if (code !== 0) throw new UsageError(`${what} failed: ${stderr.trim()}`);
}

export function unitText({ description, command, environment }: Program): string {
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
NoNewPrivileges=yes

[Install]
WantedBy=default.target
`;
}

function userUnit(program: Program): Installer {
  const unit = `${program.name}.service`;
  return {
    file: path.join(xdgFolder('XDG_CONFIG_HOME', '.config'), 'systemd/user', unit),
    text: unitText(program),
    async start() {
      for (const args of [['daemon-reload'], ['enable', unit], ['restart', unit]])
        await must(`systemctl --user ${args.join(' ')}`, systemctl(...args));
    },
    stop: () => systemctl('disable', '--now', unit),
    async advise() {
      const answer = await ask('loginctl', ['show-user', String(process.getuid?.()), '--property=Linger']);
      const lingering: Phrase = [
        'Lingering is off, so the service stops when you log out. Turn it on with ',
        code('loginctl enable-linger', true),
        '.',
      ];
      return [
        ['Its log is in ', code(`journalctl --user -u ${program.name}`), '.'],
        ...(answer?.stdout.includes('Linger=yes') ? [] : [lingering]),
      ];
    },
  };
}

async function launchAgent({ name, command, environment }: Program): Promise<Installer> {
  const { build } = await import('plist');
  const file = `${homedir()}/Library/LaunchAgents/${name}.plist`;
  const log = `${homedir()}/Library/Logs/${name}.log`;
  const domain = `gui/${process.getuid?.()}`;
  const job = {
    Label: name,
    ProgramArguments: command,
    EnvironmentVariables: environment,
    StandardErrorPath: log,
    RunAtLoad: true,
    KeepAlive: true,
  };
  const stop = (): Promise<unknown> => ask('launchctl', ['bootout', `${domain}/${name}`]);
  return {
    file,
    text: `${build(job)}\n`,
    async start() {
      fs.mkdirSync(path.dirname(log), { recursive: true });
      await stop();
      await must('launchctl bootstrap', ask('launchctl', ['bootstrap', domain, file]));
    },
    stop,
    advise: () => Promise.resolve([[`Its log is ${log}. It runs while you are logged in.`]]),
  };
}
