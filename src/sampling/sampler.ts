import { hostname } from 'node:os';
import type { Collector, Fault, Target } from '../collectors/collector.js';
import { discovery, type RootFound } from '../collectors/discovery.js';
import { VERSION } from '../version.js';
import { waitAtMost, type Clock } from './clock.js';
import { Fleet } from './fleet.js';
import { Job, periodOf, type Setup } from './job.js';
import { Pool, type StartChild } from './pool.js';
import { resultOf, type Source } from './results.js';
import { DISCOVERY_WAIT_MS, jobsOf, RootSampler, startAll } from './root-sampler.js';
import type { KeptBy, RootState, Snapshot } from './snapshot.js';

export interface SamplerOptions {
  targets: Target[];
  collectors: Collector[];
  intervalSeconds: number;
  timeoutSeconds: number;
  clock: Clock;
  startChild: StartChild;
  recall?: Setup['recall'];
  isOneShot?: boolean;
  keepsPace?: boolean;
  onSnapshot?: (snapshot: Snapshot) => void;
}

/** Samples the roots and the host, and gives snapshots of what was found. Time and processes come from its options. */
export class Sampler {
  readonly collectors: Collector[];
  private readonly setup: Setup;
  private readonly roots: RootSampler[];
  private readonly host = new Map<Collector, Source>();
  private rounds = 0;

  constructor(private readonly options: SamplerOptions) {
    const { targets, collectors, clock, startChild, intervalSeconds, timeoutSeconds, recall, isOneShot, keepsPace } =
      options;
    const setup = {
      clock,
      pool: new Pool(clock, startChild),
      intervalSeconds,
      timeoutSeconds,
      recall,
      isOneShot,
      keepsPace,
    };
    this.collectors = collectors;
    this.setup = setup;
    this.roots = targets.map((target) => new RootSampler(setup, new Fleet(setup, target, collectors)));
    for (const collector of collectors.filter(({ collectHost }) => collectHost)) {
      const jobs = targets.slice(0, 1).map((target) => new Job(setup, collector, target, () => ({ scope: 'host' })));
      this.host.set(collector, { place: { collector: collector.name }, jobs });
    }
  }

  get progress(): { done: number; total: number } {
    const jobs = this.jobs(this.collectors);
    return { done: jobs.filter((job) => job.reading ?? job.fault).length, total: jobs.length };
  }

  /** Lists the roots. One that hangs is left behind, if another has answered. */
  async start(): Promise<{ path: string; identity?: string; fault?: Fault }[]> {
    const listed = startAll(
      this.roots.map(({ fleet }) => fleet.listing),
      0,
    );
    await Promise.race(listed);
    await waitAtMost(this.setup.clock, DISCOVERY_WAIT_MS, Promise.all(listed));
    for (const { fleet } of this.roots) fleet.update();
    return this.roots.map(({ fleet: { target, listing } }) => ({
      path: target.root,
      identity: (listing.reading?.fact as RootFound | undefined)?.identity,
      fault: listing.fault,
    }));
  }

  /** Runs what is due of these collectors, and waits for it or for the time limit. Work that is late goes on. */
  async sample(collectors = this.collectors, limitMs = Infinity): Promise<void> {
    const round = ++this.rounds;
    const hostJobs = jobsOf(this.host, collectors);
    // The host has no check of its own, so nothing there rests on watches.
    for (const job of hostJobs) if (job.isFast) job.invalidate();
    const work = [...this.roots.map((root) => root.sample(collectors, round)), ...startAll(hostJobs, round)];
    await waitAtMost(this.setup.clock, limitMs, Promise.all(work));
  }

  hasWorkDue(collectors: Collector[]): boolean {
    const isUnknown = ({ fleet }: RootSampler): boolean => !fleet.blockedBy && fleet.state.profiles.length === 0;
    return this.roots.some(isUnknown) || this.jobs(collectors).some((job) => job.isDue);
  }

  snapshot(collectors = this.collectors): Snapshot {
    const { setup } = this;
    const sources = [
      ...this.roots.flatMap((root) => root.sources(collectors)),
      ...collectors.flatMap((collector) => this.host.get(collector) ?? []),
    ];
    const snapshot: Snapshot = {
      takenAt: setup.clock.nowSeconds(),
      hostname: hostname(),
      build: { version: VERSION, node: process.versions.node, sqlite: setup.pool.sqliteVersion ?? 'unknown' },
      intervals: [discovery, ...collectors].map((collector) => [collector.name, periodOf(collector, setup)]),
      roots: this.roots.map(({ fleet }) => fleet.state),
      results: [],
      pending: [],
    };
    for (const source of sources) {
      const result = resultOf(source, setup, snapshot.takenAt);
      if (result) snapshot.results.push(result);
      else snapshot.pending.push(source.place);
    }
    this.options.onSnapshot?.(snapshot);
    return snapshot;
  }

  /** What a later process need not read again, for each root that was listed. */
  readings(): [RootState, KeptBy][] {
    return this.roots.flatMap(({ fleet }) => {
      const kept = fleet.packReadings();
      return kept ? [[fleet.state, kept]] : [];
    });
  }

  stop(): Promise<void> {
    return this.setup.pool.close();
  }

  private jobs(collectors: Collector[]): Job[] {
    return [...this.roots.flatMap((root) => root.jobs(collectors)), ...jobsOf(this.host, collectors)];
  }
}
