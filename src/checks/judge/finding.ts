import type { Labels } from '../../collectors/collector.js';
import { placeKey } from '../../sampling/snapshot.js';
import type { Reason } from '../../system/failure.js';
import { groupBy } from '../../system/values.js';
import { SEVERITIES, type Severity } from '../catalogue/language/check.js';
import type { Phrase } from '../../system/phrase.js';
import type { Observed, Trail } from '../catalogue/language/trails.js';
import type { Sleep } from './waking.js';

/** An alert as the judge decides it, with no hold time. */
export interface Finding {
  alert: string;
  severity: Severity;
  /** The alert's `level="critical"`. */
  critical: boolean;
  /** Its name, even where there is only one. Null for the host. */
  root: string | null;
  profile: string | null;
  /** As on the alert, less those that Prometheus adds. */
  labels: Labels;
  summary: string;
  /** The JSON has it as `next_step` and `commands`. */
  next: Phrase;
  /** When it began: as Hermes's files date it, or else when it was first seen. */
  since: number;
  /** When a sample first saw it, and when another finding last explained it. */
  first_seen?: number;
  explained_at?: number;
  /** The host has only just booted or woken, so it is too soon to tell anyone. */
  isInGrace?: boolean;
  /** It has been seen to last for its whole hold. */
  hasOutlasted?: true;
  /** What it followed from has just been mended, so its hold begins again. */
  isWaitingAnew?: true;
  /** For a warning that comes and goes: when it last did either, and whether it stands though it is false. */
  flipped_at?: number;
  isFalseNow?: true;
  /** The figure that the check goes by, and the threshold that it is past, where there is one. */
  value: number | null;
  threshold: number | null;
  /** The alert of the finding that this one follows from. */
  explained_by?: string;
  /** When its figures were read, where they are old. */
  as_of?: number;
  accepted?: { reason: string | null; until: string | null };
  /** When a notifier last told it, or else when one will. */
  told_at?: number;
  due_at?: number;
  /** Whether it is among the findings that were remembered. One that gets worse is new again. */
  status?: 'new' | 'standing';
  /** For a finding about a loss: the earlier figures that the loss was measured against. */
  baseline?: KeptSeries[];
  /** The size of the fault, for a check that says what is worse, and that size when the finding was last new. */
  size?: number;
  size_when_new?: number;
}

export interface KeptSeries extends Observed {
  at: number;
}

export interface Remembered extends Finding {
  /** When the figures that last showed it were read. */
  as_of: number;
  /** The history knows it, and the report that is compared with did not. */
  isUntold?: true;
}

/** A finding that had outlasted its hold, and was seen to be false at this time. */
export type Ended = Pick<Finding, 'alert' | 'severity' | 'root' | 'profile' | 'labels' | 'since' | 'first_seen'> & {
  at: number;
};

/** What the judge knows of earlier samples. */
export interface Memory {
  trails: Trail[];
  findings: Remembered[];
  ended?: Ended[];
  sleep?: Sleep;
}

export const NO_MEMORY: Memory = { trails: [], findings: [] };

/** A finding that gets worse, or fails for another reason, is still the same finding. */
const NOT_IDENTIFYING = ['root', 'profile', 'severity', 'level', 'cause', 'reason', 'failure'];

type Named = Pick<Finding, 'alert' | 'root' | 'profile' | 'labels'>;

/** Makes a function that looks a finding up among these. One from a report of format 1 has no labels, and so matches any. */
export function finderIn<T extends Named>(findings: T[]): (wanted: Named) => T | undefined {
  const subjectKey = (one: Named): string => `${one.alert} ${placeKey(one)}`;
  const groups = groupBy(findings, subjectKey);
  return (wanted) =>
    groups
      .get(subjectKey(wanted))
      ?.find(({ labels }) =>
        Object.entries(labels).every(
          ([name, value]) => NOT_IDENTIFYING.includes(name) || value === (wanted.labels[name] ?? value),
        ),
      );
}

/** Something that was not looked at. */
export interface Unseen {
  root: string | null;
  profile: string | null;
  collector: string;
  reason: Reason | 'pending';
  message: string;
}

export type Verdict = Severity | 'unknown' | 'ok';

export interface Judgement {
  /** Worst first. */
  findings: Finding[];
  accepted: Finding[];
  /** Those that were remembered and have ended: seen to be false, or no longer a question. */
  resolved: Remembered[];
  expired: Remembered[];
  /** What the judge must be given with the next sample. */
  memory: Memory;
  unseen: Unseen[];
  /** Sentences about the policy, such as a profile that it names and the disk lacks. */
  notices: string[];
}

type Ranked = Pick<Finding, 'severity' | 'critical'>;

export function rank({ severity, critical }: Ranked): number {
  return 2 * SEVERITIES.indexOf(severity) - Number(critical);
}

export function worstFirst(first: Ranked, second: Ranked): number {
  return rank(first) - rank(second);
}

/** The first that applies of page, warning, unknown, info and ok. A page that is folded into a warning wakes nobody, and reads as that warning. */
export function verdictOf(findings: Finding[], unseen: Unseen[]): Verdict {
  const alerts = new Set<string | undefined>(findings.map(({ alert }) => alert));
  const severities = findings.map(({ severity, explained_by }) =>
    severity === 'page' && alerts.has(explained_by) ? 'warning' : severity,
  );
  const worst = SEVERITIES.find((severity) => severities.includes(severity));
  if (worst && worst !== 'info') return worst;
  return unseen.length > 0 ? 'unknown' : (worst ?? 'ok');
}
