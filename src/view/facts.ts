import type { Audit, ProfileRow } from '../audit/audit.js';
import { ESTIMATE, WEEK, type FigureKey } from '../audit/figures.js';
import { placeName } from '../audit/narrow.js';
import { code } from '../system/phrase.js';
import { HOME_PARTS } from '../hermes/disk.js';
import type { IgnoredReason } from '../hermes/profiles.js';
import { counted, formatBytes, formatCount, formatRatio, listed } from '../system/format.js';
import { capitalise } from '../system/text.js';
import { dayOf, MINUTE } from '../system/time.js';
import { groupBy, sum } from '../system/values.js';
import type { Fact, Sentence } from './blocks.js';
import { figureCell, totalCell } from './cells.js';
import { largestSpenders, ownerOf } from './tables.js';
import { formatBounds, formatCost, formatMoment, formatValue } from './values.js';

/** What the sentences about the fleet share. */

export const NAMES_SHOWN = 3;

type Describe = (audit: Audit, limit: number) => Sentence | undefined;

export const sentences = (...parts: (string | false | undefined)[]): string | undefined =>
  parts
    .filter(Boolean)
    .map((part) => `${String(part)}.`)
    .join(' ') || undefined;
export const names = (audit: Audit, rows: ProfileRow[], limit: number): string =>
  listed(
    rows.map((row) => placeName(audit, row)),
    limit,
  );

export function largest({ profiles }: Audit, ...keys: FigureKey[]): ProfileRow[] {
  const lead = (a: ProfileRow, b: ProfileRow): number =>
    keys.map((key) => Number(b[key]) - Number(a[key])).find(Boolean) ?? 0;
  return profiles.filter((row) => keys.some((key) => row[key])).sort(lead);
}

/** Where some profiles are unknown, the others still give a lower bound. */
export function atLeast(audit: Audit, key: FigureKey): { value: number; prefix: string } {
  const total = audit.totals[key] ?? null;
  return {
    value: total ?? sum(audit.profiles.map((row) => Number(row[key]))),
    prefix: total === null ? 'At least ' : '',
  };
}

/** What the fleet spends, and what fills its disk. */

const SPENDERS_SHOWN = 14;

/** With `isShort`, only the amounts. */
export function describeSpend(audit: Audit, isShort = false): string | undefined {
  const total = (key: FigureKey): number => atLeast(audit, key).value;
  const unpriced = total('week_unpriced_tokens');
  const count = (value: number): string => formatValue(value, 'tokens', 0);
  if (audit.profiles.every((row) => row.spent_week_least_usd === null))
    return total('week_tokens') > 0 ? `${count(total('week_tokens'))} tokens by ${WEEK}.` : undefined;
  if (unpriced > 0 && unpriced === total('week_tokens') && total('spent_month_least_usd') === 0)
    return `${count(unpriced)} tokens by ${WEEK}, none with a price.`;
  const windows = { day: 'in the last 24 hours', week: 'in 7 days', month: 'this month' };
  const amounts = (['day', 'week', 'month'] as const).map((name) => {
    const least = total(`spent_${name}_least_usd`);
    const most = total(`spent_${name}_most_usd`);
    const isWhole = audit.totals[`spent_${name}_most_usd`] !== null;
    return `${isWhole ? formatBounds(least, most, true) : least > 0 ? `at least ${formatCost(least, 0)}` : 'an unknown amount'} ${windows[name]}`;
  });
  if (isShort) return `${capitalise(amounts.join('; '))}, by Hermes's estimate.`;
  const removed = total('spent_month_least_usd') - sum(audit.profiles.map((row) => row.spent_month_least_usd ?? 0));
  return sentences(
    capitalise(amounts.join('; ')),
    removed >= 0.005 && `That includes ${formatCost(removed, 0)} this month by profiles that are gone`,
    unpriced > 0 && `${count(unpriced)} tokens of the week's sessions had no price`,
    ESTIMATE.slice(0, -1),
  );
}

