import { storePath } from '../hermes/profiles.js';
import { observe, type Observation } from '../sqlite/observe.js';
import { recentDays, type DayStarts } from '../system/calendar.js';
import { identity, statIfPresent } from '../system/files.js';
import { HOUR, MINUTE, newestDays, nowSeconds } from '../system/time.js';
import { sum } from '../system/values.js';
import { defineCollector } from './collector.js';
import { findStore, type Store } from './find-store.js';
import { PAST, type Memo } from '../system/memo.js';

const DAYS_COUNTED = 30;
const SESSIONS_PER_SNAPSHOT = 1000;
/** Every zone's midnight is on a quarter of an hour. */
const SLOT_SECONDS = 15 * MINUTE;

/** The index of each session's rows has their times, so no message is read. */
const ADDED = `SELECT CAST(timestamp / ${SLOT_SECONDS} AS INTEGER), count(*) FROM sessions CROSS JOIN messages ON session_id = sessions.id
  WHERE sessions.id > :after AND sessions.id <= :last AND timestamp BETWEEN :since AND :until GROUP BY 1`;
const LAST_OF_BATCH = `SELECT max(id) FROM (SELECT id FROM sessions WHERE id > ? ORDER BY id LIMIT ${SESSIONS_PER_SNAPSHOT})`;

/** Plain JSON, as the history holds it. A day keeps its count when its messages are pruned. */
export interface AddedByDay {
  fingerprint?: string;
  days: Record<string, number | undefined>;
  dayStarts?: DayStarts;
}

export const days = defineCollector({
  name: 'days',
  summary: 'Messages added on each of the last 30 days, by their own timestamps, for the report and the history.',
  enabledByDefault: true,
  intervalSeconds: HOUR,
  readsStore: true,
  outlivesProfile: true,
  metrics: {
    week_messages: { help: 'Messages of today and of the seven days before.', unpublished: true },
    week_seconds: { help: 'The time that those span.', unpublished: true },
  },
  whatChanged({ profile, memo }) {
    const counted = memo<string>('file').value;
    return counted === undefined || counted === identity(statIfPresent(storePath(profile))) ? undefined : 'replaced';
  },
  collect(context) {
    const { profile, emit, memo, dateBack } = context;
    const file = memo<string>('file').save(identity(statIfPresent(storePath(profile))));
    const store = findStore(context);
    if (!store) return;
    const week = memo<Week>('week', 'notify').reuse(file, HOUR, () => countDays(store, memo(PAST)));
    emit('week_messages', week.messages);
    emit('week_seconds', week.until - week.since);
    dateBack(week.until);
  },
});

interface Week {
  messages: number;
  since: number;
  until: number;
}

function countDays(store: Store, past: Memo<AddedByDay>): Week {
  const now = nowSeconds();
  const known = past.value;
  const { fingerprint } = store.seen;
  const { days: recent, starts } = recentDays(known?.dayStarts, now, DAYS_COUNTED);
  const isUnchanged = fingerprint !== undefined && fingerprint === known?.fingerprint;
  const counted = isUnchanged ? [] : count(store, recent[0]?.start ?? now, recent.at(-1)?.end ?? now);
  const days = { ...known?.days };
  for (const { name, start, end } of recent) {
    const own = counted.filter(([slot]) => slot * SLOT_SECONDS >= start && slot * SLOT_SECONDS < end);
    days[name] = Math.max(days[name] ?? 0, sum(own.map(([, rows]) => rows)));
  }
  past.save({ fingerprint, days: newestDays(days), dayStarts: starts });
  const week = recent.slice(-8);
  return { messages: sum(week.map(({ name }) => days[name] ?? 0)), since: week[0]?.start ?? now, until: now };
}

function count(observation: Observation, since: number, until: number): [slot: number, rows: number][] {
  const counted: [number, number][] = [];
  let after = '';
  observe(observation, (reader) => {
    for (;;) {
      const { last, rows } = reader.snapshot((connection) => {
        const own = connection.prepare<[string], string | null>(LAST_OF_BATCH).pluck().get(after);
        const range = { after, last: own, since, until };
        return { last: own, rows: connection.prepare<[object], [number, number]>(ADDED).raw().all(range) };
      });
      if (!last) return;
      counted.push(...rows);
      after = last;
    }
  });
  return counted;
}
