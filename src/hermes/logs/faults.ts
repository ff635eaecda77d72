import { groupBy } from '../../system/values.js';
import type { Chat } from '../answers/chats.js';
import type { Platform } from '../gateway/platforms.js';
import { checksumOf } from './follow.js';
import { digestIn, isOfPlugin, platformOf, topicOf, withoutDigest } from './loggers.js';
import type { LogState } from './read.js';
import { lastingStreaks, STREAK_SECONDS, type Streak } from './streaks.js';

/** Whose fault each streak is, and what it means. All of it is pure. */

export const MAX_LOGGERS = 10;

/** One profile of a gateway. */
export interface Member {
  digest: string | undefined;
  /** Those that the live gateway's state file lists for it. */
  platforms: Platform[];
  chats: Chat[];
  log: LogState | undefined;
}

export interface LogFaults {
  /** The chat platforms that keep failing and receive nothing, whatever the state file says. */
  failing: { platform: string; since: number; isConflict: boolean }[];
  /** Any other logger that keeps warning. */
  repeating: { logger: string; topic: string; since: number }[];
}

const namesOf = ({ platforms }: Member): string[] => platforms.map(({ name }) => name);

/** `members` are all the profiles of its gateway, the host first. */
export function faultsOf(own: Member, members: [Member, ...Member[]], now: number): LogFaults {
  const [host] = members;
  const ofHost = lastingStreaks(host.log?.streaks ?? [], now);
  // A served profile's own log may have a copy of the host's.
  const isCopy = ({ logger }: Streak): boolean => host.log?.streaks?.some((one) => one.logger === logger) ?? false;
  const streaks = [
    ...ofHost.filter((streak) => (ownerOf(streak, members) ?? host) === own),
    ...(own === host ? [] : lastingStreaks(own.log?.streaks ?? [], now).filter((streak) => !isCopy(streak))),
  ];

  const failing: LogFaults['failing'] = [];
  const repeating: LogFaults['repeating'] = [];
  for (const streak of streaks) {
    const { logger, firstAt, lastAt, isConflict = false } = streak;
    const name = ownerOf(streak, members) === own ? platformOf(logger, namesOf(own)) : undefined;
    const platform = own.platforms.find((one) => one.name === name && one.isForChat);
    // The line of an arrival names no profile.
    const receivedAt = platform ? lastReceived(platform.name, own, members.length === 1) : 0;
    const since = Math.max(firstAt, receivedAt);
    if (platform && lastAt - since >= STREAK_SECONDS) failing.push({ platform: platform.name, since, isConflict });
    // A platform that has received a message since its last warning is back.
    else if (lastAt > receivedAt)
      repeating.push({ logger: withoutDigest(logger), topic: topicOf(logger, namesOf(own)), since: firstAt });
  }
  const capped = earliestOfEach(repeating, ({ logger }) => logger).map((one, position) =>
    position < MAX_LOGGERS ? one : { ...one, logger: 'other', topic: 'other' },
  );
  return {
    failing: earliestOfEach(failing, ({ platform }) => platform).map((one) => ({
      ...one,
      isConflict: failing.some(({ platform, isConflict }) => platform === one.platform && isConflict),
    })),
    repeating: earliestOfEach(capped, ({ logger }) => logger),
  };
}

function earliestOfEach<T extends { since: number }>(all: T[], key: (one: T) => string): T[] {
  const sorted = all.toSorted((a, b) => a.since - b.since);
  return [...groupBy(sorted, key).values()].flatMap((own) => own.slice(0, 1));
}

/** Undefined where the line could be of several profiles, or of none. */
function ownerOf({ logger, session }: Streak, members: Member[]): Member | undefined {
  const digest = digestIn(logger);
  if (digest) return members.find((one) => one.digest === digest);
  if (session !== undefined) return members.find(({ chats }) => chats.some(({ checksum }) => checksum === session));
  const users = members.filter((one) => platformOf(logger, namesOf(one)));
  // A plugin has its bare name for the first profile that loads it.
  return users.length === 1 || (isOfPlugin(logger) && users[0] === members[0]) ? users[0] : undefined;
}

function lastReceived(platform: string, { chats, log }: Member, trustsLog: boolean): number {
  const source = checksumOf(platform);
  const inChats = chats.flatMap((chat) => (chat.source === source ? (chat.turns.at(-1)?.at ?? []) : []));
  return Math.max((trustsLog ? log?.receivedAt?.[source] : 0) ?? 0, ...inChats);
}
