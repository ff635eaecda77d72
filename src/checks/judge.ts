import { allSeries } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { acceptancesInForce, accepts } from './acceptance.js';
import { CHECKS } from './catalogue/index.js';
import { wordingOf } from './check.js';
import type { Evaluator, Moment } from './evaluate.js';
import { verdictOf, worstFirst, type Finding, type Judgement } from './finding.js';
import { plainText } from './phrase.js';
import { policyNotices, type Policy } from './policy.js';
import { createEvaluator, findCauses, raise, type Raised } from './raise.js';
import { sentence } from './sentences.js';
import { findUnseen, isOld, resultsOn } from './sight.js';
import { collectorsOf, leadsOf } from './walk.js';

/** Runs every check on a snapshot. `earlier` holds the HISTORY_METRICS of a saved report, for those that need history. */
export function judge(snapshot: Snapshot, policy: Policy, earlier?: Moment): Judgement {
  const now = { takenAt: snapshot.takenAt, series: allSeries(snapshot) };
  const evaluator = createEvaluator(snapshot, policy, now, earlier);
  const raised = raise(CHECKS, evaluator, snapshot);
  const inForce = acceptancesInForce(policy, snapshot, (checks) => raise(checks, evaluator, snapshot));

  const standing = new Map<Raised, Finding>();
  const accepted: Finding[] = [];
  for (const one of raised) {
    const finding = toFinding(one, evaluator, snapshot);
    const acceptance = inForce.find((candidate) => accepts(candidate, one));
    if (!acceptance) standing.set(one, finding);
    else
      accepted.push({
        ...finding,
        accepted: { reason: acceptance.reason ?? null, until: acceptance.until?.day ?? null },
      });
  }

  const causes = findCauses([...standing.keys()]);
  for (const [one, finding] of standing) {
    const cause = causes.get(one);
    if (cause) finding.explained_by = cause.check.alert;
  }

  const [findings, unseen] = [[...standing.values()].sort(worstFirst), findUnseen(snapshot, policy)];
  const notices = policyNotices(policy, snapshot);
  return { verdict: verdictOf(findings, unseen), findings, accepted: accepted.sort(worstFirst), unseen, notices };
}

function toFinding(raised: Raised, evaluator: Evaluator, snapshot: Snapshot): Finding {
  const { check, level, labels, root, profile } = raised;
  const { says, next } = wordingOf(check, level);
  const finding: Finding = {
    alert: check.alert,
    severity: level.severity,
    critical: level.labels?.level === 'critical',
    root: root ?? null,
    profile: profile ?? null,
    labels,
    summary: plainText(sentence(says, raised, evaluator, snapshot)),
    next: sentence(next, raised, evaluator, snapshot),
    since: snapshot.takenAt,
  };

  const collectors = collectorsOf(leadsOf(level.when));
  const old = resultsOn(snapshot, raised).find(
    (result) => collectors.includes(result.collector) && isOld(result, snapshot),
  );
  if (old?.succeededAt === undefined) return finding;
  return { ...finding, as_of: old.succeededAt };
}
