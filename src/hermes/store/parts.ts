import { readCookie } from '../../sqlite/connect.js';
import type { Connection } from '../../sqlite/driver.js';
import { observe, type Observation } from '../../sqlite/observe.js';
import { Failure } from '../../system/failure.js';
import { INDEX_NAMES, INDEX_TABLES } from './schema.js';

export const PARTS = ['messages', 'sessions', 'fts_unicode', 'fts_trigram', 'fts_cjk', 'other'] as const;
export type Part = (typeof PARTS)[number];

const SHADOW_SUFFIX = /_(data|idx|docsize|config|content)$/;
const PATIENCE_MS = 3000;

export interface StoreObject {
  name: string;
  kind: 'table' | 'index' | 'virtual';
  part: Part;
}

/**
 * Examines each table and index of a store without taking any lock. A checkpoint spoils only the one object that it
 * overlaps, so even a large store with a live writer gets done. A store that has had no checkpoint yet gives nothing.
 */
export function surveyStore<T>(
  store: Pick<Observation, 'path' | 'checkAllowed'>,
  examine: (connection: Connection, object: StoreObject) => T,
): [StoreObject, T][] {
  const results = new Map<string, T>();
  let surveyed = '';

  return observe({ ...store, mayLock: false, patienceMs: PATIENCE_MS }, (reader) => {
    const { objects, cookie } = reader.peek((connection) => ({
      objects: listObjects(connection),
      cookie: readCookie(connection),
    }));
    if (!objects.some(({ name }) => name === 'messages')) {
      // This sees the main file alone, and a new store may so far have its tables only in the WAL.
      if (reader.seen.walHeader) return [];
      throw new Failure('invalid', 'the store has no messages table');
    }
    const identity = `${reader.seen.database.ino}:${cookie}`;
    if (identity !== surveyed) results.clear();
    surveyed = identity;

    return objects.map((object) => {
      if (!results.has(object.name))
        results.set(
          object.name,
          reader.snapshot((connection) => examine(connection, object)),
        );
      return [object, results.get(object.name) as T];
    });
  });
}

function listObjects(connection: Connection): StoreObject[] {
  const rows = connection
    .prepare<[], { name: string; kind: StoreObject['kind']; owner: string }>(
      `SELECT name, iif(rootpage > 0, type, 'virtual') AS kind, tbl_name AS owner
       FROM sqlite_master WHERE type IN ('table', 'index')`,
    )
    .all();
  return [
    { name: 'sqlite_schema', kind: 'table', part: 'other' },
    ...rows.map(({ name, kind, owner }) => ({ name, kind, part: partOf(owner) })),
  ];
}

function partOf(table: string): Part {
  if (table === 'messages' || table === 'sessions') return table;
  const index = INDEX_NAMES.find((name) => INDEX_TABLES[name] === table.replace(SHADOW_SUFFIX, ''));
  return index ? `fts_${index}` : 'other';
}
