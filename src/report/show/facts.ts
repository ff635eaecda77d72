import { groupBy } from '../../checks/evaluate.js';
import type { IgnoredReason } from '../../hermes/profiles.js';
import { formatBytes, formatCount, formatRatio } from '../../system/format.js';
import { capitalise } from '../../system/text.js';
import type { Audit } from '../../audit/audit.js';
import { placeName, type Tone } from './cells.js';
import { counted, listed } from '../../system/format.js';
import { formatMoment } from './values.js';
import { atLeast, largest, names, NAMES_SHOWN, sentences, type Describe } from './describe.js';
import { disk, spend, spenders } from './spend-and-disk.js';

/** The fleet in a line or two for each subject. A subject with nothing to say is left out. */

export interface Fact {
  label: string;
  text: string;
  tone?: Tone;
}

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
  return `${which}. The pause began ${since}; \`report --ignore-pause\` looks in spite of it.`;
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
  const [scheduled, stopped, failed] = [
    atLeast(audit, 'scheduled_jobs'),
    atLeast(audit, 'paused_jobs'),
    atLeast(audit, 'failed_jobs'),
  ];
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
  Spend: spend,
  Spenders: spenders,
  Disk: disk,
  OpenClaw: openclaw,
  Ignored: ignored,
} satisfies Record<string, Describe>;

export type FactLabel = keyof typeof SUBJECTS;

/** `limit` is how many names a list may have before it ends in "and 12 more". */
export function fleetFacts(audit: Audit, limit = 2 * NAMES_SHOWN): (Fact & { label: FactLabel })[] {
  return (Object.keys(SUBJECTS) as FactLabel[]).flatMap((label) => {
    const text = SUBJECTS[label](audit, limit);
    return text ? { label, text, tone: label === 'Paused' ? 'warn' : undefined } : [];
  });
}
