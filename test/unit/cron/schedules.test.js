import { describe, expect, test } from 'vitest';
import { recordRuns } from '../../../src/demo/jobs.js';
import { neverMatches } from '../../../src/hermes/cron/slots.js';
import { at, cronSampler, setClock } from '../../support/cron.js';
import { makeHome } from '../../support/fixtures.js';

/** A Wednesday. */
const NOW = '2026-09-16T12:00:00Z';
const SOON = '2026-09-17T07:00:00+00:00';
const cron = (expr) => ({ kind: 'cron', expr });
const every = (minutes) => ({ kind: 'interval', minutes });

function watchJob(job, { files, runs, now = NOW } = {}) {
  setClock(now);
  const home = makeHome({ default: { ...files, 'cron/jobs.json': [{ id: 'a', ...job }] } });
  if (runs)
    recordRuns(
      home.root,
      runs.map(([status, time]) => ({ job: 'a', status, at: at(time) })),
    );
  return {
    sample: cronSampler(home.root),
    edit: (fields) => home.add('default', { 'cron/jobs.json': [{ id: 'a', ...job, ...fields }] }),
  };
}

describe('a job is broken only if Hermes will never run it', () => {
  const [BROKEN, SOUND, ENDING, OFF] = [
    [1, undefined],
    [0, undefined],
    [0, 1],
    [undefined, undefined],
  ];
  test.each([
    ['a bare expression', { schedule: '0 7 * * *' }, BROKEN],
    ['what the tick turns that into', { schedule: {}, next_run_at: null }, BROKEN],
    ['no schedule', {}, BROKEN],
    ['an unknown kind', { schedule: { type: 'cron', expr: '0 7 * * *' } }, BROKEN],
    ['the expression under another key', { schedule: { kind: 'cron', cron: '0 7 * * *' } }, BROKEN],
    ['an interval in hours', { schedule: { kind: 'interval', hours: 2 } }, BROKEN],
    ['minutes as text', { schedule: every('30'), next_run_at: SOON }, BROKEN],
    ['an hour that does not exist', { schedule: cron('0 25 * * *'), next_run_at: SOON }, BROKEN],
    ['a stored time that is no time', { schedule: {}, next_run_at: 'tomorrow' }, BROKEN],
    ['a one-shot that is past', { schedule: { kind: 'once', run_at: '2026-09-16T11:57:00Z' } }, BROKEN],
    ['a one-shot that has run', { schedule: { kind: 'once', run_at: SOON }, last_run_at: NOW }, BROKEN],
    ['an error with no next time', { schedule: cron('0 7 * * *'), state: 'error' }, BROKEN],
    ['an error that Hermes has mended', { schedule: cron('0 7 * * *'), state: 'error', next_run_at: SOON }, SOUND],
    ['an expression with no stored time yet', { schedule: cron('0 7 * * *') }, SOUND],
    ['an interval with no stored time yet', { schedule: every(0.5) }, SOUND],
    ['a one-shot within its grace', { schedule: { kind: 'once', run_at: '2026-09-16T11:59:00Z' } }, SOUND],
    ['a one-shot told to run now', { schedule: { kind: 'once' }, next_run_at: NOW }, SOUND],
    ['a bare expression with a stored time', { schedule: '0 7 * * *', next_run_at: SOON }, ENDING],
    ['an error that is switched off', { enabled: false, state: 'error' }, OFF],
    ['a bare expression that is paused', { schedule: '0 7 * * *', state: 'paused' }, OFF],
  ])('%s', (_what, job, expected) => {
    const { get } = watchJob(job).sample();
    expect([get('cron_job_schedule_broken'), get('cron_job_schedule_ending')]).toEqual(expected);
  });

  test('and is then not overdue as well', () => {
    const { get } = watchJob({ schedule: cron('daily'), next_run_at: '2026-09-01T00:00:00Z' }).sample();
    expect([get('cron_job_next_run_timestamp_seconds'), get('cron_job_missed_runs')]).toEqual([undefined, undefined]);
  });

  // As croniter 6.2 takes and refuses them.
  test('expressions', () => {
    const taken = [
      '@daily',
      '@MIDNIGHT',
      ' 0  9 * * * ',
      '0 9 * * MON-FRI',
      '0 9 * * fri-mon',
      '0 22-2 * * *',
      '*/90 9 * * *',
      '5/20 9 * * 0,7',
      '0 9 L * *',
      '0 9 * * L5',
      '0 9 * * 1#2',
      '0 9 15W * *',
      'R 9 * * *',
      '0 9 * * * 30',
      '0 9 * * * 0 2030',
      '0 9 29 2 *',
    ];
    const refused = [
      '@reboot',
      'every day at 9 am',
      '0 9 * *',
      '60 9 * * *',
      '0 9am * * *',
      '0 9 32 * *',
      '0 9 * 13 *',
      '0 9 * * 8',
      '*/0 9 * * *',
      '0 9 30 2 *',
      '9:00 * * * *',
      '0 9 * * * * * *',
    ];
    expect([...taken, ...refused].filter(neverMatches)).toEqual(refused);
  });
});

