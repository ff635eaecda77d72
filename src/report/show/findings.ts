import { groupBy } from '../../checks/evaluate.js';
import type { Finding } from '../../checks/finding.js';
import type { Audit, AuditFinding } from '../../audit/audit.js';
import { causesAmong } from '../../audit/causes.js';
import { findingTone, placeName, type Tone } from './cells.js';
import { counted, listed } from '../../system/format.js';
import { formatMoment } from './values.js';

/** Findings as people read them: one cause is one entry, and the entries of one alert stand together. */

export interface Entry {
  finding: AuditFinding;
  place: string;
  /** The findings that follow from it. */
  explains: AuditFinding[];
  /** It or one of those is new. */
  isNew: boolean;
  /** Its summary, then how old it is and what follows from it. */
  text: string;
}

export interface Group {
  alert: string;
  /** page, critical, warning or info. */
  label: string;
  tone: Tone;
  entries: Entry[];
}

function findingLabel({ severity, critical }: Finding): string {
  return critical ? 'critical' : severity;
}

export function foldFindings(audit: Audit, findings = audit.findings): Entry[] {
  const causes = causesAmong(findings);
  const effects = new Map<AuditFinding, AuditFinding[]>();
  for (const [effect, cause] of causes) effects.set(cause, [...(effects.get(cause) ?? []), effect]);
  return findings
    .filter((finding) => !causes.has(finding))
    .map((finding) => {
      const explains = effects.get(finding) ?? [];
      return {
        finding,
        place: placeName(audit, finding),
        explains,
        isNew: [finding, ...explains].some(({ status }) => status === 'new'),
        text: [finding.summary, describeAge(audit, finding), describeEffects(finding, explains)]
          .filter(Boolean)
          .join(' '),
      };
    });
}

function describeAge(audit: Audit, finding: AuditFinding): string | undefined {
  // The judge says so itself of a finding on held figures, and a resolved one was looked at just now.
  const isSaid = finding.summary.includes(' is as of ') || audit.resolved?.includes(finding);
  if (finding.as_of === undefined || isSaid) return undefined;
  return `(Old: last seen ${formatMoment(finding.as_of, audit.generated_at)}.)`;
}

function describeEffects(cause: AuditFinding, effects: AuditFinding[]): string | undefined {
  const names = [...groupBy(effects, ({ alert }) => alert)].map(([alert, own]) => {
    const remarks = [
      own.length > 1 && counted(own.length, 'time'),
      cause.status === 'standing' && own.some(({ status }) => status === 'new') && 'new',
    ];
    return remarks.some(Boolean) ? `${alert} (${remarks.filter(Boolean).join(', ')})` : alert;
  });
  return names.length > 0 ? `This also explains ${listed(names)}.` : undefined;
}

/** Worst first. In each group, what is new comes first. */
export function groupEntries(entries: Entry[]): Group[] {
  return [...groupBy(entries, ({ finding }) => `${findingLabel(finding)} ${finding.alert}`).values()].flatMap((own) => {
    const [first] = own.sort((a, b) => Number(b.isNew) - Number(a.isNew));
    return first
      ? {
          alert: first.finding.alert,
          label: findingLabel(first.finding),
          tone: findingTone(first.finding),
          entries: own,
        }
      : [];
  });
}

/** Why it is accepted, and for how long. */
export function describeAcceptance({ accepted }: Finding): string {
  return `Accepted${accepted?.until ? ` until ${accepted.until}` : ''}${accepted?.reason ? `: ${accepted.reason.replace(/\.$/, '')}` : ''}.`;
}
