import { isGone, placeKey, type Snapshot } from '../../sampling/snapshot.js';
import { DAY } from '../../system/time.js';
import { acceptancesInForce, accepts } from '../policy/acceptance.js';
import { CHECKS, findCheck, LOOK_BACKS, lossSeriesOf, RECORDS_LOOKED_BACK_AT } from '../catalogue/index.js';
import { levelOf, wordingOf, type Level } from '../catalogue/language/check.js';
import { asEnded, isRecent, markIfBack, standingWhileFalse } from './damping.js';
import { markHold } from './holds.js';
import type { Evaluator, Truth } from './evaluate.js';
import type { Expression } from '../catalogue/language/expression.js';
import {
  finderIn,
  NO_MEMORY,
  rank,
  worstFirst,
  type Finding,
  type Judgement,
  type KeptSeries,
  type Memory,
  type Remembered,
} from './finding.js';
import { plainText } from '../../system/phrase.js';
import { isRetired, policyNotices, subjectOf, type Policy } from '../policy/policy.js';
import { createEvaluator, findCauses, findFor, labelsToday, raise, rootOf, type Raised } from './raise.js';
import { sentence } from './sentences.js';
import { findUnseen, isOld, readAt, sightOf, sourcesOf } from './sight.js';
import { extendTrails, type Observed, type Trail } from '../catalogue/language/trails.js';
import { isInGrace, updateSleep } from './waking.js';
import { lookBacksOf, thresholdUses } from '../catalogue/language/walk.js';

/** A finding whose figures have vanished, or whose collector is off, is shown as old for this long. */
const CARRIED_SECONDS = 30 * DAY;

/** The only place where a finding is raised, carried or resolved. It changes nothing: the result has the next memory. */
export function judge(snapshot: Snapshot, policy: Policy, memory: Memory = NO_MEMORY): Judgement {
  const now = snapshot.takenAt;
  const trails = extendTrails(memory.trails, observeSeries(snapshot), now, LOOK_BACKS);
  const evaluator = createEvaluator(snapshot, policy, { trails, findings: memory.findings });
  const remembered = memory.findings
    .filter(({ alert }) => findCheck(alert))
    .map((one) => ({ ...one, labels: labelsToday(snapshot, one) }));
  const findBefore = finderIn(remembered);
  const endedLately = (memory.ended ?? [])
    .filter(({ at }) => isRecent(at, now))
    .map((one) => ({ ...one, labels: labelsToday(snapshot, one) }));
  const findEnded = finderIn(endedLately);

  const { uptime } = snapshot;
  const sleep = uptime ? updateSleep(memory.sleep, uptime, now) : memory.sleep;
  const readings = new Map<Finding, number>();
  for (const one of raise(CHECKS, evaluator, snapshot)) {
    const finding = toFinding(one, evaluator, snapshot);
    const before = findBefore(finding);
    // A warning that comes and goes does not sink to a note meanwhile.
    if (finding.severity === 'info' && before?.flipped_at !== undefined) continue;
    const { since = now, first_seen = now, explained_at } = before ?? {};
    Object.assign(finding, {
      since: Math.min(finding.since, since),
      first_seen: Math.min(first_seen, now),
      explained_at,
    });
    const readingAt = readAt(snapshot, one, one.level.when);
    const end = findEnded(finding);
    // Another process may have seen the mend, while this one's figures are from before it.
    markIfBack(finding, before, end && end.at < readingAt ? end : undefined, now);
    if (one.check.waitsForGateway && uptime && sleep) finding.isInGrace = isInGrace(finding.since, uptime, sleep, now);
    readings.set(finding, readingAt);
  }
  const current = [...readings.keys()];
  const findNow = finderIn(current);
  const absent = remembered.filter((one) => !findNow(one));
  const nextStates = nextStatesOf(absent, current, { snapshot, policy, evaluator, findBefore });
  const whose = (state: NextState): Remembered[] => absent.filter((one) => nextStates.get(one) === state);

  const falseNow = absent.filter((one) => isSeenFalse(one, nextStates.get(one), evaluator));
  for (const one of falseNow) {
    const damped = standingWhileFalse(one, now);
    if (!damped) continue;
    nextStates.delete(one);
    readings.set(damped, one.as_of);
  }
  const sunk = remembered.filter((one) => one.severity === 'warning' && findNow(one)?.severity === 'info');
  const justEnded = [...falseNow.filter((one) => nextStates.has(one)), ...sunk]
    .filter(({ hasOutlasted }) => hasOutlasted)
    .map((one) => asEnded(one, now));
  const findJustEnded = finderIn(justEnded);
  const ended = [...justEnded, ...endedLately.filter((one) => !findJustEnded(one))];

  const standing: Finding[] = [
    ...readings.keys(),
    ...whose('carried').map((one) => ({ ...one, since: Math.min(one.since, now) })),
  ];
  applyPolicy(standing, policy, snapshot);
  for (const finding of standing) {
    markIfNew(finding, findBefore(finding));
    if (finding.explained_by) finding.explained_at = now;
    markHold(finding, findBefore(finding), ended, now);
  }
  const [findings, accepted] = [false, true].map((isAccepted) =>
    standing.filter((one) => Boolean(one.accepted) === isAccepted).sort(worstFirst),
  ) as [Finding[], Finding[]];
  const unseen = findUnseen(snapshot, policy);
  return {
    findings,
    accepted,
    resolved: whose('resolved'),
    expired: whose('expired'),
    unseen,
    notices: policyNotices(policy, snapshot),
    memory: {
      sleep,
      ended,
      trails: extendTrails(trails, observeRecords(snapshot, evaluator), now, LOOK_BACKS),
      findings: [
        ...standing.map((one) => withoutJobName({ ...one, as_of: one.as_of ?? readings.get(one) ?? now })),
        ...whose('away'),
      ],
    },
  };
}

