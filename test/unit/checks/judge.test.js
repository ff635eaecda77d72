import { describe, expect, test } from 'vitest';
import { verdictOf } from '../../../src/checks/judge/finding.js';
import { judge as judgeAlone } from '../../../src/checks/judge/judge.js';
import { plainText } from '../../../src/system/phrase.js';
import { policySeries } from '../../../src/exposition/policy-series.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { MIB } from '../../../src/system/files.js';
import { DAY } from '../../../src/system/time.js';
import { policyOf } from '../../support/policy.js';
import { failure, memoryOf, NOW, snapshotOf } from '../../support/snapshots.js';

function judge(...given) {
  const judgement = judgeAlone(...given);
  return { ...judgement, verdict: verdictOf(judgement.findings, judgement.unseen) };
}

const TRIGRAM = { index: 'trigram' };
const size = (mib) => ['store_size_bytes', mib * MIB];
const INLINE = ['store_info', 1, { journal_mode: 'wal', fts_layout: 'inline' }];
const indexes = (mib) => ['store_part_bytes', mib * MIB, { part: 'fts_trigram' }];
const HOLE = [
  size(1),
  ['trigram_coverage_ratio', 164 / 10_872],
  ['content_messages', 10_872],
  ['fts_completeness_ratio', 164 / 25_451, TRIGRAM],
  ['fts_missing_documents', 25_287, TRIGRAM],
  ['fts_expected_documents', 25_451, TRIGRAM],
];
const one = (figures, more) => snapshotOf({ home: { ada: figures } }, more);
const names = (findings) =>
  findings.map(
    ({ alert, critical, explained_by: cause }) => `${alert}${critical ? '!' : ''}${cause ? ` < ${cause}` : ''}`,
  );
const find = (figures, policy = NO_POLICY) => judge(one(figures), policy).findings;

test.each([
  [[size(300)], []],
  [[size(301)], ['HermesStoreLarge']],
  [[size(501)], ['HermesStoreLarge!']],
  [[size(400), ['store_free_bytes', 100 * MIB], indexes(200)], ['HermesStoreLarge']],
  [
    [size(400), ['store_free_bytes', 101 * MIB], indexes(201)],
    ['HermesStoreLarge', 'HermesIndexShareHigh < HermesStoreLarge', 'HermesFreePagesHigh < HermesStoreLarge'],
  ],
  [[size(400), indexes(900)], ['HermesStoreLarge']],
  [[size(1), ['store_wal_size_bytes', 64 * MIB - 1]], []],
  [
    [size(1), ['store_wal_size_bytes', 513 * MIB]],
    ['HermesWalOversized', 'HermesWalPinned < HermesWalOversized'],
  ],
  [[size(1), ['store_backup_bytes', 94e9]], ['HermesStoreBackupsLarge']],
  [[['memory_used_percent', 94, { file: 'memory' }]], ['HermesMemoryNearlyFull']],
  [[['memory_used_percent', 90, { file: 'memory' }]], []],
  [HOLE, ['HermesTrigramCoverageLow', 'HermesSearchIndexIncomplete < HermesTrigramCoverageLow']],
  [
    [...HOLE, ['fts_sync_triggers', 2, TRIGRAM]],
    [
      'HermesTrigramCoverageLow < HermesSearchIndexStale',
      'HermesSearchIndexIncomplete < HermesSearchIndexStale',
      'HermesSearchIndexStale',
    ],
  ],
])('the figures %j give %j', (figures, expected) => {
  expect(names(find(figures))).toEqual(expected);
});

test('ages count from the sample, however old it is', () => {
  const sampledAt = NOW - 290;
  const ticker = (beat, success) => {
    const figures = [
      ['gateway_up', 1],
      ['cron_heartbeat_timestamp_seconds', sampledAt - beat],
      ['cron_last_success_timestamp_seconds', sampledAt - success],
    ];
    const sample = { collector: 'cron', root: 'home', profile: 'ada', succeededAt: sampledAt };
    return names(judge(one(figures, [sample]), NO_POLICY).findings);
  };
  expect(ticker(30, 30)).toEqual([]);
  expect(ticker(30, 1000)).toEqual(['HermesCronTickerFailing']);
  expect(ticker(201, 201)).toEqual(['HermesCronTickerStale']);
});

