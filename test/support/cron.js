import { onTestFinished, vi } from 'vitest';
import { cron } from '../../src/collectors/cron.js';
import { toFailure } from '../../src/system/failure.js';
import { memoIn } from '../../src/system/memo.js';

export const at = (time) => Date.parse(time) / 1000;

/** Sets the clock for the rest of the test. */
export function setClock(time) {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(new Date(time));
}

/** Runs the cron collector on a root's own profile in this process. Each call is one more look, with the memos kept. */
export function cronSampler(root, target = {}) {
  let memos = {};
  return (lastLookAt) => {
    const look = { samples: [], notes: {}, failures: {} };
    memos = structuredClone(memos);
    if (lastLookAt) memos.sightings.at = lastLookAt;
    for (const [part, collect] of Object.entries(cron.collect)) {
      const samples = [];
      const context = {
        profile: { name: 'default', home: root },
        target: { root, pauseFile: `${root}/.pause`, ...target },
        emit: (name, value, labels) =>
          value === undefined || samples.push({ metric: name, value: Number(value), ...labels }),
        note: (notes) => Object.assign(look.notes, notes),
        memo: memoIn(memos),
      };
      try {
        collect(context);
        look.samples.push(...samples);
      } catch (error) {
        look.failures[part] = toFailure(error).reason;
      }
    }
    const named = (name) => look.samples.filter((sample) => sample.metric === name);
    return {
      ...look,
      get: (name) => named(name)[0]?.value,
      by: (label, name) => Object.fromEntries(named(name).map((sample) => [sample[label], sample.value])),
    };
  };
}
