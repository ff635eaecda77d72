import { findCheck, HISTORY_METRICS } from '../../checks/catalogue/index.js';
import { shapeOf } from '../../checks/check.js';
import { ownerLabels } from '../../sampling/series.js';
import type { Snapshot } from '../../sampling/snapshot.js';
import type { AuditFinding, KeptSeries } from '../../audit/audit.js';
import { FIGURES, keysOf } from '../../audit/figures.js';
import { subjectOf, type Place } from '../../audit/readings.js';
import type { EarlierProfile, EarlierReport } from './earlier.js';
import type { FirstVersion, Saved, SecondVersion } from './saved.js';

interface Root {
  name: string;
  path: string;
}

/** Today's name of each saved root: that of the same folder, or else its own, as when a home was moved. */
function namesToday(saved: SecondVersion, roots: Root[]): Map<string, string | undefined> {
  const unclaimed = roots.filter(({ path }) => !saved.roots.some((root) => root.path === path));
  return new Map(
    saved.roots.map(({ root, path }) => [
      root,
      (roots.find((one) => one.path === path) ?? unclaimed.find(({ name }) => name === root))?.name,
    ]),
  );
}

/** A report of the first release does not say which root it is of. */
export function isOfOtherFleet(saved: Saved, roots: Root[]): saved is SecondVersion {
  return saved.format_version !== undefined && ![...namesToday(saved, roots).values()].some(Boolean);
}

/** Puts a saved report of any version in today's shape, and under today's names of the roots. */
export function align(given: Saved, snapshot: Snapshot): EarlierReport {
  const saved = given.format_version === undefined ? upgrade(given, snapshot) : given;
  const names = namesToday(saved, snapshot.roots);
  const isTaken = (name: string): boolean => names.has(name) && snapshot.roots.some((root) => root.name === name);
  const rename = <T extends Place>(one: T): T =>
    one.root ? { ...one, root: names.get(one.root) ?? (isTaken(one.root) ? `former-${one.root}` : one.root) } : one;
  const relabel = ({ next_step, ...one }: SecondVersion['findings'][number]): AuditFinding => {
    const finding = rename({ ...one, next: [next_step], since: one.as_of ?? saved.generated_at });
    const own = Object.entries(finding.labels).filter(([name]) => name !== 'root');
    const labels = { ...ownerLabels(snapshot, subjectOf(finding)), ...Object.fromEntries(own) };
    return { ...finding, labels, baseline: finding.baseline?.map(rename) };
  };

  const { series, absent } = saved.for_next_report;
  const moved = saved.roots.filter(
    ({ root, path }) => names.get(root) && !snapshot.roots.some((one) => one.path === path),
  );
  return {
    generated_at: saved.generated_at,
    only_profile: saved.only_profile,
    roots: saved.roots.map(rename),
    profiles: saved.profiles.map(rename),
    findings: saved.findings.map(relabel),
    accepted: saved.accepted.map(relabel),
    notices: [
      ...(saved.hostname === snapshot.hostname ? [] : [`The compared report was made on the host ${saved.hostname}.`]),
      ...moved.map(({ root, path }) => `In the compared report, the root ${root} was at ${path}.`),
    ],
    for_next_report: {
      series: series.map(rename),
      absent: absent.map((row) => ({ ...rename(row), findings: row.findings.map(relabel) })),
    },
  };
}

/** The first release watched one root. Of several, it is taken to be the one that has most of its profiles. */
function upgrade(saved: FirstVersion, { roots, hostname }: Snapshot): SecondVersion {
  const { generated_at: at, hermes_version, commits_behind } = saved;
  const names = new Set(saved.profiles.map(({ profile }) => profile));
  const overlaps = roots.map(({ profiles }) => profiles.filter(({ name }) => names.has(name)).length);
  const { name: root = '', path = '' } = roots[overlaps.indexOf(Math.max(...overlaps))] ?? {};

  const rootRow = { root, path, hermes_version, commits_behind, last_known: {} };
  const profiles = saved.profiles.map((row) => ({ ...row, root, last_known: {} }));
  const findings = saved.findings.map((finding) => {
    const check = findCheck(finding.alert);
    return {
      ...finding,
      root: check && shapeOf(check).has('root') ? root : null,
      labels: { severity: finding.severity },
    };
  });
  const series = profiles.flatMap((row) => seriesOf(row, at));
  return {
    format_version: 2,
    generated_at: at,
    hostname,
    roots: [rootRow],
    profiles,
    findings,
    accepted: [],
    for_next_report: { series, absent: [] },
  };
}

function seriesOf(row: EarlierProfile, at: number): KeptSeries[] {
  return keysOf(FIGURES).flatMap((key) => {
    const [{ series }, value] = [FIGURES[key], row[key]];
    const isNeeded = series && HISTORY_METRICS.includes(series.name);
    return isNeeded && typeof value === 'number' ? { root: row.root, profile: row.profile, ...series, value, at } : [];
  });
}
