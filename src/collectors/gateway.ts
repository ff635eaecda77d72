import fs from 'node:fs';
import {
  countHardDeaths,
  countRecentStarts,
  isSameCode,
  readGatewayFiles,
  type Code,
} from '../hermes/gateway/files.js';
import {
  connectedByName,
  MAX_PLATFORMS,
  PLATFORM_STATES,
  platformsOf,
  type Platform,
} from '../hermes/gateway/platforms.js';
import { assignGateways, type Hosted } from '../hermes/gateway/hosts.js';
import {
  HEARTBEAT_STALE_SECONDS,
  judgeGateway,
  updateSighting,
  type Gateway,
  type Sighting,
} from '../hermes/gateway/record.js';
import { isFull, readSpace } from '../system/disk-usage.js';
import { ifReadable, toFailureIn } from '../system/failure.js';
import { statIfPresent } from '../system/files.js';
import { PAST } from '../system/memo.js';
import { MINUTE } from '../system/time.js';
import { defineCollector, type CombineContext, type Context, type Fault, type ProfileContext } from './collector.js';
import type { FoundInRoot } from './version.js';

const metrics = {
  gateway_up: {
    help: '1 if a live gateway serves the profile. Absent where there never was one, or it was stopped on purpose.',
  },
  gateway_stopped: { help: "1 if the profile's gateway was stopped on purpose, or the profile is parked." },
  gateway_stop_timestamp_seconds: { help: 'When the gateway was stopped on purpose, or the profile parked.' },
  gateway_idle_exit: { help: '1 if a gateway that a client had started ended by itself when idle. Absent otherwise.' },
  gateway_last_alive_timestamp_seconds: { help: 'When a dead gateway last wrote its state or its heartbeat.' },
  gateway_profile_unserved: {
    help: '1 if the live gateway that should serve the profile has set it aside. Absent otherwise.',
    labels: { host_profile: 'the profile that launched the gateway' },
    onlyOnFault: true,
  },
  gateway_deaf_timestamp_seconds: {
    help: "Since when, by the gateway's state file, no chat platform has been connected. Absent while one is.",
  },
  gateway_platform_down_timestamp_seconds: {
    help: 'Since when the platform has not been connected.',
    labels: { platform: "Hermes's name for it" },
    unpublished: true,
  },
  gateway_served_by: {
    help: "Always 1, for a profile that another profile's gateway serves.",
    labels: { host_profile: 'the profile that launched the gateway' },
  },
  gateway_served_profiles: { help: 'Other profiles that its gateway serves. Absent where there are none.' },
  gateway_agents: { help: 'The profiles that its live gateway serves, where they are several.', unpublished: true },
  gateway_responsive: {
    help: `1 while the live gateway's heartbeat is under ${HEARTBEAT_STALE_SECONDS} s old. At 0 its event loop is stuck. Absent where a full disk has stopped it.`,
  },
  gateway_heartbeat_timestamp_seconds: { help: 'The last heartbeat of the live gateway that the profile launched.' },
  gateway_process_visible: {
    help: "1 if the live gateway's process was seen, and 0 if only its heartbeat says that it is up.",
  },
  gateway_session_store_up: { help: '0 while the live gateway cannot open its store, and so saves no transcripts.' },
  gateway_restart_pending: { help: '1 if the live gateway runs other code than is now installed.' },
  gateway_recent_starts: { help: 'Starts of a gateway from this profile in the last hour. Hermes records at most 40.' },
  gateway_hard_deaths: { help: 'Starts in the last 24 hours that followed a death with no clean exit.' },
  gateway_drain_timestamp_seconds: {
    help: 'Since when the live gateway has refused new turns. Absent while it takes them.',
    onlyOnFault: true,
  },
  gateway_memory_bytes: { help: "The live gateway's resident memory, without its children." },
  gateway_host_memory_bytes: { help: "The memory of the gateway's host, which is not a container's limit." },
  gateway_descriptors: { help: 'Files that the live gateway has open. Absent where its process cannot be seen.' },
  gateway_descriptor_limit: { help: 'How many it may have open.' },
  gateway_platform_up: {
    help: '1 if connected; 0 if retrying, disconnected or fatal. Absent if paused or disabled, or no gateway answers.',
    labels: { platform: `Hermes's name for it; past ${MAX_PLATFORMS} in a profile, \`other\`` },
  },
  gateway_chat_platforms: {
    help: 'Platforms that people write to, by state. `failed` is fatal or needs attention. Absent where there are none.',
    labels: { state: PLATFORM_STATES },
  },
} as const;

