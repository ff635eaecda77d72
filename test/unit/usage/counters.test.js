import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { beforeEach, expect, test } from 'vitest';
import { USAGE_TABLE_SQL } from '../../../src/demo/store.js';
import { MAX_NAMED_PAIRS, PAIRS_SHOWN_AT_ZERO } from '../../../src/hermes/usage/counters.js';
import { spentInWindows } from '../../../src/hermes/usage/spending.js';
import { DAY, HOUR } from '../../../src/system/time.js';
import { now, tempFolder } from '../../support/fixtures.js';
import { markChanged, stopClock, storeWith, wait, watchUsage, write } from '../../support/usage.js';

beforeEach(stopClock);

const CHAT = { session: 'chat', model: 'm' };
const OLD_SCHEMA = { layout: 'none' };

/** A store that has had its first sample, with one chat that began two months ago. */
function watchedChat({ spec, limits, more = [] } = {}) {
  const path = storeWith(`${tempFolder()}/state.db`, [{ ...CHAT, input: 5000, at: now() - 60 * DAY }, ...more], spec);
  const watched = watchUsage(path, limits);
  const later =
    (act) =>
    (...parameters) => (wait(1), act(...parameters));
  watched.sample();
  return {
    watched,
    spend: later((calls) => write(path, (writer) => writer.spend({ ...CHAT, ...calls }))),
    sql: later((text) => write(path, ({ store }) => store.exec(text))),
    copy: () => fs.readFileSync(path),
    restore: later((bytes) => (fs.writeFileSync(path, bytes), markChanged(path))),
    counted: later((options) => (watched.sample(options), watched.counted())),
  };
}

test.each([
  ['with a usage table', {}],
  ['without one', OLD_SCHEMA],
])('spend in an old session counts when it happens, %s', (_, spec) => {
  const { spend, counted } = watchedChat({ spec });
  expect(counted()).toEqual({});
  spend({ input: 31 });
  spend({ session: 'new', source: 'my-bot', input: 7 });
  expect(counted()).toEqual({ 'cli m': 31, 'other m': 7 });
});

test('a call that was dated just before a sample, and committed after it, still counts', () => {
  const { spend, counted } = watchedChat();
  wait(5);
  counted();
  spend({ input: 3, at: now() - 2 });
  spend({ session: 'new', input: 40, at: now() - 2 });
  expect(counted()).toEqual({ 'cli m': 43 });
});

test('calls count in full while old sessions are being deleted', () => {
  const old = Array.from({ length: 50 }, (_, position) => ({
    session: `old-${position}`,
    input: 900,
    at: now() - DAY,
  }));
  const { spend, sql, counted } = watchedChat({ more: old });
  wait(5);
  counted();
  for (let round = 0; round < 10; round++) {
    // Dated before the last sample and committed after it, as some always are in a busy store.
    const at = now() - 0.5;
    spend({ input: 7, at });
    spend({ session: `new-${round}`, input: 100, at });
    const gone = "SELECT id FROM sessions WHERE id LIKE 'old-%' LIMIT 5";
    sql(`DELETE FROM session_model_usage WHERE session_id IN (${gone}); DELETE FROM sessions WHERE id IN (${gone})`);
    expect(counted()).toEqual({ 'cli m': 107 * (round + 1) });
  }
});

test('the first calls in a new store count', () => {
  const path = `${tempFolder()}/state.db`;
  const watched = watchUsage(path);
  expect(watched.sample()).toBeUndefined();
  wait(1);
  storeWith(path, [{ ...CHAT, input: 12 }]);
  watched.sample();
  expect(watched.counted()).toEqual({ 'cli m': 12 });
});

test('a store that is swapped in after an idle day does not pass that day off as new', () => {
  const { restore, counted } = watchedChat();
  const other = storeWith(`${tempFolder()}/state.db`, [
    { ...CHAT, input: 9000, at: now() + HOUR },
    { session: 'new', input: 800, at: now() + DAY - 5 },
  ]);
  wait(DAY);
  const knownAt = now();
  restore(fs.readFileSync(other));
  expect(counted({ knownAt })).toEqual({});
});

test('between two samples, a restore hides as much of the new spend in a row as it took from that row', () => {
  const { spend, copy, restore, counted } = watchedChat();
  const backup = copy();
  spend({ input: 100 });
  expect(counted()).toEqual({ 'cli m': 100 });
  restore(backup);
  spend({ input: 130 });
  expect(counted()).toEqual({ 'cli m': 130 });
  spend({ input: 4 });
  expect(counted()).toEqual({ 'cli m': 134 });
});

