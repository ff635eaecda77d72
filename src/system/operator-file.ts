import { NAME } from '../version.js';
import path from 'node:path';
import { homedir } from 'node:os';
import { isMapping, type Mapping } from './values.js';
import { UsageError } from './usage-error.js';
import { decodeText, MIB } from './files.js';
import { errorCode } from './failure.js';
import type * as Yaml from 'yaml';
import { createRequire } from 'node:module';
import fs from 'node:fs';

/** The variable counts only if it is an absolute path. */
export function xdgFolder(variable: string, usual: string): string {
  const named = process.env[variable] ?? '';
  return path.isAbsolute(named) ? named : path.join(homedir(), usual);
}

export const defaultConfigFile = (): string => path.join(xdgFolder('XDG_CONFIG_HOME', '.config'), NAME, 'config.yml');
export const defaultHistoryFile = (): string =>
  path.join(xdgFolder('XDG_STATE_HOME', '.local/state'), NAME, 'history.db');

/** Reads one of the exporter's own files, as opposed to one of Hermes's. */
export function readOperatorFile(path: string): string {
  try {
    if (fs.statSync(path).size > MIB) throw new UsageError(`${path} is over the limit of 1 MiB`);
    return decodeText(fs.readFileSync(path));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof TypeError) throw new UsageError(`${path} is not UTF-8 text; save it as UTF-8`);
    throw new UsageError(`cannot read ${path} (${errorCode(error) ?? 'unknown error'})`);
  }
}

/** Every value stays text, so that a folder named 007 or a user named `no` is what was typed. */
export const OPERATOR_YAML: Yaml.DocumentOptions & Yaml.SchemaOptions = {
  schema: 'failsafe',
  customTags: ['null'],
  merge: true,
  logLevel: 'error',
};

/** The library's own messages quote the line, which may hold a secret. */
const YAML_FAULTS: Partial<Record<Yaml.ErrorCode, string>> = {
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a plain space after the colon,',
  TAB_AS_INDENT: 'indent with spaces, and not with a tab,',
  DUPLICATE_KEY: 'a key is given twice',
};

export const readOperatorYaml = (path: string): Mapping => parseOperatorYaml(readOperatorFile(path), path);

export function parseOperatorYaml(text: string, path: string): Mapping {
  // Loaded only now, as most commands are given no file.
  const { parseDocument } = createRequire(import.meta.url)('yaml') as typeof Yaml;
  const document = parseDocument(text, OPERATOR_YAML);
  const [error] = document.errors;
  if (error)
    throw new UsageError(
      `${path} is not valid YAML: ${YAML_FAULTS[error.code] ?? error.code} at line ${error.linePos?.[0].line ?? 1}`,
    );
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch {
    throw new UsageError(`${path} is not valid YAML: an alias leads nowhere, or expands too far`);
  }
  if (!isMapping(value)) throw new UsageError(`${path} must hold keys and values, such as "key: value"`);
  return value;
}
