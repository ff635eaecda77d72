import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { Failure } from '../../system/failure.js';
import { identity, keyOfFiles, MIB, readBytes, statIfPresent } from '../../system/files.js';
import { DAY, HOUR, MINUTE, nowSeconds } from '../../system/time.js';
import { groupBy } from '../../system/values.js';
import { SESSION_SOURCES } from '../store/overview.js';
import { classifyFailure, type FailureClass } from './failures.js';

/** Hermes's logs. Of a line, only its time, its kind, a class and a checksum of what it is about are kept. */

/** Hermes rotates `errors.log` at this size. Of more new bytes than this, only the newest are read. */
export const MAX_LOG_BYTES = 2 * MIB;
const MAX_EVENTS = 300;
/** Of each kind, and of each MCP server, this many lines are kept whatever their age. Growing old mends nothing. */
const LASTING_EVENTS = 20;
/** What is logged for a message comes within this time of its arrival. */
export const HANDLING_SECONDS = MINUTE;
const MARK_BYTES = 64;

/**
 * `attempt` is a call that failed, and `gaveUp` one that ended its turn. `refused` is a message that failed before its
 * turn began, `threw` one whose handler failed, and `lock` one that waits behind a turn. `inbound` is the arrival of a
 * message, `stop` a person ending a turn, and `reset` a /new. The rest are states.
 */
export type LogKind =
  | 'attempt'
  | 'gaveUp'
  | 'refused'
  | 'threw'
  | 'lock'
  | 'inbound'
  | 'stop'
  | 'reset'
  | 'failover'
  | 'noAdapter'
  | 'parked'
  | 'revived';

export interface LogEvent {
  at: number;
  kind: LogKind;
  failure?: FailureClass;
  /** The checksum of its session or MCP server. */
  about?: number;
  /** The checksums of its chat's key, and of the served profile that the key names. */
  key?: number;
  profile?: number;
  /** Absent where no platform at all could be loaded. */
  platform?: string;
}

interface Position {
  file: string;
  offset: number;
  /** Of the bytes before `offset`. They differ if the file was emptied and has grown again. */
  mark: number;
}

/** Plain JSON, as the history holds it. Its own position is that in `errors.log`. */
export interface LogState extends Position {
  gateway?: Position;
  agent?: Position;
  events: LogEvent[];
}

type Pattern = [logger: RegExp, start: RegExp, kind: LogKind, failure?: FailureClass];

const AGENT = /^(?:agent\.|run_agent|root$)/;
const GATEWAY = /^gateway\./;
const MCP = /^tools\.mcp/;

/**
 * A `hint` finds the few lines that are worth parsing. A pattern counts only at the start of a message from its own
 * logger, since a line may quote what a user wrote.
 */
