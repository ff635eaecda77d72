import { storePath } from '../hermes/profiles.js';
import { inspect, statDatabase } from '../sqlite/inspect.js';
import { observe, type Observation } from '../sqlite/observe.js';
import { recentDays, type DayStarts } from '../system/calendar.js';
import { identity } from '../system/files.js';
import { HOUR, MINUTE, newestDays, nowSeconds } from '../system/time.js';
import { sum } from '../system/values.js';
import { defineCollector } from './collector.js';
import { refuseIfPaused } from './pause.js';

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
  collect({ profile, target, kept, keep, emit, runAgainOn }) {
    const [path, now] = [storePath(profile), nowSeconds()];
    const files = statDatabase(path);
    const checkAllowed = (): void => refuseIfPaused(target, profile);
    runAgainOn(['identity', path, identity(files?.database)], { drop: true });
    if (!files) return;
    checkAllowed();
    const known = JSON.parse(kept?.json ?? '{"days":{}}') as AddedByDay;
    const { fingerprint } = inspect(files);
    const { days: recent, starts } = recentDays(known.dayStarts, now, DAYS_COUNTED);
    const [since, until] = [recent[0]?.start ?? now, recent.at(-1)?.end ?? now];
    const counted =
      fingerprint !== undefined && fingerprint === known.fingerprint
        ? []
        : count({ path, mayLock: true, patienceMs: 1000, checkAllowed }, since, until);
    for (const { name, start, end } of recent) {
      const own = counted.filter(([slot]) => slot * SLOT_SECONDS >= start && slot * SLOT_SECONDS < end);
      known.days[name] = Math.max(known.days[name] ?? 0, sum(own.map(([, rows]) => rows)));
    }
    keep({ fingerprint, days: newestDays(known.days), dayStarts: starts });
    const week = recent.slice(-8);
    emit('week_messages', sum(week.map(({ name }) => known.days[name] ?? 0)));
    emit('week_seconds', now - (week[0]?.start ?? now));
  },
});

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
