import { inodeKey } from '../system/files.js';
import { ifReadable } from '../system/failure.js';
import {
  allocatedBytes,
  countNext,
  MAX_WAITING_PATHS,
  rawEntries,
  toRawPath,
  type Count,
} from '../system/disk-usage.js';
import fs from 'node:fs';

/** In the order of the walk: `other` holds workspaces, and is the likeliest to use up its time. */
export const HOME_PARTS = [
  'store',
  'logs',
  'checkpoints',
  'backups',
  'sessions',
  'cron',
  'cache',
  'skills',
  'other',
] as const;
export type HomePart = (typeof HOME_PARTS)[number];

const STORE_FILE = /^state\.db(?:-wal|-shm|-journal)?$/;
const STORE_COPY = /^state\.db[.-](?!.*\.(?:lock|json)$)|^state-snapshots$/;
/** Older releases keep each kind of media in a folder beside `cache`. */
const OLD_CACHE = /^(?:(?:audio|document|image|video)_cache|browser_screenshots)$/;

/** Whether an entry of a home is a backup or a quarantined copy of its store. */
export function isStoreBackup(name: string): boolean {
  return STORE_COPY.test(name) && !STORE_FILE.test(name);
}

/** The part that an entry at the top of a home belongs to. */
export function partOf(name: string): HomePart {
  if (STORE_FILE.test(name)) return 'store';
  if (isStoreBackup(name)) return 'backups';
  if (OLD_CACHE.test(name)) return 'cache';
  return HOME_PARTS.find((part) => part === name && part !== 'store') ?? 'other';
}

/** What lies in a root and is no part of its own profile. */
const NOT_IN_ROOT_PROFILE = ['profiles', 'hermes-agent'];

/** The walk of one home, as plain data that lasts from one turn to the next. */
export interface HomeWalk {
  /** The first one is under way. */
  remaining: (Count & { part: HomePart; msLeft?: number })[];
  /** A part that was cut short is not here. */
  finished: [part: HomePart, bytes: number][];
  skip: Set<string>;
  msLeft: number;
}

export function startWalk(home: string, isRoot: boolean, installFolders: string[], allowedMs: number): HomeWalk {
  const code = isRoot ? installFolders.flatMap((folder) => ifReadable(() => inodeKey(fs.statSync(folder))) ?? []) : [];
  const walk: HomeWalk = { remaining: [], finished: [], skip: new Set(code), msLeft: allowedMs };

  const top = toRawPath(home);
  const stats = fs.statSync(home);
  const names: string[] = [];
  for (const entry of rawEntries(top, stats)) {
    if (isRoot && NOT_IN_ROOT_PROFILE.includes(entry.name)) continue;
    if (names.push(entry.name) > MAX_WAITING_PATHS) return walk;
  }
  walk.remaining = HOME_PARTS.map((part) => ({
    part,
    waiting: names.filter((entry) => partOf(entry) === part).map((entry) => `${top}/${entry}`),
    bytes: part === 'other' ? allocatedBytes(stats) : 0,
    entries: 0,
  }));
  return walk;
}

/** Walks for about `turnMs`, and stops only between folders. Returns whether the walk is over. */
export function continueWalk(walk: HomeWalk, turnMs: number): boolean {
  const turnEnd = performance.now() + turnMs;
  for (let count = walk.remaining[0]; count; count = walk.remaining[0]) {
    // Half of what is left, so that one huge part does not cost the later ones their figures.
    const msLeft = count.msLeft ?? walk.msLeft / (walk.remaining.length > 1 ? 2 : 1);
    const start = performance.now();
    const wasCounted = ifReadable(() => (countNext(count, walk.skip, start + msLeft), true));
    const end = performance.now();
    count.msLeft = msLeft - (end - start);
    walk.msLeft -= end - start;

    if (!wasCounted || count.waiting.length === 0) walk.remaining.shift();
    if (wasCounted && count.waiting.length === 0) walk.finished.push([count.part, count.bytes]);
    if (end >= turnEnd) break;
  }
  return walk.remaining.length === 0;
}
