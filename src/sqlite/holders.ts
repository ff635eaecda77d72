import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, ifReadable } from '../system/failure.js';
import { processStat, visiblePids } from '../system/processes.js';
import type { DatabaseFiles } from './inspect.js';

export interface HolderScan {
  /** Each deleted sidecar that is still open, by the path of its database as the holder sees it. */
  deleted: { pid: number; database: string }[];
  /** Whether this is a container that shows no process but the exporter's. */
  isolated: boolean;
}

const DELETED_SIDECAR = /^(.+)-(?:wal|shm) \(deleted\)$/s;

/** Reads the links in /proc, and opens none of them. */
export function scanHolders(): HolderScan {
  const pids = visiblePids();
  const deleted = pids.flatMap((pid) =>
    (ifReadable(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
      const database = DELETED_SIDECAR.exec(linkTarget(`/proc/${pid}/fd/${descriptor}`))?.[1];
      return database === undefined ? [] : { pid, database };
    }),
  );
  // A parent of 0 marks a container's init and its health checks.
  const isOurs = (pid: number): boolean =>
    pid === process.ppid || [0, process.ppid].includes(processStat(pid)?.parent ?? 0);
  return { deleted, isolated: pids.every(isOurs) };
}

function linkTarget(link: string): string {
  try {
    return fs.readlinkSync(link);
  } catch (error) {
    if (errorCode(error)) return '';
    throw error;
  }
}

/** Undefined where the processes of the database's owner cannot be seen, and none was found. */
export function countDeletedHolders({ path, database }: DatabaseFiles, scan: HolderScan): number | undefined {
  const realPath = fs.realpathSync.native(path);
  const folder = fs.statSync(dirname(realPath));
  const isThisDatabase = ({ pid, database: held }: HolderScan['deleted'][number]): boolean => {
    // A holder in another mount namespace knows the folder by another path.
    const theirs = ifReadable(() => fs.statSync(`/proc/${pid}/root${dirname(held)}`));
    if (!theirs) return held === realPath;
    return basename(held) === basename(realPath) && theirs.dev === folder.dev && theirs.ino === folder.ino;
  };
  const count = new Set(scan.deleted.filter(isThisDatabase).map(({ pid }) => pid)).size;
  const seesOwner = !scan.isolated && [0, database.uid].includes(process.geteuid?.() ?? -1);
  return count > 0 || seesOwner ? count : undefined;
}
