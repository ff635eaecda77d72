import { DAY, MINUTE } from '../../system/time.js';
import { groupBy } from '../../system/values.js';
import type { ModelChoice } from '../config.js';
import { byTime, HANDLING_SECONDS, isOfMessage, type LogEvent } from '../logs/events.js';
import { ANSWERS_COMPARED, type Chat, type StoreChats } from './chats.js';
import type { FailureClass } from './failures.js';

/** Whether an agent is answering, from its chats and its log together. All of it is pure. */

export const TURN_OUTCOMES = ['answered', 'failed', 'unanswered', 'interrupted', 'open'] as const;
type Outcome = (typeof TURN_OUTCOMES)[number];

/** With no lease to go by, a turn that has moved within this time may be under way. */
const UNLEASED_SECONDS = { model: 15 * MINUTE, tool: 65 * MINUTE };
/** A turn, or a use of the fallback, that is older than this says nothing of today. */
export const RELEVANT_SECONDS = 7 * DAY;
/** An older Hermes saves a message together with its answer. */
const SHORTEST_ANSWER_SECONDS = 0.05;
/** Fewer answers than this say nothing of how long one may take. */
export const FEWEST_ANSWERS = 5;
/** Where no arrival was logged, lines that are closer than this are about one message. */
const SAME_MESSAGE_SECONDS = 3;
/** Messages that are closer than this may be lines of one request. */
const TYPING_SECONDS = 5 * MINUTE;

export interface Evidence extends Pick<StoreChats, 'chats' | 'leasedUntil' | 'replies'> {
  events: LogEvent[];
  /** When the gateway that serves the profile started. */
  startedAt: number | undefined;
  primary: ModelChoice;
  fallbacks: ModelChoice[];
  now: number;
}

/** A message from a person, with or without a row. */
export interface Message {
  at: number;
  endAt: number;
  outcome: Outcome;
  failure?: FailureClass;
  /** It came through the API or the desktop app. */
  isApp?: boolean;
  /** Of a turn that has no end yet, and what it waits for. */
  waits?: { on: 'model' | 'tool'; since: number }[];
}

export function messagesOf(evidence: Evidence): Message[] {
  const { chats, events, leasedUntil = 0, now } = evidence;
  const bySession = groupBy(events, ({ about }) => String(about));
  const allStops = events.filter(({ kind }) => kind === 'stop');
  // After a compression the lease is still under the first session's id.
  const isHeldElsewhere = leasedUntil > now && !chats.some((chat) => !chat.isApp && (chat.leasedUntil ?? 0) > now);
  // A busy fleet has thousands of turns, and flatMap is slow over that many.
  const withRows = ([] as Message[]).concat(
    ...chats.map((chat) => {
      const own = bySession.get(String(chat.checksum)) ?? [];
      const stops = allStops.filter(({ key }) => key === (chat.key ?? key));
      const messages = messagesOfChat(chat, { ...evidence, events: [...own, ...stops] }, isHeldElsewhere);
      return chat.isApp ? messages.filter(countsInApp).map((one) => ({ ...one, isApp: true })) : messages;
    }),
  );

  const messages = [...withRows];
  const explained = new Set<Message>();
  for (const { kind, at, failure } of oneForEachMessage(events)) {
    // With a fallback the turn begins all the same, and so does one that only had to wait.
    const before = kind === 'threw' ? 30 * MINUTE : kind === 'refused' ? 2 : 0;
    const after = kind === 'lock' ? 10 * MINUTE : kind === 'refused' ? HANDLING_SECONDS : 2;
    const own = withRows.findLast(
      (one) =>
        one.at > at - before &&
        one.at < at + after &&
        !explained.has(one) &&
        (kind !== 'threw' || one.outcome !== 'answered'),
    );
    if (own) explained.add(own);
    if (!own) messages.push({ at, endAt: at, outcome: 'failed', failure });
    else if (own.outcome === 'unanswered' && kind !== 'lock') Object.assign(own, { outcome: 'failed', failure });
  }
  return messages.sort(byTime);
}

/** A request that is malformed or too long is its program's fault. */
function countsInApp({ outcome, failure = 'unknown' }: Message): boolean {
  return outcome === 'answered' || (failure !== 'unknown' && failure !== 'context_overflow');
}

