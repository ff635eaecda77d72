import type { Fault, Notes, Sample } from '../collectors/collector.js';
import type { IgnoredFolder, Profile } from '../hermes/profiles.js';

/** A collector on a profile, on a root, or with neither, on the host. */
export interface Place {
  collector: string;
  /** The root's name. */
  root?: string;
  profile?: string;
}

/** What one collector has to say of one place. */
export interface Result extends Place {
  /** Empty when it has failed, but for those of its parts that have not. */
  samples: Sample[];
  notes: Notes;
  /** Set when it has failed. */
  fault?: Fault;
  /** Set while the samples are the last good ones, and says why there are no newer. */
  heldBecause?: Fault;
  seconds: number;
  succeededAt?: number;
}

export interface RootState {
  name: string;
  path: string;
  pauseFile: string;
  /** False while the root cannot be listed. Its profiles are then those last known. */
  isListed: boolean;
  pausedSince?: number;
  /** A profile's `pausedSince` is that of its own pause file. */
  profiles: (Profile & { pausedSince?: number })[];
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
  pending: Place[];
}
