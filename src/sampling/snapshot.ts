import type { Fault, Notes, Sample } from '../collectors/collector.js';
import type { IgnoredFolder, Profile } from '../hermes/profiles.js';
import type { Uptime } from '../platform/uptime.js';
import type { SavedMemo } from '../system/memo.js';
import { MINUTE } from '../system/time.js';

/** A profile, a root, or with neither the host. JSON has null where the snapshot has undefined. */
export interface Place {
  root?: string | null;
  profile?: string | null;
}

export function placeKey({ root, profile }: Place): string {
  return `${root ?? ''}/${profile ?? ''}`;
}

/** Whether the root is not watched, or was listed and lacks this profile. */
export function isGone({ roots, pending }: Pick<Snapshot, 'roots' | 'pending'>, { root, profile }: Place): boolean {
  const state = roots.find(({ name }) => name === root);
  if (!state) return Boolean(root);
  if (!profile || !state.isListed || state.profiles.some(({ name }) => name === profile)) return false;
  return !pending.some((one) => one.root === root && one.profile === profile);
}

/** Whether the profile was deleted and made again, by the `bornAt` of its folder then and now. */
export function isRemade(then: number | undefined, now: number | undefined): boolean {
  return then !== undefined && now !== undefined && then !== now;
}

export function bornAtOf({ roots }: Pick<Snapshot, 'roots'>, { root, profile }: Place): number | undefined {
  return roots.find(({ name }) => name === root)?.profiles.find(({ name }) => name === profile)?.bornAt;
}

/** Where a result comes from: a collector in a place. */
export interface Origin {
  collector: string;
  /** The root's name. */
  root?: string;
  profile?: string;
}

/** Last good figures outlive a missed sample by this, and by two of the collector's intervals. */
export const HOLD_SECONDS = 10 * MINUTE;

/** What one collector has to say of one place. */
export interface Result extends Origin {
  /** Empty when it has failed, but for those of its parts that have not. */
  samples: Sample[];
  notes: Notes;
  /** Set when it has failed. */
  fault?: Fault;
  /** Set while the samples are the last good ones, and says why there are no newer. */
  heldBecause?: Fault;
  seconds: number;
  succeededAt?: number;
  /** When the collector's oldest figures were read, where it has several parts. */
  oldestAt?: number;
  /** Its files have changed since, so a new reading is due. */
  isOutdated?: boolean;
  /** The collector's memo that the history keeps. */
  past?: SavedMemo;
}

export interface RootState {
  name: string;
  path: string;
  /** With links resolved. Undefined until the root has been listed. */
  realPath?: string;
  /** What `report` needs, beside the root, to look at it as this process does. */
  flags?: string[];
  isDemo?: boolean;
  pauseFile: string;
  /** False while the root cannot be listed. Its profiles are then those last known. */
  isListed: boolean;
  pausedSince?: number;
  /** A profile's `pausedSince` is that of its own pause file, and `bornAt` tells its folder from a later one. */
  profiles: (Profile & { pausedSince?: number; bornAt?: number })[];
  ignored: IgnoredFolder[];
}

/** Everything known at one moment. Every output is rendered from this, and from nothing else. */
export interface Snapshot {
  takenAt: number;
  hostname: string;
  build: { version: string; node: string; sqlite: string };
  intervals: [collector: string, seconds: number][];
  roots: RootState[];
  results: Result[];
  /** What has had no first outcome yet. */
  pending: Origin[];
  /** Read only where the snapshot is judged. */
  uptime?: Uptime;
}
