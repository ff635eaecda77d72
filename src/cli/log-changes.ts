import type { Logger } from './log.js';
import { discovery } from '../collectors/discovery.js';
import { pauseFileOf } from '../collectors/pause.js';
import type { Reason } from '../system/failure.js';
import type { Origin, Result, Snapshot } from '../sampling/snapshot.js';

/** Given each snapshot in turn, it logs a fault or a pause when it starts and when it ends. */
export function logChanges(log: Logger): (snapshot: Snapshot) => void {
  const logged = new Map<string, Origin & { reason: Reason }>();
  let pauses = new Set<string>();

  /** A profile has a result of discovery only while that fails. */
  const reachedAgain = (results: Result[]): (Origin & Pick<Result, 'fault'>)[] =>
    [...logged.values()].filter(
      ({ collector, root, profile }) =>
        collector === discovery.name &&
        !results.some((one) => one.collector === collector && one.root === root && one.profile === profile),
    );

  return ({ results, roots }) => {
    const unreachable = new Set(results.map((one) => one.collector === discovery.name && one.fault));
    for (const { collector, root, profile, fault } of [...results, ...reachedAgain(results)]) {
      if (!fault && logged.size === 0) continue;
      const isToldElsewhere = fault?.reason === 'paused' || (collector !== discovery.name && unreachable.has(fault));
      const key = [collector, root, profile].join('/');
      if (fault?.reason === logged.get(key)?.reason || (fault && isToldElsewhere)) continue;
      const where = { collector, root: roots.length > 1 ? root : undefined, profile };
      if (fault) log.warn('Collector is failing', { ...where, reason: fault.reason, detail: fault.message });
      else log.info('Collector has recovered', where);
      if (fault) logged.set(key, { collector, root, profile, reason: fault.reason });
      else logged.delete(key);
    }

    const files = roots.flatMap((root) => [
      ...(root.pausedSince === undefined ? [] : [root.pauseFile]),
      ...root.profiles.filter((one) => one.pausedSince !== undefined).map((one) => pauseFileOf(root, one)),
    ]);
    for (const file of files) if (!pauses.has(file)) log.info('Paused: no store is opened', { file });
    for (const file of pauses) if (!files.includes(file)) log.info('No longer paused', { file });
    pauses = new Set(files);
  };
}
