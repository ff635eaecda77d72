import fs, { type Stats } from 'node:fs';
import * as linux from './linux/holders.js';
import * as macos from './macos/holders.js';
import { isMacos } from './os.js';
import type { HolderScan } from './types.js';

export function scanHolders(): HolderScan {
  return (isMacos() ? macos : linux).scanHolders();
}

/** Undefined where the processes of the database's owner cannot be seen, and none was found. */
export function countDeletedHolders(
  { path, database }: { path: string; database: Stats },
  scan: HolderScan,
): number | undefined {
  const count = new Set(scan.deletedHolders(fs.realpathSync.native(path))).size;
  const seesOwner = !scan.isolated && [0, database.uid].includes(process.geteuid?.() ?? -1);
  return count > 0 || seesOwner ? count : undefined;
}