type Metric = keyof typeof metrics;
type Emit = Context<Metric>['emit'];

/** What a profile's own files say. */
interface Found {
  gateway: Gateway | undefined;
  drainingSince: number | undefined;
  /** When its owner parked it. */
  parkedAt: number | undefined;
  fault: Fault | undefined;
  /** The profiles that its state file listed, if that file can no longer be read. */
  lastServed: string[];
}

/** Plain JSON, as the history holds it. */
interface Known {
  identity?: string;
  drainingSince?: number;
  seen?: Sighting;
  serves?: string[];
}

export const gateway = defineCollector({
  name: 'gateway',
  summary:
    'Whether a gateway really serves the profile, whatever its state file says, and whether people can reach it.',
  enabledByDefault: true,
  intervalSeconds: 0,
  uses: 'version',
  metrics,
  collect: {
    record: readOwnGateway,
    starts: ({ profile, emit }) => emit('gateway_recent_starts', countRecentStarts(profile.home)),
    deaths: ({ profile, emit, memo }) => emit('gateway_hard_deaths', countHardDeaths(profile.home, memo)),
  },
  combine: emitGateways,
});

function readOwnGateway({ profile: { home }, memo }: ProfileContext<Metric>): Found {
  const past = memo<Known>(PAST);
  const known = past.value ?? {};
  const files = readGatewayFiles(home);
  const found = judgeGateway(files, known.seen);
  // A full disk stops the heartbeat of a gateway that still answers.
  if (found?.health?.isResponsive === false && isFull(ifReadable(() => readSpace(home))))
    found.health.isResponsive = undefined;
  const drainingSince = dateDrain(found, known, past.at);
  const serves = (files.failures.state ? known.serves : found?.serves) ?? [];
  const seen = updateSighting(known.seen, found);
  if (found ?? past.value)
    past.save({ ...known, ...(found && { identity: found.identity, drainingSince }), seen, serves });

  const failure = Object.values(files.failures).map((one) => toFailureIn(home, one))[0];
  const parked = statIfPresent(`${home}/gateway.parked`, fs.lstatSync);
  return {
    gateway: found,
    drainingSince,
    parkedAt: parked && parked.mtimeMs / 1000,
    fault: failure && { reason: failure.reason, message: failure.message },
    lastServed: files.failures.state ? serves : [],
  };
}

/** A draining gateway keeps renewing its own date. A marker dates the drain, unless the gateway was seen running since. */
function dateDrain(found: Gateway | undefined, before: Known, knownAt = 0): number | undefined {
  const drain = found?.health?.drain;
  if (!drain) return undefined;
  if (before.drainingSince !== undefined && before.identity === found.identity) return before.drainingSince;
  const { requestedAt = 0, stampedAt } = drain;
  // Hermes takes a moment to notice the marker.
  return requestedAt > Math.max(0, knownAt - MINUTE) ? Math.min(requestedAt, stampedAt) : stampedAt;
}