/** The figures to add to their trails. Those that are held over from long ago are left out. */
function observeSeries(snapshot: Snapshot): Observed[] {
  return snapshot.results.flatMap((result) => {
    const { root = null, profile = null, samples } = result;
    const wanted = isOld(result, snapshot) ? [] : samples.filter(({ name }) => LOOK_BACKS.has(name));
    return wanted.map(({ name, value, labels = {} }) => ({ root, profile, name, labels, value }));
  });
}

function observeRecords(snapshot: Snapshot, evaluator: Evaluator): Observed[] {
  return [...RECORDS_LOOKED_BACK_AT].flatMap(([name, recorded]) =>
    evaluator.evaluate(recorded).map(({ value, labels }) => ({
      root: rootOf(labels, snapshot) ?? null,
      profile: labels.profile ?? null,
      name,
      labels: {},
      value,
    })),
  );
}

function toFinding(raised: Raised, evaluator: Evaluator, snapshot: Snapshot): Finding {
  const { check, level, labels, root, profile, value } = raised;
  const { says, next } = wordingOf(check, level);
  const figureOf = (expression: Expression | undefined): number | undefined =>
    expression && findFor(raised, expression, evaluator)?.value;
  const limit = thresholdUses(level.when).findLast(
    ({ subject, operator }) => operator !== '<=' && figureOf(subject) === value,
  );
  return {
    alert: check.alert,
    severity: level.severity,
    critical: level.labels?.level === 'critical',
    root: root ?? null,
    profile: profile ?? null,
    labels,
    summary: plainText(sentence(says, raised, evaluator, snapshot)),
    next: sentence(next, raised, evaluator, snapshot),
    since: Math.min(snapshot.takenAt, figureOf(level.since ?? check.since) ?? Infinity),
    value,
    threshold: (limit && evaluator.input.thresholdOf(limit.threshold, labels)) ?? null,
    as_of: sourcesOf(snapshot, raised, level.when).find((result) => isOld(result, snapshot))?.succeededAt,
    baseline: baselineOf(raised, evaluator),
    size: check.worsens?.by ? figureOf(check.worsens.by) : check.worsens && value,
  };
}

/** The peaks from which a figure has fallen. */
function baselineOf({ check, root, profile }: Raised, { input }: Evaluator): KeptSeries[] | undefined {
  const names = lossSeriesOf(check);
  const own =
    names.length > 0 ? input.trails.filter(({ trail }) => placeKey(trail) === placeKey({ root, profile })) : [];
  const peaks = own.flatMap(({ trail: { steps, ...series } }) => {
    const [at, value] = steps.reduce((highest, step) => (step[1] >= highest[1] ? step : highest));
    return names.includes(series.name) && value > (steps.at(-1)?.[1] ?? value) ? { ...series, value, at } : [];
  });
  return peaks.length > 0 ? peaks : undefined;
}

/** `away` is a finding of a profile that has gone, which is kept out of sight in case that comes back. */
type NextState = 'carried' | 'resolved' | 'expired' | 'away';

interface JudgeContext {
  snapshot: Snapshot;
  policy: Policy;
  evaluator: Evaluator;
  findBefore: (finding: Finding) => Remembered | undefined;
}

