import { readProc } from './linux/proc.js';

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
  /** The pids that hold a deleted -wal or -shm of the database at this real path. */
  deletedHolders: (database: string) => number[];
  /** Whether a container or a sandbox hides every other process, or what they have open. */
  isolated: boolean;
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

/** Whether root may change a file's owner. On Linux that takes CAP_CHOWN, the lowest bit. */
export function canChown(): boolean {
  return isMacos() || /^CapEff:\s*[\da-f]*[13579bdf]$/m.test(readProc('self/status') ?? '');
}
