import { keyOfFiles, statIfPresent } from '../../system/files.js';
import { HOUR, nowSeconds } from '../../system/time.js';
import {
  addToCounters,
  addToHours,
  atZero,
  callOf,
  lastDayOf,
  startOfLastDay,
  STARTS_OF_CALLS,
  type CallCounters,
  type CallsByHour,
} from './calls.js';
import { eventOf, parkedServers, prune, startsIn, type LogEvent } from './events.js';
import { checksumOf, EVERY_LINE, follow, linesLike, type Line, type Position } from './follow.js';
import { Streaks, type Streak } from './streaks.js';

/** One pass over what is new in a profile's three logs. */

/** Plain JSON, as the history holds it. Its own position is that in `errors.log`. */
export interface LogState extends Position {
  gateway?: Position;
  agent?: Position;
  events: LogEvent[];
  streaks?: Streak[];
  /** When a message last came from each platform, by the checksum of its name. */
  receivedAt?: Record<string, number>;
  calls?: CallsByHour;
  counters?: CallCounters;
  /** When `agent.log` last had a line at INFO. Without those it shows only the calls that failed. */
  infoAt?: number;
}

const MAX_SENDERS = 50;
const OF_GATEWAY = linesLike(startsIn('gateway'));
const OF_AGENT = linesLike([...startsIn('agent'), ...STARTS_OF_CALLS]);

const pathOf = (home: string, log: string): string => `${home}/logs/${log}.log`;

/** Changes when any of the logs does. */
export function keyOfLogs(home: string): string | undefined {
  return keyOfFiles(['gateway', 'errors', 'agent'].map((log) => statIfPresent(pathOf(home, log))));
}

/** Reads what has been added since `known`. A process's first reading is in no counter, so a restart counts nothing twice. */
export function readLogs(home: string, known: LogState | undefined, isFirst: boolean): LogState {
  const now = nowSeconds();
  const events = [...(known?.events ?? [])];
  const streaks = new Streaks(known?.streaks ?? [], now);
  const receivedAt = { ...known?.receivedAt };
  const calls = structuredClone(known?.calls ?? {});
  const counters = structuredClone(known?.counters ?? { tools: [] });
  let infoAt = known?.infoAt;

  function addEvent(log: Parameters<typeof eventOf>[0], line: Line): LogEvent | undefined {
    const event = eventOf(log, line);
    if (event) events.push(event);
    return event;
  }

  // First, so that a /new comes before a line of the same millisecond.
  const gateway = follow(pathOf(home, 'gateway'), known?.gateway, OF_GATEWAY, (line) => {
    const platform = addEvent('gateway', line)?.kind === 'inbound' && /\bplatform=(\S+)/.exec(line.message)?.[1];
    if (platform) receivedAt[checksumOf(platform)] = Math.min(line.at, now);
  });
  const errors = follow(pathOf(home, 'errors'), known, EVERY_LINE, (line) => {
    addEvent('errors', line);
    if (!line.mayBeOld) streaks.addWarning(line);
  });

  function onAgentLine(line: Line): void {
    addEvent('agent', line);
    if (line.level === 'INFO') infoAt = line.at;
    const call = line.mayBeOld || line.at - (infoAt ?? 0) > HOUR ? undefined : callOf(line);
    if (!call) return;
    addToHours(calls, line.at, call);
    addToCounters(counters, call);
    if ('tool' in call && call.outcome === 'ok') streaks.addToolSuccess(line);
  }
  // The largest log. Its older lines can only say that a server is back, or that tools worked during a streak.
  const starts = streaks.toKeep().flatMap(({ session, firstAt }) => (session === undefined ? [] : firstAt));
  const oldest = Math.min(startOfLastDay(now) - HOUR, ...parkedServers(events).values(), ...starts);
  const agent = follow(pathOf(home, 'agent'), known?.calls && known.agent, OF_AGENT, onAgentLine, oldest);

  const latest = Object.entries(receivedAt).sort(([, a], [, b]) => b - a);
  return {
    ...errors,
    gateway,
    agent,
    events: prune(events, now),
    streaks: streaks.toKeep(),
    receivedAt: Object.fromEntries(latest.slice(0, MAX_SENDERS)),
    calls: lastDayOf(calls, now),
    counters: isFirst ? atZero(counters) : counters,
    infoAt,
  };
}
