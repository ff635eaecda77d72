import { placeKey } from '../../sampling/snapshot.js';
import { MINUTE } from '../../system/time.js';
import { findCheck } from '../catalogue/index.js';
import { levelOf } from '../catalogue/language/check.js';
import { secondsOf } from '../catalogue/language/expression.js';
import { rank, type Ended, type Finding } from './finding.js';

/** A finding is shown at once, and told after its hold. */

/** Cron can be a little early. */
export const EARLY_SECONDS = 5;
/** A gateway that restarts looks dead for a moment. */
const SECOND_SAMPLE_SECONDS = MINUTE - EARLY_SECONDS;
/** Long enough for a rule to see that a finding is absent, and so to begin its hold again. */
const GAP_SECONDS = 2 * MINUTE;

export function holdOf(finding: Finding): number {
  const check = findCheck(finding.alert);
  return secondsOf((check && levelOf(check, finding))?.hold ?? '0m');
}

/** What followed from another finding gets its whole hold to end after that one. */
export function holdEndsAt(finding: Finding, now: number): number {
  const { since, first_seen: firstSeen = now, explained_at: explainedAt = 0 } = finding;
  return Math.max(firstSeen + SECOND_SAMPLE_SECONDS, Math.max(since, explainedAt) + holdOf(finding) - EARLY_SECONDS);
}

export function isHoldOver(finding: Finding, now: number): boolean {
  return !finding.isInGrace && now >= holdEndsAt(finding, now);
}

export function markHold(finding: Finding, before: Finding | undefined, ended: Ended[], now: number): void {
  const causes = findCheck(finding.alert)?.waitsAnewAfter ?? [];
  const isJustMended = (one: Ended): boolean =>
    causes.includes(one.alert) && placeKey(one) === placeKey(finding) && now - one.at < GAP_SECONDS;
  const hadOutlasted = before?.hasOutlasted && rank(before) === rank(finding);
  finding.isWaitingAnew = ended.some(isJustMended) || undefined;
  finding.hasOutlasted =
    (!finding.isWaitingAnew && (hadOutlasted || (finding.as_of === undefined && isHoldOver(finding, now)))) ||
    undefined;
}
