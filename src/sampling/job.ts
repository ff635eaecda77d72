import { isDeepStrictEqual } from 'node:util';
import type { Collector, Fault, Target } from '../collectors/collector.js';
import { lookout } from '../collectors/pause.js';
import type { Reason } from '../system/failure.js';
import { MINUTE } from '../system/time.js';
import type { Basis } from '../system/watch.js';
import type { Clock } from './clock.js';
import type { Pool } from './pool.js';
import type { Outcome, Reading, Subject } from './protocol.js';
import type { Kept, KeptBy, RootState } from './snapshot.js';

/** What each kind of fault means for a job's figures and its next run. */

const isOneOf =
  (...reasons: Reason[]) =>
  (fault: Fault | undefined): boolean =>
    fault !== undefined && reasons.includes(fault.reason);

/** Says nothing against the last good figures, which stay. */
const isPassing = isOneOf('busy', 'paused');
/** Cost a child its life. */
const isFatal = isOneOf('timeout', 'crashed');
const isInFiles = isOneOf('paused', 'empty', 'not_sqlite', 'corrupt', 'invalid', 'too_large');

/** Whether the same files would give the same outcome again. */
function restsOnFiles(fault: Fault | undefined): boolean {
  return !fault || isInFiles(fault);
}

function secondsToNextRun(last: {
  fault: Fault | undefined;
  interval: number;
  fatalStreak: number;
  hasFigures: boolean;
}): number {
  const { fault, interval, fatalStreak, hasFigures } = last;
  if (!fault) return interval;
  // Killing the same work again and again costs a whole deadline each time.
  if (fatalStreak > 1) return Math.max(interval, Math.min(MINUTE, 2 ** (fatalStreak - 2)));
  if (isPassing(fault) || fault.reason === 'crashed') return Math.min(interval, hasFigures ? MINUTE : 10);
  return Math.min(interval, 5 * MINUTE);
}

/** A collector that reads whole stores gets this many deadlines. */
const HEAVY_TIMEOUT_FACTOR = 20;
/** Run early because of a change, background work waits this many times as long as it last took. */
const EARLY_RUN_FACTOR = 20;

/** How often someone asks, on behalf of a long read, whether it must end. */
const LOOKOUT_MS = 100;
const LOOKOUT_TIMEOUT_MS = 2000;

/** What all jobs have in common. */
export interface Setup {
  clock: Clock;
  pool: Pool;
  /** Of samples. 0 samples on each scrape. */
  intervalSeconds: number;
  timeoutSeconds: number;
  /** Nobody waits for a part of its sample, so one child can do nearly all the work. */
  isOneShot?: boolean;
  /** It may be run each minute, and so does slow work no more often than a server would. */
  keepsPace?: boolean;
  /** What the history has of a root's collectors. */
  recall?: (root: RootState) => KeptBy[];
}

/** How often a collector is expected to run. */
export function periodOf(collector: Collector, setup: Pick<Setup, 'intervalSeconds'>): number {
  return Math.max(collector.intervalSeconds, setup.intervalSeconds);
}

/** What a later process can go on from: a reading with what it rests on, and the collector's memo. */
export interface Handover {
  resting?: { reading: Reading; basis: Basis; readAt: number };
  memo?: Uint8Array;
}

/** Work with a shorter interval is too little for a child of its own, or for the history to keep. */
const SLOW_SECONDS = 15 * MINUTE;

let lastId = 0;

/** One collector, or one part of it, on one subject over time: when it is due, and what its last run gave. */
export class Job {
  readonly id = ++lastId;
  /** The last good one. It is the same object for as long as its content is the same. */
  reading: Reading | undefined;
  fault: Fault | undefined;
  seconds = 0;
  succeededAt: number | undefined;
  /** What the last outcome rests on, and the children that know it. Undefined once that has changed. */
  basis: (NonNullable<Outcome['basis']> & { sentTo: Set<number> }) | undefined;
  running: Promise<void> | undefined;
  /** When its last run began, or when the figures that it gave were read. */
  begunAt = 0;
  kept: Kept | undefined;
  private memo: Uint8Array | undefined;
  /** An earlier process's reading, until what it rests on has been looked at. */
  private offered: Reading | undefined;
  private dueAt = 0;
  private askedInterval: number | undefined;
  private lastRound: number | undefined;
  private fatalStreak = 0;

  constructor(
    private readonly setup: Setup,
    readonly collector: Collector,
    private readonly target: Target,
    private readonly subject: () => Subject,
  ) {}

  get isFast(): boolean {
    return this.collector.intervalSeconds === 0;
  }

  get isDue(): boolean {
    return (
      !this.running && !(this.isFast && this.basis && !this.offered) && this.setup.clock.monotonicMs() >= this.dueAt
    );
  }

  /** What its reading was taken from has changed, and its next run has not ended yet. */
  get isOutdated(): boolean {
    return !this.isFast && !this.basis && this.reading !== undefined;
  }

  /** It timed out last time, so no sample waits for it. */
  get isSuspect(): boolean {
    return this.fault?.reason === 'timeout';
  }

  /** Starts a run if one is due, and this round has had none. Gives the run to wait for, if any. */
  start(round: number): Promise<void> | undefined {
    if (this.isDue && round !== this.lastRound) this.running = this.run(round);
    return this.isSuspect ? undefined : this.running;
  }

  get handover(): Handover {
    return { resting: this.resting, memo: this.collector.hasLastingMemo && this.memo };
  }

