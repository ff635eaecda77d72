import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SLACK_SECONDS } from '../../../src/hermes/usage/gains.js';
import { WINDOWS } from '../../../src/hermes/usage/summary.js';
import { now, tempFolder } from '../../support/fixtures.js';
import { markChanged, plainSpend, stopClock, storeWith, wait, watchUsage, write } from '../../support/usage.js';

const SOURCES = ['cli', 'telegram', 'cron'];
/** Small enough that a dozen sessions split into batches, and each snapshot is a turn of its own. */
const LIMITS = { sessionsPerSnapshot: 2, turnMs: 0 };

const session = fc.nat(11);
const step = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(fc.constant('spend'), session, fc.nat(1), fc.integer({ min: 1, max: 999 }), fc.boolean()),
  },
  { weight: 3, arbitrary: fc.tuple(fc.constant('scrape')) },
  { weight: 2, arbitrary: fc.tuple(fc.constant('restore'), fc.nat(9), fc.boolean()) },
  fc.tuple(fc.constant('prune'), session),
  fc.tuple(fc.constant('import'), session),
  fc.tuple(fc.constantFrom('backUp', 'vacuum')),
  fc.tuple(fc.constant('wait'), fc.constantFrom(90, 40_000)),
);

/**
 * Plays the steps on a real store. Beside it, it keeps a list of the calls that the store holds, each with its own
 * identity, from which it works out what a sample could see without using any date.
 */
function play(steps) {
  const path = `${tempFolder()}/state.db`;
  const call = (number, model, input) => ({
    session: `s${number}`,
    source: SOURCES[number % 3],
    model: `m${model}`,
    input,
    cost: input / 1024,
  });
  let held = [0, 1, 2, 3, 4, 5].map((number) => ({ ...call(number, 0, 5000), at: now() - number * 30_000 - 100 }));
  storeWith(path, held);
  const backups = [{ bytes: fs.readFileSync(path), held }];
  const watched = watchUsage(path, LIMITS);
  watched.sample();

  const expected = {};
  let [atLastSample, sinceLastSample] = [held, new Set()];
  const total = (calls) => calls.reduce((sum, { input }) => sum + input, 0);
  const sql = (text) => write(path, ({ store }) => store.exec(text));
  const actions = {
    spend(number, model, input, isAuxiliary) {
      const made = { ...call(number, model, input), task: isAuxiliary ? 'vision' : '' };
      write(path, (writer) => writer.spend(made));
      sinceLastSample.add(made);
      held = [...held, made];
    },
    prune(number) {
      sql(`DELETE FROM sessions WHERE id IN ('s${number}', 's${number + 1}')`);
      held = held.filter(({ session }) => ![`s${number}`, `s${number + 1}`].includes(session));
    },
    import: (number) =>
      sql(`INSERT OR IGNORE INTO sessions (id, source, model, started_at, input_tokens)
        VALUES ('s${number}', '${SOURCES[number % 3]}', 'm0', ${now()}, 70000)`),
    vacuum: () => sql('VACUUM'),
    backUp: () => backups.push({ bytes: fs.readFileSync(path), held }),
    restore(which, byRename) {
      const backup = backups[which % backups.length];
      actions.backUp();
      fs.writeFileSync(byRename ? `${path}.new` : path, backup.bytes);
      if (byRename) fs.renameSync(`${path}.new`, path);
      markChanged(path);
      held = backup.held;
    },
    wait,
    scrape() {
      const keyOf = ({ session, model }) => `${session} ${model}`;
      for (const key of new Set(held.map(keyOf))) {
        const [after, before] = [held, atLastSample].map((calls) => calls.filter((one) => keyOf(one) === key));
        const fresh = after.filter((one) => sinceLastSample.has(one));
        const older = after.filter((one) => !sinceLastSample.has(one));
        const isUndisturbed = older.length === before.length && older.every((one, index) => one === before[index]);
        // A sample sees only the sum of a restore and of new calls in the same row. Those cases have their own tests.
        const isStartedAfresh = older.length === 0;
        fc.pre(isUndisturbed || isStartedAfresh || fresh.length === 0);
        const pair = `${after[0].source} ${after[0].model}`;
        if (fresh.length > 0) expected[pair] = (expected[pair] ?? 0) + total(fresh);
      }
      // A call that no sample saw would count late, if a restore brought it back within the slack.
      if ([...sinceLastSample].some((one) => !held.includes(one))) wait(SLACK_SECONDS);
      [atLastSample, sinceLastSample] = [held, new Set()];

      const { totals } = watched.sample();
      expect(watched.counted()).toEqual(expected);
      expect(Object.values(watched.counted('cost'))).toEqual(
        Object.values(watched.counted()).map((input) => input / 1024),
      );
      write(path, ({ store }) => {
        for (const [window, seconds] of Object.entries(WINDOWS)) {
          const truth = plainSpend(store, Math.max(-1, now() - seconds));
          expect([totals[window]?.input ?? 0, totals[window]?.cost ?? 0], window).toEqual([truth.input, truth.cost]);
        }
      });
    },
  };
  for (const [action, ...parameters] of [...steps, ['scrape']]) {
    wait(1);
    actions[action](...parameters);
  }
}

test('through spend, prunes, restores and imports, the counters are exactly the spend that a sample could see', () => {
  stopClock();
  fc.assert(fc.property(fc.array(step, { minLength: 15, maxLength: 30 }), play), { seed: 13, numRuns: 100 });
});
