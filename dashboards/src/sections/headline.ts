import { between, COLORS, words } from '../display.js';
import type { Strip } from '../frame.js';
import { statPanel, type PanelBuilder, type Titled } from '../panels.js';
import { alerts, anySeries, either, PROFILE, series, UP, valued } from '../queries.js';
import { FIRING, HOSTS_DOWN, PAUSED, RETIRED, rulesMissing } from '../status.js';

const PROFILES = series('profile_info');
const unlessRetired = (expr: string): string => `(${expr} unless on (${PROFILE.join(', ')}) ${RETIRED})`;
const FAILING = unlessRetired(`${anySeries('collector_success')} == 0`);

/** Has a result while anything that was chosen cannot be seen. */
export const UNSEEN = either(HOSTS_DOWN, unlessRetired(PAUSED), FAILING);

const NONE_SEEN = -1;
const RULES_MISSING = -2;
const DOUBTS = words({
  [NONE_SEEN]: { text: 'none seen', color: COLORS.unknown },
  [RULES_MISSING]: { text: 'rules missing', color: COLORS.unknown },
});

/** A count that has `color` from 1 up. With nothing to count, it is the first of `otherwise` that has a result. */
function counter(spec: Titled & { counted: string; color: string; otherwise: string[] }): PanelBuilder {
  const expr = [`count(${spec.counted})`, ...spec.otherwise].join(' or ');
  return statPanel({ ...spec, expr, mappings: [DOUBTS, between(1, null, { color: spec.color })] });
}

function alertCounter(title: string, severity: 'page' | 'warning'): PanelBuilder {
  return counter({
    title,
    description: `${title} that are firing. It is 0 only when the rules are loaded, and nothing is down, paused or failing.`,
    counted: alerts(FIRING, `severity="${severity}"`),
    color: COLORS[severity],
    otherwise: [valued(RULES_MISSING, [], rulesMissing()), valued(NONE_SEEN, [], UNSEEN), valued(0, [], PROFILES)],
  });
}

const noneAmongProfiles = [valued(NONE_SEEN, [], HOSTS_DOWN), valued(0, [], PROFILES)];

export function headline(): Strip {
  return [
    3,
    alertCounter('Pages', 'page'),
    alertCounter('Warnings', 'warning'),
    counter({
      title: 'Hosts down',
      description: 'Exporters that Prometheus cannot scrape. Nothing is known of their profiles.',
      counted: HOSTS_DOWN,
      color: COLORS.page,
      otherwise: [valued(0, [], UP)],
    }),
    counter({
      title: 'Paused profiles',
      description: 'Their stores are not being read, so their figures are those from before the pause.',
      counted: PAUSED,
      color: COLORS.unknown,
      otherwise: noneAmongProfiles,
    }),
    counter({
      title: 'Failing collectors',
      description: 'Their figures are absent from every panel and total. The profile dashboard gives the reasons.',
      counted: FAILING,
      color: COLORS.unknown,
      otherwise: noneAmongProfiles,
    }),
  ];
}