  private get resting(): Handover['resting'] {
    const { reading, basis, fault, collector, succeededAt: readAt = 0, dueAt } = this;
    const { clock } = this.setup;
    if (!reading || !basis || fault || collector.heavy || (!this.isFast && collector.intervalSeconds < SLOW_SECONDS))
      return undefined;
    const until = this.isFast ? basis.until : clock.nowSeconds() + (dueAt - clock.monotonicMs()) / 1000;
    return { reading, basis: { watches: basis.watches, until }, readAt };
  }

  offer({ resting, memo }: Handover): void {
    const { clock, keepsPace } = this.setup;
    // A report counts a changed store whole, as it may be run to verify a repair.
    if (keepsPace) this.memo = memo;
    if (!resting) return;
    const { reading, basis, readAt } = resting;
    if (this.isFast) this.offered = reading;
    else if (!keepsPace || basis.until <= clock.nowSeconds()) return;
    else
      [this.reading, this.succeededAt, this.dueAt] = [
        reading,
        readAt,
        clock.monotonicMs() + 1000 * (basis.until - clock.nowSeconds()),
      ];
    this.basis = { ...basis, sentTo: new Set() };
  }

  /** What it rests on was the same at this time. */
  confirm(time: number): void {
    if (!this.isFast || this.fault) return;
    [this.succeededAt, this.reading, this.offered] = [time, this.offered ?? this.reading, undefined];
    if (this.kept) this.kept = { json: this.kept.json, at: time };
  }

  /** What it rests on has changed. */
  invalidate(): void {
    if (!this.isFast && this.basis) {
      this.dueAt = Math.min(this.dueAt, this.setup.clock.monotonicMs() + 1000 * EARLY_RUN_FACTOR * this.seconds);
      if (this.basis.drop) this.reading = undefined;
    }
    this.basis = undefined;
  }

  /** Other work has met what contradicts its reading, so it runs again at once, and from nothing. */
  withdraw(): void {
    this.reading = this.fault = this.kept = this.basis = undefined;
    this.dueAt = 0;
  }

  /** A child that is deep in one query can look at nothing else, so another looks, until the returned function is called. */
  private postLookout(stopper: AbortController, round: number): () => void {
    const { clock, pool } = this.setup;
    const task = { collector: lookout.name, target: this.target, subject: this.subject(), round };
    let isOver = false;
    const look = async (): Promise<void> => {
      const { fault } = await pool.run({ lane: 'lookout', timeoutMs: LOOKOUT_TIMEOUT_MS, task: () => task });
      if (fault?.reason === 'paused') stopper.abort(fault);
      else if (!isOver && fault?.reason !== 'timeout') cancel = clock.after(LOOKOUT_MS, () => void look());
    };
    let cancel = clock.after(LOOKOUT_MS, () => void look());
    return () => {
      isOver = true;
      cancel();
    };
  }

  private async run(round: number): Promise<void> {
    const { collector, target, isSuspect } = this;
    const light =
      (this.askedInterval ?? collector.intervalSeconds) < SLOW_SECONDS || this.setup.isOneShot ? 'fast' : 'background';
    const allowed = this.setup.timeoutSeconds * (collector.heavy ? HEAVY_TIMEOUT_FACTOR : 1);
    this.basis = this.offered = undefined;
    this.lastRound = round;
    this.begunAt = this.setup.clock.nowSeconds();

    let seconds = 0;
    let outcome: Outcome;
    do {
      const stopper = collector.readsStore && new AbortController();
      let recallLookout: (() => void) | undefined;
      outcome = await this.setup.pool.run({
        // The first turn of heavy work that has a verdict in the history only looks whether that will do.
        lane: collector.heavy && (this.memo || !this.kept) ? 'heavy' : light,
        priority: isSuspect ? 'suspect' : undefined,
        timeoutMs: 1000 * (allowed - seconds),
        signal: stopper?.signal,
        task: () => {
          recallLookout = stopper && this.postLookout(stopper, round);
          const { memo, kept, succeededAt: confirmedAt } = this;
          return { collector: collector.name, target, subject: this.subject(), round, memo, kept, confirmedAt };
        },
      });
      recallLookout?.();
      this.memo = outcome.memo ?? this.memo;
      seconds += outcome.seconds;
      if (seconds >= allowed && !outcome.reading && (outcome.fault?.reason ?? 'timeout') === 'timeout')
        outcome.fault = { reason: 'timeout', message: `no result within ${allowed} s` };
    } while (!outcome.reading && !outcome.fault);
    this.record({ ...outcome, seconds });
  }

  private record({ reading, fault, seconds, basis, runAgainIn, kept, readAt }: Outcome): void {
    const { clock } = this.setup;
    this.running = undefined;
    this.fault = fault;
    this.seconds = seconds;
    this.askedInterval = runAgainIn;
    this.begunAt = readAt ?? this.begunAt;
    if (reading) this.succeededAt = readAt ?? clock.nowSeconds();
    if (reading && kept !== undefined) this.kept = { json: kept, at: this.succeededAt ?? 0 };
    if (!isPassing(fault) && !isDeepStrictEqual(reading, this.reading)) this.reading = reading;
    if (basis && basis.until > clock.nowSeconds() && restsOnFiles(fault)) this.basis = { ...basis, sentTo: new Set() };

    this.fatalStreak = isFatal(fault) ? this.fatalStreak + 1 : 0;
    const interval = this.isFast ? 0 : periodOf(this.collector, this.setup);
    const wait = secondsToNextRun({ fault, interval, fatalStreak: this.fatalStreak, hasFigures: !!this.reading });
    this.dueAt = clock.monotonicMs() + 1000 * (runAgainIn ?? wait);
  }
}
