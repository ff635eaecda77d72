import { partsOf, type Collector, type Fault, type Target } from '../collectors/collector.js';
import { discovery, type FolderFound, type RootFound } from '../collectors/discovery.js';
import { pauseFileOf } from '../collectors/pause.js';
import { defaultProfile, type Profile } from '../hermes/profiles.js';
import { Job, type Setup } from './job.js';
import type { Source } from './results.js';
import type { RootState } from './snapshot.js';

/** A folder that may be a profile. */
export interface Folder {
  profile: Profile;
  probe: Job;
  /** The last that its probe found. */
  found?: FolderFound;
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

  constructor(
    private readonly setup: Setup,
    readonly target: Target,
    private readonly collectors: Collector[],
  ) {
    const { rootName: name, root: path, pauseFile } = target;
    this.state = { name, path, pauseFile, isListed: false, profiles: [], ignored: [] };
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

    const { pausedSince, ignored = [] } = this.found ?? {};
    const isListed = this.listing.reading !== undefined;
    const state: RootState = { ...this.state, isListed, pausedSince, profiles: [], ignored: [...ignored] };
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
      state.profiles.push({ ...profile, pausedSince: found?.pausedSince });
      this.updateSources(folder, pausedSince !== undefined);
    }
    for (const source of this.sources.values()) source.blockedBy = this.blockedBy;
    if (namesOf(state) !== namesOf(this.state)) {
      for (const { jobs } of this.sources.values()) for (const job of jobs) if (job.isFast) job.invalidate();
    }
    this.state = state;
  }

  private updateSources({ profile, probe, found, sources }: Folder, isRootPaused: boolean): void {
    const { setup, target } = this;
    // A child's death says nothing of the folder.
    const blockedBy = this.blockedBy ?? (found && probe.fault?.reason === 'crashed' ? undefined : probe.fault);
    const isPaused = isRootPaused || found?.pausedSince !== undefined;
    for (const collector of this.collectors.filter(({ collect }) => collect)) {
      const source = sources.get(collector) ?? {
        place: { collector: collector.name, root: target.rootName, profile: profile.name },
        jobs: Object.keys(partsOf(collector)).map(
          (part) => new Job(setup, collector, target, () => ({ scope: 'profile', profile, part })),
        ),
      };
      sources.set(collector, Object.assign(source, { blockedBy }));
      for (const job of isPaused ? source.jobs : [])
        job.interrupt({
          reason: 'paused',
          message: `${pauseFileOf(target, isRootPaused ? undefined : profile)} exists`,
        });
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
