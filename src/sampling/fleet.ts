import { deserialize, serialize } from 'node:v8';
import { partsOf, type Collector, type Fault, type Target } from '../collectors/collector.js';
import { discovery, type FolderFound, type RootFound } from '../collectors/discovery.js';
import { integrity } from '../collectors/integrity.js';
import { store } from '../collectors/store.js';
import { defaultProfile, type Profile } from '../hermes/profiles.js';
import { VERSION } from '../version.js';
import { Job, type Handover, type Setup } from './job.js';
import type { Source } from './results.js';
import { isRemade, type KeptBy, type Post, type RootState } from './snapshot.js';

/** The history holds them as if a collector of this name had kept them. */
const READINGS = 'readings';

/** A folder that may be a profile. */
export interface Folder {
  profile: Profile;
  probe: Job;
  /** The last that its probe found. */
  found?: FolderFound;
  /** Whether the damage that a collector now meets has had its integrity check. */
  wasCheckedAgain?: boolean;
  /** The last rewriting of its store that has had an integrity check. */
  checkedRewrite?: number;
  /** By collector. Empty unless it is a profile. */
  sources: Map<Collector, Source>;
}

/** The profiles of one root as discovery last saw them, and the jobs of each. */
export class Fleet {
  readonly listing: Job;
  readonly sources = new Map<Collector, Source>();
  folders = new Map<string, Folder>();
  state: RootState;
  private found: RootFound | undefined;
  private recalled: KeptBy[] | undefined;
  /** What an earlier process read, by the names of the jobs. */
  private earlier: Map<string, Handover> | undefined;
  /** Some job has been offered such a reading since the last check. */
  hasOffers = false;
  /** The profiles that have had jobs. */
  private readonly begun = new Set<string>();

  constructor(
    private readonly setup: Setup,
    readonly target: Target,
    private readonly collectors: Collector[],
  ) {
    const { rootName: name, root: path, pauseFile, flags } = target;
    this.state = { name, path, pauseFile, flags, isListed: false, profiles: [], ignored: [] };
    const rootJob = (collector: Collector): Job =>
      new Job(setup, collector, target, () => ({ scope: 'root', profiles: this.state.profiles }));
    this.listing = rootJob(discovery);
    for (const collector of collectors) {
      const jobs = collector.collectRoot ? [rootJob(collector)] : [];
      this.sources.set(collector, { place: { collector: collector.name, root: name }, jobs });
    }
  }

  /** Why nothing below the root can be reached. Where only `profiles/` fails, the known profiles may still be read. */
  get blockedBy(): Fault | undefined {
    const { fault } = this.listing;
    return fault?.reason === 'missing' || fault?.reason === 'timeout' ? fault : undefined;
  }

  /** Takes in what the listing and the probes have found since last time. */
  update(): void {
    this.found = (this.listing.reading?.fact as RootFound | undefined) ?? this.found;
    const candidates = this.found?.candidates ?? (this.blockedBy ? [] : [defaultProfile(this.target.root)]);
    this.folders = new Map(candidates.map((one) => [one.name, this.folders.get(one.name) ?? this.newFolder(one)]));

    const { pausedSince, realPath, ignored = [] } = this.found ?? {};
    const isListed = this.listing.reading !== undefined;
    const state: RootState = { ...this.state, realPath, isListed, pausedSince, profiles: [], ignored: [...ignored] };
    if (realPath !== undefined) this.recalled ??= this.setup.recall?.(state);
    if (this.recalled && !this.earlier) {
      this.earlier = this.unpackReadings(this.recalled);
      for (const source of this.sources.values()) if (!source.jobs[0]?.isFast) this.offerTo(source);
    }
    const identities = new Set<string | undefined>();
    for (const folder of this.folders.values()) {
      const { profile, probe } = folder;
      const found = (probe.reading?.fact as FolderFound | undefined) ?? folder.found;
      // A folder that was deleted and made again must not inherit figures.
      if (found?.identity !== folder.found?.identity) folder.sources.clear();
      folder.found = found;

      const reason =
        found?.ignored ?? (found?.identity && identities.has(found.identity) ? 'not_a_profile' : undefined);
      if (reason) state.ignored.push({ name: profile.name, reason });
      if (reason ?? (found ? found.identity === undefined : !probe.fault && !this.blockedBy)) {
        folder.sources.clear();
        continue;
      }
      identities.add(found?.identity);
      state.profiles.push({ ...profile, pausedSince: found?.pausedSince, bornAt: found?.bornAt });
      // What was recalled at the start is out of date for a profile that has come back.
      if (folder.sources.size === 0 && this.begun.has(profile.name)) this.recalled = this.setup.recall?.(state);
      this.begun.add(profile.name);
      this.updateSources(folder);
    }
    for (const source of this.sources.values()) source.blockedBy = this.blockedBy;
    if (namesOf(state) !== namesOf(this.state)) {
      for (const { jobs } of this.sources.values()) for (const job of jobs) if (job.isFast) job.invalidate();
    }
    this.state = state;
  }

