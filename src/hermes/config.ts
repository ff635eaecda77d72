import path from 'node:path';
import { asList, asMapping, asText, isMapping, type Mapping } from '../system/values.js';
import { readYamlMapping } from './formats.js';

export interface ModelChoice {
  model: string | undefined;
  provider: string | undefined;
}

/** The administrator's config.yaml. A folder named in the environment replaces /etc/hermes, even if it does not exist. */
export function managedConfigFile(env: NodeJS.ProcessEnv): string {
  return path.resolve(asText(env.HERMES_MANAGED_DIR) ?? '/etc/hermes', 'config.yaml');
}

/** A profile's config.yaml, under the administrator's file where there is one. */
export function readConfig(home: string, managedFile: string | undefined): Mapping {
  const own = readYamlMapping(`${home}/config.yaml`) ?? {};
  const managed = managedFile === undefined ? undefined : readYamlMapping(managedFile);
  return managed ? merge(own, managed) : own;
}

function merge(base: Mapping, over: Mapping): Mapping {
  const merged = Object.entries(over).map(([key, value]): [string, unknown] => {
    const under = base[key];
    if (!isMapping(under)) return [key, value];
    return [key, isMapping(value) ? merge(under, value) : (value ?? under)];
  });
  return { ...base, ...Object.fromEntries(merged) };
}

/** Hermes fills `${NAME}` in from an environment that we cannot see, so such a value is unknown. */
export function needsEnvironment(value: unknown): boolean {
  return typeof value === 'string' && /\$\{[^}]+\}/.test(value);
}

export function mainModel(config: Mapping): ModelChoice {
  const section = isMapping(config.model) ? config.model : { default: config.model };
  const choices = [section.default, section.model, section.name];
  const chosen = choices.find((choice) => isMapping(choice) || asText(choice));
  const nested = isMapping(chosen) ? chosen : { model: chosen };
  const stated = asText(section.provider);
  const provider = stated === undefined || stated === 'auto' ? (asText(nested.provider) ?? stated) : stated;
  return { model: asText(nested.model) ?? asText(nested.default), provider: provider ?? asText(config.provider) };
}

export function fallbackModels(config: Mapping): ModelChoice[] {
  return [...asList(config.fallback_providers), ...asList(config.fallback_model)]
    .map(asMapping)
    .map(({ model, provider }) => ({ model: asText(model), provider: asText(provider) }))
    .filter(({ provider }) => provider);
}

/** The entries of a section, such as `mcp_servers`, that are on and off. Undefined where there is no such section. */
export function switchesOf(config: Mapping, section: string): Map<string, boolean> | undefined {
  const entries = config[section];
  return isMapping(entries)
    ? new Map(Object.entries(entries).map(([name, entry]) => [name, asMapping(entry).enabled !== false]))
    : undefined;
}

/** Every place where the config selects a model, one entry for each use. */
export function modelUses(config: Mapping): string[] {
  const fallbacks = fallbackModels(config);
  const sections = [config.cron, config.delegation, ...Object.values(asMapping(config.auxiliary)), ...fallbacks];
  return [mainModel(config).model, ...sections.map((section) => asText(asMapping(section).model))].filter(
    (model) => model !== undefined,
  );
}

export function compressionEnabled(config: Mapping): boolean | undefined {
  const { enabled = true } = asMapping(config.compression);
  if (needsEnvironment(enabled)) return undefined;
  return enabled === true || ['true', '1', 'yes'].includes(asText(enabled)?.toLowerCase() ?? '');
}
