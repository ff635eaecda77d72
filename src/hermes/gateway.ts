import { ifReadable } from '../system/failure.js';
import { entryExists } from '../system/files.js';
import { isRunning, type ProcessRecord } from '../system/processes.js';
import { nowSeconds } from '../system/time.js';
import { asMapping, asNumber, asText, asTexts, asTime, isMapping } from '../system/values.js';
import { readJsonFile } from './formats.js';
import type { Profile } from './profiles.js';

/** Hermes rewrites the heartbeat every 30 s, and calls it stale at this age. */
export const HEARTBEAT_STALE_SECONDS = 150;

export interface Gateway {
  status: 'up' | 'down' | 'stopped';
  /** When it last wrote of itself. */
  writtenAt: number;
  serves: string[];
}

/** Gateways that this process has seen running. Once one is gone, its last heartbeat means nothing. */
const verified = new Map<string, string>();

/** The gateway launched from this home, if there ever was one. gateway.lock is never opened: a probe can cost a starting gateway its claim. */
export function readGateway(home: string): Gateway | undefined {
  const [stateFile, pidFile] = [readJsonFile(`${home}/gateway_state.json`), readJsonFile(`${home}/gateway.pid`)];
  const heartbeatFile = ifReadable(() => readJsonFile(`${home}/state/gateway.heartbeat`));
  if (!stateFile && !pidFile && !heartbeatFile) return undefined;

  const { gateway_state: state, served_profiles: served } = asMapping(stateFile?.value);
  const hasEnded = state === 'stopped' || state === 'startup_failed';
  const records = [pidFile, asText(state) && !hasEnded ? stateFile : undefined].flatMap((file) =>
    file ? toRecord(file) : [],
  );
  const identity = records.map(({ pid, startTicks }) => `${pid}:${startTicks ?? ''}`).at(-1) ?? '';
  const gateway = { writtenAt: (stateFile ?? pidFile)?.writtenAt ?? 0, serves: asTexts(served) };

  if (records.some(isRunning)) {
    verified.set(home, identity);
    return { ...gateway, status: 'up' };
  }
  if (hasEnded) return { ...gateway, status: state === 'stopped' ? 'stopped' : 'down' };

  // A pid from another PID namespace means nothing here, and the heartbeat is all there is.
  const beatAt = heartbeatFile && (asTime(asMapping(heartbeatFile.value).updated_at) ?? heartbeatFile.writtenAt);
  const isBeating = beatAt !== undefined && Math.abs(nowSeconds() - beatAt) < HEARTBEAT_STALE_SECONDS;
  if (isBeating && verified.get(home) !== identity) return { ...gateway, status: 'up' };
  return records.length > 0 || beatAt !== undefined ? { ...gateway, status: 'down' } : undefined;
}

/** The oldest pid files hold a bare number. */
function toRecord({ value, writtenAt }: { value: unknown; writtenAt: number }): ProcessRecord {
  const { pid, start_time: startTime } = isMapping(value) ? value : { pid: value, start_time: undefined };
  return { pid: asNumber(pid) ?? 0, startTicks: asNumber(startTime), writtenAt };
}

/** Any profile may have launched the gateway that serves the others. */
export function readMultiplexers(profiles: Profile[]): Gateway[] {
  return profiles
    .flatMap(({ home }) => ifReadable(() => readGateway(home)) ?? [])
    .filter(({ serves }) => serves.length > 0);
}

/** Undefined where the profile never had a gateway, or was stopped on purpose. */
export function isGatewayUp({ name, home }: Profile, multiplexers: Gateway[]): boolean | undefined {
  if (entryExists(`${home}/gateway.parked`)) return undefined;
  const serving = multiplexers.filter(({ serves }) => serves.includes(name));
  if (serving.some(({ status }) => status === 'up')) return true;

  const own = readGateway(home);
  if (own?.status === 'up') return true;
  // Files outlive a move to or from a multiplexer, so the newest word stands.
  const [latest] = [...serving, ...(own ? [own] : [])].sort((a, b) => b.writtenAt - a.writtenAt);
  return latest?.status === 'down' ? false : undefined;
}