/** What becomes of each remembered finding that this sample has not raised. */
function nextStatesOf(absent: Remembered[], current: Finding[], context: JudgeContext): Map<Remembered, NextState> {
  const { snapshot, policy, evaluator, findBefore } = context;
  const causes = findCauses<Finding>([...current, ...absent]);

  function nextStateOf(finding: Remembered): NextState {
    const check = findCheck(finding.alert);
    const level = check && levelOf(check, finding);
    if (!level || finding.isUntold) return 'expired';
    if (isGone(snapshot, finding)) return 'away';
    const lingers = snapshot.takenAt - finding.as_of < CARRIED_SECONDS ? 'carried' : 'expired';
    const sight = sightOf(snapshot, finding, level.when);
    if (sight === 'blind') return 'carried';
    // To turn a collector off is the way to be rid of its failure.
    if (sight === 'off') return finding.labels.collector ? 'expired' : lingers;
    const { unsureWhile = check.unsureWhile } = level;
    if (unsureWhile && evaluator.truth(unsureWhile, finding.labels) === 'true') return 'carried';
    // A loss is mended only if the figure is back where it fell from, and any other event never is.
    const truth = check.isEvent ? truthOfLoss(finding, level) : evaluator.truth(level.when, finding.labels);
    // A dead gateway reports no platform, and its ticker is no longer asked about.
    const cause = causes.get(finding);
    if (
      cause &&
      current.includes(cause) &&
      (truth !== 'false' || !findBefore(cause) || finding.as_of < (findBefore(cause)?.since ?? 0))
    )
      return 'carried';
    // What followed from an event passes with it.
    if (cause && !current.includes(cause) && findCheck(cause.alert)?.isEvent) return 'expired';
    if (truth === 'unknown') return lingers;
    return truth === 'false' && !isRetired(policy, subjectOf(finding)) ? 'resolved' : 'expired';
  }

  function truthOfLoss({ baseline, labels }: Remembered, level: Level): Truth {
    if (!baseline?.length || !lookBacksOf(level.when).some(({ past }) => past.read === 'peak')) return 'moot';
    const trails = baseline.map(({ at, value, ...series }): Trail => ({ ...series, steps: [[at, value]] }));
    return createEvaluator(snapshot, policy, { trails, findings: [] }).truth(level.when, labels) === 'false'
      ? 'false'
      : 'moot';
  }

  return new Map(absent.map((finding) => [finding, nextStateOf(finding)]));
}

/** Whether it has ended by itself, and so may come back. One whose subject has gone, or whose threshold was moved, has not. */
function isSeenFalse(finding: Remembered, state: NextState | undefined, evaluator: Evaluator): boolean {
  const { alert, labels, threshold: was } = finding;
  const check = findCheck(alert);
  const level = check && levelOf(check, finding);
  if (!level) return false;
  const limits = thresholdUses(level.when).map(({ threshold }) => evaluator.input.thresholdOf(threshold, labels));
  if (was !== null && !limits.includes(was)) return false;
  if (state === 'expired' && check.isEvent) return evaluator.truth(level.when, labels) === 'false';
  return state === 'resolved';
}

/** Marks what is accepted, and among the rest what follows from what. */
function applyPolicy(findings: Finding[], policy: Policy, snapshot: Snapshot): void {
  const inForce = acceptancesInForce(policy, snapshot, (check) =>
    findings.filter(({ alert }) => alert === check.alert),
  );
  for (const finding of findings) {
    const acceptance = inForce.find((candidate) => accepts(candidate, finding));
    finding.accepted = acceptance && { reason: acceptance.reason ?? null, until: acceptance.until?.text ?? null };
  }
  const causes = findCauses(findings.filter(({ accepted }) => !accepted));
  for (const finding of findings) finding.explained_by = causes.get(finding)?.alert;
}

function markIfNew(finding: Finding, before: Remembered | undefined): void {
  const isNew =
    !before || before.isUntold || (!finding.accepted && (before.accepted !== undefined || isWorse(finding, before)));
  finding.status = isNew ? 'new' : 'standing';
  finding.size_when_new = isNew ? finding.size : (before.size_when_new ?? finding.size);
}

/** More severe, of another cause, a further loss, or twice the size or at its limit since it was last news. */
export function isWorse(
  finding: Finding,
  before: Pick<Finding, 'severity' | 'critical' | 'labels' | 'baseline' | 'size_when_new'>,
): boolean {
  if (rank(finding) !== rank(before)) return rank(finding) < rank(before);
  if ((before.labels.cause ?? finding.labels.cause) !== finding.labels.cause) return true;
  const [fellAt, hadFallenAt] = [finding, before].map(
    ({ baseline }) => baseline && Math.max(...baseline.map(({ at }) => at)),
  );
  if (fellAt !== undefined && hadFallenAt !== undefined && fellAt > hadFallenAt) return true;
  const size = finding.size;
  const was = before.size_when_new;
  const { limit = Infinity, isFalling } = findCheck(finding.alert)?.worsens ?? {};
  if (size === undefined || was === undefined || size === was) return false;
  return isFalling ? size <= was / 2 : size >= 2 * was || (size >= limit && was < limit);
}

/** A job's name is shown only under a flag, and so is never remembered. */
export function withoutJobName<T extends Pick<Finding, 'alert' | 'labels' | 'summary'>>(finding: T): T {
  const { job_id: id } = finding.labels;
  if (id === undefined || !finding.summary.includes(`${id} (`)) return finding;
  return { ...finding, summary: `Job ${id}: ${findCheck(finding.alert)?.summary ?? ''}` };
}
