import type { Collector } from '../collectors/collector.js';
import { systemClock, waitAtMost } from './clock.js';
import type { Sampler } from './sampler.js';
import type { Snapshot } from './snapshot.js';

/** Each scrape looks for slow work too, so with a usual scraper the server never wakes for it. */
const SLOW_CHECK_MS = { unscraped: 10_000, afterScrape: 20_000 };
const FIRST_SAMPLE_MS = 3000;
const FIRST_SCRAPE_MS = 500;

const isFast = ({ intervalSeconds }: Collector): boolean => intervalSeconds === 0;
const isSlow = (collector: Collector): boolean => !isFast(collector);

/** Decides when a server samples: on each scrape or on an interval, with slow collectors always in the background. */
export class Schedule {
  isReady: boolean;
  private isStopped = false;
  /** Set for as long as slow work is allowed. */
  private slowTimer: NodeJS.Timeout | undefined;
  private readonly timers: NodeJS.Timeout[] = [];

  constructor(
    private readonly sampler: Sampler,
    private readonly intervalSeconds: number,
  ) {
    this.isReady = intervalSeconds === 0;
    const first = this.sampleInBackground();
    if (intervalSeconds > 0)
      this.timers.push(setInterval(() => void this.sampleInBackground(), intervalSeconds * 1000));
    // Slow work would take the cores from the first sample, and from the scrape that waits for it.
    void waitAtMost(systemClock, FIRST_SAMPLE_MS, first).then(() => {
      if (!this.isStopped) this.timers.push(setTimeout(() => void this.startSlowWork(), FIRST_SCRAPE_MS));
    });
  }

  get collectors(): Collector[] {
    return this.sampler.collectors;
  }

  /** Answers within the limit, with whatever is ready by then. */
  async scrape(collectors: Collector[], limitMs: number): Promise<Snapshot> {
    if (this.intervalSeconds === 0) await this.sampler.sample(collectors.filter(isFast), limitMs);
    setImmediate(() => {
      if (this.slowTimer) void this.startSlowWork(SLOW_CHECK_MS.afterScrape);
    });
    return this.snapshot(collectors);
  }

  snapshot(collectors: Collector[]): Snapshot {
    return this.sampler.snapshot(collectors);
  }

  stop(): void {
    for (const timer of [...this.timers, this.slowTimer]) clearInterval(timer);
    this.isStopped = true;
    this.slowTimer = undefined;
  }

  private async sampleInBackground(): Promise<void> {
    await this.sampler.sample(this.collectors.filter(isFast));
    this.isReady = true;
    // A snapshot is what logs new faults, and there may be no scraper.
    this.sampler.snapshot();
  }

  private async startSlowWork(againInMs = SLOW_CHECK_MS.unscraped): Promise<void> {
    clearTimeout(this.slowTimer);
    this.slowTimer = setTimeout(() => void this.startSlowWork(), againInMs);
    const slow = this.collectors.filter(isSlow);
    if (!this.sampler.hasWorkDue(slow)) return;
    await this.sampler.sample(slow);
    this.sampler.snapshot(slow);
  }
}
