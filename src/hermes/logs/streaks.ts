import { MINUTE } from '../../system/time.js';
import { checksumOf, decoded, TOOL_LOGGER, type Line } from './follow.js';

/** Warnings and errors that keep coming from one logger, whatever they say. */

/** On 39 days of real logs, every streak of this length and closeness was a fault, once the chatter was left out. */
export const STREAK_SECONDS = 15 * MINUTE;
export const GAP_SECONDS = 3 * MINUTE;
/** One that has lasted ends only after this long with no line. */
export const QUIET_SECONDS = 10 * MINUTE;
/** When all is well, up to 22% of a session's tool calls fail. */
const FAILING_SHARE = 1 / 3;
const MAX_STREAKS = 50;

/** Plain JSON, as the history holds it. */
export interface Streak {
  logger: string;
  /** For tools, whose streaks are each of one session: its checksum, and the calls that worked meanwhile. */
  session?: number;
  worked?: number;
  firstAt: number;
  lastAt: number;
  lines: number;
  /** A line has said that another process uses the token. */
  isConflict?: true;
}

const CHATTY_LOGGERS = ['agent.auxiliary_client', 'tools.registry'];
const CHATTER = /processor not found|unauthori[sz]ed (?:user|sender)|falling back to plain text/i;
const CONFLICT = /\bconflict\b|terminated by other/i;

const spanOf = ({ firstAt, lastAt }: Streak): number => lastAt - firstAt;
/** The clock may have been set back. */
const isGoing = ({ lastAt }: Streak, now: number): boolean => Math.abs(now - lastAt) < QUIET_SECONDS;

export class Streaks {
  /** By session for tools, and else by logger. */
  private readonly byKey: Map<string | number, Streak>;

  constructor(
    known: Streak[],
    private readonly now: number,
  ) {
    this.byKey = new Map(
      known.filter(({ lastAt }) => lastAt < now + MINUTE).map((one) => [one.session ?? one.logger, { ...one }]),
    );
  }

  addWarning({ at, logger, tag = '', message }: Line): void {
    if (at > this.now + MINUTE || CHATTY_LOGGERS.includes(logger) || CHATTER.test(message)) return;
    const session = logger === TOOL_LOGGER ? checksumOf(tag) : undefined;
    let streak = this.byKey.get(session ?? logger);
    if (!streak || at - streak.lastAt > (spanOf(streak) < STREAK_SECONDS ? GAP_SECONDS : QUIET_SECONDS)) {
      streak = { logger, session, firstAt: at, lastAt: at, lines: 0 };
      this.byKey.set(session ?? logger, streak);
    }
    streak.lastAt = Math.max(streak.lastAt, at);
    streak.lines++;
    if (CONFLICT.test(message)) streak.isConflict = true;
  }

  addToolSuccess({ at, tag = '' }: Line): void {
    const streak = this.byKey.get(checksumOf(tag));
    if (streak && at >= streak.firstAt) streak.worked = (streak.worked ?? 0) + 1;
  }

  /** The longest, so that forged names cannot push out a real fault. */
  toKeep(): Streak[] {
    return [...this.byKey.values()]
      .filter((one) => isGoing(one, this.now))
      .sort((a, b) => spanOf(b) - spanOf(a))
      .slice(0, MAX_STREAKS)
      .map((one) => ({ ...one, logger: decoded(one.logger) }));
  }
}

/** Those that have lasted, and still go on. */
export function lastingStreaks(streaks: Streak[], now: number): Streak[] {
  return streaks.filter(
    (one) =>
      isGoing(one, now) &&
      spanOf(one) >= STREAK_SECONDS &&
      one.lines >= FAILING_SHARE * (one.lines + (one.worked ?? 0)),
  );
}
