import type { Collector } from '../collectors/collector.js';
import { discovery } from '../collectors/discovery.js';
import { sameItems } from '../system/values.js';
import { waitAtMost } from './clock.js';
import type { Fleet, Folder } from './fleet.js';
import type { Job, Setup } from './job.js';
import type { CheckTask } from './protocol.js';
import { combine, type Source } from './results.js';

/** How long the rest wait for a folder that does not answer. */
export const DISCOVERY_WAIT_MS = 1000;

/** The jobs of these collectors that can be run. */
export function jobsOf(sources: Map<Collector, Source>, collectors: Collector[]): Job[] {
  const jobs: Job[] = [];
  for (const collector of collectors) {
    const source = sources.get(collector);
    if (source && !source.blockedBy) jobs.push(...source.jobs);
  }
  return jobs;
}

export function startAll(jobs: Job[], round: number): Promise<void>[] {
  return jobs.map((job) => job.start(round)).filter((run) => run !== undefined);
}

/** The steps of one root's sample: find what changed, list the root, probe each folder, and run what is due. */
export class RootSampler {
  private readonly discoverySource: Source;
  private lastCheck = Promise.resolve();
  private nextCheck: { done: Promise<void>; collectors: Set<Collector> } | undefined;
  private discovered: unknown[] = [];

  constructor(
    private readonly setup: Setup,
    readonly fleet: Fleet,
  ) {
    this.discoverySource = { place: { collector: discovery.name, root: fleet.state.name }, jobs: [fleet.listing] };
  }

  async sample(collectors: Collector[], round: number): Promise<void> {
    const { fleet } = this;
    await this.check(collectors);
    await fleet.listing.start(round);
    this.updateFleet();
    if (fleet.blockedBy) return;

    const folders = [...fleet.folders.values()];
    const probes = startAll(
      folders.map(({ probe }) => probe),
      round,
    );
    if (probes.length > 0) await waitAtMost(this.setup.clock, DISCOVERY_WAIT_MS, Promise.all(probes));
    this.updateFleet();

    if (fleet.hasOffers) {
      fleet.hasOffers = false;
      await this.check(collectors);
    }
    const startFolder = ({ sources }: Folder): Promise<void>[] => startAll(jobsOf(sources, collectors), round);
    // A folder on a hung mount gets no more work than its probe.
    const afterProbe = async (folder: Folder): Promise<void> => {
      await folder.probe.running;
      this.updateFleet();
      await Promise.all(startFolder(folder));
    };
    await Promise.all([
      ...folders.flatMap((one) => (one.probe.running && !one.probe.isSuspect ? afterProbe(one) : startFolder(one))),
      ...startAll(jobsOf(fleet.sources, collectors), round),
    ]);
    fleet.withdrawVerdicts();
  }

  jobs(collectors: Collector[]): Job[] {
    const { fleet } = this;
    return [fleet, ...fleet.folders.values()].flatMap(({ sources }) => jobsOf(sources, collectors));
  }

  /** All that has a result, or will have one. */
  sources(collectors: Collector[]): Source[] {
    const { fleet } = this;
    this.updateFleet();
    fleet.withdrawVerdicts();
    const folders = [...fleet.folders.values()];
    const sources = [this.discoverySource];
    for (const { profile, probe, found } of fleet.blockedBy ? [] : folders) {
      if (probe.fault ?? !found)
        sources.push({ place: { ...this.discoverySource.place, profile: profile.name }, jobs: [probe] });
    }
    for (const collector of collectors) {
      const root = fleet.sources.get(collector);
      if (!root) continue;
      const profiles = folders.flatMap(({ profile, sources: own }) => {
        const source = own.get(collector);
        return source ? { profile, source } : [];
      });
      if (collector.combine) {
        const used = [...fleet.sources.values()].find(({ place }) => place.collector === collector.uses);
        combine(collector, fleet.target, { root, profiles, used }, this.setup);
      }
      // With no metrics of a profile's, its jobs only gather facts for the root.
      if (Object.keys(collector.metrics).length > 0) sources.push(...profiles.map(({ source }) => source));
      if (root.jobs.length > 0 || root.combined) sources.push(root);
    }
    return sources;
  }

  /** A check that has begun may miss what changed just before this sample. So latecomers share the next one. */
  private check(collectors: Collector[]): Promise<void> {
    if (!this.nextCheck) {
      const wanted = new Set([...this.fleet.sources.keys()].filter(({ intervalSeconds }) => intervalSeconds > 0));
      this.lastCheck = this.lastCheck.then(() => {
        this.nextCheck = undefined;
        return this.checkNow([...wanted]);
      });
      this.nextCheck = { done: this.lastCheck, collectors: wanted };
    }
    for (const collector of collectors) this.nextCheck.collectors.add(collector);
    return this.nextCheck.done;
  }

  private checkNow(collectors: Collector[]): Promise<void> {
    const { fleet } = this;
    const checked = [fleet.listing, ...jobsOf(fleet.sources, collectors)];

    for (const { probe, sources } of fleet.blockedBy ? [] : fleet.folders.values()) {
      const jobs = jobsOf(sources, collectors);
      if (probe.running) {
        // A folder whose probe has not answered may be on a hung mount, and would hang the check of all the others.
        for (const job of jobs) if (job.isFast) job.invalidate();
      } else {
        checked.push(probe, ...jobs);
      }
    }
    return findChanges(this.setup, checked);
  }

  private updateFleet(): void {
    const { fleet } = this;
    const outcomes = (): unknown[] =>
      [fleet.listing, ...[...fleet.folders.values()].map(({ probe }) => probe)].flatMap((job) => [
        job.reading,
        job.fault,
      ]);
    if (sameItems(outcomes(), this.discovered)) return;
    fleet.update();
    this.discovered = outcomes();
  }
}

/** A check that takes longer has probably met a hung mount. Each job then runs alone, which finds out whose it is. */
const CHECK_WAIT_MS = 1000;

/** Has one child look at all that these jobs' readings rest on, and confirms or invalidates each. */
async function findChanges({ clock, pool, timeoutSeconds }: Setup, jobs: Job[]): Promise<void> {
  const now = clock.nowSeconds();
  for (const job of jobs) if (job.basis && job.basis.until <= now) job.invalidate();
  const resting = jobs.flatMap((job) => (job.basis ? { job, basis: job.basis } : []));
  if (resting.length === 0) return;

  const task = (childId: number): CheckTask => {
    const unsent = resting.filter(({ basis }) => !basis.sentTo.has(childId));
    for (const { basis } of unsent) basis.sentTo.add(childId);
    return {
      jobs: resting.map(({ job }) => job.id),
      watches: unsent.map(({ job, basis }) => [job.id, basis.watches]),
    };
  };
  const answer = pool.run({ lane: 'fast', priority: 'first', timeoutMs: 1000 * timeoutSeconds, task });
  const changed = (await waitAtMost(clock, CHECK_WAIT_MS, answer))?.changed;

  const changedIds = new Set(changed);
  for (const { job, basis } of resting) {
    if (job.basis !== basis) continue;
    // With no answer, background work keeps its figures: nothing is known against them.
    if (changed ? changedIds.has(job.id) : job.isFast) job.invalidate();
    else if (changed) job.confirm(now);
  }
}
