import fs, { type Stats } from 'node:fs';
import { errorCode, Failure } from '../system/failure.js';
import { isSettled, readBytes, signature, statIfPresent } from '../system/files.js';
import { restsOn, unwatched } from '../system/watch.js';
import * as headers from './headers.js';

/** A database and its sidecars, as `stat` sees them. No holder scan can notice a `stat`. */
export interface DatabaseFiles {
  /** With links resolved, since sidecars lie beside the target. */
  path: string;
  database: Stats;
  wal: Stats | undefined;
  shm: Stats | undefined;
  journal: Stats | undefined;
}

export interface Inspection extends DatabaseFiles {
  header: headers.DatabaseHeader;
  /** Only where the WAL has frames after a valid header. */
  walHeader: headers.WalHeader | undefined;
  /** Only where the -shm is valid and describes this WAL. */
  walIndex: headers.WalIndex | undefined;
  journalHeaderWritten: boolean;
  /** Changes with every commit. Undefined where that cannot be promised yet. */
  fingerprint: string | undefined;
}

const SMALLEST_PAGE = 512;
const TORN_READ_RETRIES = 3;

/** Undefined where there is no database. */
export function statDatabase(link: string): DatabaseFiles | undefined {
  const entry = statIfPresent(link, fs.lstatSync);
  if (!entry) return undefined;
  const path = entry.isSymbolicLink() ? fs.realpathSync.native(link) : link;
  // The database comes first: if it is unchanged later, no checkpoint or commit slipped between these calls.
  const database = entry.isSymbolicLink() ? fs.statSync(path) : entry;
  if (!database.isFile()) throw new Failure('not_sqlite', `${path} is not a regular file`);
  const [wal, shm, journal] = ['-wal', '-shm', '-journal'].map((suffix) => {
    const stats = statIfPresent(path + suffix);
    if (stats && !stats.isFile()) throw new Failure('invalid', `${path}${suffix} is not a regular file`);
    return stats;
  });
  return { path, database, wal, shm, journal };
}

/**
 * Reads the headers. Closing a file drops every lock that the process holds on it, SQLite's included, so this must
 * never run while a connection is open.
 */
export function inspect(files: DatabaseFiles): Inspection {
  const { path, database, wal, shm, journal } = files;
  // A query on an empty file deletes the WAL beside it, so SQLite never gets to see one.
  if (database.size === 0) throw new Failure('empty', `${path} has 0 bytes`);
  const header = headers.parseDatabaseHeader(readBytes(path, headers.DATABASE_HEADER_BYTES));
  if (!header) throw new Failure('not_sqlite', `${path} does not start with a SQLite header`);
  if (database.size < SMALLEST_PAGE) throw new Failure('corrupt', `${path} ends inside its first page`);

  const hasFrames = wal && wal.size > headers.WAL_HEADER_BYTES;
  const walHeader = hasFrames
    ? headers.parseWalHeader(readSidecar(`${path}-wal`, headers.WAL_HEADER_BYTES))
    : undefined;
  const readIndex = (): headers.WalIndex | undefined => (wal && shm ? readWalIndex(`${path}-shm`) : undefined);
  // A commit to an empty WAL shows in its size.
  const index = hasFrames ? readIndex() : unwatched(readIndex);
  const walIndex = (walHeader ? index?.salts === walHeader.salts : index?.frames === 0) ? index : undefined;
  const journalHeaderWritten =
    !!journal && headers.isJournalHeaderWritten(readSidecar(`${path}-journal`, headers.JOURNAL_HEADER_BYTES));

  const commitsAreCounted = walHeader ? walIndex !== undefined : header.journalMode === 'delete';
  const trustworthy = commitsAreCounted || (isSettled(database) && (!wal || isSettled(wal)));
  const walState = walHeader && [wal?.size, wal?.mtimeMs, walHeader.salts, !!shm, walIndex?.frames, walIndex?.commits];
  const fingerprint = trustworthy
    ? [signature(database), header.changeCounter, journalHeaderWritten, walState].join()
    : undefined;
  return { ...files, header, walHeader, walIndex, journalHeaderWritten, fingerprint };
}

function readWalIndex(path: string): headers.WalIndex | undefined {
  for (let attempt = 0; attempt < TORN_READ_RETRIES; attempt++) {
    const bytes = readWalIndexHeader(path);
    // Writers change the -shm through a mapping, which need not move its times.
    restsOn('header', path, bytes.toString('latin1'));
    const index = headers.parseWalIndex(bytes);
    if (index) return index;
  }
  return undefined;
}

export function readWalIndexHeader(path: string): Buffer {
  return readSidecar(path, headers.WAL_INDEX_HEADER_BYTES);
}

/** A closing writer may delete a sidecar at any moment. */
export function readSidecar(path: string, length: number, position = 0): Buffer {
  try {
    return readBytes(path, length, position);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  }
}
