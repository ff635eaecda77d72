import { isMacos } from '../../platform/os.js';
import { MINUTE, nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asTime, isTruthy, type Mapping } from '../../system/values.js';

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
  isForChat: boolean;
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
    const profile = key.slice(0, Math.max(colon, 0));
    const name = key.slice(colon + 1);
    const platforms = byProfile.get(profile) ?? [];
    const namesWriter = asNumber(entry.writer_pid) !== undefined;
    platforms.push({
      name: VALID_NAME.test(name) ? name : 'other',
      state,
      isForChat: !NOT_FOR_CHAT.has(name),
      since: asTime(entry.retrying_since) ?? asTime(entry.updated_at),
      namesWriter,
    });
    byProfile.set(profile, platforms);
  }
  return byProfile;
}

function isWrittenBy({ pid, startTime, startedAt = 0 }: Writer, entry: Mapping): boolean {
  const writerPid = asNumber(entry.writer_pid);
  const writerStart = asNumber(entry.writer_start_time);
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

/** A profile's own, of those that `readPlatforms` gave. */
export function platformsOf(all: Map<string, Platform[]>, profile: string, isHost: boolean): Platform[] {
  return (isHost ? ['', profile] : [profile]).flatMap((key) => all.get(key) ?? []);
}
