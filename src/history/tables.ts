import { deflateSync, inflateSync } from 'node:zlib';
import type Database from 'better-sqlite3';
import { dayOf, HOUR } from '../system/time.js';

/** The history's tables. Raise the version when they, or what a body means, must be read differently. */
export const HISTORY_VERSION = 1;

export const TABLES = `
CREATE TABLE owners (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, given_as TEXT);
CREATE TABLE notes (owner INTEGER NOT NULL, name TEXT NOT NULL, at REAL NOT NULL, body BLOB NOT NULL, UNIQUE (owner, name));
CREATE TABLE points (
  owner INTEGER NOT NULL, subject TEXT NOT NULL, hour INTEGER NOT NULL, day TEXT NOT NULL, at REAL NOT NULL, body BLOB NOT NULL,
  UNIQUE (owner, subject, hour));
CREATE INDEX points_by_day ON points (owner, subject, day, hour);
CREATE TABLE events (id INTEGER PRIMARY KEY, owner INTEGER NOT NULL, at REAL NOT NULL, body BLOB NOT NULL);
CREATE INDEX events_by_time ON events (owner, at);`;

/** How many records are kept. Limits by count and not by age mean that a clock which jumps ahead deletes nothing. */
const KEPT = { hours: 8 * 24, days: 731, events: 5000 };

/** A body that cannot be read back. Its own checksum shows that, as SQLite has none. */
export class DamagedBody extends Error {}

export interface Dated<T> {
  at: number;
  value: T;
}

type Row = [at: number, body: Buffer];

/** What one transaction can do with the history. An owner is a root, or a set of roots. A body is deflated JSON. */
export class HistoryTables {
  private readonly statements = new Map<string, Database.Statement>();

  constructor(private readonly connection: Database.Database) {}

  /** Where the real path is unknown, as for a disk that is not mounted, the path as given leads to it. */
  owner(givenAs: string, realPath?: string): number {
    const same = this.sql('SELECT id FROM owners WHERE given_as = ? AND path = ?')
      .pluck()
      .get(givenAs, realPath ?? givenAs);
    if (same !== undefined) return same as number;
    const known = this.sql('SELECT id FROM owners WHERE ? IN (given_as, path) ORDER BY id DESC').pluck().get(givenAs);
    if (realPath === undefined && known !== undefined) return known as number;
    this.sql('UPDATE owners SET given_as = NULL WHERE given_as = ? AND path != ?').run(givenAs, realPath ?? givenAs);
    return this.sql(
      'INSERT INTO owners (path, given_as) VALUES (?, ?) ON CONFLICT DO UPDATE SET given_as = excluded.given_as RETURNING id',
    )
      .pluck()
      .get(realPath ?? givenAs, givenAs) as number;
  }

  allOwners(): { id: number; path: string }[] {
    return this.sql('SELECT id, path FROM owners ORDER BY id DESC').all() as { id: number; path: string }[];
  }

  /** Gives an owner the paths of another, which is left with none that leads to it. */
  moveOwner(owner: number, to: number): void {
    const paths = this.sql('SELECT path, given_as FROM owners WHERE id = ?').raw().get(to) as [string, string];
    this.sql("UPDATE owners SET path = 'replaced ' || id, given_as = NULL WHERE id = ?").run(to);
    this.sql('UPDATE owners SET path = ?, given_as = ? WHERE id = ?').run(...paths, owner);
  }

  note<T>(owner: number, name: string): Dated<T> | undefined {
    return this.rows<T>('SELECT at, body FROM notes WHERE owner = ? AND name = ?', owner, name)[0];
  }

  notes<T>(owner: number, prefix: string): Dated<T>[] {
    return this.rows('SELECT at, body FROM notes WHERE owner = ? AND instr(name, ?) = 1', owner, prefix);
  }

  /** Newest first. */
  noteNames(owner: number, prefix: string, since: number): string[] {
    return this.sql('SELECT name FROM notes WHERE owner = ? AND instr(name, ?) = 1 AND at >= ? ORDER BY at DESC')
      .pluck()
      .all(owner, prefix, since) as string[];
  }

  noteTime(owner: number, name: string): number | undefined {
    return this.sql('SELECT at FROM notes WHERE owner = ? AND name = ?').pluck().get(owner, name) as number | undefined;
  }

