import { cachedReader, MIB } from '../../system/files.js';
import { HOUR, nowSeconds } from '../../system/time.js';
import { asNumber } from '../../system/values.js';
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
