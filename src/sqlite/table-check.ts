import { quoteName } from './connect.js';
import { isSqliteError, type Connection } from './driver.js';

export type TableVerdict = 'ok' | 'damaged' | 'unchecked';

/** SQLite's integrity check of one table and its indexes. That of `sqlite_schema` walks the free list too. */
export function checkTable(connection: Connection, name: string): TableVerdict {
  try {
    return connection.pragma(`integrity_check(${quoteName(name)})`, { simple: true }) === 'ok' ? 'ok' : 'damaged';
  } catch (error) {
    if (!isSqliteError(error)) throw error;
    if (error.code.startsWith('SQLITE_CORRUPT')) return 'damaged';
    // A tokenizer or function that only the database's owner has.
    if (error.code.startsWith('SQLITE_ERROR')) return 'unchecked';
    throw error;
  }
}