function emitGateways({ input, emit, fail, ...context }: CombineContext<Metric, Found>): void {
  const profiles = context.profiles.map(({ profile, value }) => ({ profile, fact: value }));
  const installed = (input as FoundInRoot | undefined)?.installed ?? {};
  const assigned = assignGateways(
    new Map(profiles.flatMap(({ profile, fact }) => (fact?.gateway ? [[profile.name, fact.gateway]] : []))),
  );
  const hostFaults = new Map(profiles.flatMap(({ fact }) => fact?.lastServed.map((name) => [name, fact.fault]) ?? []));
  const setAsideBy = new Map(
    profiles.flatMap(({ profile, fact }) => fact?.gateway?.health?.parked.map((name) => [name, profile.name]) ?? []),
  );
  const servedCounts = new Map<string, number>();
  for (const { profile, fact } of profiles) {
    const host = assigned.get(profile.name)?.host ?? profile.name;
    if (host !== profile.name && fact?.parkedAt === undefined)
      servedCounts.set(host, (servedCounts.get(host) ?? 0) + 1);
  }

  const agentsOf = (host: string): number | undefined => servedCounts.get(host) && Number(servedCounts.get(host)) + 1;

  for (const { profile, fact } of profiles) {
    if (!fact) continue;
    const hosted = assigned.get(profile.name);
    const isOwn = hosted?.host === profile.name;
    const isLive = hosted?.gateway.health !== undefined;
    // A profile's own files may be broken, and do not matter while a multiplexer serves it.
    if (fact.fault && (isOwn || !isLive)) fail(profile, fact.fault);

    emit(profile, 'gateway_served_profiles', servedCounts.get(profile.name));
    const hostFault = isLive ? undefined : hostFaults.get(profile.name);
    const own: Emit = (...sample) => emit(profile, ...sample);
    const host_profile = setAsideBy.get(profile.name);
    if (hostFault) {
      fail(profile, hostFault);
    } else if (fact.parkedAt !== undefined && !servedCounts.has(profile.name) && !(isOwn && isLive)) {
      own('gateway_stopped', 1);
      own('gateway_stop_timestamp_seconds', fact.parkedAt);
    } else if (host_profile && (!isLive || hosted.host === host_profile)) {
      own('gateway_profile_unserved', 1, { host_profile });
      own('gateway_agents', agentsOf(host_profile));
    } else if (hosted) {
      emitGateway(own, profile.name, hosted, installed);
      if (isLive) own('gateway_agents', agentsOf(hosted.host));
      if (isOwn) own('gateway_drain_timestamp_seconds', fact.drainingSince);
    }
  }
}

function emitGateway(emit: Emit, name: string, { host, gateway }: Hosted, installed: Code): void {
  const { status, health, lastSeenAt, endedIdle } = gateway;
  if (host !== name) emit('gateway_served_by', 1, { host_profile: host });
  emit('gateway_stopped', status === 'stopped');
  if (status !== 'stopped') emit('gateway_up', health !== undefined);
  if (endedIdle) emit('gateway_idle_exit', 1);
  if (status === 'stopped') emit('gateway_stop_timestamp_seconds', lastSeenAt);
  if (status === 'dead') emit('gateway_last_alive_timestamp_seconds', lastSeenAt);
  if (!health) return;

  emit('gateway_responsive', health.isResponsive);
  if (host === name) {
    emit('gateway_heartbeat_timestamp_seconds', health.heartbeatAt);
    emit('gateway_process_visible', status === 'running');
    emit('gateway_session_store_up', health.storeIsUp);
    emit('gateway_memory_bytes', health.memory.bytes);
    emit('gateway_host_memory_bytes', health.memory.hostBytes);
    emit('gateway_descriptors', health.descriptors?.open);
    emit('gateway_descriptor_limit', health.descriptors?.limit);
    const isSame = isSameCode(health.code, installed);
    if (isSame !== undefined) emit('gateway_restart_pending', !isSame);
  }
  // A stuck gateway goes on saying `connected`.
  if (health.isResponsive === false) return;
  emitPlatforms(emit, platformsOf(health.platforms, name, host === name));
}

function emitPlatforms(emit: Emit, platforms: Platform[]): void {
  for (const [platform, isUp] of connectedByName(platforms)) {
    const own = platforms.find(({ name, state }) => name === platform && state !== 'connected');
    emit('gateway_platform_up', isUp, { platform });
    emit('gateway_platform_down_timestamp_seconds', own?.since, { platform });
  }
  const forChat = platforms.filter(({ isForChat }) => isForChat);
  if (forChat.length === 0) return;
  if (forChat.every(({ state }) => state !== 'connected'))
    emit('gateway_deaf_timestamp_seconds', Math.max(...forChat.map(({ since }) => since ?? Infinity)));
  for (const state of PLATFORM_STATES)
    emit('gateway_chat_platforms', forChat.filter((platform) => platform.state === state).length, { state });
}
