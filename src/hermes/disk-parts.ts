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
