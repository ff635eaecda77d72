import { judge } from '../../src/checks/judge/judge.js';
import { metricFacts } from '../../src/checks/catalogue/language/metrics.js';
import { NO_POLICY } from '../../src/checks/policy/policy.js';

/** Snapshots made by hand, for judging without a home on disk. */

export const NOW = 3 * 86_400;

/**
 * `roots` maps each root's name to its profiles, and each profile to its figures as [metric, value, labels].
 * A collector that has a figure has a result. `more` adds results, such as failures.
 */
export function snapshotOf(roots, more = []) {
  const results = new Map();
  const resultAt = (collector, root, profile) => {
    const key = [collector, root, profile].join();
    if (!results.has(key))
      results.set(key, { collector, root, profile, samples: [], notes: {}, seconds: 0, succeededAt: NOW });
    return results.get(key);
  };
  for (const [root, profiles] of Object.entries(roots)) {
    resultAt('discovery', root);
    for (const [profile, figures] of Object.entries(profiles)) {
      for (const [name, value, labels] of figures) {
        const facts = metricFacts(name);
        const scope = [root, profile].map((part, at) =>
          facts.labels.includes(['root', 'profile'][at]) ? part : undefined,
        );
        const { samples } = resultAt(facts.collector, ...scope);
        const isSame = (sample) => sample.name === name && JSON.stringify(sample.labels) === JSON.stringify(labels);
        if (!samples.some(isSame)) samples.push({ name, value, labels });
      }
    }
  }
  for (const { collector, root, profile, ...rest } of more) Object.assign(resultAt(collector, root, profile), rest);

  return {
    takenAt: NOW,
    hostname: 'box',
    build: { version: '1', node: '20', sqlite: '3' },
    intervals: [],
    roots: Object.entries(roots).map(([name, profiles]) => {
      const path = `/srv/it's ${name}`;
      const homeOf = (profile) => (profile === 'default' ? path : `${path}/profiles/${profile}`);
      const listed = Object.keys(profiles).map((profile) => ({ name: profile, home: homeOf(profile) }));
      return { name, path, pauseFile: `${path}/.exporter-pause`, isListed: true, profiles: listed, ignored: [] };
    }),
    results: [...results.values()],
    pending: [],
  };
}

export const failure = (collector, root, profile, reason) => ({
  collector,
  root,
  profile,
  samples: [],
  fault: { reason, message: `it is ${reason}` },
});

/** The judge's memory of one earlier snapshot. */
export function memoryOf(snapshot, takenAt) {
  return { trails: judge({ ...snapshot, takenAt }, NO_POLICY).memory.trails, findings: [] };
}