  /**
   * Damage that any collector meets withdraws the verdict that a store is sound, and has it checked again.
   * So does a store that was replaced or copied over, whatever the verdict was.
   */
  withdrawVerdicts(): void {
    for (const folder of this.folders.values()) {
      const source = folder.sources.get(integrity);
      const job = source?.jobs[0];
      const rewrittenAt = folder.sources.get(store)?.jobs[0]?.reading?.notes.storeRewrittenAt;
      if (job && !job.running && (job.reading ?? job.fault) && rewrittenAt !== folder.checkedRewrite) {
        if (job.begunAt < (rewrittenAt ?? 0)) job.withdraw();
        folder.checkedRewrite = rewrittenAt;
      }
      if (!source || !job?.reading) continue;
      const metDamage = [...folder.sources].some(
        ([{ readsStore }, { jobs }]) => readsStore && jobs.some(({ fault }) => fault?.reason === 'corrupt'),
      );
      source.isContradicted = metDamage && job.reading.samples.every(({ value }) => value === 1);
      if (source.isContradicted && !folder.wasCheckedAgain) job.withdraw();
      folder.wasCheckedAgain = metDamage;
    }
  }

  /** A job's name is never stored, and nor is what was read in spite of a pause. */
  private get keepsReadings(): boolean {
    return this.setup.isOneShot === true && !this.target.jobNames && !this.target.ignorePause;
  }

  /** All but the files that a reading depends on. */
  private get reader(): string {
    const { TZ } = process.env;
    return JSON.stringify([
      VERSION,
      process.version,
      process.geteuid?.(),
      TZ,
      { ...this.target, flags: [], reusesVerdicts: true },
    ]);
  }

  packReadings(): KeptBy | undefined {
    if (!this.keepsReadings || !this.state.isListed) return undefined;
    const all = [this, ...this.folders.values()]
      .flatMap(({ sources }) => [...sources.values()])
      .flatMap(({ place, jobs }) => jobs.map(({ handover }, part) => [this.jobName(place, part), handover] as const));
    const json = `${this.reader}\n${serialize(new Map(all)).toString('latin1')}`;
    return { collector: READINGS, profile: '', json, at: this.setup.clock.nowSeconds() };
  }

  private jobName({ collector, profile = '' }: Post, part: number): string {
    return `${collector} ${profile} ${this.folders.get(profile)?.found?.bornAt ?? ''} ${part}`;
  }

  private offerTo({ place, jobs }: Source): void {
    for (const [part, job] of jobs.entries()) {
      const handover = this.earlier?.get(this.jobName(place, part));
      if (handover) job.offer(handover);
      this.hasOffers ||= handover?.resting !== undefined;
    }
  }

  private unpackReadings(recalled: KeptBy[]): Map<string, Handover> {
    const { json = '', at = Infinity } = recalled.find(({ collector }) => collector === READINGS) ?? {};
    const isOurs = this.keepsReadings && json.startsWith(`${this.reader}\n`) && at <= this.setup.clock.nowSeconds();
    return isOurs
      ? (deserialize(Buffer.from(json.slice(this.reader.length + 1), 'latin1')) as Map<string, Handover>)
      : new Map<string, Handover>();
  }

  private updateSources({ profile, probe, found, sources }: Folder): void {
    const { setup, target } = this;
    // A child's death says nothing of the folder.
    const blockedBy = this.blockedBy ?? (found && probe.fault?.reason === 'crashed' ? undefined : probe.fault);

    for (const collector of this.collectors.filter(({ collect }) => collect)) {
      const source = sources.get(collector) ?? {
        place: { collector: collector.name, root: target.rootName, profile: profile.name },
        jobs: Object.keys(partsOf(collector)).map(
          (part) => new Job(setup, collector, target, () => ({ scope: 'profile', profile, part })),
        ),
      };
      if (!sources.has(collector)) this.offerTo(source);
      sources.set(collector, Object.assign(source, { blockedBy }));
      const recalled = this.recalled?.find((one) => one.collector === collector.name && one.profile === profile.name);
      if (isRemade(recalled?.folder, found?.bornAt) && !collector.outlivesProfile) continue;
      for (const job of source.jobs.filter(({ kept, succeededAt }) => !kept && succeededAt === undefined))
        job.kept = recalled;
    }
  }

  private newFolder(profile: Profile): Folder {
    const probe = new Job(this.setup, discovery, this.target, () => ({ scope: 'profile', profile, part: 'all' }));
    return { profile, probe, sources: new Map() };
  }
}

function namesOf({ profiles }: RootState): string {
  return profiles.map(({ name }) => name).join();
}
