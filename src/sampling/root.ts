import { partsOf, type Collector, type Fault, type Target } from '../collectors/collector.js';
import { discovery, type FolderFound, type RootFound } from '../collectors/discovery.js';
import { integrity } from '../collectors/integrity.js';
import { store } from '../collectors/store.js';
import { defaultProfile, type Profile } from '../hermes/profiles.js';
import { waitAtMost } from './clock.js';
import { newSource, Part, type SamplerContext, type Source } from './part.js';
import type { RootState } from './snapshot.js';
import { runParts } from './tasks.js';

/** How long the rest wait for a folder that does not answer. */
export const DISCOVERY_WAIT_MS = 1000;

/** A folder that may be a profile. */
interface Folder {
  profile: Profile;
  probe: Part;
  /** The last that its probe found. */
  found?: FolderFound;
  /** Whether the damage that a collector now meets has had its integrity check. */
  wasCheckedAgain?: boolean;
  /** The last rewriting of its store that has had an integrity check. */
  checkedRewrite?: number;
  /** Empty unless it is a profile. */
  sources: Source[];
}

/** The parts of these collectors that can be run. */
export function partsIn(sources: Source[], collectors: Collector[]): Part[] {
  return sources.flatMap(({ collector, blockedBy, parts }) =>
    !blockedBy && collectors.includes(collector) ? parts : [],
  );
}

/** Samples one root: lists it, probes each folder, and runs what is due on each profile and on the root itself. */
export class RootSampler {
  readonly listing: Part;
  /** The root's own, one for each collector. */
  readonly sources: Source[];
  folders: Folder[] = [];
  state: RootState;
  private found: RootFound | undefined;
  /** Those that have not been given their memos from the history yet. */
  private newSources: Source[];

  constructor(
    private readonly context: SamplerContext,
    readonly target: Target,
    private readonly collectors: Collector[],
    private readonly recall?: (root: RootState, sources: Source[]) => void,
  ) {
    const { rootName: name, root: path, pauseFile, flags, isDemo } = target;
    this.state = { name, path, pauseFile, flags, isDemo, isListed: false, profiles: [], ignored: [] };
    this.listing = this.newSource(discovery).parts[0] as Part;
    this.sources = collectors.map((collector) => this.newSource(collector));
    this.newSources = [...this.sources];
  }

  /** Why nothing below the root can be reached. Where only `profiles/` fails, the known profiles may still be read. */
  get blockedBy(): Fault | undefined {
    const { fault } = this.listing;
    return fault?.reason === 'missing' || fault?.reason === 'timeout' ? fault : undefined;
  }

  get allSources(): Source[] {
    return [...this.folders.flatMap(({ sources }) => sources), ...this.sources];
  }

  async sample(collectors: Collector[], round: number): Promise<void> {
    const { context } = this;
    await runParts(context, [this.listing], round);
    this.update();
    if (this.blockedBy) return;

    const probes = this.folders.map(({ probe }) => probe);
    await waitAtMost(context.clock, DISCOVERY_WAIT_MS, runParts(context, probes, round));
    this.update();

    const sampleFolder = async (folder: Folder): Promise<void> => {
      // A folder on a hung mount gets no more work than its probe.
      if (folder.probe.round < round && folder.probe.running) {
        await runParts(context, [folder.probe], round);
        this.update();
      }
      await this.run(folder.sources, collectors, round);
    };
    await Promise.all([...this.folders.map(sampleFolder), this.run(this.sources, collectors, round)]);
    for (const folder of this.folders) reviewIntegrity(folder);
  }

