import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cronJob } from '../../../src/demo/home.js';
import { agentOutput, outputPath } from '../../../src/demo/jobs.js';
import { at, cronSampler, setClock } from '../../support/cron.js';
import { makeHome, now } from '../../support/fixtures.js';

const [FIRST, SECOND, THIRD] = ['2026-09-14T09:00:40Z', '2026-09-15T09:00:41Z', '2026-09-16T09:00:42Z'].map(at);
const LAST_OUTPUT = 'cron_job_last_output_timestamp_seconds';
const script = (rest) => `# Cron Job: disk\n\n**Job ID:** a\n**Mode:** no_agent (script)\n${rest}`;
const long = 'Some words.\n'.repeat(5000);
const homeWith = (files, fields) => makeHome({ default: { 'cron/jobs.json': [cronJob('a', fields)], ...files } });

test.each([
  ['an answer', agentOutput('All is well.'), 'real'],
  ['an answer that mentions the marker', agentOutput('I did not stay [SILENT], as the disk is full.'), 'real'],
  ['a long answer after a long prompt', agentOutput(long, long), 'real'],
  ['a long answer that opens with the marker', agentOutput(`[SILENT]\n${long}`), 'silent'],
  ['a long answer', agentOutput(long), 'real'],
  ["a script's output", script('\n---\n\n**Status:** silent night\n'), 'real'],
  ['the marker', agentOutput('[SILENT]'), 'silent'],
  ['the marker with a remark', agentOutput('[silent] nothing new'), 'silent'],
  ['a marker on the last line', agentOutput(`${long}*NO_REPLY*`), 'silent'],
  ['the marker after a long prompt', agentOutput('[SILENT]', long), 'silent'],
  ['the marker after a quoted output', agentOutput('[SILENT]', agentOutput('Old news.')), 'silent'],
  ['the marker, saved on Windows', `\ufeff${agentOutput('[SILENT]').replaceAll('\n', '\r\n')}`, 'silent'],
  ['a script with nothing to say', script('**Status:** silent (empty output)\n'), 'silent'],
  ['a script that prints the marker', script('\n---\n\n[SILENT]\n'), 'silent'],
  ['a gate that did not wake the agent', '# Cron Job: a\n\nScript gate returned `wakeAgent=false`.\n', 'silent'],
  ['a failed script', script('**Status:** script failed\n\nexit 3\n'), 'failed'],
  ['a failed agent', `# Cron Job: a (FAILED)\n\n## Prompt\n\n${long}\n## Error\n\nrefused\n`, 'failed'],
  ['no bytes', '', 'empty'],
  ['no answer', agentOutput(' '), 'empty'],
  ["Hermes's words for no answer", agentOutput('(No response generated)'), 'empty'],
])('the newest output is %s', (_what, text, kind) => {
  const { root } = homeWith({ [outputPath('a', FIRST)]: agentOutput('News.'), [outputPath('a', SECOND)]: text });
  const { get, notes } = cronSampler(root)();
  expect([notes.newestOutputs.a, get(LAST_OUTPUT)]).toEqual([kind, kind === 'real' ? SECOND : FIRST]);
});

test('a job with no real output has no time, and an id is never followed as a path', () => {
  const { root } = makeHome({
    default: {
      'cron/jobs.json': ['real', 'empty', 'none', '../output/real'].map((id) => cronJob(id)),
      [outputPath('real', FIRST)]: agentOutput('News.'),
      [outputPath('empty', FIRST)]: '',
    },
  });
  const { by, notes } = cronSampler(root)();
  expect(by('job_id', LAST_OUTPUT)).toEqual({ real: FIRST });
  expect(notes.newestOutputs).toEqual({ real: 'real', empty: 'empty', none: 'none', '../output/real': 'none' });
});

test('links and folders among the outputs are passed over', () => {
  const { root } = homeWith({ [outputPath('a', FIRST)]: agentOutput('News.'), '.env': 'KEY=1' });
  fs.symlinkSync(`${root}/.env`, `${root}/${outputPath('a', SECOND)}`);
  fs.mkdirSync(`${root}/${outputPath('a', THIRD)}`);
  expect(cronSampler(root)().get(LAST_OUTPUT)).toBe(FIRST);
});

test("a file's name is read in Hermes's zone, unless its own time agrees with the name", () => {
  const file = outputPath('a', FIRST);
  const { root } = homeWith({ [file]: agentOutput('News.') }, { last_run_at: '2026-12-01T09:00:00-05:00' });
  expect(cronSampler(root)().get(LAST_OUTPUT)).toBe(FIRST + 5 * 3600);
  fs.utimesSync(`${root}/${file}`, FIRST + 4 * 3600, FIRST + 4 * 3600);
  expect(cronSampler(root)().get(LAST_OUTPUT)).toBe(FIRST + 4 * 3600);
});

test('the last real output is remembered once silent runs have pushed it out, until a newer one comes', () => {
  const home = homeWith({ [outputPath('a', FIRST)]: agentOutput('News.') });
  const sample = cronSampler(home.root);
  sample();
  fs.rmSync(`${home.root}/${outputPath('a', FIRST)}`);
  home.add('default', { [outputPath('a', SECOND)]: agentOutput('[SILENT]') });
  expect(sample().get(LAST_OUTPUT)).toBe(FIRST);
  home.add('default', { [outputPath('a', THIRD)]: agentOutput('More news.') });
  expect(sample().get(LAST_OUTPUT)).toBe(THIRD);
});

const seventeen = (fields) => Array.from({ length: 17 }, (_, job) => cronJob(`job${job}`, fields));

test.each([
  ['17 jobs become none', seventeen(), [], 17],
  ['17 become 16', seventeen(), seventeen().slice(1), 0],
  ['17 are paused', seventeen(), seventeen({ enabled: false }), 0],
  ['17 one-shots are swept away', seventeen({ schedule: { kind: 'once' } }), [], 0],
])('jobs that vanish are counted for a day: %s', (_what, before, after, expected) => {
  const home = makeHome({ default: { 'cron/jobs.json': before } });
  const sample = cronSampler(home.root);
  expect(sample().get('cron_jobs_vanished')).toBe(0);
  home.add('default', { 'cron/jobs.json': after });
  expect([sample(), sample()].map(({ get }) => get('cron_jobs_vanished'))).toEqual([expected, expected]);
  setClock(1000 * (now() + 86_401));
  expect(sample().get('cron_jobs_vanished')).toBe(0);
});

test('one look finds vanished jobs by the output folders that they left', () => {
  const outputs = (job, ...times) => Object.fromEntries(times.map((time) => [outputPath(job, time), '']));
  const { root } = homeWith({
    ...outputs('a', FIRST, SECOND),
    ...outputs('lost', FIRST, SECOND),
    ...outputs('also-lost', FIRST, SECOND, THIRD),
    ...outputs('one-shot', FIRST),
    ...outputs('long-gone', FIRST, SECOND),
    'cron/output/reports/a.md': '',
    'cron/output/reports/b.md': '',
  });
  fs.utimesSync(`${root}/cron/output/long-gone`, now() - 9 * 86_400, now() - 9 * 86_400);
  expect(cronSampler(root)().get('cron_jobs_vanished')).toBe(2);
});
