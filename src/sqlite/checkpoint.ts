import QuickLRU from 'quick-lru';
import { isSettled, readBytes, signature } from '../system/files.js';
import { checkTable, withConnection } from './connect.js';
import { isSqliteError } from './driver.js';
import { readSidecar, WAL_HEADER_BYTES, type Inspection } from './inspect.js';

const PAGE_SIZE_OFFSET = 8;
const FRAME_HEADER_BYTES = 24;

/** Keyed by the signature of the main file, which any checkpoint changes. */
const verdicts = new QuickLRU<string, boolean>({ maxSize: 1024 });

/**
 * Whether the main file can be read alone, as a slightly old snapshot. It cannot while a checkpoint has copied only some
 * of the WAL into it. This opens the files, so no connection may be open.
 */
export function isWholeWithoutWal(seen: Inspection): boolean {
  const { path, database, walIndex } = seen;
  if (!walIndex) return false;
  const { frames, checkpointedFrames, attemptedFrames } = walIndex;
  if (checkpointedFrames > 0) return checkpointedFrames === frames && attemptedFrames === frames;
  if (attemptedFrames === 0) return true;

  // Some frames attempted and none done is a checkpoint under way, or one that died. But SQLite also writes just that
  // whenever it opens a WAL that was left behind, so only the main file itself can tell.
  if (!isSettled(database)) return false;
  const key = signature(database);
  const verdict = verdicts.get(key) ?? (!holdsAnyFrame(path, attemptedFrames) || hasSoundTables(path));
  verdicts.set(key, verdict);
  return verdict;
}

/** False proves that nothing was copied. True proves nothing, since a page can return to what it held before. */
function holdsAnyFrame(path: string, frames: number): boolean {
  const header = readSidecar(`${path}-wal`, WAL_HEADER_BYTES);
  // A WAL that is gone or cut short has just been checkpointed.
  if (header.length < WAL_HEADER_BYTES) return true;
  const pageSize = header.readUInt32BE(PAGE_SIZE_OFFSET);
  const frameSize = FRAME_HEADER_BYTES + pageSize;
  for (let position = 0; position < frames; position++) {
    const frame = readSidecar(`${path}-wal`, frameSize, WAL_HEADER_BYTES + position * frameSize);
    const page = frame.length < frameSize ? 0 : frame.readUInt32BE(0);
    if (page === 0) return true;
    if (readBytes(path, pageSize, (page - 1) * pageSize).equals(frame.subarray(FRAME_HEADER_BYTES))) return true;
  }
  return false;
}

function hasSoundTables(path: string): boolean {
  try {
    return withConnection(path, 'immutable', (connection) => {
      const tables = connection
        .prepare<[], string>("SELECT name FROM sqlite_master WHERE type = 'table'")
        .pluck()
        .all();
      return ['sqlite_schema', ...tables].every((name) => checkTable(connection, name) !== 'damaged');
    });
  } catch (error) {
    if (isSqliteError(error)) return false;
    throw error;
  }
}
