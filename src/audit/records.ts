import type { Finding } from '../checks/judge/finding.js';
import type { HistoryTables } from '../history/tables.js';
import type { RootState } from '../sampling/snapshot.js';
import type { Known, Past } from './audit.js';
import type { Value } from './figure.js';

/** An audit's records in the history. A root's name can change, so nothing is stored under it. */

/** Something that happened to a finding. */
export interface FindingEvent {
  kind: 'raised' | 'told' | 'undelivered' | 'accepted' | 'resolved' | 'expired';
  finding: Finding;
  /** The one that failed to deliver it. */
  channel?: string;
}

export type DatedEvent = FindingEvent & { at: number };

export const isEnd = ({ kind }: FindingEvent): boolean => kind === 'resolved' || kind === 'expired';

export type PointFigures = Partial<Record<string, Value>>;

/** The history's id of each root by its name, and under null that of the host, as these roots make it up. */
export type Owners = Map<string | null, number>;

export function ownersOf(tables: HistoryTables, roots: Pick<RootState, 'name' | 'path' | 'realPath'>[]): Owners {
  const owners: Owners = new Map(roots.map(({ name, path, realPath }) => [name, tables.owner(path, realPath)]));
  return owners.set(null, tables.owner(`roots ${[...owners.values()].sort().join()}`));
}

/** A root that is new to the history takes over that of the last root of its name, if that one's folder is gone. */
export function followMove(tables: HistoryTables, root: RootState, isGone: (path: string) => boolean): void {
  const rowsOf = (owner: number): Known[] => tables.note<Past>(owner, 'past')?.value.rows ?? [];
  const own = tables.owner(root.path, root.realPath);
  if (rowsOf(own).some(({ profile }) => profile !== null)) return;
  const former = tables
    .allOwners()
    .find(({ id, path }) => id !== own && path.startsWith('/') && rowsOf(id)[0]?.root === root.name && isGone(path));
  if (former) tables.moveOwner(former.id, own);
}

export function underRoot<T extends Finding>(root: string | null, finding: T): T {
  return { ...finding, root, baseline: finding.baseline?.map((one) => ({ ...one, root })) };
}

/** Newest first. */
export function eventsSince(tables: HistoryTables, owners: Owners, since: number, limit?: number): DatedEvent[] {
  return [...owners]
    .flatMap(([root, owner]) =>
      tables
        .events<FindingEvent>(owner, since, limit)
        .map(({ at, value }) => ({ ...value, at, finding: underRoot(root, value.finding) })),
    )
    .sort((a, b) => b.at - a.at);
}
