/** Any system but macOS is read as Linux. Where it has no /proc, the answers are unknown. */
export function isMacos(): boolean {
  return process.platform === 'darwin';
}

/** Why the exporter cannot run on this system, if it cannot. */
export function unsupportedSystem(): string | undefined {
  return process.platform === 'win32'
    ? 'hermes-fleet-exporter does not run on native Windows; run it and Hermes in WSL.'
    : undefined;
}

/** What the code for each system gives. */

export interface ProcessStart {
  isZombie: boolean;
  /** As Hermes records it: hundredths of a second since boot on Linux, and since the epoch on macOS. */
  startTime: number;
}

/** One look at the open files of every process that can be seen. */
export interface HolderScan {
  /** Those that hold the database at this real path, or its -wal or -shm, though it has been deleted. */
  deletedHolders: (database: string) => Holder[];
  /** Whether a container or a sandbox hides some of this user's processes, or what they have open. */
  isHidden: (user: number) => boolean;
}

export interface Holder {
  pid: number;
  /** If not, only a -wal or -shm is gone. */
  hasDeletedStore: boolean;
  /** Under /proc/PID/fd, from where a deleted file can still be copied. */
  storeDescriptor?: string;
  walDescriptor?: string;
}

export interface FileLock {
  write: boolean;
  /** -1 for a lock that belongs to a descriptor and not to a process. */
  pid: number;
  device: number;
  inode: number;
  first: number;
  last: number;
}