  writeNote(owner: number, name: string, { at, value }: Dated<object>): void {
    this.sql('REPLACE INTO notes VALUES (?, ?, ?, ?)').run(owner, name, at, pack(value));
  }

  redateNote(owner: number, name: string, at: number): void {
    this.sql('UPDATE notes SET at = ? WHERE owner = ? AND name = ?').run(at, owner, name);
  }

  /** A subject has one point for each hour, the latest. Older ones are thinned to the last of each day. */
  addPoint(owner: number, subject: string, { at, value }: Dated<object>): void {
    const own = 'owner = :owner AND subject = :subject';
    const key = { owner, subject };
    const hour = Math.floor(at / HOUR);
    const before = this.sql(`SELECT at FROM points WHERE ${own} AND hour = :hour`)
      .pluck()
      .get({ ...key, hour }) as number | undefined;
    if (before !== undefined && before > at) return;
    this.sql('REPLACE INTO points VALUES (?, ?, ?, ?, ?, ?)').run(owner, subject, hour, dayOf(at), at, pack(value));
    if (before !== undefined) return;
    this.sql(
      `DELETE FROM points WHERE ${own}
        AND hour <= (SELECT hour FROM points WHERE ${own} ORDER BY hour DESC LIMIT 1 OFFSET ${KEPT.hours})
        AND hour NOT IN (SELECT max(hour) FROM points WHERE ${own} GROUP BY day ORDER BY day DESC LIMIT ${KEPT.days})`,
    ).run(key);
  }

  /** Oldest first. */
  points<T>(owner: number, subject: string, since: number, each: 'hour' | 'day'): Dated<T>[] {
    const own = 'owner = :owner AND subject = :subject';
    const hours =
      each === 'hour'
        ? 'hour >= :hour'
        : `hour IN (SELECT max(hour) FROM points WHERE ${own} AND day >= :day GROUP BY day)`;
    const values = { owner, subject, hour: Math.floor(since / HOUR), day: dayOf(since) };
    return this.rows(`SELECT at, body FROM points WHERE ${own} AND ${hours} ORDER BY hour`, values);
  }

  pointNearest<T>(owner: number, subject: string, time: number): Dated<T> | undefined {
    const side = (test: string, order: string): string =>
      `SELECT * FROM (SELECT at, body FROM points WHERE owner = :owner AND subject = :subject AND hour ${test} :hour ORDER BY hour ${order} LIMIT 2)`;
    const sql = `SELECT * FROM (${side('<=', 'DESC')} UNION ALL ${side('>', 'ASC')}) ORDER BY abs(at - :time) LIMIT 1`;
    return this.rows<T>(sql, { owner, subject, time, hour: Math.floor(time / HOUR) })[0];
  }

  addEvent(owner: number, { at, value }: Dated<object>): void {
    this.sql('INSERT INTO events (owner, at, body) VALUES (?, ?, ?)').run(owner, at, pack(value));
    this.sql(
      `DELETE FROM events WHERE owner = :owner
        AND id <= (SELECT id FROM events WHERE owner = :owner ORDER BY id DESC LIMIT 1 OFFSET ${KEPT.events})`,
    ).run({ owner });
  }

  /** Newest first. */
  events<T>(owner: number, since: number, limit = KEPT.events): Dated<T>[] {
    return this.rows(
      'SELECT at, body FROM events WHERE owner = ? AND at >= ? ORDER BY at DESC, id DESC LIMIT ?',
      owner,
      since,
      limit,
    );
  }

  private rows<T>(text: string, ...values: unknown[]): Dated<T>[] {
    const rows = this.sql(text)
      .raw()
      .all(...values) as Row[];
    return rows.map(([at, body]) => ({ at, value: unpack(body) as T }));
  }

  private sql(text: string): Database.Statement {
    const statement = this.statements.get(text) ?? this.connection.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}

function pack(value: object): Buffer {
  return deflateSync(JSON.stringify(value), { level: 1 });
}

function unpack(body: Buffer): unknown {
  try {
    // The usual 16 KiB is far too much for a point, and too little for a note.
    return JSON.parse(inflateSync(body, { chunkSize: 64 + 4 * body.length }).toString());
  } catch (cause) {
    throw new DamagedBody('a record cannot be read', { cause });
  }
}
