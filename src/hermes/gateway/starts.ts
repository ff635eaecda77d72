import { cachedReader, MIB, readBytes, statIfPresent } from '../../system/files.js';
import { DAY, HOUR, nowSeconds } from '../../system/time.js';
import { asNumber, asTime } from '../../system/values.js';
import { holdsUntil } from '../../system/watch.js';

/** Hermes keeps the last 40 epochs, one on each line, and skips a line that is no number. */
const readStarts = cachedReader(MIB, (text) => text.split('\n').flatMap((line) => asNumber(line) ?? []));
/** A start in a container may be stamped by a clock that is a little ahead of ours. */
const CLOCK_SLACK_SECONDS = 60;

/** How often a gateway was started from this home in the last hour. Undefined where Hermes keeps no log of it. */
export function countRecentStarts(home: string): number | undefined {
  const now = nowSeconds();
  const starts = readStarts(`${home}/gateway-starts.log`);
  const recent = starts?.filter((start) => start > now - HOUR && start < now + CLOCK_SLACK_SECONDS);
  if (recent?.length) holdsUntil(recent.reduce((a, b) => Math.min(a, b)) + HOUR);
  return recent?.length;
}

/** Hermes never rotates the file, so only its end is read. */
const EXIT_LOG_BYTES = 256 * 1024;

/** How often a gateway found in the last day that the one before it had died without a word. */
export function countHardDeaths(home: string): number | undefined {
  const path = `${home}/logs/gateway-exit-diag.log`;
  const stats = statIfPresent(path);
  if (!stats?.isFile()) return undefined;
  const lines = readBytes(path, EXIT_LOG_BYTES, Math.max(0, stats.size - EXIT_LOG_BYTES))
    .toString('latin1')
    .split('\n');
  const times = lines
    .filter((line) => /"tag": ?"gateway\.previous_unclean_exit"/.test(line))
    .flatMap((line) => asTime(/"ts": ?"([^"]+)"/.exec(line)?.[1]) ?? [])
    .filter((time) => time > nowSeconds() - DAY);
  holdsUntil(Math.min(...times) + DAY);
  return times.length;
}
