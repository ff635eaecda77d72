import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readDays } from '../../../src/audit/days.js';
import { NO_POLICY } from '../../../src/checks/policy/policy.js';
import { dayOf, startOfDay } from '../../../src/system/time.js';
import { newAuditor, snapshotOf } from '../../support/audits.js';
import { seeded } from '../../support/seeded.js';
import { tempFolder } from '../../support/fixtures.js';
import { markChanged, storeWith, watchUsage, write } from '../../support/usage.js';

test.each([1, 2, 3])(
  "a month with prunes, a restore, gaps and a long chat has each day's spend and growth (seed %d)",
  (seed) => {
    onTestFinished(() => vi.useRealTimers());
    const { chance, pick } = seeded(seed * 7919);
    // Ahead of the real clock, where every file looks settled.
    const start = startOfDay(Date.now() / 1000, 2);
    const store = storeWith(`${tempFolder()}/state.db`, [
      { session: 'long', at: start - 20 * 86_400, cost: 50, input: 1 },
    ]);
    const [auditor, truth] = [newAuditor(), {}];
    let [past, messages, snapshot] = [undefined, 1000];

    function report(now) {
      vi.setSystemTime(1000 * now);
      const watched = watchUsage(store);
      watched.sample({ known: past?.value, knownAt: past?.at });
      past = { at: now, savedAt: now, value: watched.known };
      snapshot = { ...snapshotOf({ ada: { messages } }), takenAt: now };
      snapshot.results.find(({ collector }) => collector === 'usage').past = past;
      auditor.assess(snapshot, NO_POLICY);
      return messages;
    }

    report(start - 60);
    for (let day = 0; day < 30; day++) {
      const [midnight, isWatched] = [startOfDay(start, day), day % 7 !== 3];
      const own = (truth[dayOf(midnight)] = { spent_usd: 0, messages: null });
      // What the long chat spends over two days that nobody saw apart has only bounds, so it rests after a gap.
      const sessions = [`short-${day}`, ...(day % 7 === 4 || !isWatched ? [] : ['long', 'long'])];
      for (const [position, session] of sessions.entries()) {
        const cost = pick([1, 2, 7, 400]);
        write(store, (writer) => writer.spend({ session, at: midnight + 3600 * (9 + position), cost, input: 100 }));
        own.spent_usd += cost;
        messages += pick([10, 30]);
      }
      if (isWatched) own.messages = report(startOfDay(start, day + 1) - 60);
      if (isWatched && chance(0.3))
        write(store, ({ store: db }) =>
          db.exec(
            "DELETE FROM session_model_usage WHERE session_id != 'long'; DELETE FROM sessions WHERE id != 'long'",
          ),
        );
      if (day === 12) fs.copyFileSync(store, `${store}.bak`);
      if (day === 15) {
        fs.renameSync(`${store}.bak`, store);
        markChanged(store);
        report(startOfDay(start, day + 1) - 30);
      }
    }

    const rows = readDays(auditor, snapshot, [{ root: 'hermes', profile: 'ada' }]);
    expect(
      Object.fromEntries(
        rows.slice(1).map(({ day, spent_usd, messages: count }) => [day, { spent_usd, messages: count }]),
      ),
    ).toEqual(truth);
  },
);
