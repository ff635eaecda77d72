import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import type { Finding } from '../checks/judge/finding.js';
import { byImpact } from '../checks/judge/impact.js';
import { findCauses } from '../checks/judge/raise.js';
import { formatAge } from '../system/format.js';
import { groupBy } from '../system/values.js';
import { formatMoment } from './values.js';

/** Findings as people read them: one cause is one entry, and the entries of one alert stand together. */

export interface Entry {
  finding: Finding;
  place: string;
  /** The findings that follow from it. */
  explains: Finding[];
  /** Under a comparison: it or one of those is new. */
  isNew: boolean;
}

/** Worst first. */
export function foldFindings(audit: Audit, findings = audit.findings): Entry[] {
  const causes = findCauses(findings);
  const effects = new Map<Finding, Finding[]>();
  for (const [effect, cause] of causes) effects.set(cause, [...(effects.get(cause) ?? []), effect]);
  return findings
    .filter((finding) => !causes.has(finding))
    .sort(byImpact)
    .map((finding) => {
      const explains = effects.get(finding) ?? [];
      return {
        finding,
        place: placeName(audit, finding),
        explains,
        isNew: audit.compared_with !== undefined && [finding, ...explains].some(({ status }) => status === 'new'),
      };
    });
}

/** Those of one alert and severity. In each group, what is new comes first. */
export function groupEntries(entries: Entry[]): Entry[][] {
  const groups = groupBy(entries, ({ finding: { alert, severity, critical } }) => [alert, severity, critical].join());
  return [...groups.values()].map((own) => own.sort((a, b) => Number(b.isNew) - Number(a.isNew)));
}

/** "2 h" where Hermes's files say when it began. Undefined if it is first seen now, which says nothing. */
export function describeAge({ since, first_seen: firstSeen }: Finding, now: number): string | undefined {
  if (since < (firstSeen ?? now) - 1) return formatAge(now - since);
  return now - since < 1 ? undefined : `first seen ${formatMoment(since, now)}`;
}

/** Its age, whether it could be looked at this time, and when it was or will be told. */
export function describeState(finding: Finding, now: number): string {
  const { as_of: seenAt, told_at: toldAt, due_at: dueAt } = finding;
  const remarks = [
    describeAge(finding, now),
    seenAt !== undefined && `old: last seen ${formatMoment(seenAt, now)}`,
    toldAt !== undefined && `told ${formatMoment(Math.min(toldAt, now), now)}`,
    dueAt !== undefined && (dueAt > now + 1 ? `to be told ${formatMoment(dueAt, now)}` : 'due to be told'),
  ];
  return remarks.filter(Boolean).join(', ');
}

/** Why it is accepted, and for how long. */
export function describeAcceptance({ accepted }: Finding): string {
  return `Accepted${accepted?.until ? ` until ${accepted.until}` : ''}${accepted?.reason ? `: ${accepted.reason.replace(/\.$/, '')}` : ''}.`;
}
