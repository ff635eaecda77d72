import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const QUIET_MS = 100;
const FULL_AFTER_BYTES = 2 * 1024 * 1024;

let timer: NodeJS.Timeout | undefined;
let gc: ((options?: { type: 'minor' }) => void) | undefined;
let liveBytes = 0;

/**
 * Collects garbage once work has stopped. Left alone, V8 does it in the middle of the next scrape, and only after the
 * heap has grown by 8 MiB or more, in each of our processes.
 */
export function collectGarbageWhenQuiet(): void {
  timer = timer?.refresh() ?? setTimeout(collect, QUIET_MS).unref();
}

function collect(): void {
  if (!gc) {
    setFlagsFromString('--expose-gc');
    gc = runInNewContext('gc') as NonNullable<typeof gc>;
  }
  gc({ type: 'minor' });
  if (getHeapStatistics().used_heap_size < liveBytes + FULL_AFTER_BYTES) return;
  gc();
  liveBytes = getHeapStatistics().used_heap_size;
}
