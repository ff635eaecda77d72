import { finderIn, type Finding } from '../checks/judge/finding.js';
import { thresholdFor, type Policy } from '../checks/policy/policy.js';
import type { Step } from '../checks/catalogue/language/trails.js';
import type { HistoryTables, Dated } from '../history/tables.js';
import { placeKey, type Snapshot } from '../sampling/snapshot.js';
import { DAY, HOUR, startOfDay } from '../system/time.js';
import { sum } from '../system/values.js';
import { NO_PAST, type Audit, type Known, type Past, type ProfileRow, type Trend, type TrendChange } from './audit.js';
import { withComparison } from './compare.js';
import { TREND_KEYS } from './figures.js';
import { eventsSince, isEnd, ownersOf, type PointFigures } from './records.js';

/** What the history's points add to an audit. */

/** How far back each trend looks, and how far from that time a point may be. */
const SPANS = { day: [DAY, 6 * HOUR], week: [7 * DAY, DAY] } as const;
export const DAYS_FITTED = 14;
export const FORECAST = { points: 5, seconds: 4 * DAY, steadiness: 0.9, horizonSeconds: 180 * DAY };

export type HistoryPoint = Dated<PointFigures>;

/** One profile's points: of a day and a week ago, and the last of each recent day. */
export interface EarlierPoints {
  day?: HistoryPoint;
  week?: HistoryPoint;
  daily: HistoryPoint[];
}

export function readEarlierPoints(tables: HistoryTables, owner: number, profile: string, now: number): EarlierPoints {
  const near = ([seconds, slack]: readonly [number, number]): HistoryPoint | undefined => {
    const point = tables.pointNearest<PointFigures>(owner, profile, now - seconds);
    return point && Math.abs(now - seconds - point.at) <= slack ? point : undefined;
  };
  const daily = tables
    .points<PointFigures>(owner, profile, now - DAYS_FITTED * DAY, 'day')
    .filter(({ at }) => at < startOfDay(now));
  // Only these two figures are used, and a server holds them for every profile.
  const slim = daily.map(({ at, value: { size_bytes, disk_free_bytes } }) => ({
    at,
    value: { size_bytes, disk_free_bytes },
  }));
  return { day: near(SPANS.day), week: near(SPANS.week), daily: slim };
}

export function nextSizeLimit(row: ProfileRow, policy: Policy): number | undefined {
  return ['store-large', 'store-critical']
    .map((name) => thresholdFor(policy, name, row))
    .find((limit = 0) => limit > (row.size_bytes ?? Infinity));
}

export function trendOf(row: ProfileRow, { day, week, daily }: EarlierPoints, policy: Policy, now: number): Trend {
  function since(point: HistoryPoint | undefined): TrendChange | undefined {
    const changes = TREND_KEYS.flatMap((key) => {
      const value = row[key];
      const was = point?.value[key];
      return typeof value === 'number' && typeof was === 'number' ? [[key, value - was] as const] : [];
    });
    return point && changes.length > 0 ? { at: point.at, ...Object.fromEntries(changes) } : undefined;
  }
  function reaches(key: 'size_bytes' | 'disk_free_bytes', level: number): number | undefined {
    const value = row[key];
    const steps = daily.flatMap(({ at, value: { [key]: was } }): Step[] =>
      typeof was === 'number' ? [[at, was]] : [],
    );
    const slope = value === null ? undefined : steadySlope([...steps, [now, value]]);
    const seconds = (level - (value ?? NaN)) / (slope ?? NaN);
    return seconds > 0 && seconds < FORECAST.horizonSeconds ? now + seconds : undefined;
  }
  const bytes = nextSizeLimit(row, policy);
  const at = bytes && reaches('size_bytes', bytes);
  return {
    day: since(day),
    week: since(week),
    size_limit: bytes && at ? { bytes, at } : undefined,
    disk_full_at: reaches('disk_free_bytes', 0),
  };
}

/** The slope of the best straight line, where there are enough points and it fits them well. One jump does not. */
function steadySlope(steps: Step[]): number | undefined {
  if (steps.length < FORECAST.points || (steps.at(-1)?.[0] ?? 0) - (steps[0]?.[0] ?? 0) < FORECAST.seconds)
    return undefined;
  const [meanTime, meanValue] = [0, 1].map((side) => sum(steps.map((step) => step[side] ?? 0)) / steps.length) as Step;
  const spread = (of: (time: number, value: number) => number): number =>
    sum(steps.map(([time, value]) => of(time - meanTime, value - meanValue)));
  const both = spread((time, value) => time * value);
  const times = spread((time) => time ** 2);
  const values = spread((_, value) => value ** 2);
  return both ** 2 / (times * values) >= FORECAST.steadiness ? both / times : undefined;
}

/** The audit against the history's points that are nearest to a time, with what was raised and has ended since. */
export function sinceTime(audit: Audit, snapshot: Snapshot, tables: HistoryTables, past: Past, time: number): Audit {
  const owners = ownersOf(tables, snapshot.roots);
  const now = audit.generated_at;
  const found = past.rows.flatMap(({ root, profile }) => {
    const point = tables.pointNearest<PointFigures>(owners.get(root) ?? 0, profile ?? '', time);
    return point && point.at < now ? { root, profile, point } : [];
  });
  const at = found.map(({ point }) => point.at).sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0];
  if (at === undefined) return withComparison(audit, null, [], snapshot);
  const removedAt = new Map(past.rows.map((row) => [placeKey(row), row.removed_at]));
  // A profile whose points begin well after the others' was not there yet.
  const rows = found
    .filter(({ point }) => point.at < at + DAY)
    .map(({ root, profile, point }): Known => {
      const seen = Object.entries(point.value).map(([key, value]) => [key, { value, at: point.at }]);
      const goneAt = removedAt.get(placeKey({ root, profile })) ?? Infinity;
      return {
        root,
        profile,
        removed_at: goneAt < at ? goneAt : null,
        last_known: Object.fromEntries(seen) as Known['last_known'],
      };
    });
  const findStanding = finderIn([...audit.findings, ...audit.accepted]);
  const events = eventsSince(tables, owners, at + 1).filter(
    (event) => (event.kind === 'raised' || isEnd(event)) && !findStanding(event.finding),
  );
  const findLatest = finderIn(events.map(({ finding }) => finding));
  const ended = (wanted: string): Finding[] =>
    events
      .filter(({ kind, finding }) => kind === wanted && findLatest(finding) === finding)
      .map(({ finding }) => finding);
  const dated = (one: Finding): Finding => ({
    ...one,
    status: (one.first_seen ?? one.since) > at ? 'new' : 'standing',
  });
  const marked = { ...audit, findings: audit.findings.map(dated), accepted: audit.accepted.map(dated) };
  const earlier = { at, past: { ...NO_PAST, rows }, paused: [], notices: [] };
  return {
    ...withComparison(marked, earlier, ended('resolved'), snapshot),
    expired: ended('expired').filter(({ severity }) => severity !== 'info'),
  };
}
