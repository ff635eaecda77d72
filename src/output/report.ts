import type { Finding, Unseen, Verdict } from '../checks/finding.js';
import { judge } from '../checks/judge.js';
import type { Policy } from '../checks/policy.js';
import type { Result, Snapshot } from '../sampling/snapshot.js';
import { sum } from '../system/values.js';
import { Figures } from './figures.js';

/** What the terminal report and the status page show, and what `report --json` prints. Unknown is null. */
export interface Report {
  generated_at: number;
  paused: boolean;
  hermes_version: string | null;
  commits_behind: number | null;
  update_available: boolean | null;
  totals: Record<'size_bytes' | 'wal_bytes' | 'messages', number | null>;
  profiles: ProfileRow[];
  verdict: Verdict;
  findings: Finding[];
  accepted: Finding[];
  unseen: Unseen[];
  notices: string[];
  collectors: CollectorState[];
}

export interface ProfileRow {
  profile: string;
  model: string | null;
  size_bytes: number | null;
  wal_bytes: number | null;
  messages: number | null;
  compacted_ratio: number | null;
  trigram_coverage_ratio: number | null;
  trigram_completeness_ratio: number | null;
  memory_percent: number | null;
  user_percent: number | null;
}

export interface CollectorState {
  collector: string;
  profile: string | null;
  /** `held` serves the last good figures. */
  state: 'ok' | 'held' | 'failed';
  reason: string | null;
  last_success_at: number | null;
}

const orNull = (value: number): number | null => (Number.isNaN(value) ? null : value);

export function buildReport(snapshot: Snapshot, policy: Policy): Report {
  const { verdict, findings, accepted, unseen, notices } = judge(snapshot, policy);
  const host = new Figures(snapshot, undefined);
  const profiles = snapshot.roots.flatMap((root) => root.profiles).map(({ name }) => new Figures(snapshot, name));
  const rows = profiles.map(toRow);
  const updateAvailable = orNull(host.get('update_available'));

  /** A sum that lacks a store which could not be read would be a wrong figure. */
  function total(key: keyof Report['totals'], source: string): number | null {
    const known = rows.flatMap((row) => row[key] ?? []);
    const isWhole = profiles.every(({ results }) =>
      results.some(({ collector, fault }) => collector === source && !fault),
    );
    return isWhole && known.length > 0 ? sum(known) : null;
  }

  return {
    generated_at: snapshot.takenAt,
    paused: snapshot.roots.some((root) => root.pausedSince !== undefined),
    hermes_version: host.all('install_info')[0]?.labels.version ?? null,
    commits_behind: orNull(host.get('commits_behind')),
    update_available: updateAvailable === null ? null : updateAvailable === 1,
    totals: {
      size_bytes: total('size_bytes', 'files'),
      wal_bytes: total('wal_bytes', 'files'),
      messages: total('messages', 'store'),
    },
    profiles: rows,
    verdict,
    findings,
    accepted,
    unseen,
    notices,
    collectors: snapshot.results.map(toCollectorState),
  };
}

function toRow(figures: Figures): ProfileRow {
  return {
    profile: figures.profile ?? '',
    model: figures.all('model_info')[0]?.labels.model ?? null,
    size_bytes: orNull(figures.get('store_size_bytes')),
    wal_bytes: orNull(figures.get('store_wal_size_bytes')),
    messages: orNull(figures.get('messages')),
    compacted_ratio: orNull(figures.get('compacted_ratio')),
    trigram_coverage_ratio: orNull(figures.get('trigram_coverage_ratio')),
    trigram_completeness_ratio: orNull(figures.get('fts_completeness_ratio', { index: 'trigram' })),
    memory_percent: orNull(figures.get('memory_used_percent', { file: 'memory' })),
    user_percent: orNull(figures.get('memory_used_percent', { file: 'user' })),
  };
}

function toCollectorState({ collector, profile, fault, heldBecause, succeededAt }: Result): CollectorState {
  return {
    collector,
    profile: profile ?? null,
    state: fault ? 'failed' : heldBecause ? 'held' : 'ok',
    reason: (fault ?? heldBecause)?.reason ?? null,
    last_success_at: succeededAt ?? null,
  };
}
