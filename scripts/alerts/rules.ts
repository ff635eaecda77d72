import { wrapAnsi } from 'fast-wrap-ansi';
import { narrowingLabels } from '../../src/checks/policy/acceptance.js';
import { AREAS, canBeAccepted } from '../../src/checks/catalogue/index.js';
import {
  expressionsOf,
  ownLabels,
  wordingOf,
  type Area,
  type Check,
  type Level,
} from '../../src/checks/catalogue/language/check.js';
import { SUBJECT, type Expression, type Matchers } from '../../src/checks/catalogue/language/expression.js';
import { PREFIX, STORE_COLLECTORS } from '../../src/checks/catalogue/language/metrics.js';
import { BRIDGE, current, metric, raw } from '../../src/checks/catalogue/language/operands.js';
import { UNITS } from '../../src/system/units.js';
import { collectorsOf, leadsOf, partsOf, thresholdUses } from '../../src/checks/catalogue/language/walk.js';
import { groupBy } from '../../src/system/values.js';
import { describe } from './description.js';
import {
  bracket,
  byLabels,
  printMatchers,
  promql,
  RULES_LOADED,
  selector,
  thresholdOverrides,
  thresholdRecord,
} from './promql.js';

/** A page must not resolve only because the exporter can no longer see its cause. */

/** The value of a page that is held, so that its description does not quote it as a figure. */
export const HELD_VALUE = -1;

