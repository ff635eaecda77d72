import { ANSWERS_COMPARED, readChats, type Chat, type ChatMemo, type StoreChats } from '../hermes/answers/chats.js';
import { FAILURE_CLASSES } from '../hermes/answers/failures.js';
import { fallbackUseOf } from '../hermes/answers/fallback.js';
import { revivalsByUse } from '../hermes/answers/mcp.js';
import {
  answerTimes,
  failuresOf,
  FEWEST_ANSWERS,
  messagesOf,
  silenceOf,
  slowestAnswer,
  TURN_OUTCOMES,
  type Evidence,
} from '../hermes/answers/standing.js';
import { fallbackModels, mainModel, readConfig, switchesOf } from '../hermes/config.js';
import { readGatewayFiles } from '../hermes/gateway/files.js';
import { platformsOf, type Platform } from '../hermes/gateway/platforms.js';
import { judgeGateway } from '../hermes/gateway/record.js';
import { byTime, parkedServers, type LogEvent } from '../hermes/logs/events.js';
import type { Member } from '../hermes/logs/faults.js';
import { checksumOf } from '../hermes/logs/follow.js';
import { digestOfHome } from '../hermes/logs/loggers.js';
import { keyOfLogs, readLogs, type LogState } from '../hermes/logs/read.js';
import { observe } from '../sqlite/observe.js';
import { ifReadable, toFailureIn } from '../system/failure.js';
import { PAST, RECHECK_SECONDS, type OpenMemo } from '../system/memo.js';
import { DAY, MINUTE } from '../system/time.js';
import { groupBy, percentileOf } from '../system/values.js';
import { defineCollector, type CombineContext, type Context, type Fault, type ProfileContext } from './collector.js';
import { findStore, type Store } from './find-store.js';
import { emitCalls, emitFaults, emitUnsaved, logMetrics, PERCENTILES } from './log-figures.js';

/** A gateway logs what it cannot load just before it notes its start. */
const START_SLACK_SECONDS = MINUTE;
const SETTLING_SECONDS = 5 * MINUTE;

const metrics = {
  last_answer_timestamp_seconds: { help: 'When the agent last answered a chat.' },
  unanswered_messages: {
    help: "People's messages since that answer which got none, leaving out a turn under way and those ended by /stop.",
    labels: { failure: FAILURE_CLASSES },
  },
  given_up_messages: { help: 'Those of them on which Hermes is known to have given up.' },
  first_unanswered_timestamp_seconds: { help: 'When the first of them came. Absent where there are none.' },
  last_unanswered_timestamp_seconds: { help: 'When the last of them came. Absent where there are none.' },
  last_unfinished_timestamp_seconds: {
    help: 'When the last message since that answer came whose turn has ended without one, by /stop too. Absent where none has.',
  },
  turns: {
    help: 'Messages of the last 24 hours by outcome. Absent where there were more than can be read.',
    labels: { outcome: TURN_OUTCOMES },
  },
  open_turns: { help: 'Turns that are under way now.' },
  answer_seconds: {
    help: 'The time from a message to its answer, over the last 24 hours.',
    labels: { percentile: PERCENTILES },
  },
  slowest_answer_seconds: {
    help: `The longest that one of the last ${ANSWERS_COMPARED} answers took. Absent with fewer than ${FEWEST_ANSWERS}.`,
  },
  provider_failures: {
    help: 'Messages and other calls that were given up in the last 24 hours, for each class that occurs.',
    labels: { failure: FAILURE_CLASSES },
  },
  turn_waiting_timestamp_seconds: {
    help: 'When the turn that has waited longest last moved. Absent where none waits.',
    labels: { waits_for: ['model', 'tool'] },
    onlyOnFault: true,
  },
  blocked_messages: { help: 'Messages that are queued behind a turn which a crash left unknown.' },
  fallback_ratio: {
    help: 'Of the calls in chats that were active in the last 24 hours, the share that a fallback took.',
  },
  fallback_calls: { help: 'Calls that a fallback has taken since the primary model last answered a chat.' },
  fallback_cost_usd: { help: 'What those have cost, at least.' },
  fallback_first_timestamp_seconds: { help: 'The first of those calls. Absent where there are none.' },
  fallback_last_timestamp_seconds: { help: 'The last of them.' },
  delegations_pending: { help: 'Delegations that have ended, and whose result has not been delivered yet.' },
  delegation_pending_timestamp_seconds: { help: 'When the first of those ended.', onlyOnFault: true },
  delegation_dropped_timestamp_seconds: { help: "When Hermes last gave up delivering a delegation's result." },
  gateway_is_new: { help: '1 while the gateway may not yet have logged what it lacks.', unpublished: true },
  mcp_parked_servers: {
    help: 'MCP servers that were parked since the gateway started, and not revived. Absent where there are none.',
  },
  mcp_parked_timestamp_seconds: { help: 'When the first of those was parked.', onlyOnFault: true },
  adapter_missing_timestamp_seconds: {
    help: 'When the gateway found no adapter for an enabled platform. Absent where it has all.',
    labels: { platform: "Hermes's name for it, `other`, or `any` where none is named" },
    onlyOnFault: true,
  },
  ...logMetrics,
} as const;

