import { finderIn, type Finding } from '../checks/judge/finding.js';
import type { Policy } from '../checks/policy/policy.js';
import type { HistoryTables, Dated } from '../history/tables.js';
import type { History } from '../history/history.js';
import { Spare } from '../history/spare.js';
import type { Uptime } from '../platform/uptime.js';
import { placeKey, type Place, type Result, type RootState, type Snapshot } from '../sampling/snapshot.js';
import { MINUTE, nowSeconds } from '../system/time.js';
import { NO_PAST, type Past } from './audit.js';
import { assess, type Assessment } from './build.js';
import { noteName, storedPast, type StoredMemo } from './memos.js';
import { eventsSince, isEnd, ownersOf, underRoot, type DatedEvent, type FindingEvent, type Owners } from './records.js';
import { withRemovedSpend } from './removed-spend.js';
import { readEarlierPoints, trendOf, type EarlierPoints } from './trends.js';

/** What an audit reads from the history, and adds to it. */

export interface AssessedSample extends Assessment {
  /** What the history knew before this sample. */
  before: Past;
  /** The snapshot, with the spend of removed profiles added from the history. */
  snapshot: Snapshot;
}

/** What the last audit left for the next, joined from each root's note, and dated by the oldest of those. */
function readPast(tables: HistoryTables, owners: Owners): Dated<Past> {
  const notes = [...owners].map(([root, owner]) => ({ root, note: tables.note<Past>(owner, 'past') }));
  const parts = notes.map(({ root, note }) => ({ root, past: note?.value ?? NO_PAST }));
  return {
    at: Math.min(...notes.map(({ note }) => note?.at ?? 0)),
    value: {
      trails: parts.flatMap(({ root, past }) => past.trails.map((trail) => ({ ...trail, root }))),
      findings: parts.flatMap(({ root, past }) => past.findings.map((finding) => underRoot(root, finding))),
      ended: parts.flatMap(({ root, past }) => (past.ended ?? []).map((one) => ({ ...one, root }))),
      rows: parts.flatMap(({ root, past }) => past.rows.map((row) => ({ ...row, root: root ?? '' }))),
      sleep: parts.find(({ root }) => root === null)?.past.sleep,
    },
  };
}

function eventsOf({ before, past, judgement }: AssessedSample): FindingEvent[] {
  const findBefore = finderIn(before.findings);
  const as = (kind: FindingEvent['kind']) => (finding: Finding) => ({ kind, finding });
  return [
    ...past.findings.filter((one) => !findBefore(one)).map(as('raised')),
    ...past.findings.filter((one) => one.accepted && findBefore(one) && !findBefore(one)?.accepted).map(as('accepted')),
    ...judgement.resolved.map(as('resolved')),
    ...judgement.expired.map(as('expired')),
  ];
}

function withPast(snapshot: Snapshot, root: string | null): Result[] {
  return snapshot.results.filter((result) => result.past && (result.root ?? null) === root);
}

function addSample(
  tables: HistoryTables,
  owners: Owners,
  snapshot: Snapshot,
  past: Past,
  events: FindingEvent[],
): void {
  const at = snapshot.takenAt;
  for (const [root, owner] of owners) {
    const isOwn = (place: Place): boolean => (place.root ?? null) === root;
    const value: Past = {
      trails: past.trails.filter(isOwn),
      findings: past.findings.filter(isOwn),
      ended: past.ended?.filter(isOwn),
      rows: past.rows.filter(isOwn),
      sleep: root === null ? past.sleep : undefined,
    };
    tables.writeNote(owner, 'past', { at, value });
    for (const event of events) if (isOwn(event.finding)) tables.addEvent(owner, { at, value: event });
    for (const { profile, last_known: seen } of value.rows) {
      const fresh = Object.entries(seen).flatMap(([key, one]) => (one?.at === at ? [[key, one.value] as const] : []));
      if (fresh.length > 0) tables.addPoint(owner, profile ?? '', { at, value: Object.fromEntries(fresh) });
    }
    for (const result of withPast(snapshot, root)) {
      const { at: trueAt = 0, savedAt = 0 } = result.past ?? {};
      const storedAt = tables.noteTime(owner, noteName(result)) ?? 0;
      // Another process may have stored a newer one. A time ahead of ours is from before the clock was set back.
      if (savedAt > storedAt || storedAt > at + MINUTE) writeMemo(tables, owner, storedPast(snapshot, result));
      else if (trueAt > storedAt) tables.redateNote(owner, noteName(result), trueAt);
    }
  }
}

