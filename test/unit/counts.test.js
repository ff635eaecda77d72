import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { buildStore } from '../../src/demo/store.js';
import { Writer } from '../../src/demo/writer.js';
import {
  figuresIfUnchanged,
  newCounts,
  RANGE_ROWS,
  updateCounts,
  VERIFY_SECONDS,
} from '../../src/hermes/store/counts.js';
import { sessionsByTier } from '../../src/hermes/store/overview.js';
import { FTS_LAYOUTS } from '../../src/hermes/store/schema.js';
import { openDatabase } from '../../src/sqlite/driver.js';
import { inspect, statDatabase } from '../../src/sqlite/inspect.js';
import { observe } from '../../src/sqlite/observe.js';
import { now, tempFolder } from '../support/fixtures.js';
import { plainCounts } from '../support/plain-sql.js';

/** A store whose writer closes between steps, since it shares this process with the reader. */
function watchedStore(spec, { rangeRows = 8, oneSnapshotAtATime = false } = {}) {
  const path = `${tempFolder()}/state.db`;
  buildStore(path, spec);
  let counts = newCounts();
  const watched = {
    path,
    opens: 0,
    write(change) {
      const writer = new Writer(path);
      writer.store.unsafeMode().pragma('synchronous = OFF');
      try {
        return change(writer);
      } finally {
        writer.close();
      }
    },
    sample() {
      let figures = figuresIfUnchanged(counts, inspect(statDatabase(path)));
      while (!figures) {
        watched.opens++;
        const options = { stopAt: oneSnapshotAtATime ? 0 : Infinity, rangeRows };
        figures = observe({ path, mayLock: true, patienceMs: 10_000, checkAllowed() {} }, (reader) =>
          updateCounts(counts, reader, options),
        );
        counts = structuredClone(counts);
      }
      return figures;
    },
    rangesCounted: () => counts.clock,
    truth: () => watched.write(({ store }) => plainCounts(store)),
  };
  return watched;
}

const slice = (at, size) =>
  `(SELECT id FROM messages ORDER BY id LIMIT ${size} OFFSET (SELECT count(*) FROM messages) * ${at} / 100)`;
const sql = (text) => (watched) => watched.write(({ store }) => store.exec(text));

const OPERATIONS = {
  append: (at, size) => (watched) =>
    watched.write((writer) => writer.append(size, { source: at % 2 ? 'cron' : 'cli', text: at % 3 ? 'words' : '' })),
  prune: (at, size) => sql(`DELETE FROM messages WHERE id IN ${slice(at, size)}`),
  compact: (at, size) =>
    sql(`UPDATE messages SET active = 0, compacted = 1 WHERE active = 1 AND id IN ${slice(at, size)}`),
  rewind: (at, size) => sql(`UPDATE messages SET active = 0 WHERE id IN ${slice(at, size)}`),
  restore: (at, size) => sql(`UPDATE messages SET active = 1, compacted = 0 WHERE id IN ${slice(at, size)}`),
  hole: (at, size) =>
    sql(`DELETE FROM messages_fts_docsize WHERE id IN ${slice(at, size)};
         DROP TRIGGER IF EXISTS messages_fts_delete`),
  orphan: (at) => sql(`INSERT OR IGNORE INTO messages_fts_docsize VALUES (${-1 - at}, x'01')`),
  rebuild: () => sql("INSERT INTO messages_fts (messages_fts) VALUES ('rebuild')"),
  vacuum: () => sql('VACUUM'),
  replace: (at, size) => (watched) => {
    const other = `${watched.path}.new`;
    buildStore(other, { messages: 80 + size, layout: FTS_LAYOUTS[at % 4] });
    // A copy that differs only in old rows' times shows in the hourly recount, which has its own test.
    openDatabase(other).exec('UPDATE messages SET timestamp = 1e9 + id').close();
    if (size % 2) fs.copyFileSync(other, watched.path);
    else fs.renameSync(other, watched.path);
    fs.rmSync(other, { force: true });
  },
};

