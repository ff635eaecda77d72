import type { Profile } from '../hermes/profiles.js';
import type { UpstreamOptions } from '../hermes/version/upstream.js';
import type { BlockingReader } from '../sqlite/locks.js';

export interface MetricDefinition {
  help: string;
  /** Each label with its fixed set of values, or with a few words on what it holds. */
  labels?: Record<string, readonly string[] | string>;
}

export type Labels = Record<string, string>;

/** The name lacks the `hermes_fleet_` prefix, and the labels lack `profile`. */
export interface Sample {
  name: string;
  value: number;
  labels?: Labels;
}

/** Where to look. It is fixed at start-up, and the same for every collector. */
export interface Target {
  root: string;
  installFolders: string[];
  openclawFolders: string[];
  managedConfig: string | undefined;
  pauseFile: string;
  retiredModels: string[];
  upstream: UpstreamOptions;
}

/** What goes with a sample and is no metric. */
export interface Notes {
  blockingReaders?: BlockingReader[];
}

export interface Context<Metric extends string = string, Memo = unknown> {
  target: Target;
  profiles: Profile[];
  /** An undefined or infinite value emits nothing: unknown is absent. */
  emit: (name: Metric, value: number | boolean | undefined, labels?: Labels) => void;
  notes: Notes;
  /** What the last run saved. It may be lost, so it can only ever save work. */
  memo: Memo | undefined;
  /** Keeps plain JSON for the next run, as it stands when this one ends, even in failure. */
  saveMemo: (memo: Memo) => void;
  /** The memo of the collector named in `uses`. */
  input: unknown;
  /** Runs `read` once for all the profiles of this round. */
  shared: <T>(read: (profiles: Profile[]) => T) => T;
  /** Sets the wait before the next run, in place of the interval. */
  runAgainIn: (seconds: number) => void;
  /** Ends this run with no result, to go on in another straight away. */
  continueLater: () => void;
}

export type ProfileContext<Metric extends string = string, Memo = unknown> = Context<Metric, Memo> & {
  profile: Profile;
};

interface Description<Metric extends string> {
  name: string;
  summary: string;
  enabledByDefault: boolean;
  /** 0 runs with every sample. Anything more runs in the background, and no scrape waits for it. */
  intervalSeconds: number;
  /** Reads whole stores: it gets a process of its own, and a longer deadline. */
  heavy?: true;
  uses?: string;
  metrics: Record<Metric, MetricDefinition>;
}

export type Collector = Description<string> & {
  /** Emits for one profile, or throws. */
  collect?: (context: ProfileContext) => void;
  hostMetrics?: Record<string, MetricDefinition>;
  /** Emits for the whole host, or throws. */
  collectHost?: (context: Context) => void | Promise<void>;
};

/** Checks each `emit` against the collector's own definitions. */
export function defineCollector<Metric extends string, HostMetric extends string = never, Memo = never>(
  collector: Description<Metric> & {
    collect?: (context: ProfileContext<NoInfer<Metric>, Memo>) => void;
    hostMetrics?: Record<HostMetric, MetricDefinition>;
    collectHost?: (context: Context<NoInfer<HostMetric>, Memo>) => void | Promise<void>;
  },
): Collector {
  return collector as Collector;
}
