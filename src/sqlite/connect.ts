import { pathToFileURL } from 'node:url';
import { Failure, toFailure, type Reason } from '../system/failure.js';
import { DRIVER, explainLoadFailure, isSqliteError, openDatabase, type Connection } from './driver.js';

/** `immutable` takes no lock and creates nothing; `locked` takes SQLite's read locks, and never writes the -shm. */
export type OpenMode = 'immutable' | 'locked';

const BUSY_TIMEOUT_MS = 100;
const PAGE_CACHE_KIB = 2048;

/** Loads the native module, which root may not be able to reach once it reads as a store's owner. */
export function loadSqlite(): string {
  try {
    const connection = openDatabase(':memory:');
    const version = connection.prepare<[], string>('SELECT sqlite_version()').pluck().get();
    connection.close();
    return version ?? 'unknown';
  } catch (cause) {
    throw new Error(explainLoadFailure(DRIVER, cause), { cause });
  }
}

/** Needs SQLITE_USE_URI=1 in the environment from the start of the process. The connection never outlives `use`. */
export function withConnection<T>(path: string, mode: OpenMode, use: (connection: Connection) => T): T {
  const uri = `${pathToFileURL(path).href}?${mode === 'immutable' ? 'immutable=1' : 'readonly_shm=1'}`;
  const connection = openDatabase(uri, { readonly: true, fileMustExist: true, timeout: BUSY_TIMEOUT_MS });
  try {
    connection.exec(`PRAGMA cache_size = -${PAGE_CACHE_KIB}; PRAGMA temp_store = MEMORY`);
    return use(connection);
  } finally {
    connection.close();
  }
}

const REASON_BY_CODE: [RegExp, Reason, string][] = [
  [/^SQLITE_READONLY_ROLLBACK/, 'needs_recovery', 'has a hot journal, which Hermes rolls back when it next starts'],
  [/^SQLITE_(BUSY|LOCKED|PROTOCOL|CANTOPEN|READONLY|SCHEMA)/, 'busy', 'is busy'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'corrupt', 'is damaged'],
  [/^SQLITE_ERROR/, 'invalid', 'has a schema that cannot be queried'],
];

/** Gives the code alone, since SQLite's messages quote the schema. */
export function sqliteFailure(error: unknown, path: string): Failure {
  if (!isSqliteError(error)) return toFailure(error);
  const [, reason = 'io', state = 'cannot be read'] = REASON_BY_CODE.find(([codes]) => codes.test(error.code)) ?? [];
  return new Failure(reason, `${path} ${state} (${error.code})`);
}

/** SQLite's schema cookie, which rises with every change of schema and every VACUUM. */
export function readCookie(connection: Connection): number {
  return connection.pragma('schema_version', { simple: true }) as number;
}

export function refuseIfSchemaChanged(connection: Connection, cookie: number): void {
  if (readCookie(connection) !== cookie)
    throw new Failure('busy', 'the store was vacuumed or migrated while it was read');
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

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