describe('the words', () => {
  test('say what each number counts', () => {
    expect(find(HOLE)[0].summary).toMatch(/^The trigram index lacks 25,287 of the 25,451 rows that it should hold\D*$/);
  });

  test.each([
    [HOLE, String.raw`sqlite3 /srv/it\'s\ home/profiles/ada/state.db "INSERT INTO messages_fts_trigram`],
    [[size(1), ['fts_completeness_ratio', 0.5, { index: 'unicode' }]], 'INSERT INTO messages_fts (messages_fts)'],
    [[size(1), ['fts_completeness_ratio', 0.5, { index: 'cjk' }]], 'hermes -p ada sessions optimize-storage`'],
    [[...HOLE, INLINE], 'optimize-storage`, which replaces the inline'],
    [[...HOLE, ['fts_rebuilding', 1, TRIGRAM]], 'has not finished it'],
    [[size(400)], 'sessions prune --dry-run'],
    [[size(400), INLINE], 'sessions optimize-storage'],
    [[size(400), indexes(300)], 'sessions optimize-storage'],
    [[size(400), ['store_free_bytes', 200 * MIB]], 'sessions optimize`'],
  ])('fit the store: %#', (figures, step) => {
    expect(plainText(find(figures)[0].next)).toContain(step);
  });

  test('target hermes at the root, where there are several', () => {
    const { findings } = judge(snapshotOf({ home: { default: [size(1)] }, work: { default: [size(400)] } }), NO_POLICY);
    expect(findings).toMatchObject([
      { root: 'work', labels: { root: 'work', profile: 'default', severity: 'warning' } },
    ]);
    expect(plainText(findings[0].next)).toContain(String.raw`HERMES_HOME=/srv/it\'s\ work hermes -p default sessions`);
  });
});

describe('with an earlier report', () => {
  const since = (days, before, now) =>
    names(judge(one(now), NO_POLICY, memoryOf(one(before), NOW - days * DAY)).findings);
  const index = (documents, expected) => [
    ['fts_documents', documents, TRIGRAM],
    ['fts_expected_documents', expected, TRIGRAM],
    ['fts_missing_documents', expected - documents, TRIGRAM],
  ];

  test.each([
    [7, [size(10)], [size(81)], ['HermesStoreGrowingFast']],
    [7, [size(10)], [size(80)], []],
    [0.01, [size(10)], [size(19)], []],
    [7, [['messages', 5000]], [['messages', 500]], ['HermesMessagesDropped']],
    [7, [['skills', 40]], [['skills', 20]], ['HermesSkillsDropped']],
    [7, [size(10)], [['store_backup_bytes', 0]], ['HermesStoreMissing', 'HermesNoStores < HermesStoreMissing']],
    [7, index(9000, 9000), [size(1), ...index(9000, 9060)], ['HermesSearchIndexFrozen']],
    [7, index(9000, 9060), [size(1), ...index(9060, 9120)], []],
  ])('%d days from %j to %j give %j', (days, before, now, expected) => {
    expect(since(days, before, now)).toEqual(expected);
  });
});