/** `events` are the chat's own. */
function messagesOfChat(chat: Chat, evidence: Evidence, isHeldElsewhere: boolean): Message[] {
  const { events, startedAt = 0, leasedUntil, now } = evidence;
  const messages = chat.turns.map((turn, position): Message => {
    const { at, endAt, end, tool, isUnproven } = turn;
    if (end === 'answered' && !isUnproven) return { at, endAt, outcome: end };
    const next = chat.turns[position + 1];
    const latest = (kind: LogEvent['kind'], from: number, to = next?.at ?? Infinity): LogEvent | undefined =>
      events.findLast((event) => event.kind === kind && event.at >= from - 1 && event.at < to);
    const gaveUp = latest('gaveUp', end === 'open' ? endAt : at);
    if ((end === 'answered' || end === 'interrupted') && !gaveUp) return { at, endAt, outcome: end };

    // A stop breaks the call off, which Hermes may log as a failed attempt.
    const stop = latest('stop', at + 1);
    const tried = latest('attempt', end === 'open' ? endAt : at, stop && stop.at - 1);
    const known = [turn.failure, gaveUp?.failure, tried?.failure].filter((one) => one !== undefined);
    const failure = known.find((one) => one !== 'unknown') ?? known[0];
    if (stop && !failure) return { at, endAt, outcome: 'interrupted' };

    const isLast = end === 'open' && !next && !chat.hasEnded && !gaveUp && !stop;
    const isLeased = isLast && (chat.leasedUntil ?? 0) > now;
    const mayRun = isLast && endAt >= startedAt && (leasedUntil === undefined || isHeldElsewhere);
    const movedAt = Math.max(endAt, chat.activeAt ?? 0);
    const isOpen = isLeased || (mayRun && now - movedAt < UNLEASED_SECONDS[tool ? 'tool' : 'model']);
    const isInTool = isLast && tool !== undefined && !tried && endAt >= startedAt && now - movedAt < RELEVANT_SECONDS;
    const waits: Message['waits'] = [];
    // A new turn has its lease a moment before its row.
    if (isLeased && tool !== 'call') waits.push({ on: 'model', since: Math.max(endAt, chat.leasedAt ?? 0) });
    else if (isLeased || isInTool) waits.push({ on: 'tool', since: movedAt });
    if (isOpen) return { at, endAt, outcome: 'open', waits };
    const failedAt = (gaveUp ?? tried)?.at ?? 0;
    return { at, endAt: Math.max(endAt, failedAt), outcome: failure ? 'failed' : 'unanswered', failure, waits };
  });
  // In an older Hermes each line that is typed meanwhile begins the turn anew, and one /stop takes them all back.
  let later: Message | undefined;
  for (const one of messages.toReversed()) {
    if (later?.outcome === 'interrupted' && one.outcome === 'unanswered' && later.at - one.endAt < TYPING_SECONDS)
      one.outcome = 'interrupted';
    later = one;
  }
  return messages;
}

/** Hermes may log several lines for one message, and logs one for a /new too. */
function oneForEachMessage(events: LogEvent[]): LogEvent[] {
  const firsts: LogEvent[] = [];
  let cause: LogEvent | undefined;
  for (const event of events) {
    if (event.kind === 'inbound' || event.kind === 'reset') cause = event;
    if (!isOfMessage(event)) continue;
    const isNear = cause && event.at - cause.at < (cause.kind === 'reset' ? SAME_MESSAGE_SECONDS : HANDLING_SECONDS);
    if (isNear && cause?.kind === 'reset') continue;
    const messageAt = cause && isNear ? cause.at : event.at - SAME_MESSAGE_SECONDS;
    if ((firsts.at(-1)?.at ?? -Infinity) < messageAt) firsts.push(event);
  }
  return firsts;
}

export interface Silence {
  /** Messages since the last answer that got none, oldest first. */
  unanswered: Message[];
  lastAnswerAt: number | undefined;
  /** Those among them on which Hermes gave up. */
  givenUp: number;
  failure: FailureClass;
}

export function silenceOf(messages: Message[], { replies, primary, startedAt = 0 }: Evidence): Silence {
  const lastAnswer = (among: Message[]): number =>
    among.reduce((latest, { outcome, endAt }) => (outcome === 'answered' ? Math.max(latest, endAt) : latest), 0);
  // That a program is answered says nothing of the chats.
  const inChats = lastAnswer(messages.filter(({ isApp }) => !isApp));
  const anywhere = lastAnswer(messages);
  const since = messages.filter(
    ({ endAt, outcome, isApp }) =>
      endAt > (isApp ? anywhere : inChats) && (outcome === 'failed' || outcome === 'unanswered'),
  );
  const last = since.findLast(({ failure }) => failure && failure !== 'unknown');
  // An outage has ended once the same model has replied to anyone, and a lock dies with its gateway.
  const mendedAt =
    last?.failure === 'lock'
      ? startedAt
      : last?.failure === 'context_overflow' || last?.failure === 'stalled'
        ? 0
        : (replies[primary.model ?? ''] ?? 0) - MINUTE;
  const unanswered = last && mendedAt > last.endAt ? since.filter(({ at }) => at > mendedAt) : since;
  const givenUp = unanswered.filter(({ failure }) => failure && failure !== 'lock').length;
  return {
    unanswered,
    lastAnswerAt: inChats || undefined,
    givenUp,
    failure: unanswered.findLast(({ failure }) => failure)?.failure ?? 'unknown',
  };
}

/** The time that each answer since then took, in order. */
export function answerTimes(messages: Message[], since = 0): number[] {
  return messages
    .filter(({ outcome, at, endAt }) => outcome === 'answered' && at > since && endAt - at >= SHORTEST_ANSWER_SECONDS)
    .map(({ at, endAt }) => endAt - at);
}

export function slowestAnswer(messages: Message[]): number | undefined {
  const times = answerTimes(messages).slice(-ANSWERS_COMPARED);
  return times.length >= FEWEST_ANSWERS ? Math.max(...times) : undefined;
}

/** Of the last day: those of messages, and calls that were given up in any other session, such as a job's. */
export function failuresOf(messages: Message[], { chats, events, now }: Evidence): FailureClass[] {
  const ofChats = new Set(chats.flatMap(({ checksum, isApp }) => (isApp ? [] : checksum)));
  const others = events.filter(({ kind, about }) => kind === 'gaveUp' && about !== undefined && !ofChats.has(about));
  return [...messages.filter(({ failure }) => failure), ...others].flatMap(({ at, failure }) =>
    failure && at > now - DAY ? failure : [],
  );
}