const outlook: Describe = (audit, limit) => {
  const stores = audit.profiles
    .flatMap((row) => (row.trend.size_limit ? { ...row.trend.size_limit, row } : []))
    .sort((a, b) => a.at - b.at)
    .map(({ row, bytes, at }) => `${placeName(audit, row)} reaches ${formatBytes(bytes)} on ${dayOf(at)}`);
  const fullAt = Math.min(...audit.profiles.map(({ trend }) => trend.disk_full_at ?? Infinity));
  const all = [...(fullAt < Infinity ? [`the disk is full on ${dayOf(fullAt)}`] : []), ...stores];
  return all.length > 0 ? `At the steady rate of late, ${listed(all, limit)}.` : undefined;
};

const topSpenders: Describe = (audit) => {
  const { profiles } = audit;
  const byProfile = largest(audit, 'spent_week_least_usd', 'spent_week_most_usd', 'week_unpriced_tokens').map(
    (row) => `${placeName(audit, row)} ${figureCell(audit, row, 'spent_week_usd').text}`,
  );
  const tops = (['model', 'job'] as const).flatMap((kind) =>
    largestSpenders(profiles, kind, 1).map(
      (top) =>
        `Top ${kind} of new sessions: ${top.title}${profiles.length > 1 ? ` in ${ownerOf(audit, top)}` : ''}, ${formatCost(top.cost_usd, top.unpriced_tokens)}`,
    ),
  );
  return sentences(
    profiles.length > 1 && byProfile.length > 0 && `In 7 days, ${listed(byProfile, SPENDERS_SHOWN)}`,
    ...tops,
  );
};

/** A server walks the folders only now and then. Undefined where it has just done so. */
export function diskAge({ collectors, generated_at: now }: Audit): string | undefined {
  const at = Math.min(
    ...collectors.flatMap((one) => (one.collector === 'disk' && one.state !== 'failed' ? (one.figures_at ?? []) : [])),
  );
  return now - at > 2 * MINUTE ? formatMoment(at, now) : undefined;
}

const disk: Describe = (audit, limit) => {
  const parts = HOME_PARTS.map((part) => ({ part, bytes: atLeast(audit, `home_${part}_bytes`).value }))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes);
  const age = diskAge(audit) ? `, as of ${diskAge(audit) ?? ''}` : '';
  const whole = audit.totals.home_bytes
    ? totalCell(audit, 'home_bytes').text
    : `At least ${formatBytes(sum(parts.map(({ bytes }) => bytes)))}`;
  const free = audit.disks.map(({ device, free_bytes, size_bytes }) => {
    const holders =
      audit.disks.length > 1
        ? ` for ${names(
            audit,
            audit.profiles.filter((row) => row.device === device),
            1,
          )}`
        : '';
    return `${formatBytes(free_bytes)} of ${formatBytes(size_bytes)} free${holders}`;
  });
  const most = parts.slice(0, NAMES_SHOWN).map(({ part, bytes }) => `${part} ${formatBytes(bytes)}`);
  return sentences(parts.length > 0 && `${whole}${age}. Largest parts: ${most.join(', ')}`, listed(free, limit));
};

/** The fleet in a line or two for each subject. A subject with nothing to say is left out. */

const IGNORED_BECAUSE: Record<IgnoredReason, string> = {
  decoy: 'a decoy: the default profile is the root itself',
  deleted: 'deleted',
  ghost: 'no config or store',
  invalid_name: 'not a valid name',
  not_a_profile: "one of Hermes's own folders, or a link to another profile",
};

const paused: Describe = (audit, limit) => {
  const rows = audit.profiles.filter(({ paused_since }) => paused_since !== null);
  if (rows.length === 0) return undefined;
  const since = formatMoment(Math.min(...rows.map(({ paused_since }) => paused_since ?? Infinity)), audit.generated_at);
  const which =
    rows.length === audit.profiles.length ? 'No store is opened' : `No store is opened in ${names(audit, rows, limit)}`;
  return [`${which}. The pause began ${since}; `, code('report --ignore-pause'), ' looks in spite of it.'];
};

const index: Describe = (audit) => {
  const shares = largest(audit, 'index_ratio')
    .slice(0, NAMES_SHOWN)
    .map((row) => `${formatRatio(row.index_ratio)} of ${placeName(audit, row)}`);
  const { value, prefix } = atLeast(audit, 'index_bytes');
  return shares.length > 0
    ? `${prefix}${formatBytes(value)} in search indexes. Largest share of a store: ${listed(shares)}.`
    : undefined;
};