/** The profiles of which one collector has nothing new to say. */
function unseenBy(collector: string, area: Area): Expression {
  const canPause = STORE_COLLECTORS.includes(collector);
  const rootFails = current('collector_error', { collector: 'discovery', profile: '' });
  const wholeRoot = canPause ? rootFails.or(metric('paused').is(1)) : rootFails;

  const fails = metric('collector_error', { collector }).unless(metric('collector_success', { collector }).is(1));
  return (canPause ? fails.or(metric('profile_paused').is(1)) : fails)
    .or(metric('profile_info').and(wholeRoot, ['root']))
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

function holdingOf(area: Area, check: Check, level: Level): Holding | undefined {
  const leads = leadsOf(level.when).filter(({ node }) => node.kind === 'selector' && !node.past);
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

const TITLES: Record<Area['file'], string> = {
  search: 'Is search working?',
  storage: 'Is the store sound, and is its WAL being checkpointed?',
  agent: 'Are the agents doing their work?',
  exporter:
    'Can the figures be trusted?\n# Only the two rules on `up` name the scrape job. Change them if yours is not hermes-fleet.',
};

const HEADER = `# Made by "npm run generate" from src/checks/catalogue. docs/runbooks.md explains each alert.
#
# To change a threshold or accept an alert, use the exporter's config file (docs/policy.md). The exporter publishes
# that as ${PREFIX}threshold and ${PREFIX}accepted, which these rules read.
#
# last_over_time(...[${BRIDGE}]) is there so that a missed scrape or a restart of the exporter neither resolves an alert nor
# restarts its clock.`;

const indent = (text: string, spaces: number): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
const wrap = (text: string): string => wrapAnsi(text, 108);
/** Breaks lines between the template's actions, and never inside one. */
const wrapTemplate = (text: string): string =>
  wrap(text.replace(/\{\{.*?\}\}/g, (action) => action.replaceAll(' ', '\u00a0'))).replaceAll('\u00a0', ' ');

/** The text of each rule file, by its name. */
export function ruleFiles(): Record<string, string> {
  const recorded = new Set<string>();
  const files = Object.entries(TITLES).map(([file, title]): [string, string] => {
    const groups = AREAS.filter((area) => area.file === file && area.checks.length > 0).map(
      (area) => `- name: hermes-${area.name}\n  rules:\n${indent(rulesOf(area, recorded).join('\n\n'), 4)}`,
    );
    return [`${file}.rules.yml`, `# ${title}\n${HEADER}\ngroups:\n${indent(groups.join('\n\n'), 2)}\n`];
  });
  return Object.fromEntries(files);
}

/** A group's rules run in order, so each comes after those that it reads. */
function rulesOf(area: Area, recorded: Set<string>): string[] {
  const levels = area.checks.flatMap((check) => check.levels.map((level) => ({ check, level })));
  const unseen = levels.flatMap(({ check, level }) => holdingOf(area, check, level)?.unseen ?? []);
  const expressions = [...area.checks.flatMap(expressionsOf), ...unseen];
  const records = expressions.flatMap(partsOf).flatMap(({ node }) => {
    if (node.kind !== 'record' || recorded.has(node.name)) return [];
    recorded.add(node.name);
    const kept =
      node.keptWhile && raw(`last_over_time(${node.name}[${BRIDGE}])`, [...node.of.shape.keys()]).and(node.keptWhile);
    return recordingRule(node.name, node.comment, promql(kept?.or(node.of) ?? node.of, { area: area.name }));
  });
  return [
    `${recordingRule(RULES_LOADED, 'Lets a dashboard tell that all is well from that no rules are loaded.', 'vector(1)')}\n  labels:\n    area: ${area.name}`,
    ...thresholdRules(area, expressions),
    ...records,
    ...levels.map(({ check, level }) => alertingRule(area, check, level)),
  ];
}

function recordingRule(name: string, comment: string, expression: string): string {
  return `${wrap(comment).replace(/^/gm, '# ')}\n- record: ${name}\n  expr: |\n${indent(expression, 4)}`;
}

/** Each threshold in force: the policy's value, or else the default, for whatever is compared with it. */
function thresholdRules(area: Area, expressions: Expression[]): string[] {
  const uses = groupBy(expressions.flatMap(thresholdUses), ({ threshold }) => threshold.name);
  return [...uses.values()].flatMap((group) => {
    const threshold = group[0]?.threshold;
    if (!threshold) return [];
    const { name, unit, default: usual, help } = threshold;
    const defaults = group.flatMap(({ subject }) => {
      const by = byLabels(SUBJECT.filter((label) => subject.shape.has(label)));
      return leadsOf(subject).map(
        (lead) => `or ${usual} * group by ${by} ${bracket(promql(lead, { area: area.name }))}`,
      );
    });
    return recordingRule(
      thresholdRecord(threshold, area.name),
      `${name}, ${usual === undefined ? 'off' : UNITS[unit].format(usual)} by default. ${help}`,
      [thresholdOverrides(threshold), ...(usual === undefined ? [] : new Set(defaults))].join('\n'),
    );
  });
}

function alertingRule(area: Area, check: Check, level: Level): string {
  const holding = holdingOf(area, check, level);
  const condition = holding ? level.when.or(holding.held) : level.when;
  const labels = Object.entries(ownLabels(level)).map(
    ([name, value]) => `${name}: ${value}${name === 'severity' && level.marker ? ` # ${level.marker}` : ''}`,
  );
  const { summary } = wordingOf(check, level);
  return `- alert: ${check.alert}
  expr: |
${indent(promql(unlessAccepted(condition, check, level), { area: area.name }), 4)}
  for: ${level.hold}
  labels:
${indent(labels.join('\n'), 4)}
  annotations:
    summary: ${/: | #|^\W/.test(summary) ? JSON.stringify(summary) : summary}
    description: >-
${indent(
  describe(area, check, level, holding !== undefined)
    .map(wrapTemplate)
    .join('\n'),
  6,
)}
    runbook_url: docs/runbooks.md#${check.alert.toLowerCase()}`;
}

/** An acceptance may name any of the alert's labels, so there is a clause for each choice of them. */
function unlessAccepted(condition: Expression, check: Check, level: Level): Expression {
  if (!canBeAccepted(check)) return condition;
  const own = ownLabels(level);
  const differing = ['severity', 'level', 'cause'].filter((name) =>
    check.levels.some((other) => ownLabels(other)[name] !== own[name]),
  );
  const narrowing = narrowingLabels(check);
  const choices = narrowing.reduce<string[][]>((all, name) => [...all, ...all.map((some) => [...some, name])], [[]]);

  return choices.reduce((rest, named) => {
    const matchers: Matchers = {
      // A retired profile's series has no alert label.
      alert: named.length === 0 ? [check.alert, ''] : check.alert,
      ...Object.fromEntries(differing.map((name) => [name, own[name] ? [own[name], ''] : ''])),
      ...Object.fromEntries(narrowing.filter((name) => !named.includes(name)).map((name) => [name, ''])),
    };
    const accepted = `last_over_time(${selector(`${PREFIX}accepted`, printMatchers(matchers))}[${BRIDGE}])`;
    return rest.unless(raw(accepted, ['alert']), [...SUBJECT, ...named]);
  }, condition);
}
