import { rank } from '../../checks/finding.js';
import { formatCount } from '../../system/format.js';
import { NAME } from '../../version.js';
import type { Audit, ProfileRow } from '../../audit/audit.js';
import { FIRST_SCREEN, WIDE_SCREEN } from '../../audit/figures.js';
import { placeKey } from '../../audit/readings.js';
import { findingsOf } from '../show/cells.js';
import { fleetFacts, type FactLabel } from '../show/facts.js';
import { foldFindings } from '../show/findings.js';
import { changedProfiles, changesTable, figuresTable, type Table } from '../show/tables.js';
import { counted } from '../../system/format.js';
import { describeUnseen } from '../show/verdict.js';
import {
  acceptedFindings,
  addedAndRemoved,
  facts,
  list,
  note,
  notLookedAt,
  openFindings,
  opening,
  resolvedFindings,
  sinceLastTime,
  table,
  titled,
  type Block,
  type Limits,
} from './blocks.js';
import { fleetSections, oldFiguresNote, profileSections } from './sections.js';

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
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
    ...(audit.profiles.length > 1
      ? table(withRest(changesTable(audit, changed.slice(0, CHANGES_ON_SCREEN)), changed.length))
      : []),
    ...facts(fleetFacts(audit)),
    ...findingSections(audit, BRIEF),
    ...note(`For every figure, add \`--profile NAME\` or \`--format markdown\`.${explain}`),
  ];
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
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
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
    ...paragraph(addedAndRemoved(audit)),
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
