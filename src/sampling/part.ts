import type { Collector, Fault, Sample, Target } from '../collectors/collector.js';
import type { Memos } from '../system/memo.js';
import type { Reason } from '../system/failure.js';
import { MINUTE } from '../system/time.js';
import type { Clock } from './clock.js';
import { STALL_MS, type Pool } from './pool.js';
import type { Outcome, Reading, Subject } from './protocol.js';
import type { Origin } from './snapshot.js';

/** What the whole sampler has in common. */
export interface SamplerContext {
  clock: Clock;
  pool: Pool;
  /** The time between samples. 0 samples on each scrape. */
  intervalSeconds: number;
  timeoutSeconds: number;
  /** A command that exits waits for all of its sample, so one child can do nearly all the work. */
  isOneShot?: boolean;
  /** The number of the latest sample that has begun. */
  round: number;
}

/** One collector on one profile, root or host. */
export interface Source {
  collector: Collector;
  origin: Origin;
  target: Target;
  subject: () => Subject;
  parts: Part[];
  /** Runs the collector's `whatChanged`. */
  changeCheck?: Part;
  memos: Memos;
  /** The child that has the same memos. */
  memosAt?: number;
  /** Why the place cannot be reached. */
  blockedBy?: Fault;
}

export function newSource(
  context: SamplerContext,
  fields: Omit<Source, 'parts' | 'memos'>,
  partNames: string[],
): Source {
  const source: Source = { ...fields, parts: [], memos: {} };
  source.parts = partNames.map((name) => new Part(context, source, name, source.collector.intervalSeconds === 0));
  return source;
}

/** How often a collector is expected to run. */
export function periodOf(collector: Collector, context: Pick<SamplerContext, 'intervalSeconds'>): number {
  return Math.max(collector.intervalSeconds, context.intervalSeconds);
}

const isOneOf = (fault: Fault | undefined, ...reasons: Reason[]): boolean => !!fault && reasons.includes(fault.reason);
/** Such a fault says nothing against the last good figures, which stay. */
const isPassing = (fault: Fault | undefined): boolean => isOneOf(fault, 'busy', 'paused');
/** Such a fault has ended a child. */
const isFatal = (fault: Fault | undefined): boolean => isOneOf(fault, 'timeout', 'crashed');

/** Run early because of a change, slow work waits this many times as long as it last took. */
const EARLY_RUN_FACTOR = 20;

/** One part of a collector on one place, over time: when it is due, and what its last run gave. */
export class Part {
  /** The last good one. */
  reading: Reading | undefined;
  fault: Fault | undefined;
  seconds = 0;
  succeededAt: number | undefined;
  /** When its last run began, or when the figures that it gave were read. */
  begunAt = 0;
  /** Its last run began after the sample of this number, and so is fresh enough for that. */
  round = -1;
  /** The task that it is in, and when that was queued. */
  running: Promise<void> | undefined;
  queuedAt = 0;
  /** A run that takes several turns: the round in which it began, and the time that it has had. */
  run: { round: number; at: number; seconds: number; ownMs: number } | undefined;
  /** It gets a task to itself, so that it holds up no other part, and a timeout or a crash is known to be its own. */
  runsAlone: boolean;
  /** What its reading was taken from has changed, and its next run has not ended yet. */
  isOutdated = false;
  askedInterval: number | undefined;
  private lastSamples: Sample[] = [];
  private endedInRound = -1;
  private dueAt = 0;
  private fatalStreak = 0;
  private hasBeenSlow = false;

  constructor(
    private readonly context: SamplerContext,
    readonly source: Source,
    readonly name: string,
    readonly isFast: boolean,
  ) {
    // A first count of a store may take long.
    this.runsAlone = !isFast || (source.collector.intervalSeconds === 0 && source.collector.readsStore === true);
  }

  get isDue(): boolean {
    return !this.running && this.context.clock.monotonicMs() >= this.dueAt;
  }

  /** It timed out last time, so no sample waits for it. */
  get isSuspect(): boolean {
    return this.fault?.reason === 'timeout';
  }

  /** Takes in what its source's `changeCheck` has found. One that began before our last run ended is out of date. */
  noteChange({ reading, round }: Part): void {
    if (!reading?.value || this.running || round <= this.endedInRound) return;
    if (reading.value === 'replaced') this.reading = undefined;
    this.isOutdated = true;
    if (!isPassing(this.fault) && !isFatal(this.fault))
      this.dueAt = Math.min(this.dueAt, this.context.clock.monotonicMs() + 1000 * EARLY_RUN_FACTOR * this.seconds);
  }

  /** Other work has met what contradicts its reading, so it runs again at once, and from nothing. */
  withdraw(): void {
    this.reading = this.fault = this.source.memosAt = undefined;
    this.source.memos = {};
    this.dueAt = 0;
  }

  endRun({ reading, fault, runAgainIn, readAt }: Outcome): void {
    const { clock, round } = this.context;
    const now = clock.nowSeconds();
    this.fault = fault;
    this.seconds = this.run?.seconds ?? 0;
    this.begunAt = readAt ?? this.run?.at ?? now;
    // Samples that have waited for it must not wait for it to fail again.
    this.round = isFatal(fault) ? round : (this.run?.round ?? round);
    this.endedInRound = round;
    this.hasBeenSlow ||= (this.run?.ownMs ?? 0) > STALL_MS;
    this.runsAlone = !this.isFast || this.hasBeenSlow || isFatal(fault);
    this.fatalStreak = isFatal(fault) ? this.fatalStreak + 1 : 0;
    this.askedInterval = runAgainIn;
    this.isOutdated = false;
    this.run = undefined;
    if (reading?.json) this.lastSamples = JSON.parse(reading.json) as Sample[];
    if (reading) this.succeededAt = readAt ?? now;
    if (!isPassing(fault))
      this.reading = reading && { samples: this.lastSamples, notes: reading.notes, value: reading.value };
    this.dueAt = clock.monotonicMs() + 1000 * (runAgainIn ?? this.secondsToNextRun() - (now - (readAt ?? now)));
  }

  private secondsToNextRun(): number {
    const { fault, fatalStreak } = this;
    const interval = this.isFast ? 0 : periodOf(this.source.collector, this.context);
    if (!fault) return interval;
    // Killing the same work again and again costs a whole deadline each time.
    if (fatalStreak > 1) return Math.max(interval, Math.min(MINUTE, 2 ** (fatalStreak - 2)));
    if (isPassing(fault) || fault.reason === 'crashed') return Math.min(interval, this.reading ? MINUTE : 10);
    return Math.min(interval, 5 * MINUTE);
  }
}