describe('missed runs', () => {
  const times = (last, next) => ({ last_run_at: last, next_run_at: next });
  const weekly = (last, next = '2026-09-22T09:00:00+00:00') => ({ schedule: cron('0 9 * * 2'), ...times(last, next) });
  const skipped = weekly('2026-09-08T09:00:40+00:00');
  const inTokyo = { files: { 'config.yaml': 'timezone: Asia/Tokyo' } };
  const daily = (last, next) => ({ schedule: cron('0 9 * * *'), ...times(last, next) });

  test.each([
    ['a weekly run was skipped', skipped, {}, 1],
    ['it ran', weekly('2026-09-15T09:00:40+00:00'), {}, 0],
    ['it ran late', weekly('2026-09-15T23:00:00+00:00'), {}, 0],
    ['it is new', { ...weekly(null), created_at: '2026-09-15T10:00:00+00:00' }, {}, 0],
    ['it has never run', { ...weekly(null), created_at: '2026-09-01T10:00:00+00:00' }, {}, 2],
    ['nothing says when it was made', weekly(null), {}, 0],
    ['the ledger has the run, which was lost', skipped, { runs: [['unknown', '2026-09-15T09:01:00Z']] }, 0],
    ['the ledger has only an older run', skipped, { runs: [['completed', '2026-09-08T09:00:41Z']] }, 1],
    ['the scheduler is dead', daily('2026-09-13T09:00:40+00:00', '2026-09-14T09:00:00+00:00'), {}, 3],
    [
      'a slot came a moment ago',
      daily('2026-09-15T09:00:40+00:00', '2026-09-16T09:00:00+00:00'),
      { now: '2026-09-16T09:04:00Z' },
      0,
    ],
    [
      'an interval was skipped twice',
      { schedule: every(300), ...times('2026-09-16T00:00:00Z', '2026-09-16T15:01:00Z') },
      {},
      2,
    ],
    [
      'Hermes backs off',
      { schedule: every(1), ...times('2026-09-16T11:50:00Z', '2026-09-16T12:07:00Z'), failure_backoff_skips: 16 },
      {},
      0,
    ],
    [
      'a run was put off by an hour',
      daily('2026-09-15T09:00:40+00:00', '2026-09-16T10:00:00+00:00'),
      { now: '2026-09-16T09:50:00Z' },
      0,
    ],
    [
      'there are too many to count',
      { schedule: cron('* * * * *'), ...times('2026-01-01T00:00:00Z', '2026-01-01T00:01:00Z') },
      {},
      100,
    ],
    ['only croniter reads the expression', { ...skipped, schedule: cron('0 9 * * L5') }, {}, undefined],
    ['it runs once', { schedule: { kind: 'once' }, next_run_at: '2026-09-01T00:00:00Z' }, {}, undefined],
    ['the offset shows the zone', daily('2026-09-15T09:00:40-04:00', '2026-09-16T09:00:00-04:00'), {}, 0],
    ['and a skip in it', daily('2026-09-15T09:00:40+05:30', '2026-09-17T09:00:00+05:30'), {}, 1],
    ['the config shows the zone', daily('2026-09-16T00:00:40Z', '2026-09-17T00:00:00Z'), inTokyo, 0],
    ['and a skip in that', daily('2026-09-14T00:00:40Z', '2026-09-17T00:00:00Z'), inTokyo, 2],
    [
      'the environment overrides the config with UTC',
      daily('2026-09-15T09:00:40+00:00', '2026-09-16T09:00:00+00:00'),
      { ...inTokyo, now: '2026-09-16T08:00:00Z' },
      0,
    ],
    ['the zone is misspelt', skipped, { files: { 'config.yaml': 'timezone: Tokio' } }, 1],
    ['the config is broken', skipped, { files: { 'config.yaml': 'a: [' } }, 1],
    [
      'summer time ended',
      daily('2026-10-31T09:00:40-04:00', '2026-11-01T09:00:00-05:00'),
      { now: '2026-11-01T13:50:00Z' },
      0,
    ],
    [
      'summer time began',
      daily('2026-03-07T09:00:40-05:00', '2026-03-08T09:00:00-04:00'),
      { now: '2026-03-08T12:50:00Z' },
      0,
    ],
  ])('%s', (_what, job, circumstances, expected) => {
    const { get } = watchJob(job, circumstances).sample();
    expect([get('cron_job_missed_runs'), get('cron_job_skipped_run_timestamp_seconds')]).toEqual([expected, undefined]);
  });

  test.each([
    ['a fresh claim', { fire_claim: { at: '2026-09-16T11:59:00Z' } }, [], '2026-09-16T11:59:00Z'],
    ["a one-shot's claim", { run_claim: { at: '2026-09-16T11:40:00Z' } }, [], '2026-09-16T11:40:00Z'],
    ['an open row', {}, [['running', '2026-09-16T09:00:10Z']], '2026-09-16T09:00:10Z'],
    [
      'an old open row with a fresh claim',
      { fire_claim: { at: NOW } },
      [['running', '2026-09-15T09:00:10Z']],
      '2026-09-15T09:00:10Z',
    ],
    ['not an old claim', { fire_claim: { at: '2026-09-16T09:00:10Z' } }, [], undefined],
    ['not an old open row', {}, [['running', '2026-09-15T09:00:10Z']], undefined],
    [
      'not the claim of a lost run',
      { fire_claim: { at: '2026-09-16T11:50:00Z' } },
      [['unknown', '2026-09-16T11:55:00Z']],
      undefined,
    ],
  ])('a run in progress is shown by %s', (_what, fields, runs, start) => {
    const job = { schedule: cron('0 * * * *'), ...times('2026-09-15T08:00:40Z', '2026-09-16T10:00:00Z'), ...fields };
    const { get } = watchJob(job, { runs }).sample();
    expect(get('cron_job_run_start_timestamp_seconds')).toBe(start && at(start));
    if (start) expect(get('cron_job_missed_runs')).toBe(0);
  });

  describe('a slot counts as skipped only if the job was seen enabled as it passed', () => {
    const SLOT = '2026-09-15T09:00:00Z';
    const [movedOn, paused] = [{ next_run_at: skipped.next_run_at }, { enabled: false, state: 'paused' }];

    /** Each step is a time, the job's changes by then, and when the look before it was made. */
    function follow(...steps) {
      const { sample, edit } = watchJob({ ...skipped, next_run_at: SLOT }, { now: '2026-09-15T08:00:00Z' });
      sample();
      const looks = steps.map(([time, fields, confirmed = time]) => {
        setClock(`2026-09-15T${time}:00Z`);
        edit(fields);
        return sample(at(`2026-09-15T${confirmed}:00Z`) - 30);
      });
      return ['missed_runs', 'skipped_run_timestamp_seconds'].map((name) => looks.at(-1).get(`cron_job_${name}`));
    }

    test.each([
      [
        'skipped under our eyes',
        [
          ['09:00', {}],
          ['09:01', movedOn],
          ['15:00', movedOn],
        ],
        [1, at(SLOT)],
      ],
      [
        'still due, which is overdue',
        [
          ['09:00', {}],
          ['15:00', {}],
        ],
        [1, undefined],
      ],
      [
        'paused and resumed',
        [
          ['08:30', paused],
          ['09:02', movedOn],
          ['15:00', movedOn],
        ],
        [1, undefined],
      ],
      ['nobody was looking', [['10:00', movedOn, '08:00']], [1, undefined]],
      [
        'given another schedule',
        [
          ['09:01', { ...movedOn, schedule: cron('0 9 * * tue') }],
          ['15:00', { ...movedOn, schedule: cron('0 9 * * tue') }],
        ],
        [1, undefined],
      ],
      [
        'run by hand afterwards',
        [
          ['09:01', movedOn],
          ['15:00', { ...movedOn, last_run_at: '2026-09-15T14:00:00Z' }],
        ],
        [0, undefined],
      ],
    ])('%s', (_what, steps, expected) => {
      expect(follow(...steps)).toEqual(expected);
    });
  });
});
