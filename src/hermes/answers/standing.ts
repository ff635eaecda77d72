import { DAY, MINUTE } from '../../system/time.js';
import { groupBy, sum } from '../../system/values.js';
import type { ModelChoice } from '../config.js';
import type { StoreChats } from './chats.js';
import type { FailureClass } from './failures.js';
import type { LogEvent } from './log.js';

/** Whether an agent is answering, from its chats and its log together. All of it is pure. */

export const TURN_OUTCOMES = ['answered', 'failed', 'unanswered', 'interrupted', 'open'] as const;
type Outcome = (typeof TURN_OUTCOMES)[number];

/** With no lease to go by, a turn that has moved within this time may be under way. */
const UNLEASED_SECONDS = { model: 15 * MINUTE, tool: 65 * MINUTE };
/** A turn, or a use of the fallback, that is older than this says nothing of today. */
const RELEVANT_SECONDS = 7 * DAY;
/** An older Hermes saves a message together with its answer. */
const SHORTEST_ANSWER_SECONDS = 0.05;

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
  /** Of a turn that has no end yet, and what it waits for. */
  waits?: { on: 'model' | 'tool'; since: number }[];
}

export function messagesOf({ chats, events, startedAt = 0, leasedUntil, now }: Evidence): Message[] {
  const bySession = groupBy(events, ({ about }) => String(about));
  const isHeldElsewhere = (leasedUntil ?? 0) > now && !chats.some((chat) => (chat.leasedUntil ?? 0) > now);
  const byChat = chats.map((chat) =>
    chat.turns.map((turn, position): Message => {
      const { at, endAt, end, tool } = turn;
      if (end === 'answered' || end === 'interrupted') return { at, endAt, outcome: end };
      const next = chat.turns[position + 1];
      const own = (bySession.get(String(chat.checksum)) ?? []).filter(
        (event) => event.at >= at - 1 && event.at < (next?.at ?? Infinity),
      );
      const [gaveUp, tried] = ['gaveUp', 'attempt'].map((kind) =>
        own.findLast((event) => event.kind === kind && event.at >= (end === 'open' ? endAt : at) - 1),
      );
      const known = [turn.failure, gaveUp?.failure, tried?.failure].filter((one) => one !== undefined);
      const failure = known.find((one) => one !== 'unknown') ?? known[0];
      const isLast = end === 'open' && !next && !chat.hasEnded && !gaveUp;
      const isLeased = isLast && (chat.leasedUntil ?? 0) > now;
      // After a compression the lease is still under the first session's id.
      const mayRun = isLast && endAt >= startedAt && (leasedUntil === undefined || isHeldElsewhere);
      const movedAt = Math.max(endAt, chat.activeAt ?? 0);
      const isOpen = isLeased || (mayRun && now - movedAt < UNLEASED_SECONDS[tool ? 'tool' : 'model']);
      const isInTool = isLast && tool !== undefined && !tried && endAt >= startedAt && now - movedAt < RELEVANT_SECONDS;
      const waits: Message['waits'] = [];
      if (isLeased && tool !== 'call') waits.push({ on: 'model', since: endAt });
      else if (isLeased || isInTool) waits.push({ on: 'tool', since: movedAt });
      if (isOpen) return { at, endAt, outcome: 'open', waits };
      return {
        at,
        endAt: Math.max(endAt, (gaveUp ?? tried)?.at ?? 0),
        outcome: failure ? 'failed' : 'unanswered',
        failure,
        waits,
      };
    }),
  );
  // A busy fleet has thousands of turns, and flatMap is slow over that many.
  const withRows = ([] as Message[]).concat(...byChat);
  const messages = [...withRows];
  const explained = new Set<Message>();
  for (const { kind, at, failure } of events) {
    if (kind !== 'refused' && kind !== 'threw' && kind !== 'lock') continue;
    // With a fallback the turn begins all the same, and so does one that only had to wait.
    const [before, after] = { refused: [2, 30], threw: [30 * MINUTE, 2], lock: [0, 10 * MINUTE] }[kind] as [
      number,
      number,
    ];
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
  return messages.sort((a, b) => a.at - b.at);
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
  const answers = messages.filter(({ outcome }) => outcome === 'answered').map(({ endAt }) => endAt);
  const lastAnswerAt = answers.length > 0 ? Math.max(...answers) : undefined;
  const since = messages.filter(
    ({ endAt, outcome }) => endAt > (lastAnswerAt ?? 0) && (outcome === 'failed' || outcome === 'unanswered'),
  );
  const last = since.findLast(({ failure }) => failure && failure !== 'unknown');
  // An outage has ended once the same model has replied to anyone, and a lock dies with its gateway.
  const mendedAt =
    last?.failure === 'lock'
      ? startedAt
      : last?.failure === 'context_overflow'
        ? 0
        : (replies[primary.model ?? ''] ?? 0) - MINUTE;
  const unanswered = last && mendedAt > last.endAt ? since.filter(({ at }) => at > mendedAt) : since;
  const givenUp = unanswered.filter(({ failure }) => failure && failure !== 'lock').length;
  return {
    unanswered,
    lastAnswerAt,
    givenUp,
    failure: (last && unanswered.includes(last) && last.failure) || 'unknown',
  };
}

/** The time that each answer of the last day took, shortest first. */
export function answerTimes(messages: Message[], now: number): number[] {
  return messages
    .filter(
      ({ outcome, at, endAt }) => outcome === 'answered' && at > now - DAY && endAt - at >= SHORTEST_ANSWER_SECONDS,
    )
    .map(({ at, endAt }) => endAt - at)
    .sort((a, b) => a - b);
}

/** Of the last day: those of messages, and calls that were given up in any other session, such as a job's. */
export function failuresOf(messages: Message[], { chats, events, now }: Evidence): FailureClass[] {
  const ofChats = new Set(chats.map(({ checksum }) => checksum));
  const others = events.filter(({ kind, about }) => kind === 'gaveUp' && about !== undefined && !ofChats.has(about));
  return [...messages.filter(({ failure }) => failure), ...others].flatMap(({ at, failure }) =>
    failure && at > now - DAY ? failure : [],
  );
}

export interface FallbackUse {
  /** Of the calls of the chats that were active in the last day. */
  share: number;
  /** Since the primary last answered a chat. The cost is at least this. */
  run?: { calls: number; cost: number; since: number; lastAt: number };
}

/** Undefined where the config names no fallback. */
export function fallbackUseOf({ chats, events, primary, fallbacks, now }: Evidence): FallbackUse | undefined {
  if (fallbacks.length === 0) return undefined;
  const switches = events.filter(({ kind }) => kind === 'failover' || kind === 'refused');
  const uses = chats.flatMap((chat) =>
    chat.uses.map((use) => {
      // The two places may spell a provider differently, so it decides only between two uses of one model.
      const isListed = fallbacks.some(
        ({ model, provider }) =>
          model === use.model &&
          (model !== primary.model || (provider === use.provider && provider !== primary.provider)),
      );
      const wasChosen =
        chat.model === use.model &&
        use.model !== primary.model &&
        !(chat.isOnFallback ?? switches.some(({ at }) => at > use.firstAt - MINUTE && at <= use.lastAt));
      return { ...use, chat, isFallback: isListed && !wasChosen, isPrimary: !isListed && use.model === primary.model };
    }),
  );
  const today = uses.filter(({ lastAt }) => lastAt > now - DAY);
  const share =
    sum(today.map(({ isFallback, calls }) => (isFallback ? calls : 0))) / sum(today.map(({ calls }) => calls));
  const primaryAt = Math.max(0, ...uses.map(({ isPrimary, lastAt }) => (isPrimary ? lastAt : 0)));
  const parts = uses
    .filter(({ isFallback, lastAt }) => isFallback && lastAt > primaryAt)
    .map(({ chat, calls, cost, firstAt, lastAt }) => {
      if (firstAt > primaryAt) return { calls, cost, since: firstAt, lastAt };
      // Its row also holds an earlier spell, so only the answers since then are sure.
      const answers = chat.turns.filter(({ end, at }) => end === 'answered' && at > primaryAt);
      return { calls: answers.length, cost: 0, since: answers[0]?.endAt ?? lastAt, lastAt };
    });
  const all = (key: keyof (typeof parts)[number]): number[] => parts.map((part) => part[key]);
  const run = {
    calls: sum(all('calls')),
    cost: sum(all('cost')),
    since: Math.min(...all('since')),
    lastAt: Math.max(...all('lastAt')),
  };
  return { share, run: now - run.lastAt < RELEVANT_SECONDS ? run : undefined };
}