test('after any operations on a store of any layout, the next sample equals plain SQL', () => {
  const operation = fc.tuple(
    fc.constantFrom(...Object.keys(OPERATIONS)),
    fc.integer({ min: 0, max: 99 }),
    fc.integer({ min: 1, max: 30 }),
  );
  const steps = fc.array(fc.array(operation, { minLength: 1, maxLength: 3 }), { minLength: 6, maxLength: 10 });
  fc.assert(
    fc.property(
      steps,
      fc.constantFrom(...FTS_LAYOUTS),
      fc.constantFrom('wal', 'delete'),
      fc.boolean(),
      (sequence, layout, journal, oneSnapshotAtATime) => {
        const watched = watchedStore(
          { messages: 240, content: 90, compacted: 20, interactive: 60, layout, journal },
          { oneSnapshotAtATime },
        );
        watched.sample();
        for (const operations of sequence) {
          for (const [name, at, size] of operations) OPERATIONS[name](at, size)(watched);
          expect(watched.sample().tally).toMatchObject(watched.truth());
        }
      },
    ),
    { seed: 20_260_918, numRuns: Number(process.env.PROPERTY_RUNS ?? 100) },
  );
});

test('an append recounts a few ranges, and once all are verified the store is not opened', async () => {
  const watched = watchedStore({ messages: 800 });
  // A file that has only just been written has no fingerprint yet.
  await sleep(50);
  watched.sample();
  const [opens, counted] = [watched.opens, watched.rangesCounted()];
  watched.sample();
  expect(watched.opens).toBe(opens);

  watched.write((writer) => writer.append(3));
  expect(watched.sample().tally.rows).toBe(803);
  expect(watched.rangesCounted() - counted).toBeLessThanOrEqual(3);

  for (let sample = 0; sample < 101; sample++) watched.sample();
  const opensWhenVerified = watched.opens;
  watched.sample();
  expect(watched.opens).toBe(opensWhenVerified);
});

const BLANK_ONE_ROW =
  "UPDATE messages SET content = '' WHERE id = (SELECT max(id) - 20 FROM messages WHERE role = 'user')";

test('an edit in place that moves no count shows within the documented time', () => {
  const watched = watchedStore({ messages: 800, layout: 'inline' });
  const before = watched.sample().tally.content;
  sql(BLANK_ONE_ROW)(watched);
  expect(watched.sample().tally.content).toBe(before);

  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const minutely = Array.from({ length: VERIFY_SECONDS / 60 }, () => {
    vi.setSystemTime(Date.now() + 60_000);
    return watched.sample().tally.content;
  });
  expect(minutely.at(-1)).toBe(before - 1);
});

test('in a small store it shows at once', () => {
  const watched = watchedStore({ messages: 4096, layout: 'inline' }, { rangeRows: RANGE_ROWS });
  const before = watched.sample().tally.content;
  sql("UPDATE messages SET content = '' WHERE id = 2001")(watched);
  expect(watched.sample().tally.content).toBe(before - 1);
});

test('a rebuild that drops as many orphans as it fills holes shows at once', () => {
  const watched = watchedStore({ messages: 800 });
  sql(
    `DROP TRIGGER messages_fts_delete; DELETE FROM messages WHERE id = 300; DELETE FROM messages_fts_docsize WHERE id = 500`,
  )(watched);
  expect(watched.sample().tally.indexes[0]).toEqual({ documents: 799, expected: 799, missing: 1 });
  OPERATIONS.rebuild()(watched);
  expect(watched.sample().tally.indexes[0]).toEqual({ documents: 799, expected: 799, missing: 0 });
});

test('inactive rows whose session is gone are counted, and cause no recount', () => {
  const watched = watchedStore({ messages: 800, compacted: 200, sessions: 4 });
  sql('PRAGMA foreign_keys = OFF; DELETE FROM sessions WHERE id = (SELECT session_id FROM messages WHERE active = 0)')(
    watched,
  );
  expect(watched.sample().tally).toMatchObject({ rows: 800, compacted: 200 });

  const counted = watched.rangesCounted();
  watched.write((writer) => writer.append(3));
  expect(watched.sample().tally).toMatchObject({ rows: 803, compacted: 200 });
  expect(watched.rangesCounted() - counted).toBeLessThanOrEqual(3);
});

test('sessions age while the store lies unopened', () => {
  // One session starts every 10 days, the first of them 100 days ago.
  const { overview } = watchedStore({ messages: 100, sessions: 10 }).sample();
  expect(sessionsByTier(overview, now() - 4 * 86_400)).toMatchObject({ active: 1, recent: 2 });
  expect(sessionsByTier(overview, now() + 45 * 86_400)).toEqual({ active: 0, recent: 0, archive: 4, expired: 6 });
});
