import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { COLUMNS, FIELDS, type Field } from './amounts.js';

export const USAGE_TABLE = 'session_model_usage';

/** The columns that this store has. Hermes adds columns without a new schema version. */
export interface UsageSchema {
  /** Rises with every change of schema, every VACUUM, and every restore through SQLite's backup API. */
  cookie: number;
  /** What the store records. Empty where it records no spend. */
  fields: Field[];
  sessions: string[];
  /** Undefined before schema 20. */
  usage: string[] | undefined;
  datesMessages: boolean;
  hasAdmissions: boolean;
}

export function readUsageSchema(connection: Connection): UsageSchema {
  const columnsOf = connection.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck();
  const [sessions, usage, messages] = [
    columnsOf.all('sessions'),
    columnsOf.all(USAGE_TABLE),
    columnsOf.all('messages'),
  ];
  const recordsSpend = ['id', 'started_at', COLUMNS.input].every((column) => sessions.includes(column));
  return {
    cookie: readCookie(connection),
    fields: recordsSpend ? FIELDS.filter((field) => sessions.includes(COLUMNS[field])) : [],
    sessions,
    usage: usage.includes('session_id') ? usage : undefined,
    hasAdmissions: columnsOf.all('session_admissions').includes('target_session_id'),
    datesMessages: messages.includes('session_id') && messages.includes('timestamp'),
  };
}

/** A column for a query, or NULL where the table lacks it. */
export function columnOrNull(columns: string[], name: string): string {
  return columns.includes(name) ? name : 'NULL';
}
