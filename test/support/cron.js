import { onTestFinished, vi } from 'vitest';
import { cron } from '../../src/collectors/cron.js';
import { toFailure } from '../../src/system/failure.js';
import { recording } from '../../src/system/watch.js';

export const at = (time) => Date.parse(time) / 1000;

/** Sets the clock for the rest of the test. */
export function setClock(time) {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(new Date(time));
}

/** Runs the cron collector on a root's own profile in this process. Each call is one more look, with the memos kept. */
export function cronSampler(root, target = {}) {
  const memos = {};
  return (confirmedAt) => {
    const look = { samples: [], notes: {}, failures: {}, bases: {} };
    for (const [part, collect] of Object.entries(cron.collect)) {
      const samples = [];
      const context = {
        profile: { name: 'default', home: root },
        target: { root, pauseFile: `${root}/.pause`, ...target },
        emit: (name, value, labels) =>
          value === undefined || samples.push({ metric: name, value: Number(value), ...labels }),
        notes: look.notes,
        memo: structuredClone(memos[part]),
        saveMemo: (memo) => (memos[part] = memo),
        confirmedAt,
      };
      try {
        recording((look.bases[part] = { watches: [], until: Infinity }), () => collect(context));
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
