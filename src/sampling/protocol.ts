import type { Fault, Notes, Sample, Target } from '../collectors/collector.js';
import type { Memos, SavedMemo } from '../system/memo.js';
import type { Profile } from '../hermes/profiles.js';

/** What the server and its sampling children say to each other. */

/** With a profile, the work is on that one. With a list of them it is on their root, and with neither on the host. */
export interface Subject {
  profile?: Profile;
  profiles?: Profile[];
}

/** Run one part of one collector. */
export interface Step extends Subject {
  collector: string;
  part: string;
  /** Left out where this child has them from its last task. */
  memos?: Memos;
}

export interface Task {
  target: Target;
  /** The number of the latest sample that has begun. */
  round: number;
  steps: Step[];
}

export interface Reading {
  samples: Sample[];
  notes?: Notes;
  /** What the part returned. */
  value?: unknown;
}

/** With no reading and no fault, the part has more to do. */
export interface Outcome {
  /** Its samples are JSON, which is cheaper to send, and are left out if this child gave the same ones last time. */
  reading?: Omit<Reading, 'samples'> & { json?: string };
  fault?: Fault;
  seconds: number;
  /** What has changed in its memos. */
  memos?: Record<string, Partial<SavedMemo>>;
  runAgainIn?: number;
  /** Where the reading is older than this run. */
  readAt?: number;
}

/** A child answers a task with the outcomes of its first steps: as many as it ran in one turn. */
export type FromChild = { sqlite: string } | { cannotStart: string } | Outcome[];
