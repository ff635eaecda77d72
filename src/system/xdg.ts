import { homedir } from 'node:os';
import path from 'node:path';
import { NAME } from '../version.js';

/** The variable counts only if it is an absolute path. */
export function xdgFolder(variable: string, usual: string): string {
  const named = process.env[variable] ?? '';
  return path.isAbsolute(named) ? named : path.join(homedir(), usual);
}

export const defaultConfigFile = (): string => path.join(xdgFolder('XDG_CONFIG_HOME', '.config'), NAME, 'config.yml');
export const defaultHistoryFile = (): string =>
  path.join(xdgFolder('XDG_STATE_HOME', '.local/state'), NAME, 'history.db');
