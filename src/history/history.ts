import fs from 'node:fs';
import path from 'node:path';
import { openDatabase, type Connection } from '../sqlite/driver.js';
import { errorCode } from '../system/failure.js';
import { identity, statIfPresent } from '../system/files.js';
import { HistoryTables, DamagedBody, HISTORY_VERSION, TABLES } from './tables.js';

/** "HFEX", so that another program's database is never taken for a history. */
const APPLICATION_ID = 0x48464558;

/** After a wait that was in vain, the lock is most likely still held. */
const SHORT_PATIENCE_MS = 100;

/** A file that is sound, and not ours to change. */
class NotOurs extends Error {}

/**
 * The exporter's own SQLite file. It is opened for each transaction, so several processes can share it. Trouble with it
 * stops nothing: the work is then done on a copy in memory, and `notice` says why.
 */
export class History {
  notice: string | undefined;
  /** False from a failure until something has been written to the file again. */
  isStoring = true;
  private standIn: Connection | undefined;
  private movedAside: string | undefined;

  /** With no file, it lasts as long as the process. */
  constructor(
    readonly file: string | undefined,
    private readonly patienceMs = 5000,
  ) {}

  /** Whether what is stored now will outlast the process. */
  get isLasting(): boolean {
    return this.file !== undefined && this.isStoring;
  }

  /** `use` may run twice, and so must change nothing but the tables. */
  transact<T>(use: (tables: HistoryTables) => T): T {
    if (this.file !== undefined) {
      try {
        const { result, hasWritten } = this.onFile(this.file, use);
        // A full disk, or a reader, still lets the file be read.
        if (!hasWritten && !this.isStoring) return result;
        this.standIn?.close();
        this.standIn = undefined;
        this.isStoring = true;
        this.notice =
          this.movedAside && `The history was damaged, and has begun anew. The old file is ${this.movedAside}.`;
        return result;
      } catch (error) {
        const cause = error instanceof NotOurs ? error.message : errorCode(error);
        if (!cause || cause.startsWith('ERR_')) throw error;
        this.isStoring = false;
        this.notice = `The history ${this.file} cannot be written (${cause}), so today's figures will be missing from it. --history.file names another.`;
      }
    }
    try {
      return inTransaction((this.standIn ??= this.copy()), use).result;
    } catch (error) {
      if (!isDamage(error) && !(error instanceof NotOurs) && !errorCode(error)?.startsWith('SQLITE_')) throw error;
      return inTransaction((this.standIn = openDatabase(':memory:')), use).result;
    }
  }

  private open(file: string, options?: { readonly: true; fileMustExist: true }): Connection {
    // To open a pipe would hang.
    if (statIfPresent(file)?.isFile() === false) throw new NotOurs('it is not a regular file');
    return openDatabase(file, { ...options, timeout: this.isStoring ? this.patienceMs : SHORT_PATIENCE_MS });
  }

  private onFile<T>(file: string, use: (tables: HistoryTables) => T, isAnew = false): Done<T> {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    if (!statIfPresent(file)) fs.writeFileSync(file, '', { flag: 'a', mode: 0o600 });
    const opened = identity(statIfPresent(file));
    const connection = this.open(file);
    try {
      return inTransaction(connection, use);
    } catch (error) {
      if (isAnew || !isDamage(error)) throw error;
    } finally {
      connection.close();
    }
    // Another process may have met the same damage first.
    if (identity(statIfPresent(file)) === opened) {
      const aside = `${file}.damaged-${Date.now()}`;
      fs.renameSync(file, aside);
      this.movedAside = aside;
    }
    return this.onFile(file, use, true);
  }

  /** As much of the file as can be read. */
  private copy(): Connection {
    let source: Connection | undefined;
    try {
      if (this.file !== undefined) source = this.open(this.file, { readonly: true, fileMustExist: true });
      return openDatabase(source && isOurs(source) ? source.serialize() : ':memory:');
    } catch {
      return openDatabase(':memory:');
    } finally {
      source?.close();
    }
  }
}

interface Done<T> {
  result: T;
  hasWritten: boolean;
}

function inTransaction<T>(connection: Connection, use: (tables: HistoryTables) => T): Done<T> {
  return connection
    .transaction(() => {
      if (!isOurs(connection))
        connection.exec(
          `${TABLES} PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${HISTORY_VERSION}`,
        );
      const result = use(new HistoryTables(connection));
      return { result, hasWritten: connection.prepare('SELECT total_changes()').pluck().get() !== 0 };
    })
    .immediate();
}

/** False for a database with nothing in it. */
function isOurs(connection: Connection): boolean {
  const number = (name: string): number => connection.pragma(name, { simple: true }) as number;
  if (number('application_id') !== APPLICATION_ID) {
    if (number('schema_version') > 0) throw new NotOurs("it is another program's database");
    return false;
  }
  if (number('user_version') > HISTORY_VERSION) throw new NotOurs('it is from a newer release');
  return true;
}

function isDamage(error: unknown): boolean {
  return error instanceof DamagedBody || /^SQLITE_(?:CORRUPT|NOTADB)/.test(errorCode(error) ?? '');
}
