import { DAY, MINUTE } from '../../system/time.js';
import { groupBy } from '../../system/values.js';
import { classifyFailure, type FailureClass } from '../answers/failures.js';
import { SESSION_SOURCES } from '../store/overview.js';
import { AGENT, checksumOf, decoded, type Line } from './follow.js';

/** The lines whose wording is known. Of each, only its time, its kind, a class and a checksum of what it is about are kept. */

const MAX_EVENTS = 300;
/** Of each kind, and of each MCP server, this many lines are kept whatever their age. Growing old mends nothing. */
const LASTING_EVENTS = 20;
/** What is logged for a message comes within this time of its arrival. */
export const HANDLING_SECONDS = MINUTE;

/**
 * `attempt` is a call that failed, and `gaveUp` one that ended its turn. `refused` is a message that failed before its
 * turn began, `threw` one whose handler failed, and `lock` one that waits behind a turn. `inbound` is the arrival of a
 * message, `stop` a person ending a turn, `reset` a /new, and `unsaved` a write to the store that failed. The rest are
 * states.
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
  | 'unsaved'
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

type Pattern = [logger: RegExp, start: RegExp, kind: LogKind, failure?: FailureClass];

const GATEWAY = /^gateway\./;
const SAVER = /^(?:agent\.(?!tool_executor)|run_agent|gateway\.(?!platforms)|hermes_state)/;
const MCP = /^tools\.mcp/;

/** A pattern counts only at the start of a message from its own logger, since a line may quote what a user wrote. */
const PATTERNS = {
  errors: [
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
    [SAVER, /^Session DB (?:append|transcript|flush|creation|unavailable)|^Persisted transcript lagged/, 'unsaved'],
    [
      SAVER,
      /^(?:Failed|Unable|Could not)(?: to)? (?:persist|save|append) (?:\w+ ){0,2}(?:message|transcript|turn)/i,
      'unsaved',
    ],
    // On a locked store a turn never gets as far as its messages.
    [/^gateway\.session/, /^.{0,60}\bsave failed\b/, 'unsaved'],
    [MCP, /^MCP server '[^']*': revived/, 'revived'],
    [MCP, /^MCP server '.*(?:\xe2\x86\x92|->) parked\)/, 'parked'],
  ],
  gateway: [
    [GATEWAY, /^inbound message/, 'inbound'],
    [GATEWAY, /^(?:HARD )?STOP (?:\(pending\) )?for session/, 'stop'],
    [GATEWAY, /^Invalidated run generation .*\((?:stop|new)_command\w*\)/, 'stop'],
    [GATEWAY, /^Invalidated run generation .*\(session_reset\)/, 'reset'],
  ],
  agent: [[MCP, /^MCP server '[^']*' \((?!lazy)\w+\): registered/, 'revived']],
} satisfies Record<string, Pattern[]>;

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

export const startsIn = (log: keyof typeof PATTERNS): RegExp[] => PATTERNS[log].map(([, start]) => start);

/** Most lines match no pattern, and one test tells that. */
const anyIn = (log: keyof typeof PATTERNS): RegExp =>
  new RegExp(
    startsIn(log)
      .map(({ source }) => source)
      .join('|'),
    'i',
  );
const ANY = { errors: anyIn('errors'), gateway: anyIn('gateway'), agent: anyIn('agent') };

export function eventOf(log: keyof typeof PATTERNS, line: Line): LogEvent | undefined {
  if (!ANY[log].test(line.message)) return undefined;
  const { at, tag, logger } = line;
  const patterns: Pattern[] = PATTERNS[log];
  const pattern = patterns.find((one) => one[0].test(logger) && one[1].test(line.message));
  if (!pattern) return undefined;
  const { 2: kind, 3: failure } = pattern;
  if (kind === 'inbound') return { kind, at };
  const message = decoded(line.message);
  if (kind === 'parked' || kind === 'revived')
    return { kind, about: checksumOf(/'([^']*)'/.exec(message)?.[1] ?? ''), at };
  if (kind === 'noAdapter') {
    const name = /^No adapter (?:available )?for '?([\w-]+)/.exec(message)?.[1]?.toLowerCase();
    return { kind, platform: name && (SESSION_SOURCES.includes(name) ? name : 'other'), at };
  }
  // The watchdog has a thread of its own, whose lines have no tag.
  const session = failure === 'stalled' ? /for session (\S+):/.exec(message)?.[1] : tag && decoded(tag);
  const [, key, profile] = (GATEWAY.test(logger) && /\b(agent:([\w-]+):\S*?):?(?: |$)/.exec(message)) || [];
  const ifKnown = (name: string | undefined): number | undefined => (name === undefined ? undefined : checksumOf(name));
  return {
    kind,
    failure: failure ?? (['stop', 'reset', 'unsaved'].includes(kind) ? undefined : classifyFailure(message)),
    about: ifKnown(session),
    key: ifKnown(key),
    profile: ifKnown(profile === 'main' ? undefined : profile),
    at,
  };
}

/** Stands for a message that may have left no row. */
export function isOfMessage({ kind }: LogEvent): boolean {
  return kind === 'refused' || kind === 'threw' || kind === 'lock';
}

/** A noisy kind or server must not push out the others. */
export function prune(all: LogEvent[], now: number): LogEvent[] {
  const ofMessages = all.sort(byTime).filter(isOfMessage).slice(-MAX_EVENTS);
  // An arrival or a /new only says what the lines just after it are about.
  const isNeeded = ({ kind, at }: LogEvent): boolean =>
    (kind !== 'inbound' && kind !== 'reset') ||
    now - at < 2 * HANDLING_SECONDS ||
    ofMessages.some((line) => line.at >= at && line.at - at < HANDLING_SECONDS);
  const isOfServer = ({ kind }: LogEvent): boolean => kind === 'parked' || kind === 'revived';
  const distinct = [...new Map(all.filter(isNeeded).map((event) => [JSON.stringify(event), event])).values()];
  const groups = groupBy(distinct, (one) => `${one.kind} ${isOfServer(one) ? String(one.about) : ''}`);
  const lasting = [...groups.values()].flatMap((own) =>
    own.filter(
      (one, position) => position >= own.length - LASTING_EVENTS || (!isOfServer(one) && now - one.at < 2 * DAY),
    ),
  );
  return [...groupBy(lasting.sort(byTime), ({ kind }) => kind).values()]
    .flatMap((own) => own.slice(-MAX_EVENTS))
    .sort(byTime);
}
