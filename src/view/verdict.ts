import type { Audit, ProfileRow, RootRow } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import { lastSeen } from '../audit/rows.js';
import type { Unseen } from '../checks/judge/finding.js';
import { SEVERITIES } from '../checks/catalogue/language/check.js';
import { COLLECTORS } from '../collectors/index.js';
import { placeKey } from '../sampling/snapshot.js';
import { REASONS } from '../system/failure.js';
import { counted, formatCount, formatDate, listed } from '../system/format.js';
import { groupBy } from '../system/values.js';
import { foldFindings } from './findings.js';
import { formatMoment } from './values.js';
import { countOf, inCapitals } from './words.js';

/** The verdict, what it is a verdict on, and what it leaves out. */

const NAMES_SHOWN = 8;

/** Such as "URGENT: 1 urgent finding and 2 warnings in 15 profiles (1 paused); 1 new." */
export function verdictLine(audit: Audit): string {
  return `${inCapitals(audit.verdict)}: ${verdictWords(audit)}`;
}

/** Whether a gateway is meant to serve it, or may be for all that could be seen. */
function isAgent({ unseen }: Audit, row: ProfileRow): boolean {
  const gateway = lastSeen(row, 'gateway', 0)?.value;
  if (row.answering !== null || gateway) return row.answering !== null || gateway !== 'stopped';
  return unseen.some(
    ({ root, profile, collector }) =>
      root === row.root && (profile ?? row.profile) === row.profile && ['discovery', 'gateway'].includes(collector),
  );
}

/** Such as "13 of 15 agents answering; not ada; 1 paused." */
export function answeringLine(audit: Audit): string | undefined {
  const agents = audit.profiles.filter((row) => isAgent(audit, row));
  const silent = agents.filter(({ answering }) => answering === false).map((row) => placeName(audit, row));
  const unknown = agents.filter(({ answering }) => answering === null);
  const reasons = groupBy(unknown, ({ paused_since }) => (paused_since === null ? 'not seen' : 'paused'));
  const gaps = [...reasons].map(([reason, { length }]) => `${formatCount(length)} ${reason}`);
  if (agents.length === 0) return undefined;
  if (unknown.length === agents.length) return `Cannot tell who is answering: ${gaps.join(', ')}.`;
  const count = `${formatCount(agents.length - silent.length - unknown.length)} of ${counted(agents.length, 'agent')}`;
  return `${[`${count} answering`, ...(silent.length > 0 ? [`not ${listed(silent, 3)}`] : []), ...gaps].join('; ')}.`;
}

/** Who answers, where and when, and each root's install. */
export function sourceLines(audit: Audit): string[] {
  const roots = audit.roots.map(
    (root) => `${audit.roots.length > 1 ? `${root.root} at ` : ''}${root.path}: ${describeInstall(audit, root)}`,
  );
  return [
    ...[answeringLine(audit) ?? []].flat(),
    `Hermes fleet on ${audit.hostname}, ${formatDate(audit.generated_at)}`,
    ...roots,
  ];
}

/** A collector that is usually on is off. */
export function isPartial({ off }: Audit): boolean {
  return off.some(({ collector }) =>
    COLLECTORS.some((one) => one.name === collector && one.enabledByDefault && !one.heavy),
  );
}

export function verdictWords(audit: Audit): string {
  const entries = foldFindings(audit);
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = entries.filter(({ finding }) => finding.severity === severity);
    return length > 0 ? countOf(length, severity) : [];
  });
  const scope = audit.only_profile ?? counted(audit.profiles.length, 'profile');
  const gaps = summariseUnseen(audit);
  const found = counts.length > 0 ? `${listed(counts)} in ${scope}` : undefined;
  const state = gaps
    ? found
      ? `${found} (${gaps.short})`
      : gaps.long
    : (found ?? `no findings in ${isPartial(audit) ? 'what was looked at' : scope}`);
  const tallies = [
    [entries.filter(({ isNew }) => isNew).length, 'new'],
    [foldFindings(audit, audit.resolved ?? []).length, 'resolved'],
    [foldFindings(audit, audit.accepted).length, 'accepted'],
  ] as const;
  const tally = tallies.flatMap(([count, word]) => (count > 0 ? `${formatCount(count)} ${word}` : [])).join(', ');
  return `${state}${tally && `; ${tally}`}.`;
}

