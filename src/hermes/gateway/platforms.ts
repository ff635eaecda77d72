import { isMacos } from '../../platform/os.js';
import { MINUTE, nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asTime, isTruthy, type Mapping } from '../../system/values.js';
import type { Gateway } from './record.js';

/** From best to worst. `failed` will not recover by itself. */
export const PLATFORM_STATES = ['connected', 'retrying', 'failed'] as const;
export type PlatformState = (typeof PLATFORM_STATES)[number];

/** For each profile. Plugins add platforms, so the names are an open set. */
export const MAX_PLATFORMS = 32;
const VALID_NAME = /^[a-z\d][\w-]{0,39}$/i;
/** These serve programs, so they do not show that people can reach the agent. */
const NOT_FOR_CHAT = new Set(['api_server', 'webhook', 'msgraph_webhook']);
/** Every platform is `connecting` for a moment at each start. */
const CONNECT_SECONDS = 5 * MINUTE;

export interface Platform {
  name: string;
  state: PlatformState;
  /** It has been in that state since then, at least. */
  since: number | undefined;
  /** The entry names this gateway as its writer. Older versions of Hermes name none. */
  namesWriter: boolean;
}

interface Writer {
  pid: number | undefined;
  startTime: number | undefined;
  startedAt: number | undefined;
}

/**
 * By profile, with '' for the one that launched the gateway. Leaves out platforms that are paused or disabled, and
 * entries left by an earlier gateway.
 */
export function readPlatforms(entries: unknown, gateway: Writer): Map<string, Platform[]> {
  const byProfile = new Map<string, Platform[]>();
  for (const [key, value] of Object.entries(asMapping(entries))) {
    const entry = asMapping(value);
    const state = isWrittenBy(gateway, entry) ? stateOf(entry) : undefined;
    if (!state) continue;
    const colon = key.indexOf(':');
    const [profile, name] = [key.slice(0, Math.max(colon, 0)), key.slice(colon + 1)];
    const platforms = byProfile.get(profile) ?? [];
    const namesWriter = asNumber(entry.writer_pid) !== undefined;
    platforms.push({
      name: VALID_NAME.test(name) ? name : 'other',
      state,
      since: asTime(entry.retrying_since) ?? asTime(entry.updated_at),
      namesWriter,
    });
    byProfile.set(profile, platforms);
  }
  return byProfile;
}

function isWrittenBy({ pid, startTime, startedAt = 0 }: Writer, entry: Mapping): boolean {
  const [writerPid, writerStart] = [asNumber(entry.writer_pid), asNumber(entry.writer_start_time)];
  if (writerPid === undefined) return (asTime(entry.updated_at) ?? Infinity) >= startedAt;
  // On macOS the start time drifts from one write to the next. Pids there are not handed out again at each restart.
  if (writerStart === undefined || startTime === undefined || isMacos()) return writerPid === pid;
  return writerPid === pid && writerStart === startTime;
}

function stateOf(entry: Mapping): PlatformState | undefined {
  const down = isTruthy(entry.needs_attention) ? 'failed' : 'retrying';
  switch (entry.state) {
    case 'connected':
      return 'connected';
    case 'fatal':
      return 'failed';
    case 'retrying':
    case 'disconnected':
      return down;
    case 'connecting':
      return down === 'failed' || isStuckConnecting(entry) ? down : undefined;
    default:
      return undefined;
  }
}

function isStuckConnecting(entry: Mapping): boolean {
  const since = asTime(entry.updated_at);
  return since !== undefined && nowSeconds() >= since + CONNECT_SECONDS;
}

/** Whether each is connected. Those past the limit share the name `other`, which is up only if they all are. */
export function connectedByName(platforms: Platform[]): Map<string, boolean> {
  const connected = new Map<string, boolean>();
  for (const { name, state } of platforms) {
    const label = connected.has(name) || connected.size < MAX_PLATFORMS ? name : 'other';
    connected.set(label, state === 'connected' && (connected.get(label) ?? true));
  }
  return connected;
}

export function isForChat({ name }: Platform): boolean {
  return !NOT_FOR_CHAT.has(name);
}

/** In a move to a multiplexer, a profile's own gateway may run on for this long beside it. */
const HANDOVER_SECONDS = 5 * MINUTE;
const STATUS_RANK = { running: 0, heartbeatOnly: 1, dead: 2, stopped: 2 };

export interface Hosted {
  /** The profile that launched the gateway. */
  host: string;
  gateway: Gateway;
}

/**
 * The gateway that serves each profile, given the one that each launched. Any profile may host the others, and files
 * outlive a move to or from a multiplexer: a served profile keeps its old record, and a host its `served_profiles`.
 */
export function assignGateways(launched: Map<string, Gateway>): Map<string, Hosted> {
  const own = [...launched].map(([host, gateway]) => ({ host, gateway }));
  const multiplexers = own
    .filter(({ gateway }) => gateway.serves.length > 0)
    .sort(
      ({ gateway: a }, { gateway: b }) => STATUS_RANK[a.status] - STATUS_RANK[b.status] || b.lastSeenAt - a.lastSeenAt,
    );

  const assigned = new Map<string, Hosted>();
  for (const multiplexer of multiplexers) {
    // A host that a later multiplexer serves has handed over all its profiles.
    if (assigned.has(multiplexer.host)) continue;
    assigned.set(multiplexer.host, multiplexer);
    for (const name of multiplexer.gateway.serves) {
      const its = launched.get(name);
      if (!assigned.has(name) && !(its && hasLeft(name, its, multiplexer.gateway))) assigned.set(name, multiplexer);
    }
  }
  for (const hosted of own) if (!assigned.has(hosted.host)) assigned.set(hosted.host, hosted);
  return assigned;
}

/** Whether a profile that the multiplexer lists has since had a gateway of its own. */
function hasLeft(name: string, own: Gateway, multiplexer: Gateway): boolean {
  const { health, startedAt, lastSeenAt } = multiplexer;
  if (own.status === 'running') return true;
  if (health?.platforms.get(name)?.some(({ namesWriter }) => namesWriter)) return false;
  if (!health && own.lastSeenAt > lastSeenAt) return true;

  const overlap = own.lastSeenAt - (startedAt ?? lastSeenAt);
  if (overlap > HANDOVER_SECONDS) return true;
  if (own.startedAt !== undefined && startedAt !== undefined) return own.startedAt > startedAt;
  // Two processes that overlapped ran in the same boot, so their start times compare.
  return overlap >= 0 && (own.startTime ?? 0) > (multiplexer.startTime ?? Infinity);
}