type Metric = keyof typeof metrics;

/** What a profile's own files say, but for its chats and log lines, which are large and seldom change. */
interface Found extends Pick<Evidence, 'startedAt' | 'primary' | 'fallbacks'> {
  hasChats: boolean;
  isLive: boolean;
  /** The profiles that its gateway serves, or last did. */
  serves: string[];
  /** Those of its gateway, while that is live and not stuck. */
  platforms: Map<string, Platform[]> | undefined;
  digest: string | undefined;
  /** The checksums of its MCP servers that are on, where the config lists any. */
  servers: number[] | undefined;
  platformsOff: string[];
  /** Why its log cannot be read. */
  fault: Fault | undefined;
}

type ProfileEvidence = Found & Pick<Evidence, 'events'> & Pick<Member, 'log'> & { store: StoreChats | undefined };

export const answers = defineCollector({
  name: 'answers',
  summary:
    "Whether people's messages get answers, from the latest rows of each chat and the new lines of Hermes's logs.",
  enabledByDefault: true,
  intervalSeconds: 0,
  readsStore: true,
  metrics,
  collect: readEvidence,
  combine: emitAnswers,
});

function readEvidence(context: ProfileContext<Metric>): Found {
  const { profile, target, memo } = context;
  const { home } = profile;
  const store = findStore(context);
  const past = memo<LogState>(PAST);
  let log: LogState | undefined;
  let fault: Fault | undefined;
  try {
    log = past.reuse(keyOfLogs(home), Infinity, () => readLogs(home, past.value, past.isFromHistory ?? !past.value));
  } catch (error) {
    const { reason, message } = toFailureIn(home, error);
    fault = { reason, message };
  }
  const chats = store && readStoreChats(store, memo, parkedServers(log?.events ?? []).size > 0);

  // A broken config is the config collector's to report.
  const config = ifReadable(() => readConfig(home, target.managedConfig)) ?? {};
  const named = (section: string, isOn: boolean): string[] | undefined => {
    const switches = switchesOf(config, section);
    return switches && [...switches].flatMap(([name, own]) => (own === isOn ? name : []));
  };
  const servers = named('mcp_servers', true);
  const revivals = log ? revivalsByUse(chats?.toolsUsedAt ?? {}, servers ?? [], log.events) : [];
  if (log && revivals.length > 0) past.save({ ...log, events: [...log.events, ...revivals] });
  const gateway = judgeGateway(readGatewayFiles(home));
  return {
    hasChats: chats !== undefined,
    startedAt: gateway?.startedAt,
    isLive: gateway?.health !== undefined,
    serves: gateway?.serves ?? [],
    platforms: gateway?.health?.isResponsive === false ? undefined : gateway?.health?.platforms,
    digest: ifReadable(() => digestOfHome(home)),
    primary: mainModel(config),
    fallbacks: fallbackModels(config),
    servers: servers?.map(checksumOf),
    platformsOff: named('platforms', false) ?? [],
    fault,
  };
}

type Chats = Pick<ChatMemo, 'found' | 'toolsUsedAt' | 'isWhole'>;

