import type { Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { Failure } from '../../system/failure.js';
import { identity, look, MIB, readBytes, statIfPresent } from '../../system/files.js';
import { DAY, HOUR, MINUTE, nowSeconds } from '../../system/time.js';
import { groupBy } from '../../system/values.js';
import { SESSION_SOURCES } from '../store/overview.js';
import { classifyFailure, type FailureClass } from './failures.js';

/** `logs/errors.log`. Of a line, only its time, its kind, a class and a checksum of what it is about are kept. */

/** Hermes rotates the file at this size. Of more new bytes than this, only the newest are read. */
export const MAX_LOG_BYTES = 2 * MIB;
const MAX_EVENTS = 300;
const EVENT_SECONDS = 30 * DAY;
const MARK_BYTES = 64;

/**
 * `attempt` is a call that failed, and `gaveUp` one that ended its turn. `refused` is a message that failed before its
 * turn began, `threw` one whose handler failed, and `lock` one that waits behind a turn. The rest are states.
 */
export type LogKind =
  'attempt' | 'gaveUp' | 'refused' | 'threw' | 'lock' | 'failover' | 'noAdapter' | 'parked' | 'revived';

export interface LogEvent {
  at: number;
  kind: LogKind;
  failure?: FailureClass;
  /** The checksum of its session or MCP server. */
  about?: number;
  /** Absent where no platform at all could be loaded. */
  platform?: string;
}

/** Plain JSON, as the history holds it. */
export interface LogState {
  file: string;
  offset: number;
  /** Of the bytes before `offset`. They differ if the file was emptied and has grown again. */
  mark: number;
  events: LogEvent[];
}

/** Each counts only at the start of a message from its own logger, since a line may quote what a user wrote. */
const MESSAGES: [logger: RegExp, start: RegExp, kind: LogKind, failure?: FailureClass][] = [
  [/^(?:agent\.|run_agent|root$)/, /^API call (?:retry attempt|failed \(attempt)/, 'attempt'],
  [/^(?:agent\.|run_agent|root$)/, /^Consecutive rate-limit fail-fast/, 'gaveUp', 'rate_limit'],
  [
    /^(?:agent\.|run_agent|root$)/,
    /^(?:API call (?:aborted on|failed (?:permanently )?after)|Non-retryable client error)/,
    'gaveUp',
  ],
  [/^(?:agent\.|run_agent|root$)/, /^Context length exceeded/, 'gaveUp', 'context_overflow'],
  [/^(?:agent\.|run_agent|root$)/, /^.{0,60}provider failover: switched to/, 'failover'],
  [/^gateway\./, /^Primary provider auth failed/, 'refused', 'auth'],
  [/^gateway\./, /^Primary provider rate-limited/, 'refused', 'rate_limit'],
  [/^gateway\./, /^Agent error in session/, 'threw', 'unknown'],
  [/^gateway\./, /^(?:turn lease contention on session|Rejecting turn for routing key)/, 'lock', 'lock'],
  [/^gateway\./, /^No adapter (?:available for |for '|could be created)/, 'noAdapter'],
  [/^tools\.mcp/, /^MCP server '[^']*': revived/, 'revived'],
  [/^tools\.mcp/, /^MCP server '.*(?:→|->) parked\)/, 'parked'],
];

const HINT =
  /API call|Consecutive rate|Non-retryable|Context length|provider failover|Primary provider|Agent error|turn lease|Rejecting turn|No adapter|MCP server/g;
const STAMP = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}/;
const HEAD = /^.{23} [A-Z]+(?: \[([^\]]{1,200})\])? ([\w.]+): (?:\[[^\]]{1,60}\] )?(.*)/s;
const MAX_LINE_BYTES = 2000;

export function checksumOf(name: string): number {
  return crc32(name);
}

/** Reads what has been added since `known`. */
export function readLog(home: string, known: LogState | undefined): LogState {
  const path = `${home}/logs/errors.log`;
  const stats = statIfPresent(path);
  if (stats && !stats.isFile()) throw new Failure('invalid', `${path} is not a regular file`);
  const state: LogState = { file: identity(stats), offset: 0, mark: 0, events: [...(known?.events ?? [])] };
  const goesOn = (file: string, own: Stats | undefined): boolean =>
    own !== undefined &&
    known?.file === identity(own) &&
    own.size >= known.offset &&
    markAt(file, known.offset) === known.mark;
  if (known && goesOn(path, stats)) {
    Object.assign(state, { offset: known.offset, mark: known.mark });
  } else {
    const rotated = look(`${path}.1`);
    if (rotated?.isFile())
      readFrom(`${path}.1`, rotated, goesOn(`${path}.1`, rotated) ? (known?.offset ?? 0) : 0, state.events);
  }
  if (stats && stats.size > state.offset) {
    state.offset = readFrom(path, stats, state.offset, state.events);
    state.mark = markAt(path, state.offset);
  }
  return { ...state, events: prune(state.events) };
}

function markAt(path: string, offset: number): number {
  return crc32(readBytes(path, Math.min(offset, MARK_BYTES), Math.max(0, offset - MARK_BYTES)));
}

/** Returns the offset after the last whole line. */
function readFrom(path: string, { size, mtimeMs }: Stats, offset: number, events: LogEvent[]): number {
  const start = Math.max(offset, size - MAX_LOG_BYTES);
  const bytes = readBytes(path, size - start, start);
  const text = bytes.toString('latin1', 0, bytes.lastIndexOf(10) + 1);
  const timeOf = clockOf(text, mtimeMs / 1000);
  for (let hint; (hint = HINT.exec(text));) {
    const [from, to] = [text.lastIndexOf('\n', hint.index) + 1, text.indexOf('\n', hint.index)];
    HINT.lastIndex = to;
    const line = bytes.toString('utf8', from, Math.min(to, from + MAX_LINE_BYTES));
    const event = STAMP.test(line) ? eventOf(line) : undefined;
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

function eventOf(line: string): Omit<LogEvent, 'at'> | undefined {
  const [, session, logger = '', message = ''] = HEAD.exec(line) ?? [];
  const [, , kind, failure] = MESSAGES.find(([from, start]) => from.test(logger) && start.test(message)) ?? [];
  if (kind === 'parked' || kind === 'revived') return { kind, about: checksumOf(/'([^']*)'/.exec(message)?.[1] ?? '') };
  if (kind === 'noAdapter') {
    const name = /^No adapter (?:available )?for '?([\w-]+)/.exec(message)?.[1]?.toLowerCase();
    return { kind, platform: name && (SESSION_SOURCES.includes(name) ? name : 'other') };
  }
  return (
    kind && {
      kind,
      failure: failure ?? classifyFailure(message),
      about: session === undefined ? undefined : checksumOf(session),
    }
  );
}

/** A state needs only its latest line, and a noisy kind must not push out the others. */
function prune(events: LogEvent[]): LogEvent[] {
  const recent = events.filter(({ at }) => at > nowSeconds() - EVENT_SECONDS).sort((a, b) => a.at - b.at);
  const distinct = [...new Map(recent.map((event) => [JSON.stringify(event), event])).values()];
  const kept = [...groupBy(distinct, ({ kind }) => kind).values()].flatMap((own) => own.slice(-MAX_EVENTS));
  const isState = ({ kind }: LogEvent): boolean => ['parked', 'revived', 'noAdapter', 'failover'].includes(kind);
  const older = (event: LogEvent): boolean => isState(event) || event.at > nowSeconds() - 2 * DAY;
  return kept
    .filter((event, position) => older(event) || kept[position + 10]?.kind !== event.kind)
    .sort((a, b) => a.at - b.at);
}

/** Since when each MCP server that is still gone has been, by the checksum of its name. */
export function parkedServers(events: LogEvent[]): Map<number | undefined, number> {
  const parked = new Map<number | undefined, number>();
  for (const { kind, about, at } of events) {
    if (kind === 'revived') parked.delete(about);
    else if (kind === 'parked' && !parked.has(about)) parked.set(about, at);
  }
  return parked;
}
