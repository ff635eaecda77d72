import fs from 'node:fs';
import { renderJson } from '../../src/audit/json.js';
import { Auditor } from '../../src/audit/auditor.js';
import { makeReport } from '../../src/audit/report.js';
import { readSaved } from '../../src/audit/saved.js';
import { NO_POLICY } from '../../src/checks/policy/policy.js';
import { COLLECTORS } from '../../src/collectors/index.js';
import { HOME_PARTS } from '../../src/hermes/disk.js';
import { History } from '../../src/history/history.js';
import { renderReport } from '../../src/view/layouts.js';
import { tempFolder } from './fixtures.js';

/** Snapshots written by hand, so that a test can let days pass. */

export const DAY = 86_400;
export const FIRST_DAY = Date.UTC(2026, 8, 14, 7) / 1000;
export const MIB = 2 ** 20;

const ON = ['store', 'files', 'memory', 'config', 'cron', 'gateway', 'usage', 'skills', 'disk'];
const NEED_STORE = ['store', 'usage', 'pages', 'integrity'];

/** `missing` is the hole in the trigram index. `samples` adds [name, value, labels], and `fails` maps collectors to reasons. */
function samplesOf({ messages = 4000, missing = 0, size = 20 * MIB, memory = 40, skills = 30, noStore, samples = [] }) {
  const [expected, trigram] = [messages / 2, { index: 'trigram' }];
  const store = [
    ['store_size_bytes', size],
    ['store_wal_size_bytes', 0],
    ['store_missing', 0],
    ['messages', messages],
    ['content_messages', expected],
    ['fts_documents', expected - missing, trigram],
    ['fts_expected_documents', expected, trigram],
    ['fts_missing_documents', missing, trigram],
    ['fts_completeness_ratio', 1 - missing / expected, trigram],
    ['trigram_coverage_ratio', 1 - missing / expected],
  ];
  return [
    ...(noStore ? [] : store),
    ['memory_used_percent', memory, { file: 'memory' }],
    ['memory_characters', memory * 22, { file: 'memory' }],
    ['memory_limit_characters', 2200, { file: 'memory' }],
    ['skills', skills],
    ...HOME_PARTS.map((part) => ['home_part_bytes', part === 'store' ? size : 4096, { part }]),
    ...samples,
  ].map(([name, value, labels]) => ({ name, value, labels }));
}

/** Profiles are named `ada`, or `work/ada` for another root than `hermes`. */
export function snapshotOf(profiles, { day = 0, off = [], on = [], unlisted = [], hostname = 'box', paths = {} } = {}) {
  const takenAt = FIRST_DAY + day * DAY;
  const collectors = COLLECTORS.filter(({ name }) => [...ON, ...on].includes(name) && !off.includes(name));
  const all = Object.entries(profiles).map(([name, spec]) => {
    const [profile, root = 'hermes'] = name.split('/').reverse();
    return { root, profile, spec };
  });
  const result = (place, samples, reason, notes = {}) =>
    reason
      ? { ...place, samples: [], notes: {}, seconds: 0, fault: { reason, message: `it is ${reason}` } }
      : { ...place, samples, notes, seconds: 0, succeededAt: takenAt };

  const roots = [...new Set([...all.map(({ root }) => root), ...unlisted])].map((name) => {
    const path = paths[name] ?? `/srv/${name}`;
    const own = all.filter(({ root }) => root === name);
    return {
      name,
      path,
      pauseFile: `${path}/.exporter-pause`,
      isListed: !unlisted.includes(name),
      profiles: own.map(({ profile, spec }) => ({
        name: profile,
        home: `${path}/profiles/${profile}`,
        pausedSince: spec.paused && takenAt - 600,
      })),
      ignored: [],
    };
  });
  const results = [
    ...roots.map(({ name: root, isListed }) => result({ collector: 'discovery', root }, [], !isListed && 'missing')),
    ...all.flatMap(({ root, profile, spec }) =>
      collectors.map(({ name: collector, metrics }) => {
        const reason = spec.fails?.[collector] ?? (spec.paused && NEED_STORE.includes(collector) && 'paused');
        const samples = samplesOf(spec).filter(({ name }) => name in metrics);
        return result({ collector, root, profile }, samples, reason, spec.notes);
      }),
    ),
  ];
  const intervals = collectors.map(({ name, intervalSeconds }) => [name, intervalSeconds]);
  return { takenAt, hostname, build: { version: '0', node: '0', sqlite: '0' }, intervals, roots, results, pending: [] };
}

/** The report of a first sample. It is also what `renderReport` takes. */
export function auditOf(profiles, { policy = NO_POLICY, profile, ...options } = {}) {
  return asReport(makeReport(snapshotOf(profiles, options), policy, newAuditor(), { profile }).shown);
}

export const newAuditor = (file) => new Auditor(new History(file));

const asReport = ({ audit, past }) => ({ ...audit, audit, past });

/** Each call is a plain `report`, all on one history. `day` is when. */
export function reports() {
  const auditor = newAuditor();
  return (profiles, { policy = NO_POLICY, ...options } = {}) => {
    const { judgement, ...report } = auditor.assess(snapshotOf(profiles, options), policy);
    const names = (list) => list.map(({ severity, alert }) => `${severity} ${alert}`);
    return { ...asReport(report), raised: names(report.audit.findings), resolved: names(judgement.resolved) };
  };
}

export function accepting(...accept) {
  return { ...NO_POLICY, accept: accept.map((one) => ({ labels: {}, ...one })) };
}

/** Each call is the next day's `report --compare F --save F`, through a real file. */
export function dailyCheck({ everyDays = 1, withHistory = true } = {}) {
  const [file, auditor] = [`${tempFolder()}/audit.json`, newAuditor()];
  let day = -everyDays;
  return (profiles, { policy = NO_POLICY, profile, skip = 0, compare = true, ...options } = {}) => {
    day += skip;
    const saved = readSaved(file);
    const request = compare ? { compared: saved ?? null, profile } : { replaced: saved, profile };
    const snapshot = snapshotOf(profiles, { day: (day += everyDays), ...options });
    const { shown, toSave } = makeReport(snapshot, policy, withHistory ? auditor : newAuditor(), request);
    fs.writeFileSync(file, renderJson(toSave.audit, toSave.past, true));
    return {
      ...asReport(shown),
      told: newsIn(shown.audit),
      quiet: renderReport(shown, { format: 'text', quiet: true }),
    };
  };
}

/** What a comparison has to tell, one line for each item. */
export function newsIn({ findings, resolved = [], profiles_added = [], profiles_removed = [], unseen }) {
  const name = ({ alert, profile }) => `${alert} ${profile ?? 'host'}`;
  return [
    ...findings
      .filter(({ status, explained_by }) => status === 'new' && !explained_by)
      .map((one) => `new ${name(one)}`),
    ...resolved.map((one) => `resolved ${name(one)}`),
    ...profiles_added.map(({ profile }) => `added ${profile}`),
    ...profiles_removed.map(({ profile }) => `removed ${profile}`),
    ...new Set(unseen.map(({ profile, root }) => `unseen ${profile ?? root}`)),
  ];
}