function byState(audit: Audit, key: 'integrity' | 'gateway', usual: string, limit: number): string | undefined {
  const states = groupBy(
    audit.profiles.filter((row) => row[key] !== null),
    (row) => row[key] ?? '',
  );
  const others = [...states]
    .filter(([state]) => state !== usual)
    .map(([state, rows]) => `${state} in ${names(audit, rows, limit)}`);
  const well = states.get(usual)?.length;
  return capitalise([well && `${usual} in ${counted(well, 'profile')}`, ...others].filter(Boolean).join('; '));
}

const gateways: Describe = (audit, limit) => {
  const platforms = audit.profiles.flatMap((row) => row.platforms.map((one) => ({ ...one, row })));
  const down = platforms.filter(({ up }) => !up).map(({ platform, row }) => `${platform} in ${placeName(audit, row)}`);
  const connected = `${formatCount(platforms.length - down.length)} of ${counted(platforms.length, 'platform')} connected`;
  return sentences(
    byState(audit, 'gateway', 'up', limit),
    platforms.length > 0 && (down.length > 0 ? `${connected}; not ${listed(down, limit)}` : connected),
  );
};

const jobs: Describe = (audit) => {
  const scheduled = atLeast(audit, 'scheduled_jobs');
  const stopped = atLeast(audit, 'paused_jobs');
  const failed = atLeast(audit, 'failed_jobs');
  if (scheduled.value + stopped.value + failed.value === 0) return undefined;
  return sentences(
    `${scheduled.prefix}${formatCount(scheduled.value)} scheduled${stopped.value > 0 ? `, ${formatCount(stopped.value)} paused` : ''}`,
    failed.value > 0 && `The last run of ${formatCount(failed.value)} failed`,
  );
};

const schemas: Describe = (audit, limit) =>
  sentences(
    ...audit.roots.map(({ root, schema_behind }) => {
      const own = audit.profiles.filter((row) => row.root === root);
      const behind = own.filter(({ profile }) => schema_behind.includes(profile));
      const versions = [...groupBy(behind, ({ schema_version }) => formatCount(schema_version))].map(
        ([version, rows]) => `${names(audit, rows, limit)} at ${version}`,
      );
      const newest = Math.max(...own.map(({ schema_version }) => schema_version ?? 0));
      return (
        behind.length > 0 && `Behind ${audit.only_profile ? 'the others' : `version ${newest}`}: ${versions.join('; ')}`
      );
    }),
    audit.roots.some(({ schema_behind }) => schema_behind.length > 0) &&
      'Hermes updates a store when it next writes to it, so send each a message. If one stays behind, restart its gateway',
  );

const ignored: Describe = ({ roots }, limit) => {
  const folders = roots.flatMap(({ root, ignored: own }) =>
    own.map(({ name, reason }) => `${roots.length > 1 ? `${root}/` : ''}profiles/${name} (${IGNORED_BECAUSE[reason]})`),
  );
  return sentences(listed(folders, limit));
};

const openclaw: Describe = ({ openclaw: found }) =>
  found
    ? sentences(
        capitalise(
          [found.version && `Version ${found.version}`, found.state, found.update_available && 'an update is available']
            .filter(Boolean)
            .join(', '),
        ),
      )
    : undefined;

const SUBJECTS = {
  Paused: paused,
  Indexes: index,
  Integrity: (audit, limit) => sentences(byState(audit, 'integrity', 'sound', limit)),
  Schemas: schemas,
  Gateways: gateways,
  Jobs: jobs,
  Spend: (audit) => describeSpend(audit),
  Spenders: topSpenders,
  Disk: disk,
  Outlook: outlook,
  OpenClaw: openclaw,
  Ignored: ignored,
} satisfies Record<string, Describe>;

type FactLabel = keyof typeof SUBJECTS;
export const FACT_LABELS = Object.keys(SUBJECTS) as FactLabel[];

/** `limit` is how many names a list may have before it ends in "and 12 more". */
export function fleetFacts(audit: Audit, labels = FACT_LABELS, limit = 2 * NAMES_SHOWN): Fact[] {
  return labels.flatMap((label) => {
    const text = SUBJECTS[label](audit, limit);
    return text ? { label, text, tone: label === 'Paused' ? 'warn' : undefined } : [];
  });
}
