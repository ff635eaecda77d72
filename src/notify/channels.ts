import { spawn } from 'node:child_process';
import { errorCode, ifReadable } from '../system/failure.js';
import { NoAnswer, request } from '../system/http.js';
import type { Message } from './message.js';

/** The ways to tell. A command or a URL may hold a secret, so a failure is only ever a few fixed words. */

export const DEADLINE_SECONDS = 30;

/** Gives why it failed, or nothing. */
type Attempt = Promise<string | undefined>;

export interface Channel {
  name: 'command' | 'url';
  send: (message: Message) => Attempt;
}

export interface CommandOptions {
  env?: NodeJS.ProcessEnv;
  /** What the command prints may quote a secret, so it is shown only to someone who is trying it out. */
  showsErrors?: boolean;
  signal?: AbortSignal;
}

export function channelsOf(
  command: string | undefined,
  url: string | undefined,
  options: CommandOptions = {},
): Channel[] {
  const channels: Channel[] = [];
  if (command !== undefined) channels.push({ name: 'command', send: ({ text }) => pipeTo(command, text, options) });
  if (url !== undefined)
    channels.push({ name: 'url', send: (message) => callUrl(url, options.signal, JSON.stringify(message)) });
  return channels;
}

function pipeTo(command: string, text: string, { env, showsErrors, signal }: CommandOptions): Attempt {
  return new Promise((resolve) => {
    // A group of its own, so that the deadline ends whatever the shell has started.
    const child = spawn('/bin/sh', ['-c', command], {
      env,
      detached: true,
      stdio: ['pipe', 'ignore', showsErrors ? 'inherit' : 'ignore'],
    });
    const end = (cause: string | undefined): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', kill);
      resolve(cause);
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

/** A POST of this JSON, or with none a GET. */
export async function callUrl(address: string, signal?: AbortSignal, body?: string): Attempt {
  // A redirect would turn a POST into a GET, whose success would mean nothing.
  const post = { method: 'POST', redirect: 'manual', headers: { 'Content-Type': 'application/json' }, body } as const;
  const options = { ...(body !== undefined && post), signal, timeoutMs: 1000 * DEADLINE_SECONDS };
  try {
    return await request(address, options, ({ ok, status }) => (ok ? undefined : `HTTP ${status}`));
  } catch (error) {
    if (error instanceof NoAnswer) return error.message;
    throw error;
  }
}
