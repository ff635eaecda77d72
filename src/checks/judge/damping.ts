import { HOUR } from '../../system/time.js';
import { INHIBITIONS } from '../catalogue/explanations.js';
import { matches } from '../catalogue/language/expression.js';
import type { Ended, Finding } from './finding.js';

/**
 * One problem is one finding. A warning that outlasted its hold, ended and soon came back "comes and goes": it stands
 * while it is false too, until it has stayed one way for this long.
 */
const STEADY_SECONDS = 6 * HOUR;

const WHILE_TRUE = ' It comes and goes.';
const WHILE_FALSE = 'It comes and goes, and is not so just now. It was: ';

/** The clock may have been set back. */
export const isRecent = (at: number, now: number): boolean => Math.abs(now - at) < STEADY_SECONDS;

/** A warning that stood while it was false would hold back the real pages that it can explain. */
function canBeDamped({ alert, severity, labels }: Finding): boolean {
  return (
    severity === 'warning' &&
    !INHIBITIONS.some(
      ({ source, when, targets }) =>
        source.alert === alert &&
        matches(labels, when) &&
        targets.some(({ levels }) => levels.some((level) => level.severity === 'page')),
    )
  );
}

/** Marks a finding that this sample has raised, if it has lately been false. */
export function markIfBack(finding: Finding, before: Finding | undefined, ended: Ended | undefined, now: number): void {
  const isBack = before?.isFalseNow ?? (before?.severity !== 'warning' && ended?.severity === 'warning');
  const flippedAt = isBack ? now : before?.flipped_at;
  if (flippedAt === undefined || !isRecent(flippedAt, now) || !canBeDamped(finding)) return;
  finding.flipped_at = flippedAt;
  finding.summary += WHILE_TRUE;
  finding.since = Math.min(finding.since, ended?.since ?? now);
  finding.first_seen = Math.min(finding.first_seen ?? now, ended?.first_seen ?? now);
}

/** A finding that this sample has seen to be false, as it still stands. Undefined if it ends. */
export function standingWhileFalse(finding: Finding, now: number): Finding | undefined {
  const { flipped_at: flippedAt, isFalseNow, summary } = finding;
  if (flippedAt === undefined || (isFalseNow && !isRecent(flippedAt, now))) return undefined;
  return {
    ...finding,
    summary: WHILE_FALSE + summary.replace(WHILE_TRUE, '').replace(WHILE_FALSE, ''),
    as_of: undefined,
    flipped_at: isFalseNow ? flippedAt : now,
    isFalseNow: true,
  };
}

export function asEnded({ alert, severity, root, profile, labels, since, first_seen }: Finding, at: number): Ended {
  return { alert, severity, root, profile, labels, since, first_seen, at };
}
