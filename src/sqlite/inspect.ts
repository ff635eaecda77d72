import { endianness } from 'node:os';
import { isSettled, readBytes, signature, statIfPresent } from '../system/files.js';
import { errorCode, Failure } from '../system/failure.js';
import fs, { type Stats } from 'node:fs';

/** The fixed headers of a database and its sidecars, as sqlite.org/fileformat2.html and walformat.html lay them out. */

const DATABASE_HEADER_BYTES = 100;
export const WAL_HEADER_BYTES = 32;
const WAL_INDEX_HEADER_BYTES = 136;
const JOURNAL_HEADER_BYTES = 8;

const DATABASE_MAGIC = 'SQLite format 3\0';
const WAL_MAGIC = 0x377f0682;
const WAL_VERSION = 3007000;
const NATIVE_IS_BIG = endianness() === 'BE';

export interface DatabaseHeader {
  journalMode: 'wal' | 'delete';
  changeCounter: number;
}

export interface WalHeader {
  /** salt-1, which rises by one each time the WAL restarts. */
  generation: number;
  salts: string;
}

export interface WalIndex {
  commits: number;
  frames: number;
  checkpointedFrames: number;
  attemptedFrames: number;
  salts: string;
  readMarks: number[];
}

export function parseDatabaseHeader(bytes: Buffer): DatabaseHeader | undefined {
  if (bytes.length < DATABASE_HEADER_BYTES || bytes.toString('latin1', 0, 16) !== DATABASE_MAGIC) return undefined;
  return { journalMode: bytes[19] === 2 ? 'wal' : 'delete', changeCounter: bytes.readUInt32BE(24) };
}

export function parseWalHeader(bytes: Buffer): WalHeader | undefined {
  if (bytes.length < WAL_HEADER_BYTES) return undefined;
  const magic = bytes.readUInt32BE(0);
  if ((magic & ~1) !== WAL_MAGIC || bytes.readUInt32BE(4) !== WAL_VERSION) return undefined;
  const [first, second] = checksum(bytes, 24, (magic & 1) === 1);
  if (first !== bytes.readUInt32BE(24) || second !== bytes.readUInt32BE(28)) return undefined;
  return { generation: bytes.readUInt32BE(16), salts: bytes.toString('hex', 16, 24) };
}

/** Undefined for a torn read too: the writer keeps two copies, and they differ while it updates them. */
export function parseWalIndex(bytes: Buffer): WalIndex | undefined {
  if (bytes.length < WAL_INDEX_HEADER_BYTES || bytes.compare(bytes, 0, 48, 48, 96) !== 0) return undefined;
  const native = (offset: number): number => word(bytes, offset, NATIVE_IS_BIG);
  const [first, second] = checksum(bytes, 40, NATIVE_IS_BIG);
  if (native(0) !== WAL_VERSION || bytes[12] !== 1 || first !== native(40) || second !== native(44)) return undefined;
  // The backfill count has no checksum, and is reset just after the frame count.
  if (native(96) > native(16)) return undefined;
  return {
    commits: native(8),
    frames: native(16),
    checkpointedFrames: native(96),
    attemptedFrames: native(128),
    salts: bytes.toString('hex', 32, 40),
    readMarks: [100, 104, 108, 112, 116].map(native),
  };
}

/** A journal's header stays zero until the writer is about to change the database itself. */
function isJournalHeaderWritten(bytes: Buffer): boolean {
  return bytes.some((byte) => byte !== 0);
}

function word(bytes: Buffer, offset: number, bigEndian: boolean): number {
  return bigEndian ? bytes.readUInt32BE(offset) : bytes.readUInt32LE(offset);
}

function checksum(bytes: Buffer, length: number, bigEndian: boolean): [number, number] {
  let first = 0;
  let second = 0;
  for (let offset = 0; offset < length; offset += 8) {
    first = (first + word(bytes, offset, bigEndian) + second) >>> 0;
    second = (second + word(bytes, offset + 4, bigEndian) + first) >>> 0;
  }
  return [first, second];
}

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
  header: DatabaseHeader;
  /** Only where the WAL has frames after a valid header. */
  walHeader: WalHeader | undefined;
  /** Only where the -shm is valid and describes this WAL. */
  walIndex: WalIndex | undefined;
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
  const header = parseDatabaseHeader(readBytes(path, DATABASE_HEADER_BYTES));
  if (!header) throw new Failure('not_sqlite', `${path} does not start with a SQLite header`);
  if (database.size < SMALLEST_PAGE) throw new Failure('corrupt', `${path} ends inside its first page`);

  const hasFrames = wal && wal.size > WAL_HEADER_BYTES;
  const walHeader = hasFrames ? parseWalHeader(readSidecar(`${path}-wal`, WAL_HEADER_BYTES)) : undefined;
  const index = wal && shm ? readWalIndex(`${path}-shm`) : undefined;
  const walIndex = (walHeader ? index?.salts === walHeader.salts : index?.frames === 0) ? index : undefined;
  const journalHeaderWritten =
    !!journal && isJournalHeaderWritten(readSidecar(`${path}-journal`, JOURNAL_HEADER_BYTES));

  const commitsAreCounted = walHeader ? walIndex !== undefined : header.journalMode === 'delete';
  const trustworthy = commitsAreCounted || (isSettled(database) && (!wal || isSettled(wal)));
  const walState = walHeader && [wal?.size, wal?.mtimeMs, walHeader.salts, !!shm, walIndex?.frames, walIndex?.commits];
  const fingerprint = trustworthy
    ? [signature(database), header.changeCounter, journalHeaderWritten, walState].join()
    : undefined;
  return { ...files, header, walHeader, walIndex, journalHeaderWritten, fingerprint };
}

function readWalIndex(path: string): WalIndex | undefined {
  for (let attempt = 0; attempt < TORN_READ_RETRIES; attempt++) {
    const index = parseWalIndex(readSidecar(path, WAL_INDEX_HEADER_BYTES));
    if (index) return index;
  }
  return undefined;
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
