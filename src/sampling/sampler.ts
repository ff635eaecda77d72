import type { Logger } from 'pino';
import type { Collector, Target } from '../collectors/collector.js';
import type { Profile } from '../hermes/profiles.js';
import { monotonicMs, nowSeconds, waitAtMost } from '../system/time.js';
import { VERSION } from '../version.js';
import type { Request } from './child.js';
import { Job } from './job.js';
import { Pool } from './pool.js';
import { DISCOVERY, taskKey, type Discovery, type Fault } from './protocol.js';
import type { Snapshot } from './snapshot.js';

/** A collector that reads whole stores gets this many deadlines. */
const HEAVY_TIMEOUT_FACTOR = 20;
/** With the profiles known from last time, a hung folder need not hold up the rest for longer. */
const DISCOVERY_WAIT_MS = 1000;
const STOP_WAIT_MS = 2000;
/** Discovery is run, timed and reported like a collector. */
const DISCOVERY_COLLECTOR = { name: DISCOVERY, intervalSeconds: 0 };

export interface SamplerOptions {
  target: Target;
  collectors: Collector[];
  intervalSeconds: number;
  timeoutSeconds: number;
  log: Logger;
}

/** Discovers the profiles, runs collectors on them, and gives snapshots of what they found. */
export class Sampler {
  private readonly pools: Record<'fast' | 'background' | 'heavy' | 'quarantine', Pool>;
  private readonly discoveryJob: Job;
  private jobs = new Map<string, Job>();
  private discovery: Discovery | undefined;
  private rounds = 0;

  constructor(private readonly options: SamplerOptions) {
    const { target } = options;
    const visiting = { resident: false, evicts: false, lowPriority: true };
    this.pools = {
      fast: new Pool(target, { size: 2, limit: 8, resident: true, evicts: true, lowPriority: false }),
      // It has work every minute, and starting a child costs ten times what that work does.
      background: new Pool(target, { ...visiting, size: 1, limit: 3, resident: true }),
      heavy: new Pool(target, { ...visiting, size: 1, limit: 1 }),
      quarantine: new Pool(target, { ...visiting, size: 1, limit: 4 }),
    };
    this.discoveryJob = this.newJob(DISCOVERY_COLLECTOR, undefined);
  }

  get collectors(): Collector[] {
    return this.options.collectors;
  }

  get progress(): { done: number; total: number } {
    return {
      done: [...this.jobs.values()].filter((job) => job.lastReading ?? job.lastFault).length,
      total: this.jobs.size,
    };
  }

  /** Starts the first children and looks for profiles. A fault is returned and not logged, as the caller may end on it. */
  async start(): Promise<Fault | undefined> {
    this.discoveryJob.isQuiet = true;
    await this.discover();
    this.discoveryJob.isQuiet = false;
    return this.discoveryJob.lastFault;
  }

  /** Runs what is due of these collectors, and waits for it or for the time limit. Work that is late goes on. */
  async sample(collectors: Collector[], limitMs = Infinity): Promise<void> {
    const deadline = monotonicMs() + limitMs;
    await waitAtMost(this.discover(), this.discovery ? Math.min(DISCOVERY_WAIT_MS, limitMs / 2) : limitMs);
    const round = this.newRound();
    const awaited = this.jobsOf(collectors).flatMap((job) => {
      const done = job.run(round);
      return job.isQuarantined ? [] : done;
    });
    await waitAtMost(Promise.all(awaited), deadline - monotonicMs());
  }

  hasWorkDue(collectors: Collector[]): boolean {
    return this.jobsOf(collectors).some((job) => job.isDue);
  }

  snapshot(collectors = this.collectors): Snapshot {
    const takenAt = nowSeconds();
    const jobs = [this.discoveryJob, ...this.jobsOf(collectors)];
    return {
      takenAt,
      build: { version: VERSION, node: process.versions.node, sqlite: this.pools.fast.sqliteVersion ?? 'unknown' },
      discovery: this.discovery,
      intervals: [DISCOVERY_COLLECTOR, ...collectors].map((collector) => [collector.name, this.period(collector)]),
      results: jobs.flatMap((job) => job.result(takenAt) ?? []),
    };
  }

  /** A child stuck in the kernel cannot die until its mount comes back, and is not waited for. */
  async stop(): Promise<void> {
    for (const job of [this.discoveryJob, ...this.jobs.values()]) job.isQuiet = true;
    await waitAtMost(Promise.all(Object.values(this.pools).map((pool) => pool.close())), STOP_WAIT_MS);
  }

  private newRound(): Request['round'] {
    return { round: ++this.rounds, profiles: this.discovery?.profiles ?? [] };
  }

  private async discover(): Promise<void> {
    await this.discoveryJob.run({ round: 0, profiles: [] });
    const found = this.discoveryJob.lastReading?.discovery;
    // A child's death says nothing of the home, so the profiles stay.
    const reason = this.discoveryJob.lastFault?.reason;
    if (found === this.discovery || reason === 'timeout' || reason === 'crashed') return;

    const { log, target } = this.options;
    if (found && found.paused !== (this.discovery?.paused ?? false)) {
      log.info({ file: target.pauseFile }, found.paused ? 'Paused: no store is opened' : 'No longer paused');
      // These two may be deep in one long query, where they cannot look for the file themselves.
      for (const pool of found.paused ? [this.pools.heavy, this.pools.quarantine] : []) {
        pool.interrupt({ reason: 'paused', message: `${target.pauseFile} exists` });
      }
    }
    this.discovery = found;
    this.matchJobsTo(found);
  }

  private matchJobsTo(discovery: Discovery | undefined): void {
    const jobs = new Map<string, Job>();
    for (const collector of discovery ? this.collectors : []) {
      const profiles = [
        ...(collector.collect ? (discovery?.profiles ?? []) : []),
        ...(collector.collectHost ? [undefined] : []),
      ];
      for (const profile of profiles) {
        const key = taskKey({ collector: collector.name, profile });
        jobs.set(key, this.jobs.get(key) ?? this.newJob(collector, profile));
      }
    }
    this.jobs = jobs;
  }

  private jobsOf(collectors: Collector[]): Job[] {
    const names = new Set(collectors.map(({ name }) => name));
    return [...this.jobs.values()].filter(({ spec }) => names.has(spec.collector));
  }

  private period({ intervalSeconds }: Pick<Collector, 'intervalSeconds'>): number {
    return Math.max(intervalSeconds, this.options.intervalSeconds);
  }

  private newJob(
    collector: Pick<Collector, 'name' | 'intervalSeconds' | 'heavy' | 'uses'>,
    profile: Profile | undefined,
  ): Job {
    const { name, heavy, uses } = collector;
    const isSlow = collector.intervalSeconds > 0;
    const pool = heavy ? this.pools.heavy : isSlow ? this.pools.background : this.pools.fast;
    return new Job({
      collector: name,
      profile,
      intervalSeconds: isSlow ? this.period(collector) : 0,
      periodSeconds: this.period(collector),
      timeoutMs: this.options.timeoutSeconds * 1000 * (heavy ? HEAVY_TIMEOUT_FACTOR : 1),
      pool,
      quarantine: this.pools.quarantine,
      input: () => (uses === undefined ? undefined : this.jobs.get(uses)?.memo),
      log: this.options.log,
    });
  }
}
