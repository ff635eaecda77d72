import { metricFacts, PREFIX } from '../../src/checks/catalogue/language/metrics.js';
import { judge } from '../../src/checks/judge/judge.js';
import { findingSeries } from '../../src/exposition/finding-series.js';
import { groupBy } from '../../src/system/values.js';
import { seriesName } from './promtool.js';

/** Puts the judge between series and the rules, as an exporter would be. */

const OF_A_STORE = ['store_size_bytes', 'messages'];

/** What an exporter that published these series had sampled, and the policy that it had. */
export function unpublish(series, takenAt) {
  const policy = { thresholds: new Map(), profiles: new Map(), accept: [] };
  const snapshot = { takenAt, hostname: 'atlas', build: {}, intervals: [], roots: [], results: [], pending: [] };
  const findOrAdd = (list, fields, rest) =>
    list.find((one) => Object.entries(fields).every(([key, value]) => one[key] === value)) ??
    list[list.push({ ...fields, ...rest() }) - 1];
  const resultOf = (collector, root, profile) =>
    findOrAdd(snapshot.results, { collector, root, profile }, () => ({
      ...{ samples: [], notes: {}, seconds: 0, succeededAt: takenAt },
    }));
  const ownPolicy = (name) =>
    policy.profiles.get(name) ?? policy.profiles.set(name, { thresholds: new Map() }).get(name);
  const hasRoots = series.some(({ labels }) => labels.root);

  for (const { name, value, labels: all } of series) {
    const { root: rootName = hasRoots ? undefined : 'hermes', profile, ...labels } = all;
    const root =
      rootName &&
      findOrAdd(snapshot.roots, { name: rootName }, () => ({
        ...{ path: '/srv/hermes', pauseFile: '/srv/hermes/.exporter-pause', isListed: true, profiles: [], ignored: [] },
      }));
    const place = profile ? findOrAdd(root.profiles, { name: profile }, () => ({})) : root;
    if (root) resultOf('discovery', rootName, undefined);
    if (value === undefined) continue;
    const named = () => resultOf(labels.collector, rootName, profile);
    const { alert, ...narrowing } = labels;
    const ways = {
      threshold: () => (profile ? ownPolicy(`${rootName}/${profile}`) : policy).thresholds.set(labels.threshold, value),
      accepted: () =>
        alert
          ? policy.accept.push({ alert, root: all.root, profile, labels: narrowing })
          : (ownPolicy(`${rootName}/${profile}`).retired = true),
      root_info: () => (root.path = labels.path),
      paused: () => value && (place.pausedSince ??= 0),
      profile_paused: () => value && (place.pausedSince ??= 0),
      pause_timestamp_seconds: () => (place.pausedSince = value),
      collector_interval_seconds: () => snapshot.intervals.push([labels.collector, value]),
      collector_success: named,
      collector_error: () => (named().fault = { reason: labels.reason, message: labels.reason }),
      collector_held: () => (named().heldBecause = { reason: 'busy', message: 'busy' }),
      collector_last_success_timestamp_seconds: () => (named().succeededAt = value),
    };
    if (ways[name]) ways[name]();
    else {
      const { collector, labels: scope } = metricFacts(name);
      if (collector)
        resultOf(collector, scope.includes('root') ? rootName : undefined, profile).samples.push({
          name,
          value,
          labels,
        });
    }
  }
  const gone = series.filter(({ name, value }) => name === 'profile_info' && value === undefined);
  for (const root of snapshot.roots)
    root.profiles = root.profiles
      .filter(({ name }) => !gone.some(({ labels }) => labels.profile === name))
      .map((one) => ({ ...one, home: one.name === 'default' ? root.path : `${root.path}/profiles/${one.name}` }));
  return { snapshot, policy };
}

/** Judges one host's run of `{ snapshot, policy }`, and gives promtool's input. A gap in the run is a failed scrape. */
export function judgedInput(run, target) {
  const series = new Map();
  let memory;
  for (const [step, sample] of run.entries()) {
    const judgement = sample && judge(sample.snapshot, sample.policy, memory);
    memory = judgement?.memory ?? memory;
    const published = judgement ? findingSeries(sample.snapshot, judgement, true) : [];
    for (const { name, labels, value } of [...published, { name: 'up', value: Number(Boolean(sample)) }]) {
      const key = seriesName(name === 'up' ? name : PREFIX + name, { ...labels, ...target });
      series.set(key, Object.assign(series.get(key) ?? [], { [step]: value }));
    }
  }
  const spell = (values) =>
    run.map((_, step) => values[step] ?? (values[step - 1] === undefined ? '_' : 'stale')).join(' ');
  return [...series].map(([key, values]) => ({ series: key, values: spell(values) }));
}

/** promtool's notation, such as `1+2x3 stale _x2`, as a value or undefined for each step. */
function expand(notation) {
  return notation.split(/\s+/).flatMap((term) => {
    if (term === 'stale' || term === '_') return [undefined];
    const [, start, stride = 0, count = 0] = /^(_|-?[\d.]+(?:e\d+)?)([+-][\d.e]+)?(?:x(\d+))?$/.exec(term);
    if (start === '_') return Array(Number(count)).fill(undefined);
    return Array.from({ length: Number(count) + 1 }, (_, step) => Number(start) + step * stride);
  });
}

/**
 * Adds to a case's input what each of its hosts would have published of it. As in Prometheus, a series lasts 5 minutes
 * past its end. A host is down while `up` is 0, and one whose case gives it no figures or its own judgement is left alone.
 */
export function withFindings(input, stepSeconds, seconds) {
  const parsed = input.map(({ series, values }) => {
    const pairs = [...series.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]);
    const { instance, job, ...labels } = Object.fromEntries(pairs);
    const steps = expand(values.trim());
    const lasting = /(stale|_(x\d+)?)$/.test(values) ? [] : Array(Math.floor(300 / stepSeconds)).fill(steps.at(-1));
    return { name: /\w+/.exec(series)[0].replace(PREFIX, ''), instance, job, labels, steps: [...steps, ...lasting] };
  });
  const added = [...groupBy(parsed, ({ instance }) => instance)].flatMap(([instance, all]) => {
    const up = all.find(({ name }) => name === 'up');
    const figures = all.filter((one) => one !== up);
    if (figures.length === 0 || all.some(({ name }) => name === 'judged_timestamp_seconds')) return [];
    // Nothing about a store resolves while there is none, so a case that says nothing of stores has them.
    const hasStores = figures.some(({ name }) => OF_A_STORE.includes(name));
    const places = groupBy(hasStores ? [] : figures, ({ labels }) => `${labels.root}/${labels.profile}`);
    const stores = [...places.values()].flatMap(
      ([
        {
          labels: { root, profile },
        },
      ]) => (profile ? OF_A_STORE.map((name) => ({ name, labels: { root, profile }, value: 100 })) : []),
    );
    const run = Array.from({ length: Math.floor(seconds / stepSeconds) + 1 }, (_, step) => {
      const series = figures.map(({ name, labels, steps }) => ({ name, labels, value: steps[step] }));
      return up?.steps[step] === 0 ? undefined : unpublish([...series, ...stores], step * stepSeconds);
    });
    const judged = judgedInput(run, up?.job ? { instance, job: up.job } : { instance });
    return judged.filter(({ series }) => !(up && series.startsWith('up{')));
  });
  return [...input, ...added];
}