  /** Takes in what the listing and the probes have found since last time. */
  update(): void {
    this.found = (this.listing.reading?.value as RootFound | undefined) ?? this.found;
    const candidates = this.found?.candidates ?? (this.blockedBy ? [] : [defaultProfile(this.target.root)]);
    const known = new Map(this.folders.map((folder) => [folder.profile.name, folder]));
    this.folders = candidates.map(
      (profile) =>
        known.get(profile.name) ?? { profile, probe: this.newSource(discovery, profile).parts[0] as Part, sources: [] },
    );

    const { pausedSince, realPath, ignored = [] } = this.found ?? {};
    const isListed = this.listing.reading !== undefined;
    const state: RootState = { ...this.state, realPath, isListed, pausedSince, profiles: [], ignored: [...ignored] };
    const identities = new Set<string | undefined>();
    for (const folder of this.folders) {
      const { profile, probe } = folder;
      const found = (probe.reading?.value as FolderFound | undefined) ?? folder.found;
      // A folder that was deleted and made again must not inherit figures.
      if (found?.identity !== folder.found?.identity) folder.sources = [];
      folder.found = found;

      const isLink = found?.identity !== undefined && identities.has(found.identity);
      const reason = found?.ignored ?? (isLink ? 'not_a_profile' : undefined);
      if (reason) state.ignored.push({ name: profile.name, reason });
      if (reason ?? (found ? found.identity === undefined : !probe.fault && !this.blockedBy)) {
        folder.sources = [];
        continue;
      }
      identities.add(found?.identity);
      state.profiles.push({ ...profile, pausedSince: found?.pausedSince, bornAt: found?.bornAt });
      if (folder.sources.length === 0) {
        folder.sources = this.collectors.flatMap((one) => (one.collect ? this.newSource(one, profile) : []));
        this.newSources.push(...folder.sources);
      }
      // A child's death says nothing of the folder.
      const blockedBy = this.blockedBy ?? (found && probe.fault?.reason === 'crashed' ? undefined : probe.fault);
      for (const source of folder.sources) source.blockedBy = blockedBy;
    }
    for (const source of this.sources) source.blockedBy = this.blockedBy;
    this.state = state;
  }

  private async run(sources: Source[], collectors: Collector[], round: number): Promise<void> {
    if (this.newSources.length > 0 && this.state.realPath) this.recall?.(this.state, this.newSources.splice(0));
    const checks = sources.flatMap(({ changeCheck, blockedBy }) => (!blockedBy && changeCheck) || []);
    await runParts(this.context, [...partsIn(sources, collectors), ...checks], round);
    for (const check of checks) for (const part of check.source.parts) part.noteChange(check);
  }

  private newSource(collector: Collector, profile?: Profile): Source {
    const { context, target } = this;
    const origin = { collector: collector.name, root: target.rootName, profile: profile?.name };
    const subject = profile ? () => ({ profile }) : () => ({ profiles: this.state.profiles });
    const names = profile ? Object.keys(partsOf(collector)) : collector.collectRoot ? ['root'] : [];
    const source = newSource(context, { collector, origin, target, subject }, names);
    if (profile && collector.whatChanged) source.changeCheck = new Part(context, source, 'whatChanged', true);
    return source;
  }
}

/** Whether its last integrity check found the store sound, and another collector has met damage there. */
export function isContradicted({ collector, parts: [check] }: Source, others: Source[]): boolean {
  return collector === integrity && metDamage(others) && !!check?.reading?.samples.every(({ value }) => value === 1);
}

function metDamage(sources: Source[]): boolean {
  return sources.some(
    ({ collector, parts }) => collector.readsStore && parts.some(({ fault }) => fault?.reason === 'corrupt'),
  );
}

/** Has a store checked again if it was replaced or copied over, or if damage was met in one that was found sound. */
function reviewIntegrity(folder: Folder): void {
  const { sources } = folder;
  const firstPartOf = (wanted: Collector): Part | undefined =>
    sources.find(({ collector }) => collector === wanted)?.parts[0];
  const check = firstPartOf(integrity);
  const rewrittenAt = firstPartOf(store)?.reading?.notes?.storeRewrittenAt;
  if (check && !check.running && (check.reading ?? check.fault) && rewrittenAt !== folder.checkedRewrite) {
    if (check.begunAt < (rewrittenAt ?? 0)) check.withdraw();
    folder.checkedRewrite = rewrittenAt;
  }
  if (!check?.reading) return;
  if (isContradicted(check.source, sources) && !folder.wasCheckedAgain) check.withdraw();
  folder.wasCheckedAgain = metDamage(sources);
}
