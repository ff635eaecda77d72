import { finderIn, type Finding } from '../checks/finding.js';
import type { Policy } from '../checks/policy.js';
import type { Book, Dated } from '../history/book.js';
import type { History } from '../history/history.js';
import { Spare } from '../history/spare.js';
import type { Uptime } from '../platform/uptime.js';
import { placeKey, type Place, type Result, type RootState, type Snapshot } from '../sampling/snapshot.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { NO_PAST, type Audit, type Past, type ProfileRow } from './audit.js';
import { assess, type Assessment } from './build.js';
import type { Value } from './figure.js';
import { noteName, storedPast, type StoredMemo } from './memos.js';
import { withRemovedSpend } from './removed-spend.js';
import { readEarliers, trendOf, type Earliers } from './trends.js';

/** What an audit reads from the history, and adds to it. A root's name can change, so nothing is stored under it. */

/** Something that happened to a finding. */
export interface FindingEvent {
  kind: 'raised' | 'told' | 'resolved' | 'expired';
  finding: Finding;
}

type DatedEvent = FindingEvent & { at: number };

const isEnd = ({ kind }: FindingEvent): boolean => kind === 'resolved' || kind === 'expired';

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
  /** With what only the history knows. */
  snapshot: Snapshot;
}

/** As old as its oldest part. */
function readPast(book: Book, owners: Owners): Dated<Past> {
  const notes = [...owners].map(([root, owner]) => ({ root, note: book.note<Past>(owner, 'past') }));
  const parts = notes.map(({ root, note }) => ({ root, past: note?.value ?? NO_PAST }));
  return {
    at: Math.min(...notes.map(({ note }) => note?.at ?? 0)),
    value: {
      trails: parts.flatMap(({ root, past }) => past.trails.map((trail) => ({ ...trail, root }))),
      findings: parts.flatMap(({ root, past }) => past.findings.map((finding) => underRoot(root, finding))),
      rows: parts.flatMap(({ root, past }) => past.rows.map((row) => ({ ...row, root: root ?? '' }))),
      sleep: parts.find(({ root }) => root === null)?.past.sleep,
    },
  };
}

function eventsOf({ before, past, judgement }: Recollection): FindingEvent[] {
  const findBefore = finderIn(before.findings);
  const as = (kind: FindingEvent['kind']) => (finding: Finding) => ({ kind, finding });
  return [
    ...past.findings.filter((one) => !findBefore(one)).map(as('raised')),
    ...judgement.resolved.map(as('resolved')),
    ...judgement.expired.map(as('expired')),
  ];
}

function withPast(snapshot: Snapshot, root: string | null): Result[] {
  return snapshot.results.filter((result) => result.past && (result.root ?? null) === root);
}

function addSample(book: Book, owners: Owners, snapshot: Snapshot, past: Past, events: FindingEvent[]): void {
  const at = snapshot.takenAt;
  for (const [root, owner] of owners) {
    const isOwn = (place: Place): boolean => (place.root ?? null) === root;
    const value: Past = {
      trails: past.trails.filter(isOwn),
      findings: past.findings.filter(isOwn),
      rows: past.rows.filter(isOwn),
      sleep: root === null ? past.sleep : undefined,
    };
    book.writeNote(owner, 'past', { at, value });
    for (const event of events) if (isOwn(event.finding)) book.addEvent(owner, { at, value: event });
    for (const { profile, last_known: seen } of value.rows) {
      const fresh = Object.entries(seen).flatMap(([key, one]) => (one?.at === at ? [[key, one.value] as const] : []));
      if (fresh.length > 0) book.addPoint(owner, profile ?? '', { at, value: Object.fromEntries(fresh) });
    }
    for (const result of withPast(snapshot, root)) {
      const storedAt = book.noteTime(owner, noteName(result)) ?? 0;
      // Another process may have stored a newer one. A time ahead of ours is from before the clock was set back.
      if ((result.past?.at ?? 0) > storedAt || storedAt > at + MINUTE)
        writeMemo(book, owner, storedPast(snapshot, result));
    }
  }
}

function writeMemo(book: Book, owner: number, { at, ...value }: StoredMemo): void {
  book.writeNote(owner, noteName(value), { at, value });
}

export function underRoot<T extends Finding>(root: string | null, finding: T): T {
  return { ...finding, root, baseline: finding.baseline?.map((one) => ({ ...one, root })) };
}

/** The spare copy has this many of the latest ends of findings. */
const SPARE_ENDS = 200;

interface KeeperHooks {
  spare?: Spare;
  readUptime?: () => Uptime;
  /** Gives a profile that has no past one, as the demo does. */
  invent?: (book: Book, owner: number, row: ProfileRow, audit: Audit) => void;
  /** A root's real path is known, and nothing of it has been read or stored yet. */
  onRoot?: (root: RootState) => void;
}

