import { expect, test } from 'vitest';
import { CHECKS, findCheck, LOOK_BACKS } from '../../../src/checks/catalogue/index.js';
import { ownLabels } from '../../../src/checks/catalogue/language/check.js';
import { matches } from '../../../src/checks/catalogue/language/expression.js';
import { judge } from '../../../src/checks/judge/judge.js';
import { plainText } from '../../../src/system/phrase.js';
import { policySeries } from '../../../src/exposition/policy-series.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { createEvaluator, raise } from '../../../src/checks/judge/raise.js';
import { canHoldOnHost } from '../../../src/checks/catalogue/language/walk.js';
import { allSeries } from '../../../src/sampling/series.js';
import { drawAcceptance, drawHost, seeded } from '../../support/drawn-hosts.js';
import { needPrograms } from '../../support/needs.js';
import { alertsAt, GROUPS, seriesName } from '../../support/promtool.js';
import { memoryOf, NOW } from '../../support/snapshots.js';

/** The same hosts go through the shipped rules and through `judge`. SEED=N draws others. */

const HOURS = NOW / 3600;
const TRIES = 3000;

/** These go by a rate, or by how long a state has lasted. over-time.test.js has them. */
const OVER_TIME = [
  'HermesTokenRunaway',
  'HermesDiskFillingUp',
  'HermesSampleStale',
  'HermesCompactionIdle',
  'HermesWalCheckpointStalled',
  'HermesGatewayDeaf',
];
const isDecidedByTwoSamples = ({ alert }, { when }) => canHoldOnHost(when) && !OVER_TIME.includes(alert);

/** The earlier figures stand from the start until an hour ago. */
function memoryOfHost(earlier) {
  const { trails } = memoryOf(earlier, 0);
  return {
    trails: trails.map((one) => ({ ...one, steps: [...one.steps, [NOW - 3600, one.steps[0][1]]] })),
    findings: [],
  };
}

/** For each level: hosts that raise it, one of them with an acceptance, and hosts drawn alike that may not. */
function drawHosts(dice) {
  return CHECKS.flatMap((check) =>
    check.levels.flatMap((level) => {
      if (!isDecidedByTwoSamples(check, level)) return [];
      const hits = [];
      for (let tries = 0; tries < TRIES && hits.length < 3; tries++) {
        const host = drawHost(check, dice);
        const { snapshot, policy, earlier } = host;
        const { trails } = judge(snapshot, NO_POLICY, memoryOfHost(earlier)).memory;
        const evaluator = createEvaluator(snapshot, policy, { trails, findings: [] });
        const raised = raise([check], evaluator, snapshot).find((one) => one.level === level);
        if (raised && hits.length === 2) policy.accept.push(...drawAcceptance(check, raised, dice));
        if (raised) hits.push(host);
      }
      expect(hits.length, `hosts that raise ${check.alert} as ${level.severity}`).toBeGreaterThan(0);
      return [...hits, drawHost(check, dice), drawHost(check, dice)];
    }),
  );
}

/** The earlier figures last until an hour ago. */
function inputSeries({ snapshot, policy, earlier }, instance) {
  const series = new Map();
  const now = [...allSeries(snapshot), ...policySeries(snapshot, policy)];
  for (const [phase, list] of [allSeries(earlier).filter(({ name }) => LOOK_BACKS.has(name)), now].entries()) {
    for (const { name, labels, value } of list) {
      const key = seriesName(`hermes_fleet_${name}`, { ...labels, instance, job: 'hermes-fleet' });
      const values = series.get(key) ?? [`_x${HOURS}`, 'stale'];
      series.set(key, values.with(phase, phase === 0 ? `${value}x${HOURS - 1}` : String(value)));
    }
  }
  return [...series].map(([name, values]) => ({ series: name, values: values.join(' ') }));
}

const nameOf = (labels) =>
  seriesName(
    '',
    Object.fromEntries(
      Object.entries(labels)
        .filter(([, value]) => value)
        .sort(),
    ),
  );
const commandsOf = (text) => text.match(/`[^`]*`/g) ?? [];

function hasFinding({ labels }) {
  const isLevel = (level) => matches(labels, { level: '', cause: '', ...ownLabels(level) });
  return findCheck(labels.alertname)?.levels.some(
    (level) => isLevel(level) && isDecidedByTwoSamples(findCheck(labels.alertname), level),
  );
}

test('the rules and the report raise the same alerts, with the same labels and commands', (context) => {
  needPrograms(context, 'promtool');
  const hosts = drawHosts(seeded(Number(process.env.SEED ?? 11)));
  const judgements = hosts.map(({ snapshot, policy, earlier }) => judge(snapshot, policy, memoryOfHost(earlier)));
  const findings = new Map(
    judgements.flatMap((judgement, host) =>
      judgement.findings
        .filter(({ alert }) => !OVER_TIME.includes(alert))
        .map((finding) => [
          nameOf({ ...finding.labels, alertname: finding.alert, instance: String(host), job: 'hermes-fleet' }),
          finding,
        ]),
    ),
  );
  expect(judgements.flatMap(({ accepted }) => accepted).length).toBeGreaterThan(30);

  // A report has no hold time.
  const groups = GROUPS.map((group) => ({ ...group, rules: group.rules.map((rule) => ({ ...rule, for: undefined })) }));
  const inputs = hosts.map((host, position) => inputSeries(host, String(position)));
  // promtool limits the samples of one query.
  const alerts = [0, 1, 2].flatMap((part) =>
    alertsAt(
      '3d',
      { step: '3d', interval: '1h', input_series: inputs.filter((_, position) => position % 3 === part).flat() },
      groups,
    ),
  );
  expect(alerts.filter(({ description }) => /error expanding|%!|<no value>/.test(description))).toEqual([]);

  const fired = new Map(alerts.filter(hasFinding).map(({ labels, description }) => [nameOf(labels), description]));
  expect({
    onlyInRules: [...fired.keys()].filter((name) => !findings.has(name)),
    onlyInReport: [...findings.keys()].filter((name) => !fired.has(name)),
  }).toEqual({ onlyInRules: [], onlyInReport: [] });
  // A rule may give a command that holds in every case, where the finding picks one.
  const isSameInBoth = ({ alert }) =>
    !/"exactly"/.test(
      JSON.stringify(findCheck(alert), (key, value) =>
        ['of', 'when', 'by', 'since'].includes(key) ? undefined : value,
      ),
    );
  for (const [name, description] of fired) {
    const [finding, commands] = [findings.get(name), commandsOf(description.split('Next: ')[1])];
    // No real store is damaged without a profile.
    if (/^HermesStore(Damaged|Unreadable)/.test(finding.alert) && finding.profile === null) continue;
    if (isSameInBoth(finding)) expect.soft(commands, name).toEqual(commandsOf(plainText(finding.next)));
    for (const command of commands.filter((one) => /\bhermes( |-fleet-exporter report)/.test(one)))
      expect.soft(command, name).toMatch(finding.root ? `/srv/it\\'s\\ ${finding.root}` : /\/srv\/it/);
  }
});
