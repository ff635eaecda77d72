import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeHome } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';

const seed = 20_260_918;
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
const anyText = fc.string({ unit: 'binary' });

test('any text that becomes a label gives valid exposition, and loses no series', async (context) => {
  needPrograms(context, 'promtool');
  const awkward = textOf(
    '"',
    '\\',
    '\n',
    '\r',
    '\0',
    ',',
    ':',
    '{',
    '}',
    '=',
    '#',
    'n',
    '\ud800',
    '\udc00',
    '\u2028',
    '😀',
    '\u202e',
    '\\u0000',
    'profile:default',
  );
  const ids = [...new Set(fc.sample(fc.oneof(awkward, anyText), { seed, numRuns: 600 }).map((text) => `<${text}>`))];
  ids.push('a\0', 'a\\u0000');
  const metrics = await makeHome({ default: { 'cron/jobs.json': ids.map((id) => ({ id })) } }).once();

  const labels = new Set(metrics.all('cron_job_failed').map(({ labels: { job_id: id } }) => id));
  expect(labels.size).toBe(ids.length);
  expect(
    ids.filter((id) => !/[\p{Cc}\p{Cs}\p{Bidi_Control}]|\\u/u.test(id.replaceAll('\n', '')) && !labels.has(id)),
  ).toEqual([]);
  expect(metrics.text).not.toContain('\u202e');
  const lint = spawnSync('promtool', ['check', 'metrics'], { input: metrics.text, encoding: 'utf8' });
  expect([lint.status, lint.stderr]).toEqual([0, '']);
});

test('jobs whose ids and names join to the same text keep a series each', async () => {
  const jobs = [
    { id: 'a,name:b', name: 'c' },
    { id: 'a', name: 'b,name:c' },
    { id: 'plain', name: 'Mail, then: news' },
  ];
  const metrics = await makeHome({ default: { 'cron/jobs.json': jobs } }).once(['--cron.job-names']);
  const names = metrics.all('cron_job_info').map(({ labels }) => labels.name);
  expect(names).toEqual(['c', 'b\\u002cname:c', 'Mail, then: news']);
});
