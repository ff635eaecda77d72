import { countDescriptors, isRunning, type Descriptors, type ProcessRecord } from '../../platform/processes.js';
import { nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asText, asTexts, asTime, isTruthy, type Mapping } from '../../system/values.js';
import { comparableCode, type Code, type GatewayFile, type GatewayFiles } from './files.js';
import { readPlatforms, type Platform } from './platforms.js';

/** Hermes rewrites the heartbeat every 30 s, and calls it stale at this age. */
export const HEARTBEAT_STALE_SECONDS = 150;
/** `retrying` is an attempt to open the store again, after one that failed. */
const STORE_IS_UP = new Map([
  ['ok', true],
  ['retrying', false],
  ['unavailable', false],
]);

/** A gateway, by the files in the home that launched it. */
export interface Gateway {
  /** `heartbeatOnly` has a fresh heartbeat and no visible process: it is in another PID namespace, or has just died. */
  status: 'running' | 'heartbeatOnly' | 'dead' | 'stopped';
  /** Tells one process from the next. */
  identity: string;
  /** Hermes's `start_time`. On Linux it orders the processes of one boot only. */
  startTime: number | undefined;
  startedAt: number | undefined;
  /** When it last wrote its state or heartbeat. */
  lastSeenAt: number;
  serves: string[];
  /** A client had started it, and it ended by itself for lack of work. The next client starts another. */
  endedIdle: boolean;
  /** Present unless it is dead or stopped. */
  health?: Health;
}

export interface Health {
  heartbeatAt: number | undefined;
  isResponsive: boolean | undefined;
  storeIsUp: boolean | undefined;
  platforms: Map<string, Platform[]>;
  code: Code;
  /** While it refuses new turns: since when at least, and when a drain was asked for, if that may be this one. */
  drain: { stampedAt: number; requestedAt: number | undefined } | undefined;
  memory: { bytes: number | undefined; hostBytes: number | undefined };
  descriptors: Descriptors | undefined;
  /** The profiles that it should serve, and has set aside. */
  parked: string[];
}

/** A process that was seen running is in our PID namespace, so once it is gone its last heartbeat means nothing. */
export interface Sighting {
  identity: string;
  missingSince?: number;
}

export function updateSighting(earlier: Sighting | undefined, gateway: Gateway | undefined): Sighting | undefined {
  if (gateway?.status === 'running') return { identity: gateway.identity };
  return earlier && { missingSince: nowSeconds(), ...earlier };
}

