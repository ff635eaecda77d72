import { createRequire } from 'node:module';
import type BetterSqlite3 from 'better-sqlite3';

export type Connection = BetterSqlite3.Database;

/** Version 13 brings its own binaries, and needs Node 22. Version 12 must be compiled, and can abort on Node 24. */
export const DRIVER = parseInt(process.versions.node) >= 22 ? 'better-sqlite3-13' : 'better-sqlite3';

let Database: typeof BetterSqlite3 | undefined;

export function openDatabase(file?: string | Buffer, options?: BetterSqlite3.Options): Connection {
  Database ??= createRequire(import.meta.url)(DRIVER) as typeof BetterSqlite3;
  return new Database(file, options);
}

export function isSqliteError(error: unknown): error is Error & { code: string } {
  return Database !== undefined && error instanceof Database.SqliteError;
}
