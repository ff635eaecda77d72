import type BetterSqlite3 from 'better-sqlite3';
import { createRequire } from 'node:module';
import { PACKAGE_FOLDER } from '../version.js';
import { errorCode } from '../system/failure.js';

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

/** Says why a package's compiled part did not load, and what to do. */
export function explainLoadFailure(name: string, error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  const rebuild = `run \`npm rebuild ${name}\` in ${PACKAGE_FOLDER}`;
  if (/NODE_MODULE_VERSION|did not self-register|undefined symbol|symbol not found/i.test(text)) {
    return `${name} was built for another version of Node than ${process.version}; ${rebuild}`;
  }
  if (text.startsWith(`Cannot find module '${name}'`) && name.endsWith('-13'))
    return `this copy was installed under Node 20, and lacks ${name}; install it again in place of ${PACKAGE_FOLDER}`;
  if (/Could not locate the bindings file|Cannot find module/.test(text)) {
    return `${name} has not been built; reinstall with its install script allowed and a compiler at hand, or on Node 22 or later`;
  }
  const advice = errorCode(error) === 'ERR_DLOPEN_FAILED' ? `; ${rebuild}` : '';
  return `cannot load ${name} (${text.split('\n')[0] ?? ''})${advice}`;
}
