import { AREAS, CHECKS, findCheck } from '../checks/catalogue/index.js';
import { levelOf, SEVERITIES, shapeOf, wordingOf } from '../checks/catalogue/language/check.js';
import { SUBJECT } from '../checks/catalogue/language/expression.js';
import { collectorsOf, leadsOf } from '../checks/catalogue/language/walk.js';
import type { Finding, Judgement } from '../checks/judge/finding.js';
import { holdOf } from '../checks/judge/holds.js';
import { reportCommand } from '../checks/judge/sentences.js';
import { subjectOf } from '../checks/policy/policy.js';
import type { Collector, Labels } from '../collectors/collector.js';
import { ownerLabels, type Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { plainText } from '../system/phrase.js';
import { oneLine } from '../system/text.js';
import { MINUTE } from '../system/time.js';

/** What the judge has found, for the rules and the dashboards. */

/** Through a gap in scrapes of up to this, a rule goes on counting a hold. */
export const GAP_MINUTES = 5;
/** Grafana Cloud drops a series with a label of over 2,048 bytes. */
const LONGEST_STEP_BYTES = 2000;

/** The labels that say which job, index, disk or the like an alert is about. */
export const DETAILS = [
  ...new Set(
    CHECKS.flatMap((check) => [
      ...shapeOf(check).keys(),
      ...check.levels.flatMap(({ labels = {} }) => Object.keys(labels)),
    ]),
  ),
].filter((label) => !SUBJECT.includes(label));

/** The labels that a rule strips, so that a finding is the same alert while they change. */
export const PASSING_LABELS = {
  alert: "the alert's name",
  area: AREAS.map(({ name }) => name),
  hold: ['early', 'late', 'stopped', 'over'],
  place: 'the host, the root and the other labels, in words',
  next: 'the next step',
};

export const findingMetrics: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'> = {
  metrics: {
    finding: {
      help: "A standing finding that is not accepted, with its alert's labels. The value is its figure, or 1.",
      labels: { ...PASSING_LABELS, severity: SEVERITIES, ...Object.fromEntries(DETAILS.map((name) => [name, ''])) },
    },
    unjudged: {
      help: '1 for a page that a process with no history has not yet been able to look for.',
      labels: { alert: PASSING_LABELS.alert },
    },
  },
  hostMetrics: {
    history_available: { help: '1 while the history is kept in a file. Without one, little is known of the past.' },
    judged_timestamp_seconds: { help: 'When the findings were worked out.' },
  },
};

const AREA_OF = new Map(AREAS.flatMap(({ name, checks }) => checks.map(({ alert }) => [alert, name])));

export function findingSeries(snapshot: Snapshot, { findings }: Judgement, hasHistory: boolean): Series[] {
  return [
    ...findings.filter(({ isWaitingAnew }) => !isWaitingAnew).map((finding) => seriesOf(finding, snapshot)),
    ...(hasHistory ? [] : unjudgedPages(snapshot)),
    { name: 'history_available', value: Number(hasHistory), labels: {} },
    { name: 'judged_timestamp_seconds', value: snapshot.takenAt, labels: {} },
  ];
}

function seriesOf(finding: Finding, snapshot: Snapshot): Series {
  const { alert, labels, value, flipped_at: flippedAt, as_of: asOf } = finding;
  const check = findCheck(alert);
  const level = check && levelOf(check, finding);
  const root = snapshot.roots.find(({ name }) => name === finding.root);
  const place = [
    root ? `${snapshot.hostname}:${root.path}` : snapshot.hostname,
    ...DETAILS.flatMap((name) => (labels[name] && name !== 'level' ? `${name} ${labels[name]}` : [])),
    ...(flippedAt === undefined ? [] : ['comes and goes']),
    ...(asOf !== undefined || finding.isFalseNow ? ['as last seen'] : []),
  ];
  const step = oneLine(plainText(finding.next));
  const isWhole = step !== '' && Buffer.byteLength(step) <= LONGEST_STEP_BYTES;
  return {
    name: 'finding',
    value: (level && wordingOf(check, level).measure ? value : null) ?? 1,
    labels: {
      ...labels,
      alert,
      area: AREA_OF.get(alert) ?? '',
      hold: stageOfHold(finding, snapshot.takenAt),
      place: oneLine(place.join(', ')),
      next: isWhole ? step : `\`${reportCommand(root ?? snapshot.roots[0] ?? { path: '' })}\` has the steps.`,
    },
  };
}

/** A hold must not run out on a finding that nobody can see. Early in it, neither a gap nor a minute-old judgement risks that. */
function stageOfHold(finding: Finding, now: number): string {
  const { first_seen: firstSeen = now, hasOutlasted, as_of: asOf, isInGrace } = finding;
  if (hasOutlasted) return 'over';
  if (firstSeen + holdOf(finding) - now > (GAP_MINUTES + 1) * MINUTE) return 'early';
  return asOf !== undefined || isInGrace ? 'stopped' : 'late';
}

const PAGES = CHECKS.map((check) => ({
  check,
  collectors: collectorsOf(check.levels.flatMap(({ severity, when }) => (severity === 'page' ? leadsOf(when) : []))),
}));

/** After a restart with no history, only Prometheus remembers these. */
function unjudgedPages(snapshot: Snapshot): Series[] {
  const neverRead = [...snapshot.pending, ...snapshot.results.filter((one) => one.fault && !one.succeededAt)];
  const all = neverRead.flatMap((origin) =>
    PAGES.filter(({ collectors }) => collectors.includes(origin.collector)).map(({ check }): Labels => {
      const own = Object.entries(ownerLabels(snapshot, subjectOf(origin)));
      return { ...Object.fromEntries(own.filter(([name]) => shapeOf(check).has(name))), alert: check.alert };
    }),
  );
  const distinct = new Map(all.map((labels) => [JSON.stringify(labels), labels]));
  return [...distinct.values()].map((labels) => ({ name: 'unjudged', value: 1, labels }));
}
