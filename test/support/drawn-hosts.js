import { narrowingLabels } from '../../src/checks/policy/acceptance.js';
import { canBeAccepted, isPerProfile } from '../../src/checks/catalogue/index.js';
import { expressionsOf, shapeOf, thresholdsOf } from '../../src/checks/catalogue/language/check.js';
import { INHIBITIONS } from '../../src/checks/catalogue/explanations.js';
import { metricFacts } from '../../src/checks/catalogue/language/metrics.js';
import { leadsOf, partsOf } from '../../src/checks/catalogue/language/walk.js';
import { DEFINITIONS } from '../../src/exposition/definitions.js';
import { failure, NOW, snapshotOf } from './snapshots.js';

/** Seeded hosts for one check: its metrics on and beside each of its limits, with gaps, failures and a policy. */

export function seeded(seed) {
  let state = seed;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return { chance: (odds) => random() < odds, pick: (items) => items[Math.floor(random() * items.length)] };
}

const selectorsIn = (expressions) =>
  expressions.flatMap(partsOf).flatMap(({ node }) => (node.kind === 'selector' ? [node] : []));
const tidy = (value) => Number(value.toFixed(6));

/** For each metric, the numbers that it is compared with, directly or through arithmetic. */
function limitsOf(expressions, limitOf) {
  const limits = new Map();
  const add = (name, values) => limits.set(name, [...(limits.get(name) ?? []), ...values]);
  for (const { node } of expressions.flatMap(partsOf)) {
    if (node.kind !== 'scalar') continue;
    for (const { name } of selectorsIn([node.left]))
      add(name, typeof node.right === 'number' ? [node.right] : limitOf(node.right));
  }
  return limits;
}

export function drawHost(check, { chance, pick }) {
  const related = INHIBITIONS.filter(({ source, targets }) => source === check && targets.length < 5);
  const expressions = [check, ...related.flatMap(({ targets }) => targets)].flatMap(expressionsOf);
  const selectors = selectorsIn(expressions);
  const rootNames = chance(0.5) ? ['home'] : ['home', 'work'];

  const usual = (threshold) => threshold.default ?? 10;
  const overrides = (isOfProfile) =>
    new Map(
      thresholdsOf(check)
        .filter(({ name }) => chance(0.2) && (!isOfProfile || isPerProfile(name)))
        .map((threshold) => [threshold.name, usual(threshold) * pick([0.5, 1, 2])]),
    );
  const entry = () => ({ thresholds: overrides(true), retired: chance(0.05) || undefined });
  const policy = {
    thresholds: overrides(false),
    profiles: new Map([
      ['ada', entry()],
      ['work/ada', entry()],
    ]),
    accept: [],
  };

  const limits = limitsOf(expressions, (threshold) => [1, 1, 0.5, 2].map((scale) => scale * usual(threshold)));
  const everyLimit = [1000, ...[...limits.values()].flat()];
  // Of two equal figures, either may be named as the largest, so those that are ranked never tie.
  const ranked = selectorsIn(
    expressions
      .flatMap(partsOf)
      .flatMap((part) => (part.node.kind === 'top' && part.node.without.includes('profile') ? leadsOf(part) : [])),
  );
  let serial = 0;
  function drawValue(name) {
    if (ranked.some((selector) => selector.name === name)) return Math.round(pick(everyLimit)) + ++serial / 128;
    const limit = pick(chance(0.8) && limits.has(name) ? limits.get(name) : everyLimit);
    const step = Number.isInteger(limit) ? 1 : 0.001;
    const value = pick([limit, limit, limit + step, Math.max(0, limit - step), limit * pick(everyLimit), pick([0, 1])]);
    return tidy(name.endsWith('timestamp_seconds') ? NOW - value : Math.min(value, 1e13));
  }
  function drawLabels({ name, matchers }, own) {
    const { labels, values } = metricFacts(name);
    const valueOf = (label) => {
      // A job has one last error.
      if (name === 'cron_job_failure_info' && label === 'failure') return own === 'x' ? 'auth' : 'billing';
      const wanted = [matchers[label] ?? []].flat().filter((value) => typeof value === 'string');
      return pick(
        wanted.length > 0 && chance(0.8) ? wanted : (values[label] ?? (label === 'job_id' ? ['a', 'b c'] : [own])),
      );
    };
    const names = labels.filter((label) => !['root', 'profile'].includes(label));
    return Object.fromEntries(names.map((label) => [label, valueOf(label)]));
  }
  /** `own` is the profile's value for any open label, such as its disk. */
  function drawFigures(own) {
    const names = [...new Set(selectors.map(({ name }) => name))];
    const present = names.filter((name) => metricFacts(name).collector && DEFINITIONS.has(name) && chance(0.8));
    return [...selectors, ...selectors]
      .filter(({ name }) => present.includes(name))
      .map((selector) => [selector.name, drawValue(selector.name), drawLabels(selector, own)]);
  }
  const drawRoots = () =>
    Object.fromEntries(
      rootNames.map((root) => [root, { default: drawFigures('x'), ada: drawFigures(root === 'home' ? 'x' : 'y') }]),
    );

  const collectors = selectors.flatMap(({ name, matchers }) => metricFacts(name).collector ?? matchers.collector ?? []);
  const named = ['discovery', 'store', 'pages', ...collectors.filter((name) => typeof name === 'string')];
  const outcomes = Array.from({ length: 3 }, () => {
    const [collector, root, profile] = [pick(named), pick(rootNames), pick(['default', 'ada', undefined])];
    const reason = pick(['missing', 'corrupt', 'permission', 'busy', 'paused']);
    return chance(0.25) ? failure(collector, root, profile, reason) : { collector, root, profile };
  });

  const everyFolder = rootNames.flatMap((root) =>
    ['default', 'ada'].map((profile) => ({ collector: 'files', root, profile })),
  );
  const snapshot = snapshotOf(drawRoots(), [...everyFolder, ...outcomes]);
  for (const result of snapshot.results) result.succeededAt = pick([NOW, NOW, NOW - 1, NOW - 400, undefined]);
  for (const paused of snapshot.roots.flatMap((root) => [root, ...root.profiles]))
    if (chance(0.1)) paused.pausedSince = drawValue('pause_timestamp_seconds');

  const earlier = snapshotOf(drawRoots());
  // The judge takes a rebuild's progress from the sample before, however old, and the rules from the last 15 minutes.
  for (const result of earlier.results)
    result.samples = result.samples.filter(({ name }) => name !== 'fts_missing_documents');
  return { snapshot, policy, earlier };
}

/** An acceptance that may or may not cover this finding. */
export function drawAcceptance(check, { root, profile, labels }, { chance, pick }) {
  if (!canBeAccepted(check)) return [];
  const others = check.levels.flatMap((level) => Object.entries({ severity: level.severity, ...level.labels }));
  const narrowed = narrowingLabels(check).flatMap((name) => (labels[name] ? [[name, labels[name]]] : []));
  return [
    {
      alert: check.alert,
      root: (chance(0.4) && root) || undefined,
      profile: (chance(0.6) && shapeOf(check).has('profile') && profile) || undefined,
      labels: Object.fromEntries(
        [...narrowed, ...(check.levels.length > 1 ? [pick(others)] : [])].filter(() => chance(0.6)),
      ),
      until: chance(0.3) ? { day: '1970-01-03', endsAt: pick([NOW, NOW + 1]) } : undefined,
    },
  ];
}
