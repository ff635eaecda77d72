import fs from 'node:fs';
import { listFolder, statIfPresent } from '../../system/files.js';
import { asTime, sum } from '../../system/values.js';
import { treeSize } from '../../system/walk.js';
import { isStoreBackup } from '../disk.js';

/** Backups, quarantined copies and other files beside a profile's store. */

/** A gateway's files count as signs, since a gateway opens the store as it starts. */
const SIGN_OF_STORE = /^state\.db[.-]|^(?:state-snapshots|gateway_state\.json|gateway-starts\.log)$/;
const QUARANTINE_NAME = /^state\.db\.(?:zeroed|notadb)-(?:(\d{4})(\d\d)(\d\d)[-_T]?(\d\d)(\d\d)(\d\d))?.*\.bak$/;

/** Hermes counts the repairs that have failed here, and removes it after one that works. */
export const FAILED_REPAIRS = 'state.db.repair-attempts.json';

export function namesIn(home: string): string[] {
  return listFolder(home).map(({ name }) => name);
}

export function backupBytes(home: string, names: string[]): number {
  return sum(names.filter(isStoreBackup).map((name) => treeSize(`${home}/${name}`)));
}

export function showsStoreWasThere(names: string[]): boolean {
  return names.some((name) => SIGN_OF_STORE.test(name));
}

/** When Hermes last set an unreadable store aside. The move keeps the file's time, so the name's is preferred. */
export function lastQuarantine(home: string, names: string[]): number | undefined {
  const times = names.flatMap((name) => {
    if (!QUARANTINE_NAME.test(name)) return [];
    const written = (statIfPresent(`${home}/${name}`, fs.lstatSync)?.mtimeMs ?? 0) / 1000;
    return asTime(name.replace(QUARANTINE_NAME, '$1-$2-$3T$4:$5:$6')) ?? written;
  });
  return times.length > 0 ? Math.max(...times) : undefined;
}
