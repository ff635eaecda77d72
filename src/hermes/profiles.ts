import fs, { type Dirent, type Stats } from 'node:fs';
import path from 'node:path';
import { Failure, ifReadable } from '../system/failure.js';
import { entryExists, identity, listFolder, statIfPresent } from '../system/files.js';
import { isStoreBackup } from './disk.js';

/** The root of the fleet, by Hermes's own rule. HERMES_HOME names the current profile, which may be below the root. */
export function defaultRoot(env: NodeJS.ProcessEnv, userHome: string): string {
  const usual = path.join(userHome, '.hermes') + (env.HERMES_DATA_DIR_SUFFIX ?? '');
  const named = env.HERMES_HOME?.trim();
  if (!named) return usual;

  const home = path.resolve(expandTilde(named, userHome));
  if (isInside(usual, home)) return usual;
  const parent = path.dirname(home);
  return path.basename(parent) === 'profiles' ? path.dirname(parent) : home;
}

export function expandTilde(text: string, userHome: string): string {
  return text.replace(/^~(?=$|[/\\])/, () => userHome);
}

export function isInside(folder: string, candidate: string): boolean {
  return (candidate + path.sep).startsWith(folder + path.sep);
}

export const MAX_PROFILES = 1000;
export const IGNORED_REASONS = ['decoy', 'deleted', 'ghost', 'invalid_name', 'not_a_profile'] as const;
export type IgnoredReason = (typeof IGNORED_REASONS)[number];

export interface Profile {
  name: string;
  home: string;
}

export interface IgnoredFolder {
  name: string;
  reason: IgnoredReason;
}

/** What the names under `profiles/` tell, with no look inside any of them. */
export interface Listing {
  identity: string;
  realPath: string;
  /** Real folders come first, so that a link to one of them is the duplicate. */
  candidates: Profile[];
  ignored: IgnoredFolder[];
}

export interface FolderFacts {
  /** Undefined for anything but a folder. */
  identity?: string;
  device?: number;
  /** When the folder was made, where the file system says. The root has none, as a new one is a home that was lost. */
  bornAt?: number;
  ignored?: IgnoredReason;
}

const VALID_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;
const MARKERS = ['config.yaml', 'state.db', '.env', 'SOUL.md', 'profile.yaml', 'auth.json'];
const HOME_SUBFOLDERS = new Set(
  'audio_cache backups cache cron hooks image_cache logs memories pairing plugins sessions skills'.split(' '),
);

export function storePath({ home }: Profile): string {
  return `${home}/state.db`;
}

export function defaultProfile(root: string): Profile {
  return { name: 'default', home: root };
}

export function listRoot(root: string, knownIdentity: string | undefined): Listing {
  const found = identity(statFolder(root));
  if (!found) throw new Failure('missing', `the Hermes home ${root} is not a folder`);
  const isAnotherFolder = knownIdentity !== undefined && found !== knownIdentity;
  if (isAnotherFolder && ![...MARKERS, 'profiles'].some((name) => entryExists(`${root}/${name}`)))
    throw unmounted(root);

  const listing: Listing = {
    identity: found,
    realPath: fs.realpathSync(root),
    candidates: [defaultProfile(root)],
    ignored: [],
  };
  const entries = listFolder(`${root}/profiles`).sort(linksLast);
  const deleted = new Set(ifReadable(() => listFolder(`${root}/profiles/.deleted`))?.map((entry) => entry.name));
  for (const entry of entries) {
    const { name } = entry;
    if (name === '.deleted' || !(entry.isDirectory() || entry.isSymbolicLink())) continue;
    const reason = whyNameIsIgnored(name, deleted);
    if (reason) listing.ignored.push({ name, reason });
    else listing.candidates.push({ name, home: `${root}/profiles/${name}` });
  }
  if (listing.candidates.length > MAX_PROFILES)
    throw new Failure('too_large', `${root} has over ${MAX_PROFILES} profiles`);
  return listing;
}

function linksLast(a: Dirent, b: Dirent): number {
  return Number(a.isSymbolicLink()) - Number(b.isSymbolicLink());
}

function whyNameIsIgnored(name: string, deleted: Set<string>): IgnoredReason | undefined {
  if (name === 'default') return 'decoy';
  if (!VALID_NAME.test(name)) return 'invalid_name';
  return deleted.has(name) ? 'deleted' : undefined;
}

/** Throws where the folder cannot be reached or entered: it then counts as a profile that we cannot see. */
export function examineFolder({ name, home }: Profile, earlier: FolderFacts | undefined): FolderFacts {
  const stats = statFolder(home);
  if (!stats) {
    if (entryExists(home) && !statIfPresent(home))
      throw new Failure('missing', `${home} is a link to something that is gone`);
    return {};
  }
  const has = (file: string): boolean => entryExists(`${home}/${file}`);
  const facts = {
    identity: identity(stats),
    device: stats.dev,
    bornAt: name === 'default' ? undefined : birthOf(home, stats),
  };
  if (!MARKERS.some(has) && name !== 'default') {
    const wasProfile = earlier?.identity !== undefined && !earlier.ignored;
    if (wasProfile && earlier.device !== stats.dev) throw unmounted(home);
    // Its store may have been its only file, and have been moved aside.
    const hadStore = listFolder(home).some((entry) => isStoreBackup(entry.name));
    if (!hadStore && !(wasProfile && earlier.identity === facts.identity)) return { ...facts, ignored: 'ghost' };
  }
  return HOME_SUBFOLDERS.has(name) && !has('config.yaml') ? { ...facts, ignored: 'not_a_profile' } : facts;
}

/** Where Node cannot ask for a time of birth, it gives that of the last change. */
function birthOf(home: string, stats: Stats): number | undefined {
  const isKnown = [stats, statIfPresent(path.dirname(home))].some((one) => one && one.birthtimeMs !== one.ctimeMs);
  return (isKnown && stats.birthtimeMs) || undefined;
}

function unmounted(home: string): Failure {
  return new Failure('missing', `${home} has become an empty folder, as when a disk is unmounted`);
}

function statFolder(path: string): Stats | undefined {
  const stats = statIfPresent(path);
  return stats?.isDirectory() ? stats : undefined;
}
