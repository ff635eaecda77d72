import { monotonicMs, nowSeconds } from '../system/time.js';

/** All that the scheduler knows of time, so that a test can stand in for it. */
export interface Clock {
  nowSeconds: () => number;
  monotonicMs: () => number;
  /** Returns a function that cancels. */
  after: (milliseconds: number, act: () => void) => () => void;
}

export const systemClock: Clock = {
  nowSeconds,
  monotonicMs,
  after(milliseconds, act) {
    let immediate: NodeJS.Immediate | undefined;
    // After a hold-up, timers fire before waiting answers are read. This lets the answers go first.
    const timer = setTimeout(() => (immediate = setImmediate(act)), milliseconds);
    return () => {
      clearTimeout(timer);
      clearImmediate(immediate);
    };
  },
};

/** Gives the work's result, or undefined once the time is up. The work goes on either way. */
export function waitAtMost<T>(clock: Clock, milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  if (milliseconds === Infinity) return work;
  return new Promise((resolve, reject) => {
    const cancel = clock.after(milliseconds, () => resolve(undefined));
    work.then(resolve, reject).finally(cancel);
  });
}
