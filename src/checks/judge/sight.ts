import { HOLD_SECONDS, type Origin, type Result, type Snapshot } from '../../sampling/snapshot.js';
import type { Expression } from '../catalogue/language/expression.js';
import type { Remembered, Unseen } from './finding.js';
import { STORE_COLLECTORS } from '../catalogue/language/metrics.js';
import { isRetired, type Policy, type Subject } from '../policy/policy.js';
import { collectorsOf, leadsOf, partsOf } from '../catalogue/language/walk.js';

/** What was looked at, and what was not. "No findings" is said only of the first. */

/** Whether `about` is this subject, its root or the host. */
function bearsOn({ root, profile }: Subject, subject: Subject): boolean {
  return (profile === undefined || profile === subject.profile) && (root === undefined || root === subject.root);
}

/** The results about a subject, its root and the host. */
export function resultsOn({ results }: Snapshot, subject: Subject): Result[] {
  return results.filter((result) => bearsOn(result, subject));
}

export function isOld(
  { collector, heldBecause, succeededAt = 0, oldestAt = succeededAt }: Result,
  snapshot: Snapshot,
): boolean {
  if (!heldBecause) return false;
  const interval = snapshot.intervals.find(([name]) => name === collector)?.[1] ?? 0;
  return heldBecause.reason === 'paused' || snapshot.takenAt - oldestAt > interval + HOLD_SECONDS;
}

export function findUnseen(snapshot: Snapshot, policy: Policy): Unseen[] {
  const waiting = { reason: 'pending', message: 'its first sample is not in yet' } as const;
  const unlisted = snapshot.roots
    .filter(({ name, isListed }) => !isListed && !snapshot.results.some(({ root, fault }) => root === name && fault))
    .filter(({ name }) => !snapshot.pending.some(({ collector, root }) => collector === 'discovery' && root === name))
    .map(({ name: root }) => ({ collector: 'discovery', root, profile: undefined }));
  return [
    ...snapshot.results.map((one) => [one, one.fault ?? (isOld(one, snapshot) ? one.heldBecause : undefined)] as const),
    ...[...unlisted, ...snapshot.pending].map((one) => [one, waiting] as const),
  ].flatMap(([{ collector, root, profile }, why]) =>
    why && !isRetired(policy, { root, profile })
      ? [{ root: root ?? null, profile: profile ?? null, collector, reason: why.reason, message: why.message }]
      : [],
  );
}

/**
 * Whether this sample could have raised an earlier finding again. It is `blind` where a collector that the condition
 * needs has failed, is paused or has only older figures, and `off` where this process does not run one.
 */
export function sightOf(snapshot: Snapshot, finding: Remembered, condition: Expression): 'clear' | 'blind' | 'off' {
  const { alert, root, profile, labels } = finding;
  const subject = { root: root ?? snapshot.roots[0]?.name, profile: profile ?? undefined };
  const rootState = snapshot.roots.find(({ name }) => name === subject.root);
  const profileState = rootState?.profiles.find(({ name }) => name === profile);
  if (!rootState || (profile !== null && !profileState)) return 'blind';
  const named = alert === 'HermesStoreUnreadable' && profile !== null ? ['store'] : [labels.collector ?? []].flat();
  const needed = ['discovery', ...named, ...collectorsOf(leadsOf(condition))];
  const used = [...needed, ...collectorsOf(partsOf(condition))];
  // A finding about a root or a disk is drawn from the figures of its profiles.
  const isWithin = (about: Origin): boolean =>
    profile === null && about.collector !== 'discovery' && (root === null || about.root === subject.root);
  const isUsed = (about: Origin): boolean =>
    used.includes(about.collector) && (bearsOn(about, subject) || isWithin(about));
  const results = (profile === null ? snapshot.results : resultsOn(snapshot, subject)).filter(isUsed);
  if (snapshot.pending.some(isUsed) || results.some((one) => one.fault ?? isOld(one, snapshot))) return 'blind';
  if (!needed.every((name) => results.some(({ collector }) => collector === name))) return 'off';
  // Another process may have looked since this one did. A time far ahead is from before the clock was set back.
  const isOutdated =
    finding.as_of < snapshot.takenAt + HOLD_SECONDS && readAt(snapshot, subject, condition) < finding.as_of;
  if (isOutdated) return 'blind';
  if (profile === null || !needed.some((name) => STORE_COLLECTORS.includes(name))) return 'clear';
  // A store that is gone, or may not be opened, has no fault to show and is not thereby well.
  const hasStore = resultsOn(snapshot, subject).some((one) =>
    one.samples.some(({ name }) => ['store_size_bytes', 'messages'].includes(name)),
  );
  return hasStore && (rootState.pausedSince ?? profileState?.pausedSince) === undefined ? 'clear' : 'blind';
}

/** The results that a condition about this subject starts from. */
export function sourcesOf(snapshot: Snapshot, subject: Subject, condition: Expression): Result[] {
  const collectors = collectorsOf(leadsOf(condition));
  return resultsOn(snapshot, subject).filter(({ collector }) => collectors.includes(collector));
}

/** When the oldest result that a condition starts from was read. */
export function readAt(snapshot: Snapshot, subject: Subject, condition: Expression): number {
  return Math.min(
    snapshot.takenAt,
    ...sourcesOf(snapshot, subject, condition).flatMap(({ succeededAt }) => succeededAt ?? []),
  );
}
