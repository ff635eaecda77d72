import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import QuickLRU from 'quick-lru';
import { errorCode, Failure, ifReadable, toFailure } from '../system/failure.js';
import { MIB } from '../system/files.js';
import type { HolderScan, ProcessStart } from './os.js';

const DEADLINE_SECONDS = 5;
/** cron's PATH lacks /usr/sbin, where lsof is. */
const SYSTEM_FOLDERS = '/usr/bin:/bin:/usr/sbin';

/** A tool's output, in English and UTC. `ps` and `lsof` exit with 1 where a process is gone, so the status is ignored. */
export function runTool(command: 'ps' | 'lsof' | 'sysctl', args: string[]): string {
  const { stdout, error, signal } = spawnSync(command, args, {
    env: { PATH: [process.env.PATH, SYSTEM_FOLDERS].filter(Boolean).join(':'), LC_ALL: 'C', TZ: 'UTC' },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: DEADLINE_SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: 32 * MIB,
  });
  const cause = errorCode(error) ?? signal;
  if (cause === 'ETIMEDOUT') throw new Failure('timeout', `${command} gave no answer within ${DEADLINE_SECONDS} s`);
  if (cause) throw new Failure('io', `cannot run ${command} (${cause})`);
  return stdout;
}

/** Several files and profiles name the same gateway, and each `ps` takes some 10 ms. */
const recent = new QuickLRU<number, ProcessStart | undefined>({ maxSize: 1024, maxAge: 1000 });

export function processStart(pid: number): ProcessStart | undefined {
  if (!recent.has(pid)) {
    const line = ifReadable(() => runTool('ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)]));
    recent.set(pid, parseProcessLine(line ?? ''));
  }
  return recent.get(pid);
}

/** Reads a line such as `Ss   Sat Sep  5 09:03:08 2026`. */
export function parseProcessLine(line: string): ProcessStart | undefined {
  const [, state, date] = /^\s*(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s*$/.exec(line) ?? [];
  const startedAt = Date.parse(`${date ?? ''} UTC`) / 1000;
  if (!state || Number.isNaN(startedAt)) return undefined;
  return { isZombie: state.startsWith('Z'), startTime: startedAt * 100 };
}

export interface OpenSidecar {
  pid: number;
  database: string;
  suffix: string;
  /** As text: those of APFS can pass 2 ** 53. */
  inode: string;
}

const SIDECAR = /^(.+)(-wal|-shm)(?: \(deleted\))?$/;

/** lsof does not mark a deleted file on macOS, so a sidecar counts as deleted where its path leads to another inode. */
export function scanHolders(): HolderScan {
  let open: OpenSidecar[];
  try {
    const listing = listOpenFiles([]);
    // A working lsof lists at least this process.
    if (!listing) throw new Failure('io', 'lsof listed no open files');
    open = parseSidecars(listing);
  } catch (error) {
    // The profiles share this scan, so that each need not wait out the deadline.
    return {
      deletedHolders: () => {
        throw toFailure(error);
      },
      isHidden: () => false,
    };
  }
  return {
    deletedHolders(database) {
      const suspects = deletedAmong(open, database);
      if (suspects.length === 0) return [];
      // A writer may have closed the store since the scan, which deletes its sidecars too.
      const stillOpen = parseSidecars(listOpenFiles(['-a', '-p', suspects.map(({ pid }) => pid).join()]));
      const pids = suspects
        .filter(({ pid, inode }) => stillOpen.some((file) => file.pid === pid && file.inode === inode))
        .map(({ pid }) => pid);
      return [...new Set(pids)].map((pid) => ({ pid, hasDeletedStore: !fs.existsSync(database) }));
    },
    isHidden: () => false,
  };
}

function listOpenFiles(selection: string[]): string {
  return runTool('lsof', ['-n', '-P', '-w', '-d', '0-999999', '-F', 'pfin', ...selection]);
}

/** Each line is one field: `p` starts a process, `f` starts a file, and `i` and `n` are its inode and name. */
export function parseSidecars(listing: string): OpenSidecar[] {
  let pid = 0;
  let inode = '';
  return listing.split('\n').flatMap((line) => {
    const field = line.charAt(0);
    const value = line.slice(1);
    if (field === 'p') pid = Number(value);
    if (field === 'f') inode = '';
    if (field === 'i') inode = value;
    const [, database, suffix] = (field === 'n' && inode && SIDECAR.exec(value)) || [];
    return database && suffix ? { pid, database: comparable(unescapeName(database)), suffix, inode } : [];
  });
}

function deletedAmong(open: OpenSidecar[], database: string): OpenSidecar[] {
  const name = comparable(database);
  const inodeAt = (path: string): string => String(fs.statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
  return open.filter((file) => file.database === name && file.inode !== inodeAt(database + file.suffix));
}

/** lsof writes each byte outside ASCII as \xNN, and some versions double a backslash. */
function unescapeName(name: string): string {
  return name.replace(/\\\\|(?:\\x[\da-f]{2})+/g, (escape) =>
    escape === '\\\\' ? '\\' : Buffer.from(escape.replaceAll('\\x', ''), 'hex').toString(),
  );
}

/** macOS has two spellings for an accent, and two paths to the data volume. */
function comparable(path: string): string {
  return path.normalize().replace(/^\/System\/Volumes\/Data(?=\/)/, '');
}
