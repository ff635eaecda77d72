import fs from 'node:fs';
import { dirname } from 'node:path';
import { canChown } from '../platform/processes.js';
import { Failure, ifReadable } from '../system/failure.js';
import type { DatabaseFiles } from './inspect.js';

/**
 * Runs `read` as a user who cannot lock the owner out. An open that loses a race with a closing writer creates an
 * empty WAL, and if that belongs to anyone else, the owner can no longer write.
 */
export function withSafeUid<T>({ path, database }: DatabaseFiles, read: () => T): T {
  const user = process.geteuid?.() ?? database.uid;
  if (user === database.uid || !isWritable(dirname(path))) return read();

  if (user === 0) {
    const group = process.getegid?.() ?? 0;
    try {
      if (become(database.uid, database.gid) && ifReadable(() => fs.statSync(path))) return read();
    } finally {
      process.seteuid?.(0);
      process.setegid?.(group);
    }
    // The owner cannot reach this path, as with a Docker volume seen from the host. SQLite chowns new sidecars to it.
    if (canChown()) return read();
  }
  throw new Failure(
    'permission',
    `${path} belongs to uid ${database.uid}, and uid ${user} could lock it out; ` +
      'run the exporter as the owner, or mount the home read-only',
  );
}

function isWritable(folder: string): boolean {
  return ifReadable(() => (fs.accessSync(folder, fs.constants.W_OK), true)) ?? false;
}

function become(uid: number, gid: number): boolean {
  try {
    process.setegid?.(gid);
    process.seteuid?.(uid);
    return true;
  } catch {
    return false;
  }
}
