import type { Profile } from '../hermes/profiles.js';
import { Failure, type Reason } from '../system/failure.js';
import { spellOutControls } from '../system/text.js';
import type { OpenMemo } from '../system/memo.js';

export interface MetricDefinition {
  help: string;
  /** Each label with its fixed set of values, or with a few words on what it holds. */
  labels?: Record<string, readonly string[] | string>;
  /** Gauges need no type. */
  type?: 'counter' | 'histogram';
  /** It exists only while something is wrong, so where its collector has looked, its absence means "no". */
  onlyOnFault?: true;
  /** Only the judge reads it, and no scrape has it. */
  unpublished?: true;
}

export type Labels = Record<string, string>;

/** The name lacks the `hermes_fleet_` prefix, and the labels lack `root` and `profile`. */
export interface Sample {
  name: string;
  value: number;
  labels?: Labels;
}

export interface Fault {
  reason: Reason;
  message: string;
}

/** One root, and where else to look for it. It is fixed at start-up, and the same for every collector. */
export interface Target {
  root: string;
  rootName: string;
  /** The home of the user that we run as. A demo has none, as it looks at nothing outside its own folder. */
  userHome: string | undefined;
  installFolders: string[];
  openclawFolders: string[];
  managedConfig: string | undefined;
  pauseFile: string;
  ignorePause: boolean;
  /** A report counts a changed store whole and does all slow work anew, as it may be run to verify a repair. */
  readsAfresh: boolean;
  /** Whether an integrity check from the history will do in place of reading a whole store. */
  reusesIntegrity: boolean;
  /** What `report` needs, beside the root, to look at it as this process does. */
  flags: string[];
  isDemo?: boolean;
  jobNames: boolean;
  retiredModels: string[];
  upstream: { url: string; tokenFile: string | undefined };
  /** When a request or a disk walk gives up. It is short of the deadline, so slow work is told from a stuck process. */
  workLimitMs: number;
}

/** Details that are not metrics. A collector adds its keys in its own file, with `declare module`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface Notes {}

/** An undefined or infinite value emits nothing: unknown is absent. */
type Emit<Metric> = (name: Metric, value: number | boolean | undefined, labels?: Labels) => void;

export interface Context<Metric extends string = string> {
  target: Target;
  emit: Emit<Metric>;
  note: (notes: Notes) => void;
  memo: OpenMemo;
  /** Runs `read` once for all the profiles of this sample. */
  shared: <T>(read: () => T) => T;
  /** Says that the figures were read at this earlier time. The next run is due an interval after that. */
  dateBack: (time: number) => void;
  /** Sets the wait before the next run, in place of the interval. */
  runAgainIn: (seconds: number) => void;
  /** Ends this run with no result, to go on in another straight away. All the turns share one deadline. */
  continueLater: () => void;
}

export interface ProfileContext<Metric extends string = string> extends Context<Metric> {
  profile: Profile;
}

export interface RootContext<Metric extends string = string> extends Context<Metric> {
  /** The root's profiles, for their names. A root's collector stays out of their folders, so that a hung one costs only itself. */
  profiles: Profile[];
}

/** In `emit`, `note` and `fail`, no profile means the root. */
export interface CombineContext<Metric extends string = string, Value = unknown, RootValue = unknown> {
  now: number;
  /** What `collect` returned for each, unless it has failed or not answered yet, and its memos to read. */
  profiles: { profile: Profile; value: Value | undefined; memo: OpenMemo }[];
  /** What `collectRoot` returned. */
  rootValue: RootValue | undefined;
  /** What `collectRoot` of the collector named in `uses` returned. */
  input: unknown;
  emit: (profile: Profile | undefined, ...sample: Parameters<Emit<Metric>>) => void;
  note: (profile: Profile | undefined, notes: Notes) => void;
  fail: (profile: Profile | undefined, fault: Fault) => void;
}

/** What it returns goes to the collector's `combine`. */
type Collect<Given> = (context: Given) => unknown;

/** After `replaced`, the last figures are of another file, and are withdrawn. */
export type Change = 'changed' | 'replaced';

export interface Collector<
  Metric extends string = string,
  RootMetric extends string = string,
  HostMetric extends string = string,
> {
  name: string;
  summary: string;
  enabledByDefault: boolean;
  /** 0 runs with every sample. Anything more runs in the background. */
  intervalSeconds: number;
  /** Reads whole stores: it gets a process of its own, and a longer deadline. */
  heavy?: true;
  /** It queries `state.db`. A long run is killed when it must stand back, and damage that it meets is the store's. */
  readsStore?: true;
  /** Its past still counts when the profile is deleted and made again. */
  outlivesProfile?: true;
  uses?: string;
  metrics: Record<Metric, MetricDefinition>;
  rootMetrics?: Record<RootMetric, MetricDefinition>;
  hostMetrics?: Record<HostMetric, MetricDefinition>;
  /** Emits for one profile, or throws. Named parts run and fail apart, so that a bad file costs only its series. */
  collect?: Collect<ProfileContext<NoInfer<Metric>>> | Record<string, Collect<ProfileContext<NoInfer<Metric>>>>;
  collectRoot?: Collect<RootContext<NoInfer<RootMetric>>>;
  collectHost?: Collect<Context<NoInfer<HostMetric>>>;
  /** For a background collector: a cheap look, at every sample, for a change that should have it run early. */
  whatChanged?: (context: ProfileContext) => Change | undefined;
  /** For figures that span profiles. It runs in the server, and so must touch no file. */
  combine?: (context: CombineContext<NoInfer<Metric | RootMetric>, never, never>) => void;
}

/** Checks each `emit` against the collector's own definitions, and keeps their names in its type. */
export function defineCollector<
  Metric extends string,
  RootMetric extends string = never,
  HostMetric extends string = never,
>(collector: Collector<Metric, RootMetric, HostMetric>): Collector & { metricName?: Metric | RootMetric | HostMetric } {
  return collector;
}

/** The functions that a collector runs on each profile, by the name of their part. */
export function partsOf({ collect = {} }: Pick<Collector, 'collect'>): Record<string, Collect<ProfileContext>> {
  return typeof collect === 'function' ? { all: collect } : collect;
}

const MAX_LABEL_LENGTH = 512;

/** An `emit` that adds to this list. */
export function emitInto(samples: Sample[]): Context['emit'] {
  return (name, value, labels) => {
    if (!Number.isFinite(Number(value))) return;
    samples.push(labels ? { name, value: Number(value), labels: cleanLabels(labels) } : { name, value: Number(value) });
  };
}

/** Each bucket is a sample with its bound in `le`, and the sum is one with none. */
export function emitHistogram<Metric>(
  emit: Emit<Metric>,
  name: Metric,
  bounds: number[],
  buckets: number[],
  sum: number,
): void {
  for (const [position, bound] of bounds.entries())
    emit(name, buckets[position], { le: bound === Infinity ? '+Inf' : String(bound) });
  emit(name, sum);
}

function cleanLabels(labels: Labels): Labels {
  let clean = labels;
  for (const name in labels) {
    const value = labels[name] ?? '';
    if (value.length > MAX_LABEL_LENGTH)
      throw new Failure('too_large', `a ${name} is over ${MAX_LABEL_LENGTH} characters long`);
    if (!/^[\w./ -]*$/.test(value)) clean = { ...clean, [name]: spellOutControls(value) };
  }
  return clean;
}
