import type { Labels } from '../collectors/collector.js';
import type { Reason } from '../system/failure.js';
import type { Phrase } from './phrase.js';

export const SEVERITIES = ['page', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** An alert as one sample decides it, with no hold time. `report --json` prints it as it is. */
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
  /** The alert of the finding that this one follows from. */
  explained_by?: string;
  /** When its figures were read, where they are old. */
  as_of?: number;
  accepted?: { reason: string | null; until: string | null };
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
  /** The first that applies of page, warning, unknown, info and ok. */
  verdict: Verdict;
  /** Worst first. */
  findings: Finding[];
  accepted: Finding[];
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

export function verdictOf(findings: Pick<Finding, 'severity'>[], unseen: Unseen[]): Verdict {
  const worst = SEVERITIES.find((severity) => findings.some((finding) => finding.severity === severity));
  if (worst && worst !== 'info') return worst;
  return unseen.length > 0 ? 'unknown' : (worst ?? 'ok');
}
