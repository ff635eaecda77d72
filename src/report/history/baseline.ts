import { findCheck, HISTORY_METRICS } from '../../checks/catalogue/index.js';
import { groupBy, type Moment } from '../../checks/evaluate.js';
import type { Node } from '../../checks/expression.js';
import type { Finding, Judgement } from '../../checks/finding.js';
import { judge } from '../../checks/judge.js';
import { metricFacts } from '../../checks/metrics.js';
import type { Policy } from '../../checks/policy.js';
import { partsOf } from '../../checks/walk.js';
import { ownerLabels } from '../../sampling/series.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import type { AuditFinding, KeptSeries } from '../../audit/audit.js';
import { indexReadings, placeKey, subjectOf } from '../../audit/readings.js';
import { finderIn } from './identity.js';

/** The earlier figures for the checks that need history, and what it means when such a finding comes or goes. */

const seriesKey = (one: KeptSeries): string =>
  `${placeKey(one)} ${one.name} ${JSON.stringify(Object.entries(one.labels).sort())}`;

/** Today's series, and the earlier ones that could not be looked at today. */
export function keepSeries(snapshot: Snapshot, earlier: KeptSeries[]): KeptSeries[] {
  const names = new Set<string>(HISTORY_METRICS);
  const fresh = snapshot.results.flatMap(({ root = null, profile = null, samples }) =>
    samples
      .filter(({ name }) => names.has(name))
      .map(({ name, labels = {}, value }) => ({ root, profile, name, labels, value, at: snapshot.takenAt })),
  );
  const [freshKeys, readingsOf] = [new Set(fresh.map(seriesKey)), indexReadings(snapshot)];
  const isUnseen = (one: KeptSeries): boolean =>
    !freshKeys.has(seriesKey(one)) && !readingsOf(one).hasLooked(metricFacts(one.name).collector ?? 'discovery');
  return [...fresh, ...earlier.filter((one) => names.has(one.name) && isUnseen(one))];
}

function toMoment(series: KeptSeries[], snapshot: Snapshot): Moment {
  return {
    takenAt: snapshot.takenAt,
    series: series.map((one) => ({ ...one, labels: { ...ownerLabels(snapshot, subjectOf(one)), ...one.labels } })),
  };
}

function nodesOf({ alert }: Finding): Node[] {
  return (findCheck(alert)?.levels ?? []).flatMap(({ when }) => partsOf(when)).map(({ node }) => node);
}

function pastSeriesOf(finding: Finding, ...kinds: string[]): string[] {
  return nodesOf(finding).flatMap((node) => (node.kind === 'selector' && kinds.includes(node.reads) ? node.name : []));
}

const allOf = ({ findings, accepted }: Judgement): Finding[] => [...findings, ...accepted];

/** Judges with history. A finding that depends on earlier series gets those as its `baseline`. */
export function judgeAgainst(series: KeptSeries[], snapshot: Snapshot, policy: Policy): Judgement {
  const alone = judge(snapshot, policy);
  if (series.length === 0) return alone;
  const judgement = judge(snapshot, policy, toMoment(series, snapshot));
  const [findAlone, byPlace] = [finderIn(allOf(alone)), groupBy(series, placeKey)];
  const mark = (finding: Finding): AuditFinding => {
    if (findAlone(finding)) return finding;
    const names = pastSeriesOf(finding, 'peak', 'earlier');
    return { ...finding, baseline: (byPlace.get(placeKey(finding)) ?? []).filter(({ name }) => names.includes(name)) };
  };
  return { ...judgement, findings: judgement.findings.map(mark), accepted: judgement.accepted.map(mark) };
}

/** Of findings that have ended, drops those that did so only because today's figures are compared with newer ones. */
export function keepResolved(ended: AuditFinding[], snapshot: Snapshot, policy: Policy): AuditFinding[] {
  const baselines = new Map(ended.flatMap(({ baseline = [] }) => baseline).map((one) => [seriesKey(one), one]));
  const stillTrue =
    baselines.size > 0 ? allOf(judge(snapshot, policy, toMoment([...baselines.values()], snapshot))) : [];
  const findStillTrue = finderIn(stillTrue);
  // A rate falls by itself as the days since its baseline add up.
  const isRate = (finding: Finding): boolean => nodesOf(finding).some(({ kind }) => kind === 'perDay');
  return ended.filter((finding) => !finding.baseline || !(isRate(finding) || findStillTrue(finding)));
}

/** A second fall, from where the first one ended, is a second loss. Steady growth stays the same finding. */
export function isFurtherLoss(finding: AuditFinding, before: AuditFinding): boolean {
  const [now, then] = [finding, before].map(({ baseline }) => baseline && Math.max(...baseline.map(({ at }) => at)));
  return pastSeriesOf(finding, 'peak').length > 0 && now !== undefined && then !== undefined && now > then;
}
