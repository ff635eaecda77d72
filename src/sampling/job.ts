import type { Logger } from 'pino';
import type { Profile } from '../hermes/profiles.js';
import type { Reason } from '../system/failure.js';
import { MINUTE, monotonicMs, nowSeconds } from '../system/time.js';
import type { Request } from './child.js';
import type { Pool } from './pool.js';
import type { Fault, Outcome, Reading } from './protocol.js';
import type { Result } from './snapshot.js';

/** Last good values outlive a missed sample by this, and by two of the collector's intervals. */
export const HOLD_SECONDS = 10 * MINUTE;
/** The longest wait after a collector has been kept from a store, and the longest back-off. */
const RETRY_SECONDS = MINUTE;
/** A slow collector that failed for any other reason tries again within this time. */
const RETRY_FAILURE_SECONDS = 5 * MINUTE;

const PASSING: Reason[] = ['busy', 'paused'];
const FATAL: Reason[] = ['timeout', 'crashed'];
const STILL_READING: Fault = { reason: 'busy', message: 'the sample is still under way' };

export interface JobSpec {
  collector: string;
  profile: Profile | undefined;
  /** The collector's own, so 0 for one that runs with every sample. */
  intervalSeconds: number;
  /** How often it is expected to run, with the sample interval taken into account. */
  periodSeconds: number;
  timeoutMs: number;
  pool: Pool;
  /** Where it runs after a timeout, so that it cannot hold up the rest again. */
  quarantine: Pool;
  input: () => string | undefined;
  log: Logger;
}

/** One collector on one profile, over time: the runner that does timing, failure and freshness for all of them. */
export class Job {
  memo: string | undefined;
  isQuiet = false;
  private memoHolder = 0;
  private good: { json: string; reading: Reading } | undefined;
  private fault: Fault | undefined;
  private seconds = 0;
  private succeededAt: number | undefined;
  private fatalStreak = 0;
  private dueAt = 0;
  private flight: Promise<void> | undefined;
  private loggedReason: Reason | undefined;

  constructor(readonly spec: JobSpec) {}

  get isDue(): boolean {
    return !this.flight && monotonicMs() >= this.dueAt;
  }

  get lastReading(): Reading | undefined {
    return this.good?.reading;
  }

  get lastFault(): Fault | undefined {
    return this.fault;
  }

  get isQuarantined(): boolean {
    return this.fault?.reason === 'timeout';
  }

  /** Starts a sample if one is due, or joins the one in flight. */
  run(round: Request['round']): Promise<void> {
    if (this.isDue) this.flight = new Promise((resolve) => this.submit(round, 0, resolve));
    return this.flight ?? Promise.resolve();
  }

  /** Undefined before the first outcome. */
  result(now: number): Result | undefined {
    const { good, seconds, succeededAt } = this;
    if (!good && !this.fault) return undefined;
    const { collector, profile, periodSeconds } = this.spec;

    const isLate = this.flight !== undefined && periodSeconds === 0;
    const heldBecause = this.fault ?? (isLate ? STILL_READING : undefined);
    const isOld = succeededAt !== undefined && now - succeededAt > HOLD_SECONDS + 2 * periodSeconds;
    const isExpired = isOld && (heldBecause ?? this.flight);
    const reading = isExpired ? undefined : good?.reading;
    return {
      collector,
      profile: profile?.name,
      samples: reading?.samples ?? [],
      notes: reading?.notes ?? {},
      fault: reading ? undefined : (heldBecause ?? STILL_READING),
      heldBecause: reading && heldBecause,
      seconds,
      succeededAt,
    };
  }

  private submit(round: Request['round'], secondsSoFar: number, done: () => void): void {
    const { collector, profile, timeoutMs, pool, quarantine, input } = this.spec;
    (this.isQuarantined ? quarantine : pool).submit({
      round,
      collector,
      timeoutMs,
      expectedMs: this.seconds * 1000,
      task: (childId) => ({
        collector,
        profile,
        input: input(),
        memo: childId === this.memoHolder ? undefined : this.memo,
      }),
      settle: (outcome, childId) => {
        this.memo = outcome.memo ?? this.memo;
        this.memoHolder = childId;
        if ('unfinished' in outcome) return this.submit(round, secondsSoFar + outcome.seconds, done);
        this.seconds = secondsSoFar + outcome.seconds;
        this.flight = undefined;
        this.record(outcome);
        done();
      },
    });
  }

  private record(outcome: Outcome): void {
    this.fault = 'fault' in outcome ? outcome.fault : undefined;
    if ('reading' in outcome) {
      this.succeededAt = nowSeconds();
      const json = outcome.reading;
      const reading = json === this.good?.json ? this.good.reading : (JSON.parse(json) as Reading);
      this.good = { json, reading };
    } else if (!this.faultIsOneOf(PASSING)) {
      this.good = undefined;
    }
    this.fatalStreak = this.faultIsOneOf(FATAL) ? this.fatalStreak + 1 : 0;
    this.dueAt = monotonicMs() + 1000 * (outcome.runAgainIn ?? this.secondsToNextRun());
    if (!this.isQuiet) this.logChange();
  }

  private faultIsOneOf(reasons: Reason[]): boolean {
    return this.fault !== undefined && reasons.includes(this.fault.reason);
  }

  private secondsToNextRun(): number {
    const { intervalSeconds } = this.spec;
    if (!this.fault) return intervalSeconds;
    // Killing the same work again and again costs a whole deadline each time.
    if (this.fatalStreak > 1) return Math.max(intervalSeconds, Math.min(RETRY_SECONDS, 2 ** (this.fatalStreak - 2)));
    if (this.faultIsOneOf(PASSING)) return Math.min(intervalSeconds, this.good ? RETRY_SECONDS : RETRY_SECONDS / 6);
    return Math.min(intervalSeconds, RETRY_FAILURE_SECONDS);
  }

  /** A lasting fault is logged when it starts and when it ends. A pause is logged once for all, by the sampler. */
  private logChange(): void {
    const { collector, profile, log } = this.spec;
    const fault = this.result(nowSeconds())?.fault;
    if (fault?.reason === this.loggedReason || fault?.reason === 'paused') return;
    const where = { collector, profile: profile?.name };
    if (fault) log.warn({ ...where, reason: fault.reason, detail: fault.message }, 'Collector is failing');
    else log.info(where, 'Collector has recovered');
    this.loggedReason = fault?.reason;
  }
}
