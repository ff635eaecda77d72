import { ownLabels, type Area, type Check, type Level } from '../check.js';
import type { Expression } from '../expression.js';
import { PREFIX, STORE_COLLECTORS } from '../metrics.js';
import { current, metric, raw } from '../operands.js';
import { printMatchers, selector, SUBJECT } from '../promql.js';
import { collectorsOf, leadsOf } from '../walk.js';

/** A page must not resolve only because the exporter can no longer see its cause. */

/** The value of a page that is held, so that its description does not quote it as a figure. */
export const HELD_VALUE = -1;

/** The profiles of which one collector has nothing new to say. */
function unseenBy(collector: string, area: Area): Expression {
  const canPause = STORE_COLLECTORS.includes(collector);
  const rootFails = current('collector_error', { collector: 'discovery', profile: '' });
  const wholeRoot = canPause ? rootFails.or(metric('paused').is(1)) : rootFails;
  // When a root fails, an exporter of the first release no longer lists its profiles.
  const paging = raw('group by (instance, root, profile) (ALERTS{severity="page", profile!=""})', SUBJECT);
  const fails = metric('collector_error', { collector }).unless(metric('collector_success', { collector }).is(1));
  return (canPause ? fails.or(metric('profile_paused').is(1)) : fails)
    .or(paging.and(wholeRoot, ['root']))
    .maxWithout('collector', 'reason')
    .recorded(
      `${area.name}:${PREFIX}unseen:${collector}`,
      `Profiles that the ${collector} collector cannot read now. Their pages are held, with the value ${HELD_VALUE}.`,
    );
}

export interface Holding {
  unseen: Expression;
  /** The pages that were firing, and whose figures are now absent. */
  held: Expression;
}

export function holdingOf(area: Area, check: Check, level: Level): Holding | undefined {
  const leads = leadsOf(level.when).filter(({ node }) => node.kind === 'selector' && node.reads === 'now');
  const [collector] = collectorsOf(leads);
  if (level.severity !== 'page' || collector === undefined || !level.when.shape.has('profile')) return undefined;

  const own = { alertname: check.alert, alertstate: 'firing', ...ownLabels(level) };
  const firing = raw(
    `group without (${Object.keys(own).join(', ')}) (\n  ${selector('ALERTS', printMatchers(own))}\n)`,
    [...level.when.shape.keys()],
  );
  const unseen = unseenBy(collector, area);
  const held = leads.reduce((rest, lead) => rest.unless(lead), firing.times(HELD_VALUE).and(unseen));
  return { unseen, held };
}
