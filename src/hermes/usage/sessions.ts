import type { Connection } from '../../sqlite/connect.js';
import { SESSION_SOURCES } from '../store/overview.js';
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
/** Ends a loop of parents too. */
const MAX_ANCESTORS = 200;

export function sessionColumns({ sessions }: UsageSchema): string {
  return ['id', 'source', 'started_at', 'parent_session_id', 'profile_name']
    .map((name) => columnOrNull(sessions, name))
    .join();
}

/** Makes a session of the values of `sessionColumns`, looking up its ancestors where it has any. */
export function sessionParser(connection: Connection, schema: UsageSchema): (values: unknown[]) => Session {
  const lookUp = connection
    .prepare<[string], unknown[]>(`SELECT ${sessionColumns(schema)} FROM sessions WHERE id = ?`)
    .raw();
  const runs = new Map<string, Run | undefined>();

  function runOf(id: string, depth: number): Run | undefined {
    if (!runs.has(id) && depth < MAX_ANCESTORS) {
      const values = lookUp.get(id);
      runs.set(id, values && parse(values, depth + 1).run);
    }
    return runs.get(id);
  }

  function parse([key, source, start, parent, profile]: unknown[], depth = 0): Session {
    const [id, startedAt] = [String(key), finite(start)];
    const job = source === 'cron' ? RUN_ID.exec(id)?.[1] : undefined;
    const inherited = !job && typeof parent === 'string' ? runOf(parent, depth) : undefined;
    const run = job ? { job, profile: typeof profile === 'string' ? profile : undefined, startedAt } : inherited;
    return { id, source: KNOWN_SOURCES.has(source) ? String(source) : 'other', startedAt, run };
  }
  return parse;
}
