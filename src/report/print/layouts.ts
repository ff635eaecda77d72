import { rank } from '../../checks/finding.js';
import { formatCount } from '../../system/format.js';
import { NAME } from '../../version.js';
import type { Audit, ProfileRow } from '../model/audit.js';
import { FIGURES, FIRST_SCREEN, SECTIONS, WIDE_SCREEN, type FigureKey } from '../model/figures.js';
import { placeKey } from '../model/readings.js';
import { figureCell, findingsOf, placeName } from '../show/cells.js';
import { fleetFacts, type FactLabel } from '../show/facts.js';
import { foldFindings } from '../show/findings.js';
import {
  changedProfiles,
  changesTable,
  figuresTable,
  JOBS_NOTE,
  jobsTable,
  knownKeys,
  platformsTable,
  spendersTable,
  type Table,
} from '../show/tables.js';
import { counted, formatMoment } from '../show/values.js';
import { describeUnseen } from '../show/verdict.js';
import {
  acceptedFindings,
  comingsAndGoings,
  facts,
  heading,
  list,
  note,
  notLookedAt,
  openFindings,
  opening,
} from './blocks.js';
import { resolvedFindings, sinceLastTime, table, titled, type Block, type Limits } from './blocks.js';

/** What each kind of report holds, and in what order. */

const ROWS_ON_SCREEN = 20;
const CHANGES_ON_SCREEN = 8;
const BRIEF: Limits = { entries: 3, names: 6 };
const NEWS: Limits = { entries: 5, names: Infinity };
const WHOLE: Limits = { entries: Infinity, names: Infinity };

const paragraph = (sentences: string[]): Block[] =>
  sentences.length > 0 ? [{ kind: 'text', text: sentences.join(' ') }] : [];

function findingSections(audit: Audit, limits: Limits): Block[] {
  return [
    ...titled('Findings', openFindings(audit, foldFindings(audit), limits, audit.compared_with !== null)),
    ...titled('Resolved', resolvedFindings(foldFindings(audit, audit.resolved ?? []), limits)),
    ...titled('Accepted', acceptedFindings(foldFindings(audit, audit.accepted), limits)),
    ...titled('Notices', list(audit.notices)),
    ...notLookedAt(audit, limits.names),
  ];
}

/** The star is the renderers' mark for a last known figure. */
function oldFiguresNote(audit: Audit, rows: ProfileRow[], keys: FigureKey[]): Block[] {
  const times = rows.flatMap((row) => keys.flatMap((key) => row.last_known[key]?.at ?? []));
  const ages = new Set([Math.max(...times), Math.min(...times)].map((time) => formatMoment(time, audit.generated_at)));
  return note(times.length > 0 && `A star marks a figure as it was last seen, ${[...ages].join(' to ')}.`);
}

/** Of a large fleet, those with the worst findings, then those that were not seen, then the largest. */
function rowsOnScreen(audit: Audit): ProfileRow[] {
  if (audit.profiles.length <= ROWS_ON_SCREEN) return audit.profiles;
  const unseen = new Set(audit.unseen.map(placeKey));
  const order = (row: ProfileRow): number =>
    Math.min(...findingsOf(audit, row).map(rank), unseen.has(placeKey(row)) ? 100 : 101);
  return audit.profiles
    .toSorted((a, b) => order(a) - order(b) || (b.size_bytes ?? 0) - (a.size_bytes ?? 0))
    .slice(0, ROWS_ON_SCREEN - 5);
}

function withRest(own: Table, count: number): Table {
  const rest = count - own.rows.length;
  return rest > 0 ? { ...own, rows: [...own.rows, [{ text: `${formatCount(rest)} more` }]] } : own;
}

/** The terminal's default. */
export function overview(audit: Audit): Block[] {
  const [rows, changed] = [rowsOnScreen(audit), changedProfiles(audit)];
  const keys = [...FIRST_SCREEN, ...WIDE_SCREEN.filter((key) => rows.some((row) => row[key]))];
  const fleet = figuresTable(audit, keys, rows);
  const columns = fleet.columns.map((column, position) => ({ ...column, isOptional: position > FIRST_SCREEN.length }));
  // Changes have a table of their own.
  const plain = (cells: Table['rows'][number]): typeof cells => cells.map((cell) => ({ ...cell, change: undefined }));
  const explain = audit.findings.length > 0 ? ` \`${NAME} explain ALERT\` has a finding's runbook.` : '';
  return [
    ...opening(audit),
    ...table(
      withRest(
        { columns, rows: fleet.rows.map(plain), total: fleet.total && plain(fleet.total) },
        audit.profiles.length,
      ),
    ),
    ...oldFiguresNote(audit, rows, FIRST_SCREEN),
    ...paragraph([...sinceLastTime(audit), ...comingsAndGoings(audit)]),
    ...(audit.profiles.length > 1
      ? table(withRest(changesTable(audit, changed.slice(0, CHANGES_ON_SCREEN)), changed.length))
      : []),
    ...facts(fleetFacts(audit)),
    ...findingSections(audit, BRIEF),
    ...note(`For every figure, add \`--profile NAME\` or \`--format markdown\`.${explain}`),
  ];
}