test('without a usage table, a restore of newer counts, an import and a change of model add nothing of their own', () => {
  const { spend, sql, copy, restore, counted } = watchedChat({ spec: OLD_SCHEMA });
  const older = copy();
  spend({ input: 100 });
  sql(`INSERT INTO messages (session_id, role, timestamp) VALUES ('chat', 'assistant', ${now()})`);
  counted();
  for (const backup of [older, copy()]) {
    restore(backup);
    expect(counted()).toEqual({ 'cli m': 100 });
  }
  spend({ session: 'imported', input: 7000, at: now() - HOUR });
  spend({ model: 'next', input: 9 });
  expect(counted()).toEqual({ 'cli m': 100, 'cli next': 9 });
});

test('the migration that seeds the usage table from the sessions adds nothing', () => {
  const { spend, sql, counted } = watchedChat({ spec: OLD_SCHEMA });
  spend({ session: 'new', input: 20 });
  counted();
  sql(`${USAGE_TABLE_SQL}
    INSERT INTO session_model_usage (session_id, model, input_tokens, api_call_count, first_seen, last_seen)
    SELECT id, model, input_tokens, api_call_count, started_at, ${now()} FROM sessions`);
  expect(counted()).toEqual({ 'cli m': 20 });
  spend({ input: 3 });
  expect(counted()).toEqual({ 'cli m': 23 });
});

test('spend goes on counting after the clock is set back', () => {
  const { spend, counted } = watchedChat();
  wait(-600);
  spend({ input: 1 });
  const before = counted()['cli m'] ?? 0;
  spend({ input: 50 });
  expect(counted()).toEqual({ 'cli m': before + 50 });
});

test('past the limit of kept entries, an old session loses only its first calls, and the totals stay exact', () => {
  const more = Array.from({ length: 20 }, (_, day) => ({ session: `s${day}`, input: 10, at: now() - day * DAY }));
  const limits = { sessionsPerSnapshot: 1, totals: 4 };
  const { watched, spend, counted } = watchedChat({ more, limits });
  expect(Object.keys(watched.known.totals).length).toBeLessThanOrEqual(4);
  spend({ input: 600 });
  expect(counted()).toEqual({});
  spend({ input: 8 });
  expect(counted()).toEqual({ 'cli m': 8 });
  wait(15 * DAY);
  const { totals } = watched.sample();
  expect([totals.all.input, totals['30d'].input]).toEqual([5808, 150]);
});

test('recent models start at 0, and those past the limit count under other', () => {
  const more = Array.from({ length: 30 }, (_, age) => ({
    session: `s${age}`,
    model: `old${age}`,
    input: 1,
    at: now() - age - 9,
  }));
  const { watched, sql, counted } = watchedChat({ more });
  expect([...watched.memos.counters.value.byPair.keys()]).toEqual(
    more.slice(0, PAIRS_SHOWN_AT_ZERO).map(({ model }) => `cli ${model}`),
  );

  sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100)
    INSERT INTO session_model_usage (session_id, model, input_tokens, first_seen) SELECT 'chat', i, 2, ${now() + 1} FROM n`);
  expect(counted()['cli other']).toBe(2 * (100 - MAX_NAMED_PAIRS + PAIRS_SHOWN_AT_ZERO));
  expect(watched.memos.counters.value.byPair.size).toBe(MAX_NAMED_PAIRS + 1);
});

test('the totals that release 0.2.0 kept go on counting', () => {
  const path = storeWith(`${tempFolder()}/state.db`, [{ ...CHAT, input: 70, output: 30, cost: 5, at: now() - DAY }]);
  const at = now() - DAY;
  const known = { totals: { [crc32('chat\0m')]: [at, 5, 100, 0] }, spans: [[at, at, 5, 100, 0]], latest: at };
  const watched = watchUsage(path);
  const week = () => spentInWindows(watched.known, now()).find(({ window }) => window === '7d');
  watched.sample({ known, knownAt: now() - HOUR });
  expect(week()).toMatchObject({ least: 5, most: 5 });
  write(path, (writer) => writer.spend({ ...CHAT, input: 9, cost: 2 }));
  watched.sample({ known, knownAt: now() - HOUR });
  expect(week()).toMatchObject({ least: 7, most: 7 });
});
