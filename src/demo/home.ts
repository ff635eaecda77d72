import fs from 'node:fs';
import path from 'node:path';
import { startTimeOf } from '../platform/processes.js';
import { HOUR, nowSeconds } from '../system/time.js';
import type { Mapping } from '../system/values.js';
import { CENSUS, COMMITS_BEHIND, HERMES_VERSION, type CensusEntry } from './census.js';
import { buildStore, type StoreSpec } from './store.js';

const CONFIG_VERSION = 41;

export function profileHome(root: string, name: string): string {
  return name === 'default' ? root : path.join(root, 'profiles', name);
}

/** Writes files below a folder, each by rename as Hermes does. Anything but text or bytes is written as JSON. */
export function writeFiles(folder: string, files: Record<string, unknown>): void {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(
      `${file}.tmp`,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    fs.renameSync(`${file}.tmp`, file);
  }
}

export function configText({ version = CONFIG_VERSION, model = 'example/alpha-2', compression = true } = {}): string {
  return `_config_version: ${version}\nmodel:\n  default: ${JSON.stringify(model)}\n  provider: example\ncompression:\n  enabled: ${String(compression)}\n`;
}

/** Two entries which, with their delimiter, count as exactly this many characters. */
export function memoryText(characters: number): string {
  return `Prefers short answers.\n§\n${'.'.padStart(characters - 25, 'Keeps-notes-')}\n`;
}

export function skillText(name: string): string {
  return `---\nname: ${name}\ndescription: An invented skill.\n---\n\nDo the work, and say how it went.\n`;
}

export function isoTime(secondsFromNow: number): string {
  return new Date((nowSeconds() + secondsFromNow) * 1000).toISOString();
}

/** A healthy job, unless `fields` say otherwise. */
export function cronJob(id: string, fields: Mapping = {}): Mapping {
  return {
    id,
    name: 'daily check',
    prompt: 'Check on things.',
    enabled: true,
    state: 'scheduled',
    last_status: 'ok',
    failure_streak: 0,
    schedule: { kind: 'interval', minutes: 24 * 60 },
    last_run_at: isoTime(-HOUR),
    next_run_at: isoTime(23 * HOUR),
    ...fields,
  };
}

/** A state file that says "running" and "connected", whether or not the process is. */
export function gatewayState(pid: number, fields: Mapping = {}): Mapping {
  const identity = { pid, kind: 'hermes-gateway', start_time: startTimeOf(pid) ?? null };
  return { ...identity, gateway_state: 'running', platforms: { telegram: { state: 'connected' } }, ...fields };
}

/** The census as a Hermes home: its stores, memory files, install, update cache and decoy. */
export function buildCensusHome(
  root: string,
  adapt: (entry: CensusEntry, name: string) => StoreSpec = (entry) => entry,
): void {
  for (const [position, [name, entry]] of Object.entries<CensusEntry>(CENSUS).entries()) {
    const home = profileHome(root, name);
    writeFiles(home, {
      'config.yaml': configText(),
      'memories/MEMORY.md': memoryText(entry.memoryCharacters ?? 700 + 80 * position),
      'memories/USER.md': memoryText(entry.userCharacters ?? 1000 - 40 * position),
    });
    buildStore(path.join(home, 'state.db'), adapt(entry, name));
  }
  writeFiles(root, {
    'profiles/default/state.db': '',
    '.update_check': { ts: nowSeconds() - HOUR, behind: COMMITS_BEHIND, rev: null, ver: HERMES_VERSION },
    'hermes-agent/.install_method': 'git\n',
    'hermes-agent/hermes_cli/__init__.py': `__version__ = "${HERMES_VERSION}"\n`,
    'hermes-agent/hermes_cli/config_defaults.py': `DEFAULT_CONFIG = {\n    "_config_version": ${CONFIG_VERSION},\n}\n`,
  });
}
