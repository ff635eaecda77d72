import { ifReadable } from '../system/failure.js';
import { entryExists } from '../system/files.js';
import { isRunning, type ProcessRecord } from '../platform/processes.js';
import { nowSeconds } from '../system/time.js';
import { asMapping, asNumber, asText, asTexts, asTime, isMapping } from '../system/values.js';
import { readJsonFile } from './formats.js';
import type { Profile } from './profiles.js';

/** Hermes rewrites the heartbeat every 30 s, and calls it stale at this age. */
const HEARTBEAT_STALE_SECONDS = 150;

export interface Gateway {
  /** `beating` has a fresh heartbeat and no process to be seen: it is in another PID namespace, or has only just died. */
  status: 'running' | 'beating' | 'dead' | 'stopped';
  /** Tells one process from the next. */
  identity: string;
  /** When it last wrote of itself. */
  writtenAt: number;
  serves: string[];
}

/** The gateway launched from this home, if there ever was one. A probe of gateway.lock can cost a starting gateway its claim, so it is never opened. */
function readGateway(home: string): Gateway | undefined {
  const [stateFile, pidFile] = [readJsonFile(`${home}/gateway_state.json`), readJsonFile(`${home}/gateway.pid`)];
  const heartbeatFile = ifReadable(() => readJsonFile(`${home}/state/gateway.heartbeat`));
  const { gateway_state: state, served_profiles: served } = asMapping(stateFile?.value);
  const hasEnded = state === 'stopped' || state === 'startup_failed';
  if (!pidFile && !heartbeatFile && !asText(state)) return undefined;

  const records = [asText(state) && !hasEnded ? stateFile : undefined, pidFile].flatMap((file) =>
    file ? toRecord(file) : [],
  );
  const beatAt = heartbeatFile && (asTime(asMapping(heartbeatFile.value).updated_at) ?? heartbeatFile.writtenAt);
  let status: Gateway['status'] = 'dead';
  if (records.some(isRunning)) status = 'running';
  else if (state === 'stopped') status = 'stopped';
  else if (!hasEnded && Math.abs(nowSeconds() - (beatAt ?? 0)) < HEARTBEAT_STALE_SECONDS) status = 'beating';

  const identity = [home, records[0]?.pid, records[0]?.startTime].join();
  return { status, identity, writtenAt: (stateFile ?? pidFile)?.writtenAt ?? 0, serves: asTexts(served) };
}

/** The oldest pid files hold a bare number. */
function toRecord({ value, writtenAt }: { value: unknown; writtenAt: number }): ProcessRecord {
  const { pid, start_time: startTime } = isMapping(value) ? value : { pid: value, start_time: undefined };
  return { pid: asNumber(pid) ?? 0, startTime: asNumber(startTime), writtenAt };
}

/** Any profile may have launched the gateway that serves the others. */
export function readMultiplexers(profiles: Profile[]): Gateway[] {
  return profiles
    .flatMap(({ home }) => ifReadable(() => readGateway(home)) ?? [])
    .filter(({ serves }) => serves.length > 0);
}

/** The gateway that speaks for a profile: a live one or else, since files outlive a move to or from a multiplexer, the last to write. */
export function gatewayOf({ name, home }: Profile, multiplexers: Gateway[]): Gateway | undefined {
  if (entryExists(`${home}/gateway.parked`)) return undefined;
  const serving = multiplexers.filter(({ serves }) => serves.includes(name));
  // The profile's own files may be stale or broken, and do not matter while a multiplexer serves it.
  const own = serving.some(({ status }) => status === 'running') ? undefined : readGateway(home);
  const candidates = [...serving, ...(own ? [own] : [])].sort((a, b) => b.writtenAt - a.writtenAt);
  const withStatus = (wanted: Gateway['status']): Gateway | undefined =>
    candidates.find(({ status }) => status === wanted);
  return withStatus('running') ?? withStatus('beating') ?? candidates[0];
}
