import type { FindingEvent } from '../audit/records.js';
import { findCheck } from '../checks/catalogue/index.js';
import { isSevereEnough, type Severity } from '../checks/catalogue/language/check.js';
import { secondsOf } from '../checks/catalogue/language/expression.js';
import { finderIn, type Finding } from '../checks/judge/finding.js';
import { isHoldOver } from '../checks/judge/holds.js';
import { isWorse, withoutJobName } from '../checks/judge/judge.js';
import { DAY, HOUR, MINUTE } from '../system/time.js';

/** What one channel has been told, and so what is due. All of it is pure. */

/** A finding that is back within this time had not ended. */
const SETTLE_SECONDS = 3 * MINUTE;
const REMINDERS = { firstOfPage: 4 * HOUR, page: DAY, warning: 7 * DAY };
const LONGEST_BACK_OFF_SECONDS = 10 * MINUTE;
/** However long a service asks us to wait. */
const LONGEST_WAIT_SECONDS = DAY;

export interface LedgerEntry {
  /** As it was last told, or was first due. */
  finding: Finding;
  /** Null until a message with it has arrived. */
  toldAt: number | null;
  reminders: number;
  presentAt: number;
  /** It was accepted after it was told, so it is told again if it outlasts that. */
  wasAccepted?: true;
}

/** Of the attempts since a message last arrived. */
export interface Failure {
  count: number;
  at: number;
  cause: string;
  waitSeconds?: number;
}

export interface Ledger {
  entries: LedgerEntry[];
  failure?: Failure;
  /** When a digest was last sent, or was first known not to be due. */
  digestAt?: number;
  /** Some process is sending now. */
  sendingUntil?: number;
}

/** `missed` began and ended while no message could be delivered. */
export interface News {
  kind: 'new' | 'worse' | 'reminder' | 'resolved' | 'missed';
  finding: Finding;
}

export interface Round {
  now: number;
  /** All that stand, accepted ones too. */
  findings: Finding[];
  least: Severity;
  /** The last thing that happened to a finding which no longer stands. */
  endOf: (finding: Finding) => { kind: FindingEvent['kind']; at: number } | undefined;
}

/** The news that is due, and the entries as they are before it is delivered. */
export function findNews(before: LedgerEntry[], round: Round): { entries: LedgerEntry[]; news: News[] } {
  const { now, findings, endOf, least } = round;
  const findNow = finderIn(findings);
  const findEntry = finderIn(before.map(({ finding }) => finding));
  const news: News[] = [];
  const entries = before.flatMap((old): LedgerEntry | [] => {
    // The clock may have been set back.
    const entry = { ...old, toldAt: old.toldAt && Math.min(old.toldAt, now), presentAt: Math.min(old.presentAt, now) };
    const finding = findNow(entry.finding);
    if (finding) {
      const kind = isTellable(finding, least) && newsOf(finding, entry, now);
      if (kind) news.push({ kind, finding });
      if (!finding.accepted) return { ...entry, presentAt: now };
      return entry.toldAt === null ? [] : { ...entry, presentAt: now, wasAccepted: true };
    }
    const end = endOf(entry.finding);
    if (now - Math.min(now, end?.at ?? entry.presentAt) < SETTLE_SECONDS) return entry;
    if (!isSevereEnough(entry.finding, least)) return [];
    const kind = entry.toldAt === null ? 'missed' : end?.kind === 'resolved' ? 'resolved' : undefined;
    if (kind) news.push({ kind, finding: entry.finding });
    return kind ? entry : [];
  });
  for (const finding of findings) {
    if (findEntry(finding) || !isTellable(finding, least) || !isHoldOver(finding, now)) continue;
    news.push({ kind: 'new', finding });
    entries.push({ finding: asTold(finding), toldAt: null, reminders: 0, presentAt: now });
  }
  return { entries, news };
}

export function isTellable(finding: Finding, least: Severity): boolean {
  const { accepted, explained_by, as_of } = finding;
  return isSevereEnough(finding, least) && !accepted && !explained_by && as_of === undefined;
}

function newsOf(
  finding: Finding,
  { finding: told, toldAt, reminders, wasAccepted }: LedgerEntry,
  now: number,
): News['kind'] | undefined {
  if (toldAt === null) return 'new';
  if (isWorse(finding, told)) return 'worse';
  if (wasAccepted) return 'reminder';
  const own = findCheck(finding.alert)?.repeat;
  const ofPage = reminders > 0 ? REMINDERS.page : own ? secondsOf(own) : REMINDERS.firstOfPage;
  return now - toldAt >= (finding.severity === 'page' ? ofPage : REMINDERS.warning) ? 'reminder' : undefined;
}

function asTold(finding: Finding): Finding {
  return withoutJobName({ ...finding, size_when_new: finding.size, told_at: undefined, due_at: undefined });
}

/** The entries once this news has arrived. */
export function markTold(entries: LedgerEntry[], news: News[], now: number): LedgerEntry[] {
  const findTold = finderIn(news.map(({ kind, finding }) => ({ ...finding, kind })));
  return entries.flatMap((entry) => {
    const told = findTold(entry.finding);
    if (!told) return entry;
    if (told.kind === 'reminder')
      return { ...entry, toldAt: now, reminders: entry.reminders + 1, wasAccepted: undefined };
    return told.kind === 'new' || told.kind === 'worse'
      ? { ...entry, finding: asTold(told), toldAt: now, reminders: 0, wasAccepted: undefined }
      : [];
  });
}

export function retryAt({ at, count, waitSeconds = 0 }: Failure): number {
  const backOff = Math.min(LONGEST_BACK_OFF_SECONDS, MINUTE * 2 ** (count - 1)) - MINUTE / 4;
  return at + Math.max(backOff, Math.min(waitSeconds, LONGEST_WAIT_SECONDS));
}

export function isBackingOff({ failure }: Ledger, now: number): boolean {
  return failure !== undefined && now >= failure.at && now < retryAt(failure);
}
