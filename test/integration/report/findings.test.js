import { expect, test } from 'vitest';
import { Figures } from '../../../src/output/figures.js';
import { UNREADABLE_REASONS } from '../../../src/output/findings/health.js';
import { findFindings } from '../../../src/output/findings/index.js';
import { THRESHOLDS } from '../../../src/output/thresholds.js';
import { MIB } from '../../../src/system/files.js';
import { run, sampleOnce } from '../../support/fixtures.js';
import { ALERTS, RULES } from '../../support/monitoring.js';
import { needPrograms } from '../../support/needs.js';
import { firingAfter } from '../../support/replay.js';

/** Each threshold, the rules that hold it, and the comparison that they make. */
const IN_RULES = {
  coverageWithHole: { HermesTrigramCoverageLow: '<' },
  coverageByDesignPage: { HermesTrigramCoverageLow: '<' },
  coverageByDesignWarning: { HermesTrigramCoverageLow: '<' },
  coverageMinContent: { HermesTrigramCoverageLow: '>=' },
  completeness: { HermesTrigramCoverageLow: '<', HermesSearchIndexIncomplete: '<' },
  syncTriggers: { HermesSearchIndexStale: '<' },
  walPinnedBytes: { HermesWalPinned: '>=' },
  walOversizedBytes: { HermesWalOversized: '>' },
  walStalledFrames: { 'profile:hermes_fleet_store_wal_frames:starved': '>' },
  storeLargeBytes: { HermesStoreLarge: '>', HermesIndexShareHigh: '>', HermesFreePagesHigh: '>' },
  storeCriticalBytes: { HermesStoreLarge: '>' },
  indexShare: { HermesIndexShareHigh: '>' },
  freeShare: { HermesFreePagesHigh: '>' },
  memoryPercent: { HermesMemoryNearlyFull: '>' },
  commitsBehind: { HermesVersionDrift: '>' },
  versionEvidenceSeconds: { HermesVersionUnknown: '<=' },
  tickerStaleSeconds: { HermesCronTickerStale: '>', HermesCronTickerFailing: '<=' },
  jobOverdueSeconds: { HermesCronJobOverdue: '>', HermesCronTickerFailing: '>' },
};

const exprOf = (name) => RULES.flatMap(({ alert, record, expr }) => ((alert ?? record) === name ? expr : [])).join(' ');

test.each(Object.entries(THRESHOLDS))('the threshold %s is %s in the rules too', (name, value) => {
  for (const [rule, comparison] of Object.entries(IN_RULES[name]))
    expect(exprOf(rule).match(/[<>]=? [\d.]+/g), rule).toContain(`${comparison} ${value}`);
});

test('the same reasons make a store unreadable', () => {
  expect(exprOf('HermesStoreUnreadable')).toContain(`reason=~"${UNREADABLE_REASONS.join('|')}"`);
});

test("the demo's findings are the alerts that its sample fires", async (context) => {
  needPrograms(context, 'promtool');
  const { findings } = JSON.parse((await run(['report', '--demo', '--json'])).stdout);
  const found = findings.map(({ severity, critical, alert, profile }) =>
    [severity, critical && 'critical', alert, profile].filter(Boolean).join(' '),
  );
  const firing = firingAfter([[await sampleOnce(['--demo']), 70]], { withInfo: true });
  expect(found.length).toBeGreaterThan(20);
  expect(found.sort()).toEqual(firing.map((alert) => alert.replace(/ (by_design|missing_rows)$/, '')).sort());
});

const size = (mib) => ['store_size_bytes', mib * MIB];

test.each([
  [[size(300)], []],
  [[size(301)], ['warning HermesStoreLarge']],
  [[size(501)], ['critical HermesStoreLarge']],
  [
    [size(400), ['store_free_bytes', 100 * MIB], ['store_part_bytes', 200 * MIB, { part: 'fts_trigram' }]],
    ['warning HermesStoreLarge'],
  ],
  [
    [size(400), ['store_free_bytes', 101 * MIB], ['store_part_bytes', 201 * MIB, { part: 'fts_trigram' }]],
    ['warning HermesStoreLarge', 'warning HermesIndexShareHigh', 'warning HermesFreePagesHigh'],
  ],
  [[['store_wal_size_bytes', 64 * MIB - 1]], []],
  [[['store_wal_size_bytes', 513 * MIB]], ['page HermesWalOversized', 'page HermesWalPinned']],
  [[['fts_completeness_ratio', 0.9, { index: 'cjk' }]], ['warning HermesSearchIndexIncomplete']],
  [
    [
      ['fts_completeness_ratio', 1, { index: 'unicode' }],
      ['fts_sync_triggers', 2, { index: 'unicode' }],
    ],
    ['page HermesSearchIndexStale'],
  ],
  [[['cron_jobs', 1, { state: 'error' }]], ['warning HermesCronScheduleBroken']],
  [
    [
      ['cron_heartbeat_timestamp_seconds', -10],
      ['cron_last_success_timestamp_seconds', -901],
    ],
    ['warning HermesCronTickerFailing'],
  ],
  [[['cron_heartbeat_timestamp_seconds', -201]], []],
])('the figures %j, which the demo lacks, give %j', (figures, expected) => {
  const samples = figures.map(([name, value, labels]) => ({ name, value, labels }));
  const snapshot = { results: [{ collector: 'store', profile: 'ada', samples, notes: {} }] };
  const findings = findFindings([new Figures(snapshot, 'ada')], new Figures(snapshot, undefined), 0);
  expect(findings.map(({ severity, critical, alert }) => `${critical ? 'critical' : severity} ${alert}`)).toEqual(
    expected,
  );
  expect(findings.filter(({ alert }) => !ALERTS.some((rule) => rule.alert === alert))).toEqual([]);
});
