import { hostname } from 'node:os';
import type { Collector, Fault, Target } from '../collectors/collector.js';
import { discovery, type RootFound } from '../collectors/discovery.js';
import { VERSION } from '../version.js';
import { waitAtMost } from './clock.js';
import { newSource, periodOf, type Part, type SamplerContext, type Source } from './part.js';
import { Pool, type StartChild } from './pool.js';
import { addResult, addRootResults } from './results.js';
import { DISCOVERY_WAIT_MS, partsIn, RootSampler } from './root.js';
import type { RootState, Snapshot } from './snapshot.js';
import { runParts } from './tasks.js';

export interface SamplerOptions extends Omit<SamplerContext, 'pool' | 'round'> {
  targets: Target[];
  collectors: Collector[];
  startChild: StartChild;
  hostname?: string;
  /** Gives these sources the memos that the history has for them. */
  recall?: (root: RootState, sources: Source[]) => void;
  onSnapshot?: (snapshot: Snapshot) => void;
}

/** Samples the roots and the host, and gives snapshots of what was found. Time and processes come from its options. */
export class Sampler {
  readonly collectors: Collector[];
  readonly roots: RootSampler[];
  private readonly context: SamplerContext;
  private readonly host: Source[];

  constructor(private readonly options: SamplerOptions) {
    const { targets, collectors, clock, startChild, recall } = options;
    const context = { ...options, pool: new Pool(clock, startChild), round: 0 };
    this.collectors = collectors;
    this.context = context;
    this.roots = targets.map((target) => new RootSampler(context, target, collectors, recall));
    this.host = collectors.flatMap((collector) => {
      const fields = { collector, origin: { collector: collector.name }, target: targets[0] as Target };
      return collector.collectHost ? newSource(context, { ...fields, subject: () => ({}) }, ['host']) : [];
    });
  }

  get progress(): { done: number; total: number } {
    const parts = this.parts(this.collectors);
    return { done: parts.filter((part) => part.reading ?? part.fault).length, total: parts.length };
  }

  /** Lists the roots. One that hangs is left behind, if another has answered. */
  async start(): Promise<{ path: string; identity?: string; fault?: Fault }[]> {
    const listed = this.roots.map(({ listing }) => runParts(this.context, [listing], 0));
    await Promise.race(listed);
    await waitAtMost(this.context.clock, DISCOVERY_WAIT_MS, Promise.all(listed));
    return this.roots.map(({ target, listing: { reading, fault } }) => ({
      path: target.root,
      identity: (reading?.value as RootFound | undefined)?.identity,
      fault,
    }));
  }

  /** Runs what is due of these collectors, and waits for it or for the time limit. Work that is late goes on. */
  async sample(collectors = this.collectors, limitMs = Infinity): Promise<void> {
    const { context } = this;
    const round = ++context.round;
    const roots = this.roots.map((root) => root.sample(collectors, round));
    const host = runParts(context, partsIn(this.host, collectors), round);
    await waitAtMost(context.clock, limitMs, Promise.all([...roots, host]));
  }

  hasWorkDue(collectors: Collector[]): boolean {
    const isUnknown = ({ blockedBy, state }: RootSampler): boolean => !blockedBy && state.profiles.length === 0;
    return this.roots.some(isUnknown) || this.parts(collectors).some((part) => part.isDue);
  }

  snapshot(collectors = this.collectors): Snapshot {
    const { context } = this;
    for (const root of this.roots) root.update();
    const snapshot: Snapshot = {
      takenAt: context.clock.nowSeconds(),
      hostname: this.options.hostname ?? hostname(),
      build: { version: VERSION, node: process.versions.node, sqlite: context.pool.sqliteVersion ?? 'unknown' },
      intervals: [discovery, ...collectors].map((collector) => [collector.name, periodOf(collector, context)]),
      roots: this.roots.map(({ state }) => state),
      results: [],
      pending: [],
    };
    for (const root of this.roots) addRootResults(snapshot, root, collectors, context);
    for (const source of this.host) if (collectors.includes(source.collector)) addResult(snapshot, source, context);
    this.options.onSnapshot?.(snapshot);
    return snapshot;
  }

  stop(): Promise<void> {
    return this.context.pool.close();
  }

  private parts(collectors: Collector[]): Part[] {
    return partsIn([...this.roots.flatMap(({ allSources }) => allSources), ...this.host], collectors);
  }
}
