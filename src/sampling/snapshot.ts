import type { Notes, Sample } from '../collectors/collector.js';
import type { Discovery, Fault } from './protocol.js';

/** What one collector has to say of one profile, or of the host. */
export interface Result {
  collector: string;
  profile: string | undefined;
  /** Empty when it has failed. */
  samples: Sample[];
  notes: Notes;
  /** Set when it has failed. */
  fault: Fault | undefined;
  /** Set while the samples are the last good ones, and says why there are no newer. */
  heldBecause: Fault | undefined;
  seconds: number;
  succeededAt: number | undefined;
}

/** Everything known at one moment. Every output is rendered from this, and from nothing else. */
export interface Snapshot {
  takenAt: number;
  build: { version: string; node: string; sqlite: string };
  discovery: Discovery | undefined;
  intervals: [collector: string, seconds: number][];
  results: Result[];
}
