import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, ifReadable } from '../../system/failure.js';
import type { HolderScan } from '../os.js';
import { descriptorsOf, processStat, visiblePids } from './proc.js';

const DELETED_SIDECAR = /^(.+)-(?:wal|shm) \(deleted\)$/s;
const DENIED = '(denied)';

/** Reads the links in /proc, and opens none of them. */
export function scanHolders(): HolderScan {
  const processes = visiblePids().map((pid) => ({ pid, links: openFiles(pid) }));
  const deleted = processes.flatMap(({ pid, links }) =>
    links.flatMap((link) => {
      const held = DELETED_SIDECAR.exec(link)?.[1];
      return held === undefined ? [] : { pid, held };
    }),
  );
  // A parent of 0 marks a container's init and its health checks.
  const isOther = ({ pid }: { pid: number }): boolean =>
    pid !== process.ppid && ![0, process.ppid].includes(processStat(pid)?.parent ?? 0);
  const seesFiles = processes.some((one) => one.links.some((link) => link !== DENIED) && isOther(one));
  const isDenied = (): boolean => processes.some((one) => one.links.length > 0 && isOther(one));
  return {
    deletedHolders: (database) =>
      deleted.filter(({ pid, held }) => isSameFile(pid, held, database)).map(({ pid }) => pid),
    isolated: !seesFiles && (isDenied() || !processes.some(isOther)),
  };
}

function openFiles(pid: number): string[] {
  return descriptorsOf(pid).flatMap((descriptor) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch (error) {
      // AppArmor and user namespaces let the folder be listed, and no link in it be read.
      return errorCode(error) === 'EACCES' ? DENIED : [];
    }
  });
}

/** A holder in another mount namespace knows the folder by another path. */
function isSameFile(pid: number, held: string, database: string): boolean {
  if (basename(held) !== basename(database)) return false;
  const theirs = ifReadable(() => fs.statSync(`/proc/${pid}/root${dirname(held)}`));
  if (!theirs) return held === database;
  const ours = fs.statSync(dirname(database));
  return theirs.dev === ours.dev && theirs.ino === ours.ino;
}
