import { switchedOff } from './verdict.js';
import { formatChange, formatMoment, formatValue } from './values.js';
import { JOBS_NOTE, jobsTable, knownKeys, platformsTable, spendersTable, trendTable } from './tables.js';
import { diskAge } from './facts.js';
import { figureCell, totalChange } from './cells.js';
import { note, section, table, type Block } from './blocks.js';
import { groupBy } from '../system/values.js';
import { capitalise } from '../system/text.js';
import { counted, formatDate, listed } from '../system/format.js';
import { code, type Phrase } from '../system/phrase.js';
import { placeName } from '../audit/narrow.js';
import { FIGURES, GROWTH, SECTIONS, WEEK, type FigureKey } from '../audit/figures.js';
import type { Audit, ProfileRow } from '../audit/audit.js';

/** The parts that the reports and the pages are put together from. */

/** Such as "Since 2026-09-17 07:00 UTC, 24 h ago: +28.5 MiB, +2,941 messages, +0 indexed." */
export function sinceLastTime(audit: Audit): string[] {
  const { compared_with: then, generated_at: now, profiles } = audit;
  if (then === undefined) return [];
  if (then === null) return ['There is nothing earlier to compare with yet.'];
  const changes = GROWTH.flatMap((key) => {
    const change = totalChange(audit, key);
    const { unit, heading: noun } = FIGURES[key];
    if (change === undefined) return [];
    return unit === 'bytes'
      ? (formatChange(change, unit) ?? '+0 B')
      : `${formatChange(change, unit) ?? '+0'} ${noun.toLowerCase()}`;
  });
  const compared = profiles.filter(({ change }) => typeof change?.messages === 'number').length;
  const scope =
    compared > 0 && compared < profiles.length ? `, in the ${counted(compared, 'store')} seen both times` : '';
  const older = profiles.flatMap(({ was }) => was?.messages?.at ?? []);
  return [
    `Since ${formatDate(then)}, ${formatMoment(then, now)}: ${changes.join(', ') || 'no figures to compare'}${scope}.`,
    ...(older.length > 0
      ? [
          `That report did not read ${counted(older.length, 'store')}, whose counts are compared with those of up to ${formatMoment(Math.min(...older), now)}.`,
        ]
      : []),
  ];
}

export function addedAndRemoved(audit: Audit): string[] {
  const sides = [
    ['added', audit.profiles_added],
    ['gone', audit.profiles_removed],
  ] as const;
  return sides.flatMap(([word, rows = []]) =>
    rows.length > 0
      ? `${rows.length > 1 ? 'Profiles' : 'Profile'} ${word}: ${listed(rows.map((row) => placeName(audit, row)))}.`
      : [],
  );
}

/** Such as "ada's model from small to large". */
export function changedSettings(audit: Audit): string[] {
  const moved = (name: string, was: { value: unknown } | undefined, now: string | null): string[] =>
    was && now !== null ? [`${name} from ${String(was.value)} to ${now}`] : [];
  return [
    ...audit.roots.flatMap(({ was, hermes_version }) => moved('Hermes', was?.hermes_version, hermes_version)),
    ...audit.profiles.flatMap((row) =>
      (['model', 'provider'] as const).flatMap((key) =>
        moved(`${placeName(audit, row)}'s ${key}`, row.was?.[key], row[key]),
      ),
    ),
  ];
}

/** What is left out on purpose. */
export function leftOut(audit: Audit): Phrase[] {
  return switchedOff(audit).map(({ what, flag }) => [`${capitalise(what)}: add `, code(flag), '.']);
}

/** How each collector is doing, and how old its figures are. */
export function collectorsTable(audit: Audit): Block[] {
  const pending = audit.unseen
    .filter(({ reason }) => reason === 'pending')
    .map((one) => ({ ...one, figures_at: null }));
  const rows = [...groupBy([...audit.collectors, ...pending], ({ collector }) => collector)].map(([name, states]) => {
    const troubled = states.flatMap((state) =>
      state.reason === null ? [] : `${placeName(audit, state)} (${state.reason})`,
    );
    const times = states.flatMap(({ figures_at }) => figures_at ?? []);
    const oldest = formatValue(times.length > 0 ? Math.min(...times) : null, 'time', audit.generated_at);
    return [name, `${states.length - troubled.length} of ${states.length}`, oldest, listed(troubled, 5)].map(
      (text) => ({ text }),
    );
  });
  const columns = ['Collector', 'Answered', 'Oldest figures', 'Trouble'].map((heading, position) => ({
    heading,
    isText: position % 3 === 0,
  }));
  return table('Collectors', { columns, rows });
}

export function trends(audit: Audit, rows = audit.profiles): Block[] {
  return (['day', 'week'] as const).flatMap((span) => table(`The last ${span}`, trendTable(audit, span, rows)));
}

export function spenders(audit: Audit, rows = audit.profiles): Block[] {
  return section('spenders', 'Largest spenders', table('Largest spenders', spendersTable(audit, rows)), `Of ${WEEK}.`);
}

/** The star is the renderers' mark for a last known figure. */
export function oldFiguresNote(audit: Audit, rows: ProfileRow[], keys: FigureKey[]): Block[] {
  const times = rows.flatMap((row) => keys.flatMap((key) => row.last_known[key]?.at ?? []));
  const ages = new Set([Math.max(...times), Math.min(...times)].map((time) => formatMoment(time, audit.generated_at)));
  return note(times.length > 0 && `A star marks a figure as it was last seen, ${[...ages].join(' to ')}.`);
}

/** The lists that follow a section's figures. */
export function listsOf(name: string, audit: Audit, row: ProfileRow): Block[] {
  if (name === 'spend') return spenders(audit, [row]);
  if (name !== 'work') return [];
  const jobs = table('Jobs', jobsTable(row, audit.generated_at));
  return [
    ...section('platforms', 'Platforms', table('Platforms', platformsTable(row))),
    ...section('jobs', 'Jobs', [...jobs, ...note(jobs.length > 0 && JOBS_NOTE)]),
  ];
}

export function profileSections(audit: Audit, row: ProfileRow, withLists = true): Block[] {
  return SECTIONS.flatMap(({ name, title, keys, note: remark }) => {
    if (knownKeys([row], keys).length === 0) return [];
    const isUsual = (key: FigureKey): boolean =>
      !key.startsWith('gateway_') && !audit.off.some(({ collector }) => collector === FIGURES[key].collector);
    const shown = keys.filter((key) => isUsual(key) || knownKeys([row], [key]).length > 0);
    const figures = shown.map((key) => ({ label: FIGURES[key].label, cell: figureCell(audit, row, key) }));
    const prefix = audit.profiles.length > 1 ? `${placeName(audit, row)}: ` : '';
    const age = name === 'disk' && diskAge(audit);
    const blocks: Block[] = [
      { kind: 'figures', figures },
      ...oldFiguresNote(audit, [row], keys),
      ...note(age ? `Counted ${age}.` : remark),
    ];
    return [
      ...section(`figures-${name}`, `${prefix}${title}`, blocks),
      ...(withLists ? listsOf(name, audit, row) : []),
    ];
  });
}
