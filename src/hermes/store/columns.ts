import type { Connection } from '../../sqlite/driver.js';

/** Hermes adds tables and columns without a new schema version, so every query goes by what the store has. */

const TABLES = [
  'messages',
  'sessions',
  'session_model_usage',
  'session_turn_leases',
  'session_admissions',
  'async_delegations',
  'delivery_obligations',
  'sqlite_sequence',
] as const;
export type Table = (typeof TABLES)[number];

/** A table that is not there has none. */
export type Columns = Record<Table, string[]>;

export function readColumns(connection: Connection): Columns {
  const columnsOf = connection.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck();
  return Object.fromEntries(TABLES.map((table) => [table, columnsOf.all(table)])) as Columns;
}

export function hasAll(columns: string[], ...names: string[]): boolean {
  return names.every((name) => columns.includes(name));
}

/** A column for a query, or what stands in for it where the table lacks it. */
export function columnOr(columns: string[], name: string, absent = 'NULL'): string {
  return columns.includes(name) ? name : absent;
}
