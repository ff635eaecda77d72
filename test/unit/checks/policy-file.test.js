import fs from 'node:fs';
import { expect, test } from 'vitest';
import { THRESHOLDS } from '../../../src/checks/catalogue/index.js';
import { thresholdFor } from '../../../src/checks/policy/policy.js';
import { formatThreshold } from '../../../src/view/runbook.js';
import { policyOf } from '../../support/policy.js';

test.each([
  ['store-large', '2GiB', 2 ** 31],
  ['store-large', '2 GB', 2e9],
  ['store-large', '500mb', 5e8],
  ['store-large', '1.5 gib', 1.5 * 2 ** 30],
  ['store-large', '1,500 MB', 1.5e9],
  ['store-large', '2G', 2e9],
  ['store-large', '4096', 4096],
  ['memory-percent', '85', 85],
  ['memory-percent', '85 %', 85],
  ['coverage-thin', '5%', 0.05],
  ['coverage-thin', '0.05', 0.05],
  ['job-overdue', '36h', 129_600],
  ['job-overdue', '1h30m', 5400],
  ['job-overdue', '2 days', 172_800],
  ['commits-behind', '1,000', 1000],
  ['commits-behind', '0', 0],
])('%s: %s is %d', (name, typed, value) => {
  expect(thresholdFor(policyOf(`thresholds:\n  ${name}: ${typed}`), name)).toBe(value);
});

test('each default can be typed as the docs show it', () => {
  for (const threshold of [...THRESHOLDS.values()].filter((one) => one.default !== undefined)) {
    const policy = policyOf(`thresholds:\n  ${threshold.name}: ${formatThreshold(threshold, threshold.default)}`);
    expect(policy.thresholds.get(threshold.name), threshold.name).toBeCloseTo(threshold.default, 9);
  }
});

test.each(['2027-03-01', '2027/3/1', '1 March 2027', '1st Mar 2027', 'March 1, 2027', '2027-03-01T00:00:00.000Z'])(
  'until: %s lasts to the end of that day',
  (typed) => {
    const [{ until }] = policyOf(`accept:\n  - alert: HermesWalPinned\n    until: ${typed}`).accept;
    expect(until).toEqual({ text: '2027-03-01', endsAt: new Date(2027, 2, 2).getTime() / 1000 });
  },
);

test('the most specific threshold wins', () => {
  const policy = policyOf(
    '\ufeffthresholds: {memory_percent: 80}\r\nprofiles:\r\n  work/ada: {thresholds: {memory-percent: 60}}\r\n  Ada: {thresholds: {memory-percent: 70}} \r\n  bob:\r\naccept:\r\n',
  );
  const at = (root, profile) => thresholdFor(policy, 'memory-percent', { root, profile });
  expect([at('work', 'ada'), at('home', 'ada'), at('work', 'bob'), at('work', 'constructor')]).toEqual([
    60, 70, 80, 80,
  ]);
  expect(thresholdFor(policy, 'commits-behind')).toBe(100);
});

test('an acceptance may be a bare name, or name several profiles', () => {
  const { accept } = policyOf('accept:\n  - HermesWalPinned\n  - {alert: HermesStoreLarge, profile: [ada, work/bob]}');
  expect(accept.map(({ alert, root, profile }) => [alert, root, profile])).toEqual([
    ['HermesWalPinned', undefined, undefined],
    ['HermesStoreLarge', undefined, 'ada'],
    ['HermesStoreLarge', 'work', 'bob'],
  ]);
});

test.each([
  ['thresholds: {store-larg: 2GiB}', /unknown threshold "store-larg"; did you mean store-large\?/],
  ['profiles: {ada: {thresholds: {memory-precent: 80}}}', /profiles.ada.thresholds in .*did you mean memory-percent/],
  ['threshold: {store-large: 2GiB}', /unknown key "threshold"; did you mean thresholds\?/],
  ['thresholds: {store-large: big}', /thresholds.store-large in .* is "big": expected a value such as 2GiB/],
  ['thresholds: {store-large: -1}', /is "-1"/],
  ['thresholds: {store-large: "1,5 GB"}', /is "1,5 GB"/],
  ['thresholds: {store-large: [1, 2]}', /must be one value/],
  ['thresholds: {coverage-thin: 50}', /is "50": expected a value such as 90%/],
  ['thresholds: {job-overdue: 30}', /is "30": expected a value such as 90s/],
  ['thresholds: {store-large: 1GB, store_large: 2GB}', /sets store-large twice/],
  ['thresholds: [store-large]', /must hold keys and values/],
  ['profiles: {ada: {store-large: 2GiB}}', /write thresholds: \{ store-large/],
  ['profiles: {ada: {retried: true}}', /did you mean retired/],
  ['profiles: {ada: {retired: soon}}', /expected true or false/],
  ['profiles: {ada: {thresholds: {commits-behind: 5}}}', /not about a profile/],
  [
    'accept: [{alert: HermesWalPined}]',
    /entry 1 of accept .* unknown alert "HermesWalPined"; did you mean HermesWalPinned\?/,
  ],
  ['accept: [{alert: walpinned}]', /did you mean HermesWalPinned\?/],
  ['accept: [{profile: ada}]', /alert of entry 1 .* is missing/],
  ['accept: [{alert: HermesWalPinned, profile: }]', /profile of entry 1 .* must be one value/],
  ['accept: [{alert: HermesWalPinned, untill: 2027-03-01}]', /did you mean until\?/],
  ['accept: [{alert: HermesWalPinned, until: 2027-02-30}]', /expected a day/],
  ['accept: [{alert: HermesWalPinned, until: 03/01/2027}]', /expected a day/],
  ['accept: [{alert: HermesTrigramCoverageLow, cause: by-design}]', /expected missing_rows or by_design/],
  ['accept: [{alert: HermesTrigramCoverageLow, cause: missing_rows, severity: warning}]', /can match nothing/],
  ['accept: [{alert: HermesSearchIndexStale, index: trigrams}]', /expected unicode or trigram or cjk/],
  ['accept: [{alert: HermesVersionDrift, profile: ada}]', /is not about one/],
  ['accept: [HermesExporterDown]', /no exporter is there/],
])('%s is refused', (text, message) => {
  expect(() => policyOf(text)).toThrow(message);
});

test('the policies in the manual load', () => {
  const blocks = fs
    .readFileSync('docs/policy.md', 'utf8')
    .match(/(?<=```yaml\n)(?:thresholds|profiles|accept):.*?(?=```)/gs);
  for (const block of blocks) {
    const { thresholds, profiles, accept } = policyOf(block);
    expect(thresholds.size + profiles.size + accept.length).toBeGreaterThan(0);
  }
});