describe('the policy', () => {
  test('one line lets a profile grow to 2 GiB', () => {
    const policy = policyOf('profiles: {ada: {thresholds: {store-large: 2GiB}}}');
    expect(names(find([size(2048)], policy))).toEqual([]);
    expect(names(find([size(2049)], policy))).toEqual(['HermesStoreLarge!']);
  });

  test('an accepted finding is listed apart, with what it explains, until its day is over', () => {
    const until = (day) => policyOf(`accept: [{alert: HermesTrigramCoverageLow, reason: known, until: ${day}}]`);
    const { verdict, findings, accepted } = judge(one(HOLE), until('1970-02-01'));
    expect([verdict, findings, names(accepted)]).toEqual([
      'ok',
      [],
      ['HermesTrigramCoverageLow', 'HermesSearchIndexIncomplete'],
    ]);
    expect(accepted[0].accepted).toEqual({ reason: 'known', until: '1970-02-01' });
    expect(judge(one(HOLE), until('1970-01-01')).verdict).toBe('page');
  });

  test('accepting thin coverage by design hides no hole', () => {
    const policy = policyOf('accept: [{alert: HermesTrigramCoverageLow, cause: by_design}]');
    expect(names(find(HOLE, policy))).toHaveLength(2);
  });

  test('a retired profile raises nothing, and need not be seen', () => {
    const snapshot = one(HOLE, [failure('cron', 'home', 'ada', 'invalid')]);
    const { verdict, accepted, unseen } = judge(snapshot, policyOf('profiles: {ada: {retired: true}}'));
    expect([verdict, accepted.length, unseen]).toEqual(['ok', 3, []]);
  });

  test('a profile that is not on disk is told of', () => {
    const policy = policyOf(
      'profiles: {ada: {}, gone: {retired: true}}\naccept: [{alert: HermesWalPinned, profile: work/ada}]',
    );
    expect(judge(one([size(1)]), policy)).toMatchObject({
      verdict: 'ok',
      notices: [expect.stringContaining('profile gone,'), expect.stringContaining('profile work/ada,')],
    });
  });

  test('only what the policy sets is published, even if that is the default', () => {
    const policy = policyOf(
      'thresholds: {memory-percent: 85, commits-behind: 5}\nprofiles: {bob: {thresholds: {memory-percent: 90}}}',
    );
    const snapshot = snapshotOf({ home: { ada: [], bob: [] } });
    expect(policySeries(snapshot, NO_POLICY)).toEqual([]);
    expect(policySeries(snapshot, policy).map(({ labels, value }) => [labels, value])).toEqual([
      [{ threshold: 'memory-percent' }, 85],
      [{ threshold: 'memory-percent', profile: 'ada' }, 85],
      [{ threshold: 'memory-percent', profile: 'bob' }, 90],
      [{ threshold: 'commits-behind' }, 5],
    ]);
  });
});

describe('what was not seen', () => {
  const INFO = [size(1), ['compression_enabled', 0]];
  const STORE = { collector: 'store', root: 'home', profile: 'ada' };
  const held = (reason, seconds) => ({
    ...STORE,
    heldBecause: { reason, message: reason },
    succeededAt: NOW - seconds,
  });

  test('keeps the verdict from ok and info', () => {
    const verdict = (snapshot, policy = NO_POLICY) => judge(snapshot, policy).verdict;
    const failing = one(INFO, [failure('memory', 'home', 'ada', 'invalid')]);
    expect(verdict(one(INFO))).toBe('info');
    expect(verdict({ ...one(INFO), pending: [STORE] })).toBe('unknown');
    expect(verdict({ ...one([]), results: [], roots: [{ ...one([]).roots[0], isListed: false, profiles: [] }] })).toBe(
      'unknown',
    );
    expect(verdict(one(INFO, [failure('store', 'home', 'ada', 'paused')]))).toBe('unknown');
    expect(verdict(one(INFO, [held('busy', 5)]))).toBe('info');
    expect(verdict(one(INFO, [held('busy', 700)]))).toBe('unknown');
    expect(verdict(failing)).toBe('warning');
    expect(verdict(failing, policyOf('accept: [HermesCollectorFailing]'))).toBe('unknown');
  });

  test('a finding on paused figures stands, marked as old', () => {
    const { findings, unseen } = judge(one(HOLE, [held('paused', 3 * 3600)]), NO_POLICY);
    expect(findings[0]).toMatchObject({
      as_of: NOW - 3 * 3600,
    });
    expect(unseen).toMatchObject([{ ...STORE, reason: 'paused' }]);
  });

  test('an earlier finding can be resolved only by looking', () => {
    const index = (share) => [size(1), ['fts_completeness_ratio', share, TRIGRAM]];
    const { memory } = judge(one(index(0.5)), NO_POLICY);
    const state = (snapshot) => {
      const { resolved, findings } = judge(snapshot, NO_POLICY, memory);
      const [isResolved, isCarried] = [resolved, findings].map((list) =>
        names(list).includes('HermesSearchIndexIncomplete'),
      );
      return isResolved ? 'resolved' : isCarried ? 'carried' : 'gone';
    };
    expect(state(one(index(1)))).toBe('resolved');
    expect(state(one(index(1), [failure('cron', 'home', 'ada', 'invalid')]))).toBe('resolved');
    expect(state(one(index(1), [held('paused', 1)]))).toBe('carried');
    expect(state(one(index(1), [failure('store', 'home', 'ada', 'busy')]))).toBe('carried');
    // Another process saw the hole after this one last looked.
    expect(state(one(index(1), [held('busy', 5)]))).toBe('carried');
    expect(state(one([], [STORE]))).toBe('carried');
    expect(state(snapshotOf({ home: { bo: index(1) } }))).toBe('gone');
  });
});
