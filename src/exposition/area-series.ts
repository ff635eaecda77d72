import { AREAS } from '../checks/catalogue/index.js';
import { metricFacts } from '../checks/catalogue/language/metrics.js';
import { collectorsOf, leadsOf, partsOf } from '../checks/catalogue/language/walk.js';
import type { Unseen } from '../checks/judge/finding.js';
import { isRetired, profilesOf, type Policy } from '../checks/policy/policy.js';
import type { Collector } from '../collectors/collector.js';
import { ownerLabels, type Series } from '../sampling/series.js';
import { placeKey, type Snapshot } from '../sampling/snapshot.js';
import { groupBy } from '../system/values.js';

/** Where there is no finding, a dashboard must know whether there could have been one. */

/** Each has its position for its value. */
export const AREA_STATES = ['nothing to judge', 'judged', 'unknown', 'paused', 'retired'] as const;

/** The areas that are about a profile's figures, with those figures and every collector that their checks use. */
export const PROFILE_AREAS = AREAS.map((area) => {
  const conditions = area.checks.flatMap(({ levels }) => levels.map(({ when }) => when));
  const figures = conditions
    .flatMap(leadsOf)
    .flatMap(({ node }): string[] => (node.kind === 'selector' ? [node.name] : []))
    .filter((name) => metricFacts(name).collector !== undefined && metricFacts(name).labels.includes('profile'));
  return { ...area, figures: new Set(figures), used: ['discovery', ...collectorsOf(conditions.flatMap(partsOf))] };
}).filter(({ name, figures }) => figures.size > 0 && name !== 'exporter');

export const areaMetrics: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'> = {
  metrics: {
    area_state: {
      help: `Whether an area's checks could be made: ${AREA_STATES.map((state, value) => `${value} ${state}`).join(', ')}.`,
      labels: { area: PROFILE_AREAS.map(({ name }) => name) },
    },
  },
};

export function areaSeries(snapshot: Snapshot, policy: Policy, unseen: Unseen[]): Series[] {
  const resultsAt = groupBy(snapshot.results, placeKey);
  const unseenAt = groupBy(unseen, placeKey);
  return profilesOf(snapshot).flatMap((subject) => {
    const results = resultsAt.get(placeKey(subject)) ?? [];
    const doubts = [subject, { root: subject.root }].flatMap((place) => unseenAt.get(placeKey(place)) ?? []);
    function stateOf({ figures, used }: (typeof PROFILE_AREAS)[number]): (typeof AREA_STATES)[number] {
      if (isRetired(policy, subject)) return 'retired';
      const reasons = doubts.filter(({ collector }) => used.includes(collector)).map(({ reason }) => reason);
      if (reasons.length > 0) return reasons.includes('paused') ? 'paused' : 'unknown';
      const hasFigures = results.some(
        ({ collector, samples }) => used.includes(collector) && samples.some(({ name }) => figures.has(name)),
      );
      return hasFigures ? 'judged' : 'nothing to judge';
    }
    return PROFILE_AREAS.map((area) => ({
      name: 'area_state',
      value: AREA_STATES.indexOf(stateOf(area)),
      labels: { ...ownerLabels(snapshot, subject), area: area.name },
    }));
  });
}
