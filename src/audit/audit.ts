import type { Finding, Memory, Unseen, Verdict } from '../checks/judge/finding.js';
import type { IgnoredFolder } from '../hermes/profiles.js';
import type { Dated } from '../history/tables.js';
import type { Figure, Value } from './figure.js';
import type { FigureKey, FIGURES, ROOT_FIGURES } from './figures.js';

/** Raise it when a saved report needs reading differently, and add a fixture of the new version to the tests. */
export const FORMAT_VERSION = 2;

/** What every report and the status page show, and what `report --json` prints. Unknown is null. */
export interface Audit extends Partial<Comparison> {
  format_version: typeof FORMAT_VERSION;
  generated_at: number;
  hostname: string;
  verdict: Verdict;
  paused: boolean;
  /** `hermes_version`, `commits_behind` and `update_available` are those of the first root. */
  hermes_version: string | null;
  commits_behind: number | null;
  update_available: boolean | null;
  roots: RootRow[];
  totals: Totals;
  profiles: ProfileRow[];
  /** Worst first. */
  findings: Finding[];
  accepted: Finding[];
  /** Under a comparison, a pause that the earlier report knew of is `standing`. */
  unseen: (Unseen & { status?: 'standing' })[];
  notices: string[];
  off: Off[];
  disks: Disk[];
  openclaw: { state: string; version: string | null; update_available: boolean | null } | null;
  collectors: CollectorState[];
  /** Set where the audit was narrowed to the profiles of this name. */
  only_profile?: string;
}

export interface Comparison {
  /** When the earlier report was made. Null on the first run. */
  compared_with: number | null;
  resolved: Finding[];
  /** Under `--since`: findings that came in between and have gone without being seen to be false. */
  expired?: Finding[];
  profiles_added: ProfileName[];
  profiles_removed: ProfileName[];
}

export interface ProfileName {
  root: string;
  profile: string;
}

export type Seen = Dated<Value>;

/** The figures of a profile, or of a root, as each was last seen. */
export interface Known {
  root: string;
  profile: string | null;
  /** Null while the profile is there, or only out of sight. */
  removed_at: number | null;
  /** The `bornAt` of its folder, and when a sample first saw that this is a new one. */
  folder?: { bornAt: number; seenAt?: number };
  last_known: Partial<Record<string, Seen>>;
}

/** All that one audit hands to the next. */
export interface Past extends Memory {
  rows: Known[];
}

export const NO_PAST: Past = { trails: [], findings: [], rows: [] };

/** The figures of a profile or a root, each under its key. */
export type Figures<Definitions extends Record<string, Figure>> = {
  [Key in keyof Definitions]: NonNullable<ReturnType<Definitions[Key]['read']>> | null;
} & FigureHistory<keyof Definitions & string>;

export interface FigureHistory<Key extends string> {
  /** Figures that are null because they could not be read this time, as they last were. */
  last_known: Partial<Record<Key, Seen>>;
  /** The difference of each number. Null where either side is unknown. */
  change?: Partial<Record<Key, number | null>>;
  /** The earlier side of a text that differs, and of a change that spans more than the compared report. */
  was?: Partial<Record<Key, Seen>>;
}

export type Totals = Partial<Record<FigureKey, number | null>>;

export type RootRow = Figures<typeof ROOT_FIGURES> & {
  root: string;
  path: string;
  paused_since: number | null;
  update_available: boolean | null;
  ignored: IgnoredFolder[];
  /** Profiles whose schema is older than the newest in this root. */
  schema_behind: string[];
};

export type ProfileRow = ProfileName &
  Figures<typeof FIGURES> & {
    path: string;
    /** When its own pause file, or else its root's, was made. */
    paused_since: number | null;
    /** The key of its disk in `disks`. */
    device: string | null;
    /** Null for a profile that no gateway is meant to serve, or that could not be looked at. */
    answering: boolean | null;
    /** From the history, where it reaches back far enough. */
    trend: Trend;
    jobs: Job[];
    platforms: { platform: string; up: boolean }[];
    /** The week's largest of each kind, largest first. */
    spenders: Spender[];
  };

export interface Trend {
  /** The change of a few figures since the history's point of about a day, and a week, ago. */
  day?: TrendChange;
  week?: TrendChange;
  /** Where the growth is steady: when the store reaches its next threshold, and when its disk is full. */
  size_limit?: { bytes: number; at: number };
  disk_full_at?: number;
}

export type TrendChange = { at: number } & Partial<Record<FigureKey, number>>;

export interface Job {
  job_id: string;
  /** Only under `--cron.job-names`. */
  name: string | null;
  failed: boolean | null;
  delivery_failed: boolean | null;
  failure_streak: number | null;
  last_run_at: number | null;
  next_run_at: number | null;
  running_since: number | null;
  /** It is enabled, and Hermes will never run it. */
  schedule_broken: boolean | null;
  /** real, silent, failed, empty or none. */
  newest_output: string | null;
  last_output_at: number | null;
  /** Of the last 24 hours. A run that was lost to a crash counts as failed. */
  completed_runs: number | null;
  failed_runs: number | null;
  missed_runs: number | null;
}

export interface Spender {
  kind: 'model' | 'source' | 'job' | 'task';
  name: string;
  cost_usd: number;
  tokens: number;
  unpriced_tokens: number;
}

export interface Disk {
  device: string;
  free_bytes: number;
  size_bytes: number | null;
}

/** A collector that is switched off. */
export interface Off {
  collector: string;
  flag: string;
}

export interface CollectorState {
  collector: string;
  root: string | null;
  profile: string | null;
  /** `held` serves the last good figures. */
  state: 'ok' | 'held' | 'failed';
  reason: string | null;
  last_success_at: number | null;
  /** When its oldest figures were read. */
  figures_at: number | null;
}
