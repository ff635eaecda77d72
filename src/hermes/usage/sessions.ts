import type { Connection } from '../../sqlite/driver.js';
import { SESSION_SOURCES } from '../store/overview.js';
import type { IdRange } from './ranges.js';
import { finite } from './rows.js';
import { columnOrNull, type UsageSchema } from './schema.js';

/** One run of a cron job. */
export interface Run {
  job: string;
  /** The profile that Hermes noted. A multiplexed gateway keeps the runs of all its profiles in its own store. */
  profile: string | undefined;
  startedAt: number;
}

export interface Session {
  id: string;
  source: string;
  startedAt: number;
  /** The run that it is, or descends from as a subagent or through compression. */
  run: Run | undefined;
}

const KNOWN_SOURCES = new Set<unknown>(SESSION_SOURCES);
const RUN_ID = /^cron_(.{1,200})_\d{8}_\d{6}$/s;
/** The newest Hermes names a run by a hash, and notes its job where it admits the turn. */
const ADMITTED_RUNS = `SELECT target_session_id, request_id FROM session_admissions
  WHERE principal_id = 'cron-owner' AND target_session_id >= :first AND target_session_id < :end`;
const RUN_REQUEST = /^cron:(.{1,200}):[^:]*$/s;
/** Ends a loop of parents too. */
const MAX_ANCESTORS = 200;

export function sessionColumns({ sessions }: UsageSchema): string {
  return ['id', 'source', 'started_at', 'parent_session_id', 'profile_name']
    .map((name) => columnOrNull(sessions, name))
    .join();
}

/** Makes a session of the values of `sessionColumns`, looking up its ancestors where it has any. */
export function sessionParser(
  connection: Connection,
  schema: UsageSchema,
): (values: unknown[], range: IdRange) => Session {
  const admitted = schema.hasAdmissions
    ? connection.prepare<[IdRange], [string, unknown]>(ADMITTED_RUNS).raw()
    : undefined;
  const requests = new WeakMap<IdRange, Map<string, unknown>>();
  function admittedJob(id: string, range: IdRange): string | undefined {
    if (!requests.has(range)) requests.set(range, new Map(admitted?.all(range)));
    return RUN_REQUEST.exec(String(requests.get(range)?.get(id)))?.[1];
  }
  const lookUp = connection
    .prepare<[string], unknown[]>(`SELECT ${sessionColumns(schema)} FROM sessions WHERE id = ?`)
    .raw();
  const runs = new Map<string, Run | undefined>();

  function runOf(id: string, depth: number): Run | undefined {
    if (!runs.has(id) && depth < MAX_ANCESTORS) {
      const values = lookUp.get(id);
      runs.set(id, values && parse(values, { first: id, end: `${id}\x01` }, depth + 1).run);
    }
    return runs.get(id);
  }

  function parse([key, source, start, parent, profile]: unknown[], range: IdRange, depth = 0): Session {
    const [id, startedAt] = [String(key), finite(start)];
    const job = source === 'cron' ? (RUN_ID.exec(id)?.[1] ?? admittedJob(id, range)) : undefined;
    const inherited = !job && typeof parent === 'string' ? runOf(parent, depth) : undefined;
    const run = job ? { job, profile: typeof profile === 'string' ? profile : undefined, startedAt } : inherited;
    return { id, source: KNOWN_SOURCES.has(source) ? String(source) : 'other', startedAt, run };
  }
  return parse;
}
