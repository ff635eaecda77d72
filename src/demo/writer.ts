import { openDatabase, type Connection } from '../sqlite/driver.js';
import { MIB } from '../system/files.js';
import { nowSeconds } from '../system/time.js';
import { callRecorder, ordinaryCalls, type Calls } from './calls.js';

const JOURNAL_SIZE_LIMIT = 64 * MIB;
const WRITES_PER_CHECKPOINT = 50;
const ROLES = ['user', 'tool', 'assistant', 'tool'];

/** Writes to a store as Hermes does: a 1 s busy timeout, a 64 MiB WAL limit, and a passive checkpoint every 50 writes. */
export class Writer {
  readonly store: Connection;
  private writes = 0;

  constructor(path: string) {
    this.store = openDatabase(path, { timeout: 1000, fileMustExist: true });
    this.store.pragma(`journal_size_limit = ${JOURNAL_SIZE_LIMIT}`);
  }

  /** One write may hold others, and they then commit as one. */
  write(work: () => unknown): void {
    this.store.transaction(work).immediate();
    if (this.store.inTransaction) return;
    if (++this.writes % WRITES_PER_CHECKPOINT === 0) this.store.pragma('wal_checkpoint(PASSIVE)');
  }

  /** Every other row is tool output. The session is named after its source, and by default pays for one small call. */
  append(rows: number, { source = 'cli', text = 'a new note', pays = true } = {}): void {
    this.write(() => {
      const session = `live_${source}`;
      this.store
        .prepare('INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, ?, ?)')
        .run(session, source, nowSeconds());
      const add = this.store.prepare('INSERT INTO messages (session_id, role, content, timestamp) VALUES (?, ?, ?, ?)');
      for (let row = 0; row < rows; row++) add.run(session, ROLES[row % ROLES.length], text, nowSeconds());
      if (pays) callRecorder(this.store)({ session, ...ordinaryCalls(1, 100) });
    });
  }

  /** Records model calls, and starts their session if it is new. */
  spend(calls: Calls): void {
    this.write(() => callRecorder(this.store)(calls));
  }

  /** Marks the newest active rows as summarised away. */
  compact(rows: number): void {
    const newest = 'SELECT id FROM messages WHERE active = 1 ORDER BY id DESC LIMIT ?';
    this.write(() =>
      this.store.prepare(`UPDATE messages SET active = 0, compacted = 1 WHERE id IN (${newest})`).run(rows),
    );
  }

  /** Deletes the oldest rows. */
  prune(rows: number): void {
    this.write(() =>
      this.store.prepare('DELETE FROM messages WHERE id IN (SELECT id FROM messages ORDER BY id LIMIT ?)').run(rows),
    );
  }

  /** Adds about this many bytes of frames to the WAL, in small commits that leave the store no larger. */
  churn(bytes: number): void {
    const put = this.store.prepare("INSERT OR REPLACE INTO state_meta VALUES ('scratch', randomblob(?))");
    for (let written = 0; written < bytes; written += MIB / 2) this.write(() => put.run(MIB / 2));
  }

  /** Outgrows the limit and checkpoints, so that SQLite itself cuts the WAL back to exactly 64 MiB. */
  pinWal(): void {
    this.store.exec('PRAGMA cache_size = 100; BEGIN IMMEDIATE');
    this.store.prepare("INSERT INTO state_meta VALUES ('ballast', zeroblob(?))").run(JOURNAL_SIZE_LIMIT + 2 * MIB);
    this.store.exec('ROLLBACK');
    for (const step of ['grown', 'cut']) {
      this.write(() => this.store.prepare("INSERT OR REPLACE INTO state_meta VALUES ('scratch', ?)").run(step));
      this.store.pragma('wal_checkpoint(PASSIVE)');
    }
  }

  /** Starts a read and leaves it open, as a forgotten SQL shell does. */
  holdRead(): void {
    this.store.exec('BEGIN; SELECT count(*) FROM sessions');
  }

  close(): void {
    this.store.close();
  }
}
