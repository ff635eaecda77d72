import type { Connection } from '../../sqlite/connect.js';
import { columnOrNull, type UsageSchema } from './schema.js';

/** One run of a cron job. */
export interface Run {
  job: string;
  /** The profile that Hermes noted. A multiplexed gateway keeps the runs of all its profiles in its own store. */
  profile: string | undefined;
  startedAt: number;
}

export interface Lineage {
  id: string;
  source: unknown;
  startedAt: number;
  parent: unknown;
  profile: unknown;
}

const RUN_ID = /^cron_(.{1,200})_\d{8}_\d{6}$/s;
/** Ends a loop of parents too. */
const MAX_ANCESTORS = 200;

export function lineageColumns({ sessions }: UsageSchema): string {
  const column = (name: string): string => columnOrNull(sessions, name);
  return `CAST(id AS TEXT), ${column('source')}, ${finite('started_at')}, ${column('parent_session_id')}, ${column('profile_name')}`;
}

/** SQL for a number, with 0 in place of NULL, text or infinity. */
export function finite(value: string): string {
  return `iif(${value} BETWEEN -1e18 AND 1e18, ${value}, 0)`;
}

/** Finds the run that a session is, or descends from as a subagent or through compression. */
export function runFinder(connection: Connection, schema: UsageSchema): (session: Lineage) => Run | undefined {
  const lookUp = connection
    .prepare<[string], [string, unknown, number, unknown, unknown]>(
      `SELECT ${lineageColumns(schema)} FROM sessions WHERE id = ?`,
    )
    .raw();
  const runOfParent = new Map<string, Run | undefined>();

  function find({ id, source, startedAt, parent, profile }: Lineage, depth: number): Run | undefined {
    const job = source === 'cron' ? RUN_ID.exec(id)?.[1] : undefined;
    if (job) return { job, profile: typeof profile === 'string' ? profile : undefined, startedAt };
    if (typeof parent !== 'string' || depth === MAX_ANCESTORS) return undefined;
    if (!runOfParent.has(parent)) {
      const row = lookUp.get(parent);
      const lineage = row && { id: row[0], source: row[1], startedAt: row[2], parent: row[3], profile: row[4] };
      runOfParent.set(parent, lineage && find(lineage, depth + 1));
    }
    return runOfParent.get(parent);
  }
  return (session) => find(session, 0);
}
