import fs from 'node:fs';
import { gatewayState, isoTime, writeFiles } from '../../src/demo/home.js';
import { now, tempFolder } from './fixtures.js';

/** A gateway's files, as pieces to spread into a profile. Ages are in seconds. */

export const HOUR = 3600;

export const state = (pid, fields) => ({ 'gateway_state.json': gatewayState(pid, fields) });

export const heartbeat = (pid, age, startedAgo = 24 * HOUR) => ({
  'state/gateway.heartbeat': { pid, updated_at: isoTime(-age), start_time: now() - startedAgo },
});

export const lifecycle = (pid, fields) => ({ 'state/gateway.lifecycle.json': { pid, ...fields } });

export const starts = (...ages) => ({ 'gateway-starts.log': ages.map((age) => `${now() - age}\n`).join('') });

/** This process, with a fresh heartbeat. */
export const live = (fields) => ({ ...state(process.pid, fields), ...heartbeat(process.pid, 5) });

/** From { telegram: 'fatal' }, or whole entries. */
export const platforms = (entries) => ({
  platforms: Object.fromEntries(
    Object.entries(entries).map(([key, entry]) => [key, typeof entry === 'string' ? { state: entry } : entry]),
  ),
});

/** A folder to use as the whole PATH, with one stand-in program. */
export function standIn(name, script) {
  const folder = tempFolder();
  writeFiles(folder, { [name]: `#!/bin/sh\n${script}\n` });
  fs.chmodSync(`${folder}/${name}`, 0o755);
  return folder;
}

/** A stand-in `systemctl show`, which answers for each unit with its lines. It needs the way to the user's manager. */
export function systemctl(units) {
  const cases = Object.entries(units).map(([name, lines]) => `${name}) printf '%s\\n' ${lines} '';;`);
  return standIn(
    'systemctl',
    `[ "$1 $2" = '--user show' ] && [ "$XDG_RUNTIME_DIR" ] || exit 9\nfor word; do case $word in\n${cases.join('\n')}\nesac; done`,
  );
}

export const unitFile = (home, command = '') =>
  `[Unit]\nDescription=Gateway\n\n[Service]\nExecStart=/usr/bin/python -m hermes_cli.main ${command} gateway run\n` +
  `Environment="PATH=/usr/bin"\nEnvironment="HERMES_HOME=${home}"\nRestart=always\n`;
