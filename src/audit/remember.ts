import { finderIn, type Finding } from '../checks/finding.js';
import type { Policy } from '../checks/policy.js';
import type { Book } from '../history/book.js';
import type { History } from '../history/history.js';
import { placeKey, type KeptBy, type Place, type Post, type RootState, type Snapshot } from '../sampling/snapshot.js';
import { MINUTE } from '../system/time.js';
import { NO_PAST, type Audit, type Past, type ProfileRow } from './audit.js';
import { assess, type Assessment } from './build.js';
import type { Value } from './figure.js';
import { readEarliers, trendOf, type Earliers } from './trends.js';

/** What an audit reads from the history, and adds to it. A root's name can change, so nothing is stored under it. */

/** Something that happened to a finding. */
export interface FindingEvent {
  kind: 'raised' | 'told' | 'resolved' | 'expired';
  finding: Finding;
}

export type PointFigures = Partial<Record<string, Value>>;

/** The history's id of each root by its name, and under null that of the host, as these roots make it up. */
export type Owners = Map<string | null, number>;

export function ownersOf(book: Book, roots: Pick<RootState, 'name' | 'path' | 'realPath'>[]): Owners {
  const owners: Owners = new Map(roots.map(({ name, path, realPath }) => [name, book.owner(path, realPath)]));
  return owners.set(null, book.owner(`roots ${[...owners.values()].sort().join()}`));
}

export interface Recollection extends Assessment {
  /** What the history knew before this sample. */
  before: Past;
}

/** Judges a snapshot by the history, and adds it. Within `restSeconds` of the last, it adds only one that has news. */
function assessInBook(
  book: Book,
  owners: Owners,
  snapshot: Snapshot,
  policy: Policy,
  restSeconds: number,
): Recollection {
  const at = snapshot.takenAt;
  const parts = [...owners].map(([root, owner]) => ({ root, past: book.note<Past>(owner, 'past')?.value ?? NO_PAST }));
  const before: Past = {
    trails: parts.flatMap(({ root, past }) => past.trails.map((trail) => ({ ...trail, root }))),
    findings: parts.flatMap(({ root, past }) => past.findings.map((finding) => underRoot(root, finding))),
    rows: parts.flatMap(({ root, past }) => past.rows.map((row) => ({ ...row, root: root ?? '' }))),
  };
  const assessment = assess(snapshot, policy, before);
  const { past, judgement } = assessment;
  const findBefore = finderIn(before.findings);
  const events = {
    raised: past.findings.filter((one) => !findBefore(one)),
    resolved: judgement.resolved,
    expired: judgement.expired,
  };

  const isRecent = [...owners.values()].every(
    (owner) => Math.abs(at - (book.noteTime(owner, 'past') ?? 0)) < restSeconds,
  );
  const hasNews = Object.values(events).flat().length > 0 || past.rows.length !== before.rows.length;
  for (const [root, owner] of isRecent && !hasNews ? [] : owners) {
    const own = <T extends Place>(items: T[]): T[] => items.filter((one) => (one.root ?? null) === root);
    book.writeNote(owner, 'past', {
      at,
      value: { trails: own(past.trails), findings: own(past.findings), rows: own(past.rows) },
    });
    for (const [kind, findings] of Object.entries(events))
      for (const finding of own(findings)) book.addEvent(owner, { at, value: { kind, finding } });
    for (const { profile, last_known: seen } of own(past.rows)) {
      const fresh = Object.entries(seen).flatMap(([key, one]) => (one?.at === at ? [[key, one.value] as const] : []));
      if (fresh.length > 0) book.addPoint(owner, profile ?? '', { at, value: Object.fromEntries(fresh) });
    }
    for (const { collector, profile, kept } of own(snapshot.results)) {
      const name = keptName({ collector, profile });
      const storedAt = (kept && book.noteTime(owner, name)) ?? 0;
      // Another process may have stored a newer one. A time ahead of ours is from before the clock was set back.
      if (kept && (kept.at > storedAt || storedAt > at + MINUTE))
        book.writeNote(owner, name, { at: kept.at, value: { collector, profile, json: kept.json } });
    }
  }
  return { ...assessment, before };
}

export function keptName({ collector, profile }: Post): string {
  return `kept ${collector} ${profile ?? ''}`;
}

export function underRoot<T extends Finding>(root: string | null, finding: T): T {
  return { ...finding, root, baseline: finding.baseline?.map((one) => ({ ...one, root })) };
}

/** Points of a day ago and more change slowly, and a server judges many times an hour. */
const EARLIERS_SECONDS = 15 * MINUTE;

interface KeeperHooks {
  /** Gives a profile that has no past one, as the demo does. */
  invent?: (book: Book, owner: number, row: ProfileRow, audit: Audit) => void;
  /** A root's real path is known, and nothing of it has been read or stored yet. */
  onRoot?: (root: RootState) => void;
}

/** Keeps the audits of one process in its history. */
export class Keeper {
  private earliers = { at: 0, byPlace: new Map<string, Earliers>() };

  constructor(
    readonly history: History,
    private readonly hooks: KeeperHooks = {},
  ) {}

  assess(snapshot: Snapshot, policy: Policy, restSeconds = 0): Recollection {
    const now = snapshot.takenAt;
    if (Math.abs(now - this.earliers.at) > EARLIERS_SECONDS || this.hooks.invent)
      this.earliers = { at: now, byPlace: new Map() };
    const result = this.history.transact((book) => {
      const owners = ownersOf(book, snapshot.roots);
      const assessment = assessInBook(book, owners, snapshot, policy, restSeconds);
      for (const row of assessment.audit.profiles) {
        const owner = owners.get(row.root) ?? 0;
        this.hooks.invent?.(book, owner, row, assessment.audit);
        const earliers = this.earliersOf(row) ?? readEarliers(book, owner, row.profile, now);
        this.earliers.byPlace.set(placeKey(row), earliers);
        row.trend = trendOf(row, earliers, policy, now);
      }
      return assessment;
    });
    if (this.history.notice) result.audit.notices.push(this.history.notice);
    return result;
  }

  /** As of the last assessment. */
  earliersOf(place: Place): Earliers | undefined {
    return this.earliers.byPlace.get(placeKey(place));
  }

  /** What collectors have kept for this root. */
  recall(root: RootState): KeptBy[] {
    this.hooks.onRoot?.(root);
    const notes = this.history.transact((book) =>
      book.notes<Omit<KeptBy, 'at'>>(book.owner(root.path, root.realPath), 'kept '),
    );
    return notes.map(({ at, value }) => ({ ...value, at }));
  }

  keep(all: [RootState, KeptBy][]): void {
    if (all.length === 0 || this.history.file === undefined) return;
    this.history.transact((book) => {
      for (const [{ path, realPath }, { at, ...value }] of all)
        book.writeNote(book.owner(path, realPath), keptName(value), { at, value });
    });
  }

  read<T>({ roots }: Snapshot, use: (book: Book, owners: Owners) => T): T {
    return this.history.transact((book) => use(book, ownersOf(book, roots)));
  }
}

/** Newest first. */
export function eventsSince(
  book: Book,
  owners: Owners,
  since: number,
  limit?: number,
): (FindingEvent & { at: number })[] {
  return [...owners]
    .flatMap(([root, owner]) =>
      book
        .events<FindingEvent>(owner, since, limit)
        .map(({ at, value }) => ({ at, kind: value.kind, finding: underRoot(root, value.finding) })),
    )
    .sort((a, b) => b.at - a.at);
}
