import type { Labels } from '../../collectors/collector.js';
import type { Place, Snapshot } from '../../sampling/snapshot.js';
import { THRESHOLDS } from '../catalogue/index.js';
import type { Until } from './until.js';

/** In place of an alert's name, for planned work. */
export const ALL_ALERTS = 'all';

/** What the operator has said is different, or fine, about this fleet. */
export interface Policy {
  thresholds: Map<string, number>;
  /** By name: `ada` in any root, or `work/ada`. */
  profiles: Map<string, ProfilePolicy>;
  accept: Acceptance[];
}

export interface ProfilePolicy {
  thresholds: Map<string, number>;
  retired: boolean | undefined;
}

export interface Acceptance extends Subject {
  /** Undefined for every alert, as of a retired profile. */
  alert: string | undefined;
  /** Further labels that the alert must have. */
  labels: Labels;
  reason?: string;
  until?: Until;
}

/** A profile, a root, or with neither the host. `root` is its name, even where no series has that label. */
export interface Subject {
  root?: string | undefined;
  profile?: string | undefined;
}

export function subjectOf({ root, profile }: Place): Subject {
  return { root: root ?? undefined, profile: profile ?? undefined };
}

export const NO_POLICY: Policy = { thresholds: new Map(), profiles: new Map(), accept: [] };

/** The most specific first. */
function entriesFor({ profiles }: Policy, { root, profile }: Subject): ProfilePolicy[] {
  if (profile === undefined || profiles.size === 0) return [];
  return [`${root ?? ''}/${profile}`, profile].flatMap((name) => profiles.get(name) ?? []);
}

export function thresholdFor(policy: Policy, name: string, subject: Subject = {}): number | undefined {
  return chosenThreshold(policy, name, subject) ?? THRESHOLDS.get(name)?.default;
}

/** Undefined where the policy leaves it alone. */
export function chosenThreshold(policy: Policy, name: string, subject: Subject): number | undefined {
  const inherits = subject.profile === undefined || !THRESHOLDS.get(name)?.isOfFleet;
  const set = [...entriesFor(policy, subject), ...(inherits ? [policy] : [])].find(({ thresholds }) =>
    thresholds.has(name),
  );
  return set?.thresholds.get(name);
}

export function isRetired(policy: Policy, subject: Subject): boolean {
  return entriesFor(policy, subject).find(({ retired }) => retired !== undefined)?.retired ?? false;
}

export function covers(acceptance: Subject, subject: Subject): boolean {
  return (['root', 'profile'] as const).every((key) => [undefined, subject[key]].includes(acceptance[key]));
}

export function profilesOf({ roots }: Pick<Snapshot, 'roots'>): Subject[] {
  return roots.flatMap(({ name: root, profiles }) => profiles.map(({ name: profile }) => ({ root, profile })));
}

/** `work/ada` is the profile `ada` of the root `work`. */
export function splitName(name: string): Subject {
  const slash = name.lastIndexOf('/');
  return slash < 0 ? { profile: name } : { root: name.slice(0, slash), profile: name.slice(slash + 1) };
}

export function joinName({ root, profile }: Subject): string {
  return [root, profile].filter(Boolean).join('/');
}

/** A name that matches nothing is no error: one file may serve several hosts, and a profile may be gone for a while. */
export function policyNotices(policy: Policy, snapshot: Pick<Snapshot, 'roots' | 'pending'>): string[] {
  if (snapshot.pending.some(({ collector }) => collector === 'discovery')) return [];
  const unlisted = snapshot.roots.filter(({ isListed }) => !isListed).map(({ name }) => name);
  const subjects = [...profilesOf(snapshot), ...snapshot.roots.map(({ name: root }): Subject => ({ root }))];
  const absent = [...[...policy.profiles.keys()].map(splitName), ...policy.accept].filter(
    (named) =>
      !unlisted.some((root) => covers({ root: named.root }, { root })) &&
      !subjects.some((subject) => covers(named, subject)),
  );
  const sentence = (named: Subject): string =>
    `The policy names the ${named.profile === undefined ? 'root' : 'profile'} ${joinName(named)}, which was not found.`;
  return [...new Set(absent.map(sentence))];
}