/** Undefined where there never was a gateway, or an unreadable file leaves its status unknown. */
export function judgeGateway(files: GatewayFiles, seen?: Sighting): Gateway | undefined {
  const state = files.state?.fields ?? {};
  const stateFile = asText(state.gateway_state) ? files.state : undefined;
  const hasEnded = state.gateway_state === 'stopped' || state.gateway_state === 'startup_failed';
  const running = [hasEnded ? undefined : stateFile, files.pid].find((file) => file && isRunning(toRecord(file)));
  const newest = running ?? stateFile ?? files.pid;
  if (!newest && !files.heartbeat) return undefined;

  const pid = asNumber((newest ?? files.heartbeat)?.fields.pid);
  const startTime = asNumber(newest?.fields.start_time);
  const identity = [pid, startTime].join();
  // Each file outlives its writer, so it may be about an earlier gateway.
  const own = (file: GatewayFile | undefined): GatewayFile | undefined =>
    (asNumber(file?.fields.pid) ?? pid) === pid ? file : undefined;
  const lifecycle = own(files.lifecycle);
  // In a container, the next gateway often gets the same pid.
  const isEarlier = files.heartbeat && updatedAt(files.heartbeat) < (asNumber(lifecycle?.fields.start_time) ?? 0);
  const heartbeat = isEarlier ? undefined : own(files.heartbeat);
  const startedAt =
    asNumber(heartbeat?.fields.start_time) ??
    asNumber(lifecycle?.fields.start_time) ??
    pidFileTime(own(files.pid), state);

  const beatAt = files.heartbeat && updatedAt(files.heartbeat);
  // A heartbeat after its process went missing means it is alive: on macOS the start time can drift and stop matching.
  const hasVanished = identity === seen?.identity && (beatAt ?? 0) <= (seen.missingSince ?? Infinity);
  const isGone = hasEnded || hasVanished || hasExited(lifecycle, startedAt);
  let status: Gateway['status'] = wasStoppedOnPurpose(state) ? 'stopped' : 'dead';
  if (running) status = 'running';
  else if (!isGone && beatAt !== undefined && isFresh(beatAt)) status = 'heartbeatOnly';
  else if (files.failures.state ?? (!isGone && files.failures.heartbeat)) return undefined;

  const lastSeenAt = Math.max(...[stateFile ?? files.pid, files.heartbeat].map((file) => (file ? updatedAt(file) : 0)));
  const gateway = {
    status,
    identity,
    startTime,
    startedAt,
    lastSeenAt,
    serves: asTexts(state.served_profiles),
    endedIdle: status === 'stopped' && hasEndedIdle(state),
  };
  if (status === 'dead' || status === 'stopped') return gateway;

  const beat = running ? heartbeat : files.heartbeat;
  // One that runs with no heartbeat of its own may write none. One that is still starting has been silent since then.
  const isStarting = files.heartbeat && lifecycle && state.gateway_state === 'starting';
  const silentSince = beat ? updatedAt(beat) : isStarting ? startedAt : undefined;
  const reported = own(files.state)?.fields ?? {};
  const memory = asMapping(beat?.fields.mem);
  const health = {
    heartbeatAt: silentSince,
    isResponsive: silentSince === undefined ? undefined : silentSince > nowSeconds() || isFresh(silentSince),
    storeIsUp: STORE_IS_UP.get(asText(asMapping(reported.session_store).status) ?? ''),
    platforms: readPlatforms(reported.platforms, { pid, startTime, startedAt }),
    code: comparableCode(reported, running !== undefined),
    drain:
      files.state && reported.gateway_state === 'draining' ? drainOf(files.state, files.drain, startedAt) : undefined,
    memory: { bytes: kibibytes(memory.rss_kib), hostBytes: kibibytes(memory.mem_total_kib) },
    descriptors: running && pid !== undefined ? countDescriptors(pid) : undefined,
    parked: Object.keys(asMapping(reported.parked_profiles)),
  };
  return { ...gateway, health };
}

/** A marker outlives its drain, and Hermes ignores one from before its start. A restart drains with none. */
function drainOf(state: GatewayFile, marker: GatewayFile | undefined, startedAt = 0): Health['drain'] {
  const requestedAt = asTime(marker?.fields.requested_at);
  const applies = requestedAt !== undefined && !isTruthy(state.fields.restart_requested);
  return { stampedAt: updatedAt(state), requestedAt: applies ? Math.max(requestedAt, startedAt) : undefined };
}

function kibibytes(value: unknown): number | undefined {
  const number = asNumber(value);
  return number && 1024 * number;
}

function toRecord({ fields, writtenAt }: GatewayFile): ProcessRecord {
  return { pid: asNumber(fields.pid) ?? 0, startTime: asNumber(fields.start_time), writtenAt };
}

function updatedAt({ fields, writtenAt }: GatewayFile): number {
  return asTime(fields.updated_at) ?? writtenAt;
}

/** A time far ahead of our clock is not fresh either. */
function isFresh(beatAt: number): boolean {
  return Math.abs(nowSeconds() - beatAt) < HEARTBEAT_STALE_SECONDS;
}

/** The pid file is written once, at the start. If it is newer than the state, it was copied here and its time is lost. */
function pidFileTime(file: GatewayFile | undefined, state: Mapping): number | undefined {
  return file && file.writtenAt < (asTime(state.updated_at) ?? 0) ? file.writtenAt : undefined;
}

/** In a container, the next gateway often gets the same pid. */
function hasExited(lifecycle: GatewayFile | undefined, startedAt = 0): boolean {
  return lifecycle?.fields.phase === 'exited' && startedAt <= (asTime(lifecycle.fields.exited_at) ?? Infinity);
}

/** Hermes also writes `stopped` on its way to a restart, and after a fatal error. A container records what was asked for. */
function wasStoppedOnPurpose(state: Mapping): boolean {
  if (hasEndedIdle(state)) return true;
  if (state.desired_state === 'stopped' || state.desired_state === 'running') return state.desired_state === 'stopped';
  return state.gateway_state === 'stopped' && !isTruthy(state.restart_requested) && !isTruthy(state.exit_reason);
}

function hasEndedIdle({ gateway_state: state, exit_reason: reason }: Mapping): boolean {
  return state === 'stopped' && (asText(reason) ?? '').startsWith('auto-started gateway idle');
}