function summariseUnseen({ unseen, profiles }: Audit): { short: string; long: string } | undefined {
  if (unseen.length === 0) return undefined;
  if (unseen.some(({ profile }) => profile === null))
    return { short: 'not all seen', long: 'not everything could be looked at' };
  const count = formatCount(new Set(unseen.map(placeKey)).size);
  const isPaused = unseen.every(({ reason }) => reason === 'paused');
  const [short, long] = isPaused ? ['paused', 'paused and not looked at'] : ['not fully seen', 'not fully looked at'];
  if (profiles.length === 1) return { short, long };
  return { short: `${count} ${short}`, long: `${count} of ${counted(profiles.length, 'profile')} ${long}` };
}

/** Such as "Hermes 0.21.3, 872 commits behind". */
export function describeInstall({ generated_at: now }: Audit, root: RootRow): string {
  const version = lastSeen(root, 'hermes_version', now);
  const behind = lastSeen(root, 'commits_behind', now);
  const was = root.was?.hermes_version;
  const change = root.change?.commits_behind;
  const lag = behind
    ? `${behind.value === 0 ? 'up to date' : `${counted(Number(behind.value), 'commit')} behind`}${change ? ` (${change > 0 ? '+' : ''}${formatCount(change)})` : ''}`
    : root.update_available
      ? 'an update is available'
      : root.update_available === null && 'not checked for updates';
  const oldest = Math.min(version?.at ?? now, behind?.at ?? now);
  return [
    version && version.value !== 'unknown'
      ? `Hermes ${version.value}${was ? ` (was ${was.value})` : ''}`
      : 'Hermes version unknown',
    lag,
    oldest < now && `as of ${formatMoment(oldest, now)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** One sentence for each set of places that went unseen for the same reason. */
export function describeUnseen(audit: Audit, limit = NAMES_SHOWN): string[] {
  const byPlace = [...groupBy(audit.unseen, (one) => `${placeKey(one)} ${one.reason}`).values()];
  const collectorsOf = (own: Unseen[]): string[] => own.map(({ collector }) => collector);
  return [...groupBy(byPlace, (own) => `${own[0]?.reason ?? ''} ${collectorsOf(own).join()}`).values()].flatMap(
    (places) => {
      const [own = []] = places;
      const [first] = own;
      if (!first) return [];
      const names = places.map(([one = first]) => placeName(audit, one));
      const isAll = names.length > 2 && names.length === audit.profiles.length;
      const what = collectorsOf(own).includes('discovery') ? 'everything' : listed(collectorsOf(own));
      const isAlike = places.every(([one]) => one?.message === first.message);
      const why = isAlike || first.reason === 'pending' ? `${first.message}.` : REASONS[first.reason];
      return `${isAll ? `all ${counted(names.length, 'profile')}` : listed(names, limit)}: ${what} (${first.reason}): ${why}`;
    },
  );
}

const WHAT_IS_OFF: Record<string, string | undefined> = {
  pages: "the index's share of each store",
  integrity: "the stores' integrity",
  upstream: 'new releases on GitHub',
};

/** What the audit would show with each of these flags. */
export function switchedOff({ off, profiles }: Audit): { what: string; flag: string }[] {
  const jobs = profiles.flatMap((row) => row.jobs);
  return [
    ...off
      .filter(({ flag }, position) => off.findIndex((one) => one.flag === flag) === position)
      .map(({ collector, flag }) => ({
        what: WHAT_IS_OFF[collector] ?? `what the ${collector} collector reads`,
        flag,
      })),
    ...(jobs.length > 0 && jobs.every(({ name }) => name === null)
      ? [{ what: "jobs' names", flag: '--cron.job-names' }]
      : []),
  ];
}