/** The lists that follow a section's figures. */
function listsOf(section: string, audit: Audit, rows: ProfileRow[]): Block[] {
  if (section === 'spend') return titled('Largest spenders', table(spendersTable(audit, rows)));
  if (section !== 'work') return [];
  const jobs = table(jobsTable(audit, rows));
  return [
    ...titled('Platforms', table(platformsTable(audit, rows))),
    ...titled('Jobs', [...jobs, ...note(jobs.length > 0 && JOBS_NOTE)]),
  ];
}

function profileSections(audit: Audit, row: ProfileRow): Block[] {
  return SECTIONS.flatMap(({ name, title, keys, note: remark }) => {
    if (knownKeys([row], keys).length === 0) return [];
    const isUsual = (key: FigureKey): boolean =>
      !key.startsWith('gateway_') && !audit.off.some(({ collector }) => collector === FIGURES[key].collector);
    const shown = keys.filter((key) => isUsual(key) || knownKeys([row], [key]).length > 0);
    const figures = shown.map((key) => ({ label: FIGURES[key].label, cell: figureCell(audit, row, key) }));
    const prefix = audit.profiles.length > 1 ? `${placeName(audit, row)}: ` : '';
    return [
      heading(`${prefix}${title}`),
      { kind: 'figures', figures },
      ...oldFiguresNote(audit, [row], keys),
      ...note(remark),
      ...listsOf(name, audit, [row]),
    ];
  });
}

function fleetSections(audit: Audit): Block[] {
  const { profiles } = audit;
  return SECTIONS.flatMap(({ name, title, keys: all, note: remark }) => {
    const keys = knownKeys(profiles, all);
    const rows = profiles.filter((row) => name === 'store' || knownKeys([row], keys).length > 0);
    if (keys.length === 0) return [];
    return [
      heading(title),
      ...table(figuresTable(audit, keys, rows)),
      ...oldFiguresNote(audit, rows, keys),
      ...note(remark),
      ...listsOf(name, audit, profiles),
    ];
  });
}

/** Everything: of one profile as lists of figures, and of a fleet as tables. */
export function everything(audit: Audit): Block[] {
  const isOne = audit.only_profile !== undefined || audit.profiles.length === 1;
  // The sections below say the rest in full.
  const inBrief: FactLabel[] = isOne
    ? ['Paused', 'Schemas', 'Disk', 'OpenClaw', 'Ignored']
    : ['Paused', 'Integrity', 'Schemas', 'Gateways', 'Jobs', 'Disk', 'OpenClaw', 'Ignored'];
  return [
    ...opening(audit),
    ...paragraph([...sinceLastTime(audit), ...comingsAndGoings(audit)]),
    ...facts(fleetFacts(audit, Infinity).filter(({ label }) => inBrief.includes(label))),
    ...findingSections(audit, WHOLE),
    ...(isOne ? audit.profiles.flatMap((row) => profileSections(audit, row)) : fleetSections(audit)),
  ];
}

/** What `--quiet` prints: with a comparison, only what has changed. Empty if there is nothing to tell. */
export function news(audit: Audit): Block[] {
  const isCompared = audit.compared_with !== undefined;
  const entries = foldFindings(audit);
  const told = entries.filter(({ isNew }) => isNew || !isCompared);
  const body = [
    ...paragraph(comingsAndGoings(audit)),
    ...titled(isCompared ? 'New' : 'Findings', openFindings(audit, told, NEWS, false)),
    ...titled('Resolved', resolvedFindings(foldFindings(audit, audit.resolved ?? []), NEWS)),
    ...titled('Not looked at', list(describeUnseen(audit))),
  ];
  if (body.length === 0) return [];
  const standing = entries.length - told.length;
  return [
    ...opening(audit),
    ...body,
    ...titled('Notices', list(audit.notices)),
    ...note(
      [
        ...sinceLastTime(audit),
        ...(standing > 0 ? [`Not repeated here: ${counted(standing, 'standing finding')}.`] : []),
      ].join(' '),
    ),
  ];
}
