import { beforeEach, expect, test, vi } from 'vitest';
import { spendByJob, spendersBy } from '../../../src/hermes/usage/summary.js';
import { Failure } from '../../../src/system/failure.js';
import { DAY, HOUR } from '../../../src/system/time.js';
import { now, tempFolder } from '../../support/fixtures.js';
import { plainSpend, stopClock, storeWith, wait, watchUsage, write } from '../../support/usage.js';

beforeEach(stopClock);

const SMALL_BATCHES = { sessionsPerSnapshot: 2 };
const manySessions = () =>
  Array.from({ length: 30 }, (_, n) => ({ session: `s${n}`, input: 100 + n, at: now() - HOUR }));

function watchedStore(calls, { sql = '', limits } = {}) {
  const path = storeWith(`${tempFolder()}/state.db`, calls);
  const change = (text) => write(path, ({ store }) => store.exec(text));
  change(sql);
  return { ...watchUsage(path, limits), path, change };
}

test('auxiliary calls and an excess count once, and a subagent is not added to its parent', () => {
  const { sample, path } = watchedStore(
    [
      { session: 'a', input: 1000, output: 200, cacheRead: 30, cacheWrite: 4, cost: 0.5 },
      { session: 'a', model: 'small', task: 'vision', input: 50, cost: 0.25 },
      { session: 'b', parent: 'a', source: 'subagent', input: 7, cost: 2 },
    ],
    { sql: "UPDATE sessions SET output_tokens = 260, input_tokens = 1020 WHERE id = 'a'" },
  );
  const expected = { input: 1057, output: 260, cache_read: 30, cache_write: 4, calls: 3, cost: 2.75 };
  expect(sample().totals.all).toMatchObject(expected);
  expect(write(path, ({ store }) => plainSpend(store))).toEqual(expected);
});

test('tokens are unpriced where Hermes had no price, and not where the price is nil or a subscription covers them', () => {
  const { sample } = watchedStore(
    [
      { session: 'unknown', input: 1, cacheRead: 2 },
      { session: 'unknown', task: 'title_generation', input: 4 },
      { session: 'priced', task: 'title_generation', input: 8, cost: 0.1 },
      { session: 'free', input: 16, cost: 0 },
      { session: 'included', input: 32 },
    ],
    {
      sql: `UPDATE session_model_usage SET cost_status = 'included' WHERE session_id = 'included';
        INSERT INTO sessions (id, source, started_at, input_tokens) VALUES ('imported', 'cli', 5, 64)`,
    },
  );
  expect(sample().totals.all.unpriced).toBe(1 + 2 + 4 + 64);
});

test('values that are no numbers, and rows of no session, spoil nothing else', () => {
  const { sample } = watchedStore([{ session: 'a', input: 5, cost: 1 }], {
    sql: `PRAGMA foreign_keys = OFF;
      INSERT INTO sessions (id, source, started_at, input_tokens, output_tokens, estimated_cost_usd, parent_session_id)
      VALUES ('odd', x'00', 'never', 'many', 30, 9e999, 'odd'), (NULL, 'cli', 0, NULL, NULL, NULL, NULL);
      INSERT INTO session_model_usage (session_id, model, input_tokens) VALUES ('gone', 'm', 900), ('a', '', 2)`,
  });
  const { totals, shares } = sample();
  expect(totals.all).toMatchObject({ input: 7, output: 30, cost: 1 });
  expect(totals['30d'].output).toBe(0);
  expect(shares['1d'].map(({ model }) => model)).toEqual(['example/alpha-2', 'unknown']);
});

test('an unchanged store is opened only when a session leaves a window', () => {
  const startedAt = now() - HOUR;
  const { sample } = watchedStore([{ session: 'a', input: 9, at: startedAt }]);
  sample();
  const checkAllowed = vi.fn();
  const windows = [1, 7, 30].map((days) => {
    wait(startedAt + days * DAY - now() - 1);
    sample({ checkAllowed });
    wait(2);
    return Object.keys(sample().totals);
  });
  expect(windows).toEqual([['7d', '30d', 'all'], ['30d', 'all'], ['all']]);
  // It is asked whenever the store is opened.
  expect(checkAllowed).not.toHaveBeenCalled();
});

test("an edit of a session's own row shows at the next sample", () => {
  const { sample, change } = watchedStore(manySessions(), { limits: SMALL_BATCHES });
  sample();
  change("UPDATE sessions SET output_tokens = 77 WHERE id = 's3'");
  expect(sample().totals.all.output).toBe(77);
});

test('a pass that fails part-way starts again', () => {
  const { sample, change } = watchedStore(manySessions(), { limits: SMALL_BATCHES });
  let asked = 0;
  const checkAllowed = () => {
    if (++asked === 8) throw new Failure('paused', 'paused');
  };
  expect(() => sample({ checkAllowed })).toThrow();
  change('DELETE FROM sessions');
  expect(sample().totals).toEqual({});
});

test("a job's spend is that of its week's runs and all that descend from them", () => {
  const run = (job, day) => ({
    session: `cron_${job}_202601${10 + day}_060000`,
    source: 'cron',
    at: now() - day * DAY,
  });
  const { sample } = watchedStore(
    [
      { ...run('a_b', 1), input: 1 },
      { ...run('a_b', 6), input: 2 },
      { ...run('a_b', 8), input: 4 },
      { session: 'child', parent: run('a_b', 1).session, source: 'subagent', input: 8 },
      { session: 'grandchild', parent: 'child', source: 'subagent', task: 'vision', input: 16 },
      { session: 'late', parent: run('a_b', 8).session, input: 32 },
      { ...run('priced', 2), input: 5, cost: 0.5 },
      { ...run('lookalike', 2), source: 'api_server', input: 64 },
    ],
    { limits: SMALL_BATCHES },
  );
  expect(spendersBy('job', sample().shares['7d'])).toEqual([
    { name: 'priced', cost: 0.5, tokens: 5, unpricedTokens: 0 },
    { name: 'a_b', cost: 0, tokens: 27, unpricedTokens: 27 },
  ]);
});

test('runs go to the profile that owns the job, whichever store holds them', () => {
  const share = (job, tokens, profile) => ({ job, profile, tokens, cost: 0, unpricedTokens: 0 });
  const hosted = [share('moved', 1, 'ada'), share('unmarked', 2), share('cloned', 4), share('cloned', 8, 'ada')];
  const deleted = [share('deleted', 16, 'ada'), share('of a deleted profile', 32, 'bob')];
  const found = spendByJob(
    new Map([
      ['default', { listed: ['cloned'], shares: [...hosted, ...deleted] }],
      ['ada', { listed: ['moved', 'unmarked', 'cloned'], shares: [share('moved', 64, 'old name')] }],
    ]),
  );
  const tokens = (profile) => Object.fromEntries(found.get(profile).map(({ name, tokens }) => [name, tokens]));
  expect(tokens('default')).toEqual({ cloned: 4, 'of a deleted profile': 32 });
  expect(tokens('ada')).toEqual({ moved: 65, unmarked: 2, cloned: 8, deleted: 16 });
});
