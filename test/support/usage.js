import fs from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { buildStore } from '../../src/demo/store.js';
import { Writer } from '../../src/demo/writer.js';
import { COLUMNS } from '../../src/hermes/usage/entries.js';
import { LIMITS, sampleUsage } from '../../src/hermes/usage/sample.js';
import { inspect, statDatabase } from '../../src/sqlite/inspect.js';
import { memoIn } from '../../src/system/memo.js';

/** What an operator's own SQL says was spent: all usage rows, and each session's excess over its rows. */
export function plainSpend(connection, since = -1) {
  const value = (sql) => connection.prepare(sql).pluck().get();
  const hasRows = value("SELECT count(*) FROM sqlite_master WHERE name = 'session_model_usage'");
  const sums = Object.entries(COLUMNS)
    .filter(([, column]) => value(`SELECT count(*) FROM pragma_table_info('sessions') WHERE name = '${column}'`))
    .map(([field, column]) => {
      const rows = hasRows ? `(SELECT total(${column}) FROM session_model_usage WHERE session_id = id)` : 0;
      return [
        field,
        value(`SELECT total(max(ifnull(${column}, 0), ${rows})) FROM sessions WHERE started_at > ${since}`),
      ];
    });
  return Object.fromEntries(sums);
}

/** Stops the clock an hour ahead, where every file looks settled, so that no sample has to wait. */
export function stopClock() {
  onTestFinished(() => vi.useRealTimers());
  wait(3600);
}

export function wait(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
}

let changes = 0;

/** Two writes within one tick of the filesystem's clock would otherwise look alike. */
export function markChanged(path) {
  fs.utimesSync(path, ++changes, changes);
}

/** The writer closes after each change, since it shares this process with the reader. */
export function write(path, change) {
  const writer = new Writer(path);
  writer.store.pragma('synchronous = OFF');
  try {
    return change(writer);
  } finally {
    writer.close();
    markChanged(path);
  }
}

/** A store with no sessions, but for those of these calls. */
export function storeWith(path, calls, spec = {}) {
  buildStore(path, { messages: 0, sessions: 0, ...spec });
  write(path, (writer) => writer.write(() => calls.forEach((one) => writer.spend(one))));
  return path;
}

/** Samples a store in this process, copying what is handed on as the sampler does. */
export function watchUsage(path, limits = {}) {
  const watched = {
    memos: {},
    get known() {
      return watched.memos.past?.value;
    },
    sample({ known, knownAt, checkAllowed = () => {} } = {}) {
      const { memos } = watched;
      if (known ?? knownAt) memos.past = { value: known ?? watched.known, at: knownAt };
      const files = statDatabase(path);
      const store = files && { path, mayLock: true, patienceMs: 1000, checkAllowed, seen: inspect(files) };
      const found = sampleUsage(store, memoIn(memos), { ...LIMITS, ...limits });
      watched.memos = { ...structuredClone(memos), past: memos.past && JSON.parse(JSON.stringify(memos.past)) };
      return found?.usage;
    },
    /** Such as { 'cli example/alpha-2': 120 }, without the counters that are at 0. */
    counted: (field = 'input') =>
      Object.fromEntries(
        [...watched.memos.counters.value.byPair]
          .map(([key, { amounts }]) => [key, amounts[field]])
          .filter(([, value]) => value),
      ),
  };
  return watched;
}
