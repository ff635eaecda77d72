import type { Fault, Notes, Sample, Target } from '../collectors/collector.js';
import type { Profile } from '../hermes/profiles.js';
import type { Basis, Watch } from '../system/watch.js';
import type { Kept } from './snapshot.js';

/** What the server and its sampling children say to each other. */

export type Subject =
  { scope: 'profile'; profile: Profile; part: string } | { scope: 'root'; profiles: Profile[] } | { scope: 'host' };

/** Run one collector on one subject. */
export interface CollectTask {
  collector: string;
  target: Target;
  subject: Subject;
  /** Tasks of one sample have the same number. */
  round: number;
  /** Only children look inside it. */
  memo?: Uint8Array;
  kept?: Kept;
  confirmedAt?: number;
}

/** Say which of these jobs' readings no longer hold. A child keeps each job's watches, so they are sent only once. */
export interface CheckTask {
  jobs: number[];
  watches: [job: number, watches: Watch[]][];
}

export type Task = CollectTask | CheckTask;

export interface Reading {
  samples: Sample[];
  notes: Notes;
  fact?: unknown;
}

/** With no reading, fault or list of changed jobs, the task has more to do. */
export interface Outcome {
  reading?: Reading;
  fault?: Fault;
  changed?: number[];
  seconds: number;
  basis?: Basis & { drop?: boolean };
  memo?: Uint8Array;
  runAgainIn?: number;
  kept?: string;
  /** Where the reading is older than this run. */
  readAt?: number;
}

export interface ToChild {
  id: number;
  task: Task;
}

export type FromChild = { sqlite: string } | { cannotStart: string } | { id: number; outcome: Outcome };
