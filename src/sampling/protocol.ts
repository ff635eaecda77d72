import type { Notes, Sample, Target } from '../collectors/collector.js';
import type { Fleet, Profile } from '../hermes/profiles.js';
import type { Reason } from '../system/failure.js';

/** What the server and its children say to each other. */

export const DISCOVERY = 'discovery';

export interface Task {
  collector: string;
  /** Undefined for the host. */
  profile?: Profile;
  /** JSON, sent only to a child that does not hold the latest. */
  memo?: string;
  input?: string;
}

export interface Batch {
  round: number;
  profiles: Profile[];
  tasks: (Task & { id: number })[];
  /** On the monotonic clock. After this the child starts no further task, and the pool may give them to another. */
  startBy: number;
}

export interface Fault {
  reason: Reason;
  message: string;
}

export interface Discovery extends Fleet {
  paused: boolean;
}

export interface Reading {
  samples: Sample[];
  notes?: Notes;
  discovery?: Discovery;
}

/** A reading travels as JSON, so that the server can see that it is the same as the last without parsing it. */
export type Outcome = ({ reading: string } | { fault: Fault } | { unfinished: true }) & {
  seconds: number;
  /** JSON, only if it changed. */
  memo?: string;
  runAgainIn?: number;
};

export type ToChild = { target: Target } | { batch: Batch };
export type FromChild = { sqlite: string } | { cannotStart: string } | { id: number; outcome: Outcome; last: boolean };

export function taskKey({ collector, profile }: Task): string {
  return profile ? `${collector}/${profile.name}` : collector;
}
