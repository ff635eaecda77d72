import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../../src/audit/audit.js';
import { isOfOtherFleet, MAX_REPORT_BYTES, readSaved } from '../../../src/audit/saved.js';
import { tempFolder } from '../../support/fixtures.js';

const fixture = (version) => fs.readFileSync(`test/integration/report/saved/version-${version}.json`, 'utf8');
const versions = Array.from({ length: FORMAT_VERSION }, (_, position) => position + 1);

function read(content) {
  const file = `${tempFolder()}/audit.json`;
  fs.writeFileSync(file, content);
  return readSaved(file);
}

function edited(version, edit) {
  const report = JSON.parse(fixture(version));
  edit(report);
  return JSON.stringify(report);
}

test.each(versions)('version %d reads the same after an editor has saved it', (version) => {
  const clean = read(fixture(version));
  expect(clean.profiles.map(({ messages }) => messages)).toEqual([1500, null, 3000]);
  const forms = [
    `\uFEFF${fixture(version)}`,
    fixture(version).replaceAll('\n', ' \r\n'),
    edited(version, (report) => (report.note = 'mine')),
  ];
  for (const form of forms) expect(read(form)).toEqual(clean);
});

test.each([
  ['is empty', ''],
  ['not valid JSON', fixture(2).slice(0, 2000)],
  ['not valid JSON', 'OK: no findings in 1 profile.\n'],
  ['not UTF-8', Buffer.from(`\uFEFF${fixture(2)}`, 'utf16le')],
  ['no report of this exporter', '{"name": "a-package", "format_version": 7}'],
  ['no report of this exporter', '[]'],
  ['no report of this exporter', 'null'],
  ['saved by a newer release, in format 3', edited(2, (report) => (report.format_version = 3))],
  ['damaged report: format_version', edited(2, (report) => (report.format_version = '2'))],
  ['damaged report: profiles[0].messages', edited(2, (report) => (report.profiles[0].messages = '1,500'))],
  ['damaged report: for_next_report', edited(2, (report) => delete report.for_next_report)],
  ['damaged report: generated_at', edited(2, (report) => (report.generated_at = 1e300))],
  ['damaged report: findings[0].severity', edited(1, (report) => (report.findings[0].severity = 'loud'))],
])('a bad file is refused by its cause: %s (%#)', (cause, content) => expect(() => read(content)).toThrow(cause));

test('a missing file is no error, but a folder or a huge file is', () => {
  const folder = tempFolder();
  expect(readSaved(`${folder}/none.json`)).toBeUndefined();
  expect(() => readSaved(folder)).toThrow('not a regular file');
  fs.writeFileSync(`${folder}/huge`, '');
  fs.truncateSync(`${folder}/huge`, MAX_REPORT_BYTES + 1);
  expect(() => readSaved(`${folder}/huge`)).toThrow('over the limit of 128 MiB');
});

test('a report is of another fleet only if no root has its folder or its name', () => {
  const saved = read(fixture(2));
  const [{ root: name, path }] = saved.roots;
  const roots = [
    { name, path: '/moved' },
    { name: 'renamed', path },
    { name: 'other', path: '/other' },
  ];
  expect(roots.map((root) => isOfOtherFleet(saved, [root]))).toEqual([false, false, true]);
  expect(isOfOtherFleet(read(fixture(1)), roots.slice(2))).toBe(false);
});