const LOGS = {
  errors: {
    hint: /API call|Consecutive rate|Non-retryable|Context length|provider failover|Primary provider|Model resolution|Turn liveness|Agent error|turn lease|Rejecting turn|No adapter|MCP server/g,
    patterns: [
      [AGENT, /^API call (?:retry attempt|failed \(attempt)/, 'attempt'],
      [AGENT, /^Consecutive rate-limit fail-fast/, 'gaveUp', 'rate_limit'],
      [AGENT, /^(?:API call (?:aborted on|failed (?:permanently )?after)|Non-retryable client error)/, 'gaveUp'],
      [AGENT, /^Context length exceeded/, 'gaveUp', 'context_overflow'],
      [AGENT, /^Turn liveness watchdog aborted turn/, 'gaveUp', 'stalled'],
      [AGENT, /^.{0,60}provider failover: switched to/, 'failover'],
      [/^hermes_cli\.runtime_provider/, /^Primary provider/, 'failover'],
      [GATEWAY, /^Primary provider auth failed/, 'refused', 'auth'],
      [GATEWAY, /^Primary provider rate-limited/, 'refused', 'rate_limit'],
      [GATEWAY, /^Model resolution failed for session \S*: .*(?:quota|rate.?limit|\b429\b)/i, 'refused', 'rate_limit'],
      [GATEWAY, /^Model resolution failed for session/, 'refused', 'auth'],
      [GATEWAY, /^Agent error in session/, 'threw', 'unknown'],
      [GATEWAY, /^(?:turn lease contention on session|Rejecting turn for routing key)/, 'lock', 'lock'],
      [GATEWAY, /^No adapter (?:available for |for '|could be created)/, 'noAdapter'],
      [MCP, /^MCP server '[^']*': revived/, 'revived'],
      [MCP, /^MCP server '.*(?:→|->) parked\)/, 'parked'],
    ],
  },
  gateway: {
    hint: /inbound message|STOP|Invalidated run/g,
    patterns: [
      [GATEWAY, /^inbound message/, 'inbound'],
      [GATEWAY, /^(?:HARD )?STOP (?:\(pending\) )?for session/, 'stop'],
      [GATEWAY, /^Invalidated run generation .*\((?:stop|new)_command\w*\)/, 'stop'],
      [GATEWAY, /^Invalidated run generation .*\(session_reset\)/, 'reset'],
    ],
  },
  agent: {
    hint: /MCP server/g,
    patterns: [[MCP, /^MCP server '[^']*' \((?!lazy)\w+\): registered/, 'revived']],
  },
} satisfies Record<string, { hint: RegExp; patterns: Pattern[] }>;
type LogName = keyof typeof LOGS;

const STAMP = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}/;
const HEAD = /^.{23} [A-Z]+(?: \[([^\]]{1,200})\])? ([\w.]+): (?:\[[^\]]{1,60}\] )?(.*)/s;
const MAX_LINE_BYTES = 2000;

export function checksumOf(name: string): number {
  return crc32(name);
}

/** Changes when any of the logs does. */
export function keyOfLogs(home: string): string | undefined {
  return keyOfFiles(Object.keys(LOGS).map((log) => statIfPresent(`${home}/logs/${log}.log`)));
}

/** Reads what has been added since `known`. */
export function readLogs(home: string, known: LogState | undefined): LogState {
  const events = [...(known?.events ?? [])];
  // First, so that a /new comes before a line of the same millisecond.
  const gateway = follow(home, 'gateway', known?.gateway, events);
  const errors = follow(home, 'errors', known, events);
  // The largest log, which can only say that a server is back.
  const agent = parkedServers(events).size > 0 ? follow(home, 'agent', known?.agent, events) : undefined;
  return { ...errors, gateway, agent, events: prune(events) };
}

/** Since when each MCP server that is still gone has been, by the checksum of its name. */
export function parkedServers(events: LogEvent[]): Map<number | undefined, number> {
  const parked = new Map<number | undefined, number>();
  const changes = events.filter(({ kind }) => kind === 'parked' || kind === 'revived');
  for (const { kind, about, at } of changes.sort(byTime)) {
    if (kind === 'revived') parked.delete(about);
    else if (!parked.has(about)) parked.set(about, at);
  }
  return parked;
}

export const byTime = (a: { at: number }, b: { at: number }): number => a.at - b.at;

/** Adds the events of one log's new lines, through a rotation too. */
function follow(home: string, log: LogName, known: Position | undefined, events: LogEvent[]): Position {
  const path = `${home}/logs/${log}.log`;
  const stats = statIfPresent(path);
  if (stats && !stats.isFile()) throw new Failure('invalid', `${path} is not a regular file`);
  const position: Position = { file: identity(stats), offset: 0, mark: 0 };
  const goesOn = (file: string, own: Stats | undefined): boolean =>
    own !== undefined &&
    known?.file === identity(own) &&
    own.size >= known.offset &&
    markAt(file, known.offset) === known.mark;

  if (known && goesOn(path, stats)) {
    Object.assign(position, { offset: known.offset, mark: known.mark });
  } else {
    const rotated = statIfPresent(`${path}.1`);
    if (rotated?.isFile())
      readFrom(log, `${path}.1`, rotated, goesOn(`${path}.1`, rotated) ? (known?.offset ?? 0) : 0, events);
  }
  if (stats && stats.size > position.offset) {
    position.offset = readFrom(log, path, stats, position.offset, events);
    position.mark = markAt(path, position.offset);
  }
  return position;
}

function markAt(path: string, offset: number): number {
  return crc32(readBytes(path, Math.min(offset, MARK_BYTES), Math.max(0, offset - MARK_BYTES)));
}

/** Returns the offset after the last whole line. */
function readFrom(log: LogName, path: string, { size, mtimeMs }: Stats, offset: number, events: LogEvent[]): number {
  const start = Math.max(offset, size - MAX_LOG_BYTES);
  const bytes = readBytes(path, size - start, start);
  const text = bytes.toString('latin1', 0, bytes.lastIndexOf(10) + 1);
  const timeOf = clockOf(text, mtimeMs / 1000);
  const { hint, patterns } = LOGS[log];
  for (let found; (found = hint.exec(text));) {
    const from = text.lastIndexOf('\n', found.index) + 1;
    const to = text.indexOf('\n', found.index);
    hint.lastIndex = to;
    const line = bytes.toString('utf8', from, Math.min(to, from + MAX_LINE_BYTES));
    const event = STAMP.test(line) ? eventOf(line, patterns) : undefined;
    if (event) events.push({ ...event, at: timeOf(line) });
  }
  // A line with no end in sight must not be read again at each change.
  return text === '' && bytes.length < MAX_LOG_BYTES ? offset : start + (text.length || bytes.length);
}

/** A line has its writer's local time and no zone. The last line was written when the file was, which gives the zone. */
function clockOf(text: string, writtenAt: number): (line: string) => number {
  const parse = (line: string, zone = ''): number =>
    Date.parse(`${line.slice(0, 10)}T${line.slice(11, 19)}.${line.slice(20, 23)}${zone}`) / 1000;
  const last =
    text
      .slice(-65_536)
      .split('\n')
      .findLast((line) => STAMP.test(line)) ?? '';
  const gap = parse(last, 'Z') - writtenAt;
  const zone = 15 * MINUTE * Math.round(gap / (15 * MINUTE));
  // Otherwise the file was copied or touched since, and our own zone is the best guess.
  return Math.abs(gap - zone) < 20 && Math.abs(zone) <= 14 * HOUR ? (line) => parse(line, 'Z') - zone : parse;
}

function eventOf(line: string, patterns: Pattern[]): Omit<LogEvent, 'at'> | undefined {
  const [, tag, logger = '', message = ''] = HEAD.exec(line) ?? [];
  const [, , kind, failure] = patterns.find(([from, start]) => from.test(logger) && start.test(message)) ?? [];
  if (kind === 'parked' || kind === 'revived') return { kind, about: checksumOf(/'([^']*)'/.exec(message)?.[1] ?? '') };
  if (kind === 'noAdapter') {
    const name = /^No adapter (?:available )?for '?([\w-]+)/.exec(message)?.[1]?.toLowerCase();
    return { kind, platform: name && (SESSION_SOURCES.includes(name) ? name : 'other') };
  }
  if (!kind || kind === 'inbound') return kind && { kind };
  // The watchdog has a thread of its own, whose lines have no tag.
  const session = failure === 'stalled' ? /for session (\S+):/.exec(message)?.[1] : tag;
  const [, key, profile] = (GATEWAY.test(logger) && /\b(agent:([\w-]+):\S*?):?(?: |$)/.exec(message)) || [];
  const ifKnown = (name: string | undefined): number | undefined => (name === undefined ? undefined : checksumOf(name));
  return {
    kind,
    failure: failure ?? (kind === 'stop' || kind === 'reset' ? undefined : classifyFailure(message)),
    about: ifKnown(session),
    key: ifKnown(key),
    profile: ifKnown(profile === 'main' ? undefined : profile),
  };
}

/** Stands for a message that may have left no row. */
export function isOfMessage({ kind }: LogEvent): boolean {
  return kind === 'refused' || kind === 'threw' || kind === 'lock';
}

/** A noisy kind or server must not push out the others. */
function prune(all: LogEvent[]): LogEvent[] {
  const now = nowSeconds();
  const distinct = [...new Map(all.sort(byTime).map((event) => [JSON.stringify(event), event])).values()];
  const ofMessages = distinct.filter(isOfMessage).slice(-MAX_EVENTS);
  // An arrival or a /new only says what the lines just after it are about.
  const isNeeded = ({ kind, at }: LogEvent): boolean =>
    (kind !== 'inbound' && kind !== 'reset') ||
    now - at < 2 * HANDLING_SECONDS ||
    ofMessages.some((line) => line.at >= at && line.at - at < HANDLING_SECONDS);
  const isOfServer = ({ kind }: LogEvent): boolean => kind === 'parked' || kind === 'revived';
  const groups = groupBy(distinct.filter(isNeeded), (one) => `${one.kind} ${isOfServer(one) ? String(one.about) : ''}`);
  const lasting = [...groups.values()].flatMap((own) =>
    own.filter(
      (one, position) => position >= own.length - LASTING_EVENTS || (!isOfServer(one) && now - one.at < 2 * DAY),
    ),
  );
  return [...groupBy(lasting.sort(byTime), ({ kind }) => kind).values()]
    .flatMap((own) => own.slice(-MAX_EVENTS))
    .sort(byTime);
}
