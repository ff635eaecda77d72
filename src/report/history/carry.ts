import { findCheck } from '../../checks/catalogue/index.js';
import { matches } from '../../checks/expression.js';
import { verdictOf, worstFirst, type Finding } from '../../checks/finding.js';
import { covers, isRetired, type Policy } from '../../checks/policy.js';
import { wasLookedAt } from '../../checks/sight.js';
import { collectorsOf, partsOf } from '../../checks/walk.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import type { Audit, AuditFinding, Dated } from '../../audit/audit.js';
import { causesAmong } from '../../audit/causes.js';
import type { Figure } from '../../audit/figure.js';
import { FIGURES, keysOf, ROOT_FIGURES } from '../../audit/figures.js';
import { indexReadings, placeKey, subjectOf, type Place } from '../../audit/readings.js';
import { lastSeen, type Row } from '../../audit/rows.js';
import type { Earlier } from './earlier.js';
import { finderIn } from './identity.js';

/**
 * Adds what an earlier audit knew and this snapshot cannot see: figures under `last_known`, and findings with `as_of`.
 * Give each result to the next call, and they last through any number of samples that cannot see them.
 */
export function carryOver(audit: Audit, earlier: Earlier, snapshot: Snapshot, policy: Policy): Audit {
  const readingsOf = indexReadings(snapshot);
  function carryFigures<Key extends string, Own extends Row<Key> & Place>(
    figures: Record<Key, Figure>,
    rows: Own[],
    earlierRows: (Row<Key> & Place)[],
  ): Own[] {
    const before = new Map(earlierRows.map((row) => [placeKey(row), row]));
    return rows.map((row) => {
      const [was, readings] = [before.get(placeKey(row)), readingsOf(row)];
      const hidden = keysOf(figures).filter((key) => row[key] === null && !readings.hasLooked(figures[key].collector));
      const held: Partial<Record<Key, Dated>> = row.last_known;
      return was ? { ...row, last_known: { ...lastKnownOf(was, hidden, earlier.generated_at), ...held } } : row;
    });
  }

  const unseen = unseenFindings(audit, earlier, snapshot).map((one) => ({
    ...one,
    as_of: one.as_of ?? earlier.generated_at,
  }));
  const old = underPolicy(unseen, policy, audit.generated_at);
  return {
    ...withFindings(audit, [...audit.findings, ...audit.accepted, ...old]),
    roots: carryFigures(ROOT_FIGURES, audit.roots, earlier.roots),
    profiles: carryFigures(FIGURES, audit.profiles, earlier.profiles),
  };
}

export function lastKnownOf<Key extends string>(
  row: Row<Key>,
  keys: Key[],
  madeAt: number,
): Partial<Record<Key, Dated>> {
  const lastKnown: Partial<Record<Key, Dated>> = {};
  for (const key of keys) {
    const seen = lastSeen(row, key, madeAt);
    if (seen) lastKnown[key] = seen;
  }
  return lastKnown;
}

/** Puts these in place of the audit's findings, accepted ones among them, and works out what follows from that. */
function withFindings<T extends Audit>(audit: T, all: AuditFinding[]): T {
  const open = all.filter(({ accepted }) => !accepted).sort(worstFirst);
  const causes = causesAmong(open);
  const findings = open.map((finding) => ({ ...finding, explained_by: causes.get(finding)?.alert }));
  return {
    ...audit,
    verdict: verdictOf(findings, audit.unseen),
    findings,
    accepted: all.filter(({ accepted }) => accepted),
  };
}

/** Whether the root is no longer watched, or was listed and lacks this profile. */
export function isGone({ roots }: Snapshot, { root, profile }: Place): boolean {
  const state = roots.find(({ name }) => name === root);
  if (!state) return Boolean(root);
  return Boolean(profile) && state.isListed && !state.profiles.some(({ name }) => name === profile);
}

function unseenFindings(audit: Audit, earlier: Earlier, snapshot: Snapshot): AuditFinding[] {
  const [current, before] = [audit, earlier].map(({ findings, accepted }) => [...findings, ...accepted]) as [
    AuditFinding[],
    AuditFinding[],
  ];
  const [findNow, findBefore] = [finderIn(current), finderIn(before)];
  const absent = before.filter(
    (finding) => findCheck(finding.alert) && !findNow(finding) && !isGone(snapshot, finding),
  );
  const causes = causesAmong([...current, ...absent]);

  // A check may raise nothing while its cause lasts. But if both were raised together before, the finding has ended.
  const isHidden = (finding: AuditFinding): boolean => {
    const cause = causes.get(finding);
    return cause !== undefined && current.includes(cause) && (finding.as_of !== undefined || !findBefore(cause));
  };
  return absent.filter(
    (finding) =>
      !wasLookedAt(snapshot, finding) || isHidden(finding) || restsOnGateway(audit, finding, 'down', 'stuck'),
  );
}

/** Whether it is judged by its profile's gateway, and that is in one of these states. A dead one reports no platforms. */
export function restsOnGateway({ profiles }: Audit, finding: Finding, ...states: string[]): boolean {
  const { gateway } = profiles.find((row) => placeKey(row) === placeKey(finding)) ?? {};
  const conditions = findCheck(finding.alert)?.levels.map(({ when }) => when) ?? [];
  return states.includes(gateway ?? '') && collectorsOf(conditions.flatMap(partsOf)).includes('gateway');
}

/** The policy may have changed, or an acceptance run out, since these were judged. It covers what they explain, too. */
function underPolicy(old: AuditFinding[], policy: Policy, now: number): AuditFinding[] {
  const acceptanceOf = (finding: Finding): Finding['accepted'] => {
    const subject = subjectOf(finding);
    if (isRetired(policy, subject)) return { reason: 'the profile is retired', until: null };
    const found = policy.accept.find(
      (one) =>
        one.alert === finding.alert &&
        now < (one.until?.endsAt ?? Infinity) &&
        covers(one, subject) &&
        matches(finding.labels, one.labels),
    );
    return found && { reason: found.reason ?? null, until: found.until?.day ?? null };
  };
  const causes = causesAmong(old);
  return old.map((finding) => ({
    ...finding,
    accepted: acceptanceOf(finding) ?? acceptanceOf(causes.get(finding) ?? finding),
  }));
}
