import { expect, test } from 'vitest';
import { judge } from '../../../src/checks/judge/judge.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { FIRST_DAY, MIB, snapshotOf } from '../../support/audits.js';
import { seeded } from '../../support/seeded.js';
import { judgedInput } from '../../support/judged.js';
import { needPrograms } from '../../support/needs.js';
import { groupsFor, seriesName, testRules } from '../../support/promtool.js';

/**
 * Seeded runs of samples go through the judge and then the rules. Each phase lasts longer than any hold, and at its end
 * what fires is compared with what stands. SEED=N draws others.
 */

const [STEP, PHASE_STEPS, PHASES, HOSTS] = [300, 36, 10, 8];
const ALERTS =
  'HermesGatewayDown|HermesGatewayDeaf|HermesGatewayStopped|HermesSearchIndexIncomplete|HermesTokenRunaway|HermesWalCheckpointStalled|HermesMemoryNearlyFull';

const chat = (state) =>
  ['connected', 'retrying', 'failed'].map((one) => ['gateway_chat_platforms', Number(one === state), { state: one }]);
const GATEWAYS = {
  up: [['gateway_up', 1], ...chat('connected')],
  retrying: [['gateway_up', 1], ...chat('retrying')],
  dead: [['gateway_up', 0]],
  stopped: [['gateway_stopped', 1]],
};

function drawRun({ chance, pick }) {
  const snapshots = [];
  let [frames, generation, stoppedAt] = [0, 0];
  for (let phase = 0; phase < PHASES; phase++) {
    const isCalm = phase < 2;
    const gateway = isCalm ? 'up' : pick(Object.keys(GATEWAYS));
    const [rate, isStalled] = [isCalm || chance(0.5) ? 120_000 : 24e6, !isCalm && chance(0.3)];
    const spec = { missing: !isCalm && chance(0.4) ? 500 : 0, memory: pick([40, 97]) };
    const [gapAt, pausedFrom] = [chance(0.4) ? 2 : -1, !isCalm && chance(0.3) ? 24 : Infinity];
    stoppedAt = gateway === 'stopped' ? (stoppedAt ?? STEP * snapshots.length) : undefined;
    for (let step = 0; step < PHASE_STEPS; step++) {
      [frames, generation] = isStalled ? [frames + 5000, generation] : [10, generation + 1];
      const samples = [
        ...GATEWAYS[gateway],
        ...(stoppedAt === undefined ? [] : [['gateway_stop_timestamp_seconds', stoppedAt]]),
        ['tokens_per_hour', rate, { spender: 'all' }],
        ['store_wal_frames', frames],
        ['store_wal_checkpointed_frames', isStalled ? 10 : frames],
        ['store_wal_generation', generation],
        ['store_wal_blocking_readers', Number(isStalled)],
      ];
      const fails = step >= pausedFrom ? { store: 'paused' } : {};
      const day = (STEP * snapshots.length - FIRST_DAY) / 86_400;
      const snapshot = snapshotOf({ ada: { ...spec, size: 20 * MIB, samples, fails } }, { day });
      snapshot.results.flatMap((result) => result.samples).find(({ name }) => name === 'store_wal_size_bytes').value =
        4120 * frames;
      snapshots.push(step === gapAt ? undefined : { ...snapshot, takenAt: Math.round(snapshot.takenAt) });
    }
  }
  return snapshots;
}

test('over time, with gaps, pauses and restarts, every finding that stands is firing, at its severity, and nothing else', (context) => {
  needPrograms(context, 'promtool');
  const dice = seeded(Number(process.env.SEED ?? 2027));
  const runs = Array.from({ length: HOSTS }, () => drawRun(dice));
  const expected = Array.from({ length: PHASES }, () => new Set());
  for (const [host, snapshots] of runs.entries()) {
    let memory;
    for (const [step, snapshot] of snapshots.entries()) {
      if (!snapshot) continue;
      const judgement = judge(snapshot, NO_POLICY, memory);
      memory = JSON.parse(JSON.stringify(judgement.memory));
      const isCompared = ({ alert }) => ALERTS.split('|').includes(alert);
      if (step % PHASE_STEPS === PHASE_STEPS - 1)
        for (const { alert, severity } of judgement.findings.filter(isCompared))
          expected[Math.floor(step / PHASE_STEPS)].add(
            seriesName('', { instance: String(host), alertname: alert, severity }),
          );
    }
  }
  expect(new Set(expected.flatMap((names) => [...names].map((name) => /Hermes\w+/.exec(name)[0])))).toEqual(
    new Set(ALERTS.split('|')),
  );

  const tests = [
    {
      interval: '5m',
      input_series: runs.flatMap((snapshots, host) =>
        judgedInput(
          snapshots.map((snapshot) => snapshot && { snapshot, policy: NO_POLICY }),
          { job: 'hermes-fleet', instance: String(host) },
        ),
      ),
      promql_expr_test: expected.map((names, phase) => ({
        expr: `group by (instance, alertname, severity) (ALERTS{alertstate="firing", alertname=~"${ALERTS}"})`,
        eval_time: `${STEP * (PHASE_STEPS * (phase + 1) - 1)}s`,
        exp_samples: [...names].map((labels) => ({ labels, value: 1 })),
      })),
    },
  ];
  const { status, output } = testRules(`evaluation_interval: 5m\ntests: ${JSON.stringify(tests)}`, groupsFor(ALERTS));
  expect(status, output).toBe(0);
});
