import { expect, test } from 'vitest';
import { renderJson } from '../../../src/audit/json.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { FIRST_DAY, MIB, reports } from '../../support/audits.js';

/** One problem is one finding. */

const MEMORY = ['warning HermesMemoryNearlyFull'];

/** Each call is a report after this many more minutes. */
function overMinutes() {
  const report = reports();
  let minutes = 0;
  return (wait, ada, options) => report({ ada }, { day: (minutes += wait) / 1440, ...options });
}

/** A memory file that was too full for an hour, and has not been for the next. */
function afterFirstEnd() {
  const after = overMinutes();
  after(0, { memory: 91 });
  after(30, { memory: 91 });
  expect(after(30, { memory: 89 }).resolved).toEqual(MEMORY);
  return after;
}

test('a warning that comes back stands until it has been false for 6 hours, and keeps its date', () => {
  const after = afterFirstEnd();
  const back = after(355, { memory: 92 });
  expect(JSON.parse(renderJson(back.audit, back.past)).findings).toMatchObject([
    { since: FIRST_DAY, comes_and_goes: true, summary: expect.stringMatching(/\(92.0%\)\. It comes and goes\.$/) },
  ]);
  for (const [wait, memory] of [
    [60, 89],
    [355, 89],
    [1, 93],
    [1, 89],
  ])
    expect(after(wait, { memory })).toMatchObject({ raised: MEMORY, resolved: [] });
  const [last] = after(359, { memory: 89 }).findings;
  expect(last.summary).toMatch(/^It comes and goes, and is not so just now\. It was: MEMORY.md .*\(93.0%\)\.$/);
  expect(last.as_of).toBeUndefined();
  expect(after(2, { memory: 89 })).toMatchObject({ raised: [], resolved: MEMORY });
});

test('one that comes back later, or then stays for 6 hours, ends as any other', () => {
  for (const [away, stay] of [
    [365, 30],
    [60, 365],
  ]) {
    const after = afterFirstEnd();
    after(away, { memory: 91 });
    after(stay, { memory: 91 });
    expect(after(1, { memory: 89 }).resolved).toEqual(MEMORY);
  }
});

test('one that never outlasted its hold is not damped', () => {
  const after = overMinutes();
  for (const memory of [91, 91, 89, 91, 91]) after(5, { memory });
  expect(after(5, { memory: 89 }).raised).toEqual([]);
});

test('raising the threshold ends it at once, and so does removing its profile', () => {
  const policy = { ...NO_POLICY, thresholds: new Map([['memory-percent', 95]]) };
  const after = afterFirstEnd();
  after(60, { memory: 91 });
  expect(after(1, { memory: 91 }, { policy }).raised).toEqual([]);

  const report = reports();
  for (const [day, memory] of [91, 91, 89, 91, 89].entries()) report({ ada: { memory } }, { day: day / 24 });
  expect(report({ bo: {} }, { day: 5 / 24 }).raised).toEqual([]);
});

test('a page is never damped, nor a warning that could hold one back', () => {
  const longDead = (up) => [
    ['gateway_up', up],
    ['gateway_last_alive_timestamp_seconds', 0],
  ];
  const cjk = (triggers) => [['fts_sync_triggers', triggers, { index: 'cjk' }]];
  for (const [bad, good] of [
    [{ missing: 900 }, {}],
    [{ samples: longDead(0) }, { samples: longDead(1) }],
    [{ samples: cjk(2) }, { samples: cjk(3) }],
  ]) {
    const after = overMinutes();
    for (const spec of [bad, bad, good, bad]) after(40, spec);
    expect(after(40, bad).raised).not.toEqual([]);
    expect(after(1, good).raised).toEqual([]);
  }
});

const job = ({ failed, completed, streak }) => ({
  samples: [
    ['cron_job_runs', failed, { job_id: 'a1', status: 'failed' }],
    ['cron_job_runs', completed, { job_id: 'a1', status: 'completed' }],
    ['cron_job_failed', Number(streak > 0), { job_id: 'a1' }],
    ['cron_job_failure_streak', streak, { job_id: 'a1' }],
  ],
});
const folded = ({ findings }) =>
  findings.map(({ alert, explained_by: cause }) => [alert, cause].filter(Boolean).join(' < '));

test.each([
  [{ failed: 8, completed: 4, streak: 0 }, ['HermesCronRunsFailing']],
  [{ failed: 8, completed: 4, streak: 2 }, ['HermesCronJobFailed < HermesCronRunsFailing', 'HermesCronRunsFailing']],
  [{ failed: 8, completed: 4, streak: 8 }, ['HermesCronJobFailed', 'HermesCronRunsFailing < HermesCronJobFailed']],
  [{ failed: 2, completed: 4, streak: 1 }, ['HermesCronJobFailed']],
])('a job with the runs %j gives %j', (runs, expected) => {
  expect(folded(overMinutes()(0, job(runs)))).toEqual(expected);
});

test('a warning that hovers over a note of the same alert stays a warning', () => {
  const after = overMinutes();
  const severities = [21, 21, 19, 21, 19, 19].map((failed) =>
    after(20, job({ failed, completed: 100 - failed, streak: 0 })).findings.map(({ severity }) => severity),
  );
  expect(severities.flat()).toEqual(['warning', 'warning', 'info', 'warning', 'warning', 'warning']);
});

test('a large store that is mostly free pages is one finding, with the step that frees them', () => {
  const { findings } = overMinutes()(0, { size: 400 * MIB, samples: [['store_free_bytes', 200 * MIB]] });
  expect(folded({ findings })).toEqual(['HermesStoreLarge', 'HermesFreePagesHigh < HermesStoreLarge']);
  expect(findings[0].next).toEqual(findings[1].next);
});