function readStoreChats(store: Store, memo: OpenMemo, wantsTools: boolean): Chats | undefined {
  const { value: known, reuse } = memo<Chats | undefined>('chats', 'notify');
  // Apart from the chats, since it has the ids of sessions, which must not reach the history.
  const last = memo<ChatMemo | undefined>('last reading');
  return reuse(store.seen.fingerprint, known?.isWhole === false ? RECHECK_SECONDS : Infinity, () => {
    const read = last.save(observe(store, (reader) => readChats(reader, last.value, wantsTools)));
    return read && { found: read.found, toolsUsedAt: read.toolsUsedAt, isWhole: read.isWhole };
  });
}

function emitAnswers({ profiles, now, emit, fail }: CombineContext<Metric, Found>): void {
  const facts = new Map<string, ProfileEvidence>();
  for (const { profile, value, memo } of profiles) {
    const store = value?.hasChats ? memo<Chats>('chats').value?.found : undefined;
    const log = value?.fault ? undefined : memo<LogState>(PAST).value;
    if (value) facts.set(profile.name, { ...value, store, log, events: log?.events ?? [] });
  }
  const hosts = [...facts]
    .filter(([, { serves }]) => serves.length > 0)
    .sort(([, a], [, b]) => Number(b.isLive) - Number(a.isLive));
  const hostOf = (name: string): [string, ProfileEvidence] | undefined =>
    hosts.find(
      ([other, { serves, isLive }]) => serves.includes(name) && (isLive || other === name || !facts.get(name)?.isLive),
    );
  const guestsByHost = new Map(
    hosts.map(([name, { serves }]) => [name, serves.filter((other) => other !== name && hostOf(other)?.[0] === name)]),
  );
  const guestsOf = (name: string): string[] => guestsByHost.get(name) ?? [];

  /** A multiplexer logs a served profile's lines in its own file, and only at times in the profile's too. */
  function linesOf(guest: string, host: ProfileEvidence): LogEvent[] {
    const { store, events = [] } = facts.get(guest) ?? {};
    const chats = [...(store?.chats ?? []), ...(host.store?.chats.filter((chat) => chat.profile === guest) ?? [])];
    const sessions = new Set<number | undefined>(chats.map(({ checksum }) => checksum));
    const copied = new Set(events.map(({ at }) => at));
    const checksum = checksumOf(guest);
    return host.events.filter(
      (line) =>
        line.profile === checksum ||
        sessions.has(line.about) ||
        (copied.has(line.at) && events.some((own) => isSameLine(own, line))),
    );
  }

  const members = new Map(
    [...facts].map(([name, fact]): [string, Member] => {
      const [hostName, host] = hostOf(name) ?? [name, fact];
      const guests = guestsOf(name);
      const chats = [
        ...(fact.store?.chats.filter((chat) => !guests.includes(chat.profile ?? '')) ?? []),
        ...(host === fact ? [] : (host.store?.chats.filter((chat) => chat.profile === name) ?? [])),
      ];
      const platforms = host.platforms ? platformsOf(host.platforms, name, hostName === name) : [];
      return [name, { digest: fact.digest, log: fact.log, chats, platforms }];
    }),
  );

  for (const { profile } of profiles) {
    const member = members.get(profile.name);
    const fact = facts.get(profile.name);
    if (!fact || !member) continue;
    if (fact.fault) fail(profile, fact.fault);
    const { name } = profile;
    const [hostName = name, serving] = hostOf(name) ?? [];
    const host = hostName === name ? undefined : serving;
    const guests = guestsOf(name);
    const fromHost = host ? linesOf(name, host) : [];
    const ofGuests = new Set(guests.flatMap((guest) => linesOf(guest, fact)));
    const startedAt = fact.isLive ? fact.startedAt : (host ?? fact).startedAt;
    const evidence: Evidence = {
      ...fact,
      chats: member.chats,
      leasedUntil: fact.store?.leasedUntil,
      replies: fact.store?.replies ?? {},
      events: [
        ...fact.events.filter((line) => !ofGuests.has(line)),
        ...fromHost.filter((line) => !fact.events.some((own) => isSameLine(own, line))),
      ].sort(byTime),
      startedAt,
      now,
    };
    const own: Emit = (...sample) => emit(profile, ...sample);
    if (fact.store) emitTurns(own, evidence, fact.store);
    emitStates(own, evidence, fact);
    emitUnsaved(own, evidence.events, Math.max(fact.store?.savedAt ?? 0, ...member.chats.map(lastRowAt)));
    const served = guestsOf(hostName).flatMap((guest) => members.get(guest) ?? []);
    emitFaults(own, member, [members.get(hostName) ?? member, ...served], now);
    // A served profile's calls are in its host's log, and only at times in its own.
    if (fact.log && !host?.isLive) emitCalls(own, fact.log, now);
  }
}