function writeMemo(tables: HistoryTables, owner: number, { at, ...value }: StoredMemo): void {
  tables.writeNote(owner, noteName(value), { at, value });
}

/** The spare copy has this many of the latest ends of findings. */
const SPARE_ENDS = 200;

interface AuditorHooks {
  spare?: Spare;
  readUptime?: () => Uptime;
  /** For the demo: samples to record before this one. */
  earlier?: (snapshot: Snapshot) => Snapshot[];
  /** Called once a root's real path is known, before anything of it is read from the history or stored there. */
  onRoot?: (root: RootState) => void;
}

/** Turns snapshots into audits by the history, and records each one there. */
export class Auditor {
  private earlierPoints = new Map<string, EarlierPoints>();

  readonly spare: Spare;

  constructor(
    readonly history: History,
    private readonly hooks: AuditorHooks = {},
  ) {
    this.spare = hooks.spare ?? new Spare();
  }

  /** Judges a snapshot by the history, and adds it. Within `restSeconds` of the last, it adds only one that has news. */
  assess(sampled: Snapshot, policy: Policy, restSeconds = 0): AssessedSample {
    for (const earlier of this.hooks.earlier?.(sampled) ?? []) this.record(earlier, policy, 0);
    return this.record(sampled, policy, restSeconds, this.hooks.readUptime?.());
  }

  private record(sampled: Snapshot, policy: Policy, restSeconds: number, uptime?: Uptime): AssessedSample {
    const now = sampled.takenAt;
    this.earlierPoints.clear();
    const { result, events, isAdded } = this.history.transact((tables) => {
      const owners = ownersOf(tables, sampled.roots);
      const snapshot = withRemovedSpend({ ...sampled, uptime }, tables, owners);
      const stored = readPast(tables, owners);
      const { at, value: before } = this.spare.newest('past', now, stored) ?? stored;
      const assessment = { ...assess(snapshot, policy, before), before, snapshot };
      const events = eventsOf(assessment);
      const isAdded =
        Math.abs(now - at) >= restSeconds || events.length > 0 || assessment.past.rows.length !== before.rows.length;
      if (isAdded) addSample(tables, owners, snapshot, assessment.past, events);
      for (const row of assessment.audit.profiles) {
        const owner = owners.get(row.root) ?? 0;
        const earlierPoints = readEarlierPoints(tables, owner, row.profile, now);
        this.earlierPoints.set(placeKey(row), earlierPoints);
        row.trend = trendOf(row, earlierPoints, policy, now);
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
    // Written even when empty, so that its file exists before a disk fills.
    spare.write('ends', { at, value: [...ends, ...this.spareEnds(at)].slice(0, SPARE_ENDS) });
    spare.write('past', { at, value: past });
  }

  private spareEnds(now: number): DatedEvent[] {
    return this.spare.newest<DatedEvent[]>('ends', now)?.value ?? [];
  }

  /** The findings that were resolved or have expired, newest first. */
  endsSince(tables: HistoryTables, owners: Owners, since: number, now: number): DatedEvent[] {
    const all = [...eventsSince(tables, owners, since).filter(isEnd), ...this.spareEnds(now)];
    return all.filter(({ at }) => at >= since).sort((a, b) => b.at - a.at);
  }

  /** A profile's earlier points, as the last assessment read them. */
  earlierPointsOf(place: Place): EarlierPoints | undefined {
    return this.earlierPoints.get(placeKey(place));
  }

  /** The memos of this root's collectors, by the names of their notes. */
  recall(root: RootState): Map<string, StoredMemo> {
    this.hooks.onRoot?.(root);
    const notes = this.history.transact((tables) =>
      tables.notes<Omit<StoredMemo, 'at'>>(tables.owner(root.path, root.realPath), 'kept '),
    );
    const stored = new Map(notes.map(({ at, value }) => [noteName(value), { ...value, at }]));
    for (const kept of this.spare.newest<StoredMemo[]>(`kept ${root.name}`, nowSeconds())?.value ?? [])
      if (kept.at > (stored.get(noteName(kept))?.at ?? 0)) stored.set(noteName(kept), kept);
    return stored;
  }

  keep(all: [RootState, StoredMemo][]): void {
    if (all.length === 0 || this.history.file === undefined) return;
    this.history.transact((tables) => {
      for (const [{ path, realPath }, memo] of all) writeMemo(tables, tables.owner(path, realPath), memo);
    });
  }

  read<T>({ roots }: Snapshot, use: (tables: HistoryTables, owners: Owners) => T): T {
    return this.history.transact((tables) => use(tables, ownersOf(tables, roots)));
  }
}
