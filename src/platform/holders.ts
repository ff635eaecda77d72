import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, ifReadable } from '../system/failure.js';
import { processStat, visiblePids } from './linux/proc.js';

export interface HolderScan {
  /** Each deleted sidecar that is still open, by the path of its database as the holder sees it. */
  deleted: { pid: number; database: string }[];
  /** Whether a container or a sandbox hides every other process, or what they have open. */
  isolated: boolean;
}

const DELETED_SIDECAR = /^(.+)-(?:wal|shm) \(deleted\)$/s;
const DENIED = '(denied)';

/** Reads the links in /proc, and opens none of them. */
export function scanHolders(): HolderScan {
  const processes = visiblePids().map((pid) => ({ pid, links: openFiles(pid) }));
  const deleted = processes.flatMap(({ pid, links }) =>
    links.flatMap((link) => {
      const database = DELETED_SIDECAR.exec(link)?.[1];
      return database === undefined ? [] : { pid, database };
    }),
  );
  // A parent of 0 marks a container's init and its health checks.
  const others = processes.filter(
    ({ pid }) => pid !== process.ppid && ![0, process.ppid].includes(processStat(pid)?.parent ?? 0),
  );
  const links = others.flatMap((other) => other.links);
  const allDenied = links.length > 0 && links.every((link) => link === DENIED);
  return { deleted, isolated: others.length === 0 || allDenied };
}

function openFiles(pid: number): string[] {
  return (ifReadable(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((descriptor) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch (error) {
      // AppArmor and user namespaces let the folder be listed, and no link in it be read.
      return errorCode(error) === 'EACCES' ? DENIED : [];
    }
  });
}

/** Undefined where the processes of the database's owner cannot be seen, and none was found. */
export function countDeletedHolders(
  { path, database }: { path: string; database: fs.Stats },
  scan: HolderScan,
): number | undefined {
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