const lastRowAt = ({ turns }: Chat): number => turns.at(-1)?.endAt ?? 0;
const isSameLine = (a: LogEvent, b: LogEvent): boolean => a.at === b.at && a.kind === b.kind && a.about === b.about;

type Emit = Context<Metric>['emit'];

function emitTurns(emit: Emit, evidence: Evidence, { isCut, blocked, delegations }: StoreChats): void {
  const { now, chats } = evidence;
  const all = messagesOf(evidence);
  const messages = all.filter(({ isApp }) => !isApp);
  const { unanswered, lastAnswerAt, givenUp, failure } = silenceOf(all, evidence);
  emit('last_answer_timestamp_seconds', lastAnswerAt);
  emit('unanswered_messages', unanswered.length, { failure });
  emit('given_up_messages', givenUp);
  emit('first_unanswered_timestamp_seconds', unanswered[0]?.at);
  emit('last_unanswered_timestamp_seconds', unanswered.at(-1)?.at);
  const unfinished = messages.findLast(
    ({ at, outcome }) => at > (lastAnswerAt ?? 0) && outcome !== 'open' && outcome !== 'answered',
  );
  emit('last_unfinished_timestamp_seconds', unfinished?.at);
  emit('open_turns', messages.filter(({ outcome }) => outcome === 'open').length);
  emit('blocked_messages', blocked);
  emit('slowest_answer_seconds', slowestAnswer(messages));
  const waits = messages.filter((one) => one.waits).flatMap((one) => one.waits ?? []);
  for (const waits_for of ['model', 'tool']) {
    const times = waits.filter(({ on }) => on === waits_for).map(({ since }) => since);
    emit('turn_waiting_timestamp_seconds', Math.min(...times), { waits_for });
  }
  if (!isCut && !chats.some((chat) => chat.isCut)) {
    for (const outcome of TURN_OUTCOMES)
      emit('turns', messages.filter((one) => one.outcome === outcome && one.at > now - DAY).length, { outcome });
    const times = answerTimes(messages, now - DAY).map((time) => [time, 1] as const);
    for (const percentile of PERCENTILES)
      emit('answer_seconds', percentileOf(times, Number(percentile)), { percentile });
    for (const [own, { length }] of groupBy(failuresOf(messages, evidence), String))
      emit('provider_failures', length, { failure: own });
  }
  const fallback = fallbackUseOf(evidence);
  emit('fallback_ratio', fallback?.share);
  emit('fallback_calls', fallback && (fallback.run?.calls ?? 0));
  emit('fallback_cost_usd', fallback?.run?.cost);
  emit('fallback_first_timestamp_seconds', fallback?.run?.since);
  emit('fallback_last_timestamp_seconds', fallback?.run?.lastAt);
  emit('delegations_pending', delegations?.pending);
  emit('delegation_pending_timestamp_seconds', delegations?.pendingSince ?? undefined);
  emit('delegation_dropped_timestamp_seconds', delegations?.droppedAt ?? undefined);
}

/** These lines are about one process, so they count only since the gateway started. */
function emitStates(
  emit: Emit,
  { events, startedAt, now }: Evidence,
  { servers, platformsOff }: ProfileEvidence,
): void {
  if (startedAt === undefined) return;
  emit('gateway_is_new', now - startedAt < SETTLING_SECONDS);
  const own = events.filter(({ at }) => at > startedAt - START_SLACK_SECONDS);
  const parked = [...parkedServers(own)].flatMap(([server, at]) =>
    servers?.includes(server ?? 0) === false ? [] : at,
  );
  emit('mcp_parked_servers', parked.length || undefined);
  emit('mcp_parked_timestamp_seconds', Math.min(...parked));
  const missing = groupBy(
    own.filter(({ kind }) => kind === 'noAdapter'),
    ({ platform = 'any' }) => platform,
  );
  if (missing.size > 1) missing.delete('any');
  for (const [platform, [first]] of missing)
    if (!platformsOff.includes(platform)) emit('adapter_missing_timestamp_seconds', first?.at, { platform });
}
