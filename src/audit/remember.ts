import { finderIn, type Finding } from '../checks/finding.js';
import type { Policy } from '../checks/policy.js';
import type { Book } from '../history/book.js';
import type { History } from '../history/history.js';
import type { KeptBy, Place, RootState, Snapshot } from '../sampling/snapshot.js';
import { MINUTE } from '../system/time.js';
import { NO_PAST, type Past } from './audit.js';
import { assess, type Assessment } from './build.js';
import type { Value } from './figure.js';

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

/** Judges a snapshot by the history, and adds it. */
export function assessInBook(book: Book, snapshot: Snapshot, policy: Policy): Recollection {
  const [owners, at] = [ownersOf(book, snapshot.roots), snapshot.takenAt];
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

  for (const [root, owner] of owners) {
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
      const name = `kept ${collector} ${profile ?? ''}`;
      const storedAt = (kept && book.noteTime(owner, name)) ?? 0;
      // Another process may have stored a newer one. A time ahead of ours is from before the clock was set back.
      if (kept && (kept.at > storedAt || storedAt > at + MINUTE))
        book.writeNote(owner, name, { at: kept.at, value: { collector, profile, json: kept.json } });
    }
  }
  return { ...assessment, before };
}

export function underRoot<T extends Finding>(root: string | null, finding: T): T {
  return { ...finding, root, baseline: finding.baseline?.map((one) => ({ ...one, root })) };
}

/** `more` may read or write the same book. */
export function assessInHistory<T extends object>(
  history: History,
  snapshot: Snapshot,
  policy: Policy,
  more: (book: Book, assessment: Recollection) => T,
): Recollection & T {
  const result = history.transact((book) => {
    const assessment = assessInBook(book, snapshot, policy);
    return { ...assessment, ...more(book, assessment) };
  });
  if (history.notice) result.audit.notices.push(history.notice);
  return result;
}

/** What collectors have kept for this root. */
export function recallKept(history: History, root: RootState): KeptBy[] {
  const notes = history.transact((book) =>
    book.notes<Omit<KeptBy, 'at'>>(book.owner(root.path, root.realPath), 'kept '),
  );
  return notes.map(({ at, value }) => ({ ...value, at }));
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
