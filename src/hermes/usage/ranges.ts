import type { Connection } from '../../sqlite/driver.js';
import { COLUMNS } from './amounts.js';
import { columnOrNull, USAGE_TABLE, type UsageSchema } from './schema.js';

/** Session ids from `first` up to, but without, `end`. Unlike row ids, they mean the same in every copy of a store. */
export interface IdRange {
  first: string;
  end: string | Buffer;
}

/** SQLite sorts any blob after all text. */
export const AFTER_ALL_IDS = Buffer.from([0xff]);

/** Of a range with no session and no usage row. */
export const EMPTY_DIGEST = '0,0';

const USAGE_ROWS_PER_SESSION = 2;

export interface RangeQueries {
  /** Changes when the range gains or loses a session, or a call. It costs far less than reading the range. */
  digest: (range: IdRange) => string;
  /** The id at which to end the range, if it holds over twice this many sessions, or many usage rows. */
  splitPoint: (range: IdRange, sessions: number) => string | undefined;
}

export function inRange(column: string): string {
  return `${column} >= :first AND ${column} < :end`;
}

export function rangeQueries(connection: Connection, schema: UsageSchema): RangeQueries {
  const sessionRows = `FROM sessions WHERE ${inRange('id')}`;
  const usageRows = schema.usage && `FROM ${USAGE_TABLE} WHERE ${inRange('session_id')}`;

  // A session's own counts are stored after its long prompt and are slow to read, so the usage table is summed instead.
  // Each column adds to the cost of every sample, and these two change with any call.
  const spend = schema.usage
    ? `${sumOf(schema.usage, ['last_seen', COLUMNS.input])} ${usageRows}`
    : `${sumOf(schema.sessions, Object.values(COLUMNS))} ${sessionRows}`;
  const digest = connection.prepare<[IdRange], unknown[]>(`SELECT (SELECT count(*) ${sessionRows}), ${spend}`).raw();

  const splitter = (id: string, rows: string, rowsPerSession: number): RangeQueries['splitPoint'] => {
    const idAt = connection.prepare(`SELECT ${id} ${rows} ORDER BY 1 LIMIT 1 OFFSET :offset`).pluck();
    return (range, sessions) => {
      const offset = sessions * rowsPerSession;
      const point =
        idAt.get({ ...range, offset: 2 * offset }) === undefined ? undefined : idAt.get({ ...range, offset });
      return typeof point === 'string' && point > range.first ? point : undefined;
    };
  };
  const bySessions = splitter('id', sessionRows, 1);
  const byUsage = usageRows ? splitter('session_id', usageRows, USAGE_ROWS_PER_SESSION) : undefined;

  return {
    digest: (range) => String(digest.get(range)),
    splitPoint(range, sessions) {
      const point = bySessions(range, sessions);
      return byUsage?.({ ...range, end: point ?? range.end }, sessions) ?? point;
    },
  };
}

function sumOf(columns: string[], names: string[]): string {
  return `total(${names.map((name) => `ifnull(${columnOrNull(columns, name)}, 0)`).join(' + ')})`;
}
