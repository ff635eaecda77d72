import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, ifReadable } from '../../system/failure.js';
import type { Holder, HolderScan } from '../os.js';
import { descriptorsOf, processStat, readProc, visiblePids } from './proc.js';

const DELETED = ' (deleted)';
const DENIED = '(denied)';

interface Process {
  pid: number;
  files: { descriptor: string; link: string }[];
}

/** Reads the links in /proc, and opens none of them. */
export function scanHolders(): HolderScan {
  const processes = visiblePids().map((pid): Process => ({ pid, files: openFiles(pid) }));
  const suspects = processes.filter(({ files }) => files.some(({ link }) => link.endsWith(DELETED)));
  // A parent of 0 marks a container's init and its health checks.
  const isOther = ({ pid }: Process): boolean =>
    pid !== process.ppid && ![0, process.ppid].includes(processStat(pid)?.parent ?? 0);
  const seesFiles = processes.some((one) => one.files.some(({ link }) => link !== DENIED) && isOther(one));
  const denied = processes.filter((one) => one.files.some(({ link }) => link === DENIED) && isOther(one));
  const isIsolated = !seesFiles && (denied.length > 0 || !processes.some(isOther));
  const hiddenUsers = denied.map(({ pid }) => ordinaryUserOf(pid));
  return {
    deletedHolders: (database) => suspects.flatMap((one) => asHolder(one, database) ?? []),
    isHidden: (user) => isIsolated || hiddenUsers.includes(user),
  };
}

function openFiles(pid: number): Process['files'] {
  return descriptorsOf(pid).flatMap((descriptor) => {
    try {
      return { descriptor, link: fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`) };
    } catch (error) {
      // AppArmor and user namespaces let the folder be listed, and no link in it be read.
      return errorCode(error) === 'EACCES' ? { descriptor, link: DENIED } : [];
    }
  });
}

/** Undefined for a user's process with capabilities, such as `systemd --user`, which is hidden on any host. */
function ordinaryUserOf(pid: number): number | undefined {
  const status = readProc(`${pid}/status`) ?? '';
  const user = Number(/^Uid:\s+\d+\s+(\d+)/m.exec(status)?.[1]);
  return user === 0 || /^CapPrm:\s+0+$/m.test(status) ? user : undefined;
}

function asHolder({ pid, files }: Process, database: string): Holder | undefined {
  const find = (ending: string): string | undefined =>
    files.find(
      ({ link }) =>
        link.endsWith(`/${basename(database)}${ending}`) && isSameFolder(pid, dirname(link), dirname(database)),
    )?.descriptor;
  const store = find(DELETED);
  const wal = find(`-wal${DELETED}`);
  if ((store ?? wal ?? find(`-shm${DELETED}`)) === undefined) return undefined;
  return {
    pid,
    hasDeletedStore: store !== undefined,
    storeDescriptor: store ?? find(''),
    walDescriptor: wal ?? find('-wal'),
  };
}

/** A holder in another mount namespace knows the folder by another path. */
function isSameFolder(pid: number, held: string, folder: string): boolean {
  const theirs = ifReadable(() => fs.statSync(`/proc/${pid}/root${held}`));
  if (!theirs) return held === folder;
  const ours = fs.statSync(folder);
  return theirs.dev === ours.dev && theirs.ino === ours.ino;
}
