import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parsePolicy, POLICY_KEYS } from '../checks/policy/file.js';
import type { Policy } from '../checks/policy/policy.js';
import { DEMO_CONFIG } from '../demo/launch.js';
import { ifReadable } from '../system/failure.js';
import { isSettled, signature, statIfPresent } from '../system/files.js';
import { defaultConfigFile, parseOperatorYaml, readOperatorYaml } from '../system/operator-file.js';
import { unknownName, UsageError } from '../system/usage-error.js';
import { isMapping, type Mapping } from '../system/values.js';
import type { Logger } from './log.js';
import { resolveRoot } from './roots.js';
import { ALL_SETTINGS, SETTINGS, VARIABLE_PREFIX, variableName, type Setting, type Settings } from './settings.js';

/** Each value as typed, and where it came from, for the error message. */
type Layer = Map<string, { value: unknown; origin: string }>;

const NAMES = Object.keys(ALL_SETTINGS);
const KEYS = [...POLICY_KEYS, ...NAMES.filter((name) => name !== 'config.file')];
const schema = z.object(
  Object.fromEntries(Object.entries(ALL_SETTINGS).map(([name, setting]) => [name, setting.schema])),
);

/** A flag beats a variable, which beats the config file. */
export function loadSettings(flags: Mapping, env: NodeJS.ProcessEnv, mayBeNew = false): Settings {
  const typed = new Map([
    ...layer((name) => env[variableName(name)]?.trim() || undefined, variableName),
    ...layer(
      (name) => flags[name],
      (name) => `--${name}`,
    ),
  ]);
  const named = SETTINGS['config.file'].schema.safeParse(typed.get('config.file')?.value).data;
  // The demo leaves the usual file alone, so that it tells nobody.
  if (!named && SETTINGS.demo.schema.safeParse(typed.get('demo')?.value).data)
    return settingsFrom(DEMO_CONFIG, undefined, typed);
  const file = named ?? defaultConfigFile();
  const config = (named && !mayBeNew) || fs.existsSync(file) ? readOperatorYaml(file) : {};
  return settingsFrom(config, file, typed);
}

/** Those of a process that is given a config file with this text, and nothing else. */
export function settingsIn(text: string, file: string): Settings {
  return settingsFrom(parseOperatorYaml(text, file), file, new Map([['config.file', { value: file, origin: file }]]));
}

function settingsFrom(config: Mapping, file: string | undefined, typed: Layer): Settings {
  const merged = new Map([
    ...layer((name) => ALL_SETTINGS[name]?.default, String),
    ...(file ? fileLayer(config, file) : []),
    ...typed,
  ]);

  const parsed = schema.safeParse(Object.fromEntries([...merged].map(([name, { value }]) => [name, value])));
  if (parsed.success) return { ...parsed.data, policy: parsePolicy(config, file ?? '') } as Settings;
  const problems = parsed.error.issues.map(({ path: [name], message }) => {
    const given = merged.get(String(name));
    if (ALL_SETTINGS[String(name)]?.isSecret) return `${given?.origin ?? ''}: ${message}`;
    return `${given?.origin ?? ''} is ${JSON.stringify(Array.isArray(given?.value) && given.value.length === 1 ? given.value[0] : given?.value)}: ${message}`;
  });
  throw new UsageError(problems.join('; '));
}

/** These are only warned of, since Kubernetes sets such names for a service called hermes-exporter. */
export function unknownVariables(env: NodeJS.ProcessEnv): string[] {
  const known = NAMES.map(variableName);
  return Object.keys(env).filter((name) => name.startsWith(VARIABLE_PREFIX) && !known.includes(name));
}

function layer(valueOf: (name: string) => unknown, originOf: (name: string) => string): Layer {
  return new Map(
    NAMES.filter((name) => valueOf(name) !== undefined).map((name) => [
      name,
      { value: valueOf(name), origin: originOf(name) },
    ]),
  );
}

/** Keys are the flags' names, nested at the dots or not, with `-` or `_`. Paths start from the file's folder. */
function fileLayer(config: Mapping, file: string): Layer {
  const values: Layer = new Map();
  const visit = (mapping: Mapping, prefix: string): void => {
    for (const [key, value] of Object.entries(mapping)) {
      const name = (prefix + key).replaceAll('_', '-');
      if (POLICY_KEYS.includes(prefix + key)) continue;
      const setting = NAMES.includes(name) && name !== 'config.file' ? ALL_SETTINGS[name] : undefined;
      const isSection = NAMES.some((known) => known.startsWith(`${name}.`));
      if (!setting && !isSection) throw unknownName(file, 'key', prefix + key, KEYS);
      if (values.has(name)) throw new UsageError(`${file} sets ${name} twice`);
      if (value === null) continue;

      if (setting && !(isSection && isMapping(value))) {
        values.set(name, { value: resolvePaths(value, setting, path.dirname(file)), origin: `${name} in ${file}` });
      } else if (isMapping(value)) {
        visit(value, `${prefix}${key}.`);
      } else {
        throw new UsageError(`${name} in ${file} is a section, and must hold keys and values`);
      }
    }
  };
  visit(config, '');
  return values;
}

function resolvePaths(value: unknown, setting: Setting, folder: string): unknown {
  if (Array.isArray(value)) return value.map((item) => resolvePaths(item, setting, folder));
  if (typeof value !== 'string' || !/^[^~]/.test(value)) return value;
  if (setting.value === '[NAME=]DIR') return resolveRoot(value, folder);
  return setting.value === 'DIR' || setting.value === 'FILE' ? path.resolve(folder, value) : value;
}

/** Gives the policy as the config file has it now, or the last good one. */
export function watchPolicy(settings: Settings, log: Logger): () => Policy {
  const file = settings['config.file'] ?? (settings.demo ? undefined : defaultConfigFile());
  let { policy } = settings;
  let known: string | undefined;
  let problem: string | undefined;
  return () => {
    const stats = file === undefined ? undefined : ifReadable(() => statIfPresent(file));
    if (file === undefined || signature(stats) === known) return policy;
    known = !stats || isSettled(stats) ? signature(stats) : undefined;
    try {
      policy = parsePolicy(stats || settings['config.file'] ? readOperatorYaml(file) : {}, file);
      problem = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== problem) log.error('Keeping the last good policy', { error: message });
      problem = message;
    }
    return policy;
  };
}
