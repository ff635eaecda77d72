import { endianness } from 'node:os';

/** The fixed headers of a database and its sidecars, as sqlite.org/fileformat2.html and walformat.html lay them out. */

export const DATABASE_HEADER_BYTES = 100;
export const WAL_HEADER_BYTES = 32;
export const WAL_INDEX_HEADER_BYTES = 136;
export const JOURNAL_HEADER_BYTES = 8;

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
export function isJournalHeaderWritten(bytes: Buffer): boolean {
  return bytes.some((byte) => byte !== 0);
}

function word(bytes: Buffer, offset: number, bigEndian: boolean): number {
  return bigEndian ? bytes.readUInt32BE(offset) : bytes.readUInt32LE(offset);
}

function checksum(bytes: Buffer, length: number, bigEndian: boolean): [number, number] {
  let [first, second] = [0, 0];
  for (let offset = 0; offset < length; offset += 8) {
    first = (first + word(bytes, offset, bigEndian) + second) >>> 0;
    second = (second + word(bytes, offset + 4, bigEndian) + first) >>> 0;
  }
  return [first, second];
}
