import { TARGET_UP } from '../../../scripts/alerts/exporter-rules.js';
import { between, COLORS, words } from '../display.js';
import type { Strip } from '../frame.js';
import { statPanel, type PanelBuilder, type Titled } from '../panels.js';
import { anySeries, either, findings, having, PROFILE, ROOT, series, targetUp, valued } from '../queries.js';
import { stateOf } from '../status.js';

const PROFILES = series('profile_info');
const HOSTS_AWAY = `${targetUp()} == 0`;
const PAUSED = either(`${series('profile_paused')} == 1`, having(PROFILES, ROOT, `${series('paused')} == 1`));
const FAILING = `${anySeries('collector_success')} == 0 unless on (${PROFILE.join(', ')}) ${anySeries('accepted', 'alert=""')}`;
const UNSEEN = `${HOSTS_AWAY} or ${anySeries('area_state')} >= ${stateOf('unknown')} <= ${stateOf('paused')}`;
const WITHOUT_RULES = `${PROFILES} unless on (job, instance) ${TARGET_UP}`;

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
    description: `${title} that stand, sent or not. It is 0 only when the rules are loaded, and nothing is down, paused or failing.`,
    counted: findings(`severity="${severity}"`),
    color: COLORS[severity],
    otherwise: [valued(RULES_MISSING, [], WITHOUT_RULES), valued(NONE_SEEN, [], UNSEEN), valued(0, [], PROFILES)],
  });
}

const noneAmongProfiles = [valued(NONE_SEEN, [], HOSTS_AWAY), valued(0, [], PROFILES)];

export function headline(): Strip {
  return [
    3,
    alertCounter('Urgent', 'page'),
    alertCounter('Warnings', 'warning'),
    counter({
      title: 'Hosts down',
      description:
        'Exporters that Prometheus does not hear from, but for hosts that sleep. Nothing is known of their profiles.',
      counted: `${targetUp('sleeps!="true"')} == 0`,
      color: COLORS.page,
      otherwise: [valued(0, [], targetUp())],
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