/** Keeps the audits of one process in its history. */
export class Keeper {
  private earliers = new Map<string, Earliers>();

  readonly spare: Spare;

  constructor(
    readonly history: History,
    private readonly hooks: KeeperHooks = {},
  ) {
    this.spare = hooks.spare ?? new Spare();
  }

  /** Judges a snapshot by the history, and adds it. Within `restSeconds` of the last, it adds only one that has news. */
  assess(sampled: Snapshot, policy: Policy, restSeconds = 0): Recollection {
    const uptime = this.hooks.readUptime?.();
    const now = sampled.takenAt;
    this.earliers.clear();
    const { result, events, isAdded } = this.history.transact((book) => {
      const owners = ownersOf(book, sampled.roots);
      const snapshot = withRemovedSpend({ ...sampled, uptime }, book, owners);
      const stored = readPast(book, owners);
      const { at, value: before } = this.spare.newest('past', now, stored) ?? stored;
      const assessment = { ...assess(snapshot, policy, before), before, snapshot };
      const events = eventsOf(assessment);
      const isAdded =
        Math.abs(now - at) >= restSeconds || events.length > 0 || assessment.past.rows.length !== before.rows.length;
      if (isAdded) addSample(book, owners, snapshot, assessment.past, events);
      for (const row of assessment.audit.profiles) {
        const owner = owners.get(row.root) ?? 0;
        this.hooks.invent?.(book, owner, row, assessment.audit);
        const earliers = readEarliers(book, owner, row.profile, now);
        this.earliers.set(placeKey(row), earliers);
        row.trend = trendOf(row, earliers, policy, now);
      }
      return { result: assessment, events, isAdded };
    });
    if (isAdded) this.addToSpare(sampled, result.past, events);
    if (this.history.notice) result.audit.notices.push(this.history.notice);
    return result;
  }

  private addToSpare(snapshot: Snapshot, past: Past, events: FindingEvent[]): void {
    const { spare, history } = this;
    const at = snapshot.takenAt;
    // What collectors keep is large, and can do without a copy until the history fails.
    for (const { name } of history.isStoring ? [] : snapshot.roots)
      spare.write(`kept ${name}`, {
        at,
        value: withPast(snapshot, name).map((result) => storedPast(snapshot, result)),
      });
    const ends = events.filter(isEnd).map((event) => ({ ...event, at }));
    // With none too, so that its file is there before a disk fills.
    spare.write('ends', { at, value: [...ends, ...this.spareEnds(at)].slice(0, SPARE_ENDS) });
    spare.write('past', { at, value: past });
  }

  private spareEnds(now: number): DatedEvent[] {
    return this.spare.newest<DatedEvent[]>('ends', now)?.value ?? [];
  }

  /** The findings that were resolved or have expired, newest first. */
  endsSince(book: Book, owners: Owners, since: number, now: number): DatedEvent[] {
    const all = [...eventsSince(book, owners, since).filter(isEnd), ...this.spareEnds(now)];
    return all.filter(({ at }) => at >= since).sort((a, b) => b.at - a.at);
  }

  /** As of the last assessment. */
  earliersOf(place: Place): Earliers | undefined {
    return this.earliers.get(placeKey(place));
  }

  /** The memos of this root's collectors, by the names of their notes. */
  recall(root: RootState): Map<string, StoredMemo> {
    this.hooks.onRoot?.(root);
    const notes = this.history.transact((book) =>
      book.notes<Omit<StoredMemo, 'at'>>(book.owner(root.path, root.realPath), 'kept '),
    );
    const stored = new Map(notes.map(({ at, value }) => [noteName(value), { ...value, at }]));
    for (const kept of this.spare.newest<StoredMemo[]>(`kept ${root.name}`, nowSeconds())?.value ?? [])
      if (kept.at > (stored.get(noteName(kept))?.at ?? 0)) stored.set(noteName(kept), kept);
    return stored;
  }

  keep(all: [RootState, StoredMemo][]): void {
    if (all.length === 0 || this.history.file === undefined) return;
    this.history.transact((book) => {
      for (const [{ path, realPath }, memo] of all) writeMemo(book, book.owner(path, realPath), memo);
    });
  }

  read<T>({ roots }: Snapshot, use: (book: Book, owners: Owners) => T): T {
    return this.history.transact((book) => use(book, ownersOf(book, roots)));
  }
}

/** Newest first. */
export function eventsSince(book: Book, owners: Owners, since: number, limit?: number): DatedEvent[] {
  return [...owners]
    .flatMap(([root, owner]) =>
      book
        .events<FindingEvent>(owner, since, limit)
        .map(({ at, value }) => ({ at, kind: value.kind, finding: underRoot(root, value.finding) })),
    )
    .sort((a, b) => b.at - a.at);
}
