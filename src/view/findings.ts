import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import type { Finding } from '../checks/judge/finding.js';
import { plainText, type Phrase } from '../system/phrase.js';
import { findCauses } from '../checks/judge/raise.js';
import { counted, formatCount, formatDate, listed } from '../system/format.js';
import { groupBy } from '../system/values.js';
import { findingTone, type Tone } from './cells.js';
import { formatMoment } from './values.js';

/** Findings as people read them: one cause is one entry, and the entries of one alert stand together. */

export interface Entry {
  finding: Finding;
  place: string;
  /** The findings that follow from it. */
  explains: Finding[];
  /** It or one of those is new. */
  isNew: boolean;
  /** Its summary, then how old it is and what follows from it. */
  text: string;
}

export interface FindingsBlock {
  kind: 'findings';
  role: 'open' | 'resolved' | 'expired' | 'accepted';
  entries: Entry[];
  /** For a writer that has no way to fold the rest away. */
  limits: FindingLimits;
  marksNew: boolean;
}

export interface FindingLimits {
  /** How many entries of one alert are given in full. */
  entries: number;
  /** How many of the rest are named. */
  names: number;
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
  const causes = findCauses(findings);
  const effects = new Map<Finding, Finding[]>();
  for (const [effect, cause] of causes) effects.set(cause, [...(effects.get(cause) ?? []), effect]);
  return findings
    .filter((finding) => !causes.has(finding))
    .map((finding) => {
      const explains = effects.get(finding) ?? [];
      return {
        finding,
        place: placeName(audit, finding),
        explains,
        isNew: audit.compared_with !== undefined && [finding, ...explains].some(({ status }) => status === 'new'),
        text: [finding.summary, describeAge(audit, finding), describeEffects(audit, finding, explains)]
          .filter(Boolean)
          .join(' '),
      };
    });
}

/** Since when it has stood, whether it could be looked at this time, and when it was or will be told. */
export function describeAge({ generated_at: now }: Audit, finding: Finding): string {
  const { since, as_of: seenAt, told_at: toldAt, due_at: dueAt } = finding;
  const remarks = [
    now - since < 1 ? 'First seen just now.' : `Since ${formatDate(since)}, ${formatMoment(since, now)}.`,
    seenAt !== undefined && `Old: last seen ${formatMoment(seenAt, now)}.`,
    toldAt !== undefined && `Told ${formatMoment(Math.min(toldAt, now), now)}.`,
    dueAt !== undefined && (dueAt > now + 1 ? `To be told ${formatMoment(dueAt, now)}.` : 'Due to be told.'),
  ];
  return `(${remarks.filter(Boolean).join(' ')})`;
}

function describeEffects({ compared_with }: Audit, cause: Finding, effects: Finding[]): string | undefined {
  const names = [...groupBy(effects, ({ alert }) => alert)].map(([alert, own]) => {
    const remarks = [
      own.length > 1 && counted(own.length, 'time'),
      compared_with !== undefined && cause.status === 'standing' && own.some(({ status }) => status === 'new') && 'new',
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

export interface Digest extends Omit<Group, 'entries'> {
  items: string[];
  steps: Phrase[];
}

/** A block of findings in as few lines as its limits allow. */
export function digest({ role, entries, limits, marksNew }: FindingsBlock): Digest[] {
  const line = ({ place, text, isNew, finding }: Entry): string =>
    ({
      open: `${place}${isNew && marksNew ? ' (new)' : ''}: ${text}`,
      resolved: `${place}, which was: ${finding.summary}`,
      expired: `${place}, from ${formatDate(finding.since)}: ${finding.summary}`,
      accepted: `${place}: ${text} ${describeAcceptance(finding)}`,
    })[role];
  return groupEntries(entries).map(({ entries: own, ...group }) => {
    const shown = own.length > limits.entries + 1 ? own.slice(0, limits.entries) : own;
    const rest = own.slice(shown.length);
    const places = [...new Set(rest.map(({ place }) => place))];
    const more = rest.length > 0 ? [`And ${formatCount(rest.length)} more, in ${listed(places, limits.names)}.`] : [];
    const look = {
      open: {},
      resolved: { label: 'resolved', tone: 'good' },
      expired: { tone: 'plain' },
      accepted: { tone: 'plain' },
    } as const;
    return {
      ...group,
      ...look[role],
      items: [...shown.map(line), ...more],
      steps: role === 'open' ? nextSteps(shown) : [],
    };
  });
}

/** Steps that differ only in what their commands act on are given once. */
function nextSteps(entries: Entry[]): Phrase[] {
  const shown = entries.filter(({ finding }) => finding.next.length > 0);
  const wording = ({ finding }: Entry): string => finding.next.filter((part) => typeof part === 'string').join();
  const isShared = new Set(shown.map(({ finding }) => plainText(finding.next))).size === 1;
  return [...groupBy(shown, wording).values()]
    .flatMap((alike) => alike.slice(0, 1))
    .map(({ place, finding: { labels, next } }) => [
      `Next${isShared ? '' : `, for ${labels.job_id ? `job ${labels.job_id}` : place}`}: `,
      ...next,
    ]);
}
