import { spawn } from 'node:child_process';
import { errorCode, ifReadable } from '../system/failure.js';
import type { Layout, Message } from './message.js';
import { DEADLINE_SECONDS, send, type Attempt } from './sender.js';
import type { Destination } from './services.js';

/** The ways to tell. A command or a URL may hold a secret, so a channel goes by its kind. */

export interface Channel extends Layout {
  name: string;
  send: (message: Message) => Attempt;
}

/** It may well go on to Telegram. */
const COMMAND_LIMIT = 3400;

export interface CommandOptions {
  /** What the command prints may quote a secret, so it is shown only to someone who is trying it out. */
  showsErrors?: boolean;
  signal?: AbortSignal;
}

export function channelsOf(command: string | undefined, urls: Destination[], options: CommandOptions = {}): Channel[] {
  const channels = urls.map(({ service, url }, position): Channel => {
    const earlier = urls.slice(0, position).filter((one) => one.service === service).length;
    return {
      ...service,
      name: earlier > 0 ? `${service.name}-${earlier + 1}` : service.name,
      send: (message) => send(service.post(new URL(url), message), url, options.signal),
    };
  });
  if (command === undefined) return channels;
  return [{ name: 'command', limit: COMMAND_LIMIT, send: (message) => pipeTo(command, message, options) }, ...channels];
}

function pipeTo(command: string, { text, title, severity }: Message, { showsErrors, signal }: CommandOptions): Attempt {
  return new Promise((resolve) => {
    // A group of its own, so that the deadline ends whatever the shell has started.
    const child = spawn('/bin/sh', ['-c', command], {
      env: { ...process.env, HERMES_FLEET_SEVERITY: severity, HERMES_FLEET_TITLE: title },
      detached: true,
      stdio: ['pipe', 'ignore', showsErrors ? 'inherit' : 'ignore'],
    });
    const end = (cause: string | undefined): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', kill);
      resolve(cause === undefined ? undefined : { cause });
    };
    const kill = (): void => {
      if (child.pid) ifReadable(() => process.kill(-Number(child.pid), 'SIGKILL'));
      end(`no end within ${DEADLINE_SECONDS} s`);
    };
    const timer = setTimeout(kill, 1000 * DEADLINE_SECONDS);
    signal?.addEventListener('abort', kill);
    child.on('error', (error) => end(errorCode(error) ?? 'cannot start'));
    child.on('exit', (status, killedBy) => end(status === 0 ? undefined : (killedBy ?? `exit status ${status ?? ''}`)));
    child.stdin.on('error', () => undefined).end(text);
  });
}
