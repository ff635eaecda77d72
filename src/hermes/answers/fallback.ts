import { DAY, MINUTE } from '../../system/time.js';
import { sum } from '../../system/values.js';
import { RELEVANT_SECONDS, type Evidence } from './standing.js';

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
  const hasSwitched = (from: number, to: number): boolean => switches.some(({ at }) => at > from - MINUTE && at <= to);
  const uses = chats.flatMap((chat) =>
    chat.uses.map((use) => {
      // The two places may spell a provider differently, so it decides only between two uses of one model.
      const isListed = fallbacks.some(
        ({ model, provider }) =>
          model === use.model &&
          (model !== primary.model || (provider === use.provider && provider !== primary.provider)),
      );
      // After a dead login the chat begins on the fallback, and Hermes says that it is not on one.
      const lastAskedAt = chat.turns.findLast(({ at }) => at <= use.lastAt)?.at ?? use.lastAt;
      const hasFallenBack =
        chat.isOnFallback === true || hasSwitched(chat.isOnFallback === null ? use.firstAt : lastAskedAt, use.lastAt);
      const wasChosen = chat.model === use.model && use.model !== primary.model && !hasFallenBack;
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
