import type { Audit, RootRow } from '../audit/audit.js';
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

/** The verdict, what it is a verdict on, and what it leaves out. */

const NOUNS = { page: 'page', warning: 'warning', info: 'note' };
const NAMES_SHOWN = 8;

/** Such as "PAGE: 1 page and 2 warnings in 15 profiles (1 paused); 1 new." */
export function verdictLine(audit: Audit): string {
  return `${audit.verdict.toUpperCase()}: ${verdictWords(audit)}`;
}

/** Such as "14 of 15 agents answering; not ada." A profile that no gateway is meant to serve is no such agent. */
export function answeringLine(audit: Audit): string | undefined {
  const agents = audit.profiles.filter(
    ({ answering, gateway }) => answering !== null || (gateway && gateway !== 'stopped'),
  );
  const those = (state: boolean | null): string[] =>
    agents.filter(({ answering }) => answering === state).map((row) => placeName(audit, row));
  const silent = those(false);
  const unknown = those(null);
  const rest = `${silent.length > 0 ? `; not ${listed(silent, 3)}` : ''}${unknown.length > 0 ? `; ${formatCount(unknown.length)} unknown` : ''}`;
  return agents.length > 0
    ? `${formatCount(those(true).length)} of ${counted(agents.length, 'agent')} answering${rest}.`
    : undefined;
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

export function verdictWords(audit: Audit): string {
  const entries = foldFindings(audit);
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = entries.filter(({ finding }) => finding.severity === severity);
    return length > 0 ? counted(length, NOUNS[severity]) : [];
  });
  const isPartial = audit.off.some(({ collector }) =>
    COLLECTORS.some((one) => one.name === collector && one.enabledByDefault && !one.heavy),
  );
  const scope = audit.only_profile ?? counted(audit.profiles.length, 'profile');
  const gaps = summariseUnseen(audit);
  const found = counts.length > 0 ? `${listed(counts)} in ${scope}` : undefined;
  const state = gaps
    ? found
      ? `${found} (${gaps.short})`
      : gaps.long
    : (found ?? `no findings in ${isPartial ? 'what was looked at' : scope}`);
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
    : root.update_available && 'an update is available';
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
