import type { Audit, ProfileRow } from '../audit/audit.js';
import { FIGURES, FIRST_SCREEN, WIDE_SCREEN, type FigureKey } from '../audit/figures.js';
import { renderJson } from '../audit/json.js';
import type { Report } from '../audit/report.js';
import { rank } from '../checks/judge/finding.js';
import { code } from '../system/phrase.js';
import { placeKey } from '../sampling/snapshot.js';
import { counted, formatCount } from '../system/format.js';
import { NAME } from '../version.js';
import { facts, list, note, paragraph, section, table, type Block } from './blocks.js';
import { renderBrief } from './brief.js';
import { findingsOf } from './cells.js';
import { forChat } from './chat.js';
import { fleetFacts, type FactLabel } from './facts.js';
import { foldFindings, type FindingLimits } from './findings.js';
import { renderMarkdown } from './markdown.js';
import {
  addedAndRemoved,
  findings,
  fleetSections,
  leftOut,
  oldFiguresNote,
  profileSections,
  sinceLastTime,
  trends,
  WHOLE,
} from './sections.js';
import { changedProfiles, changesTable, figuresTable, type Table } from './tables.js';
import { renderText, type Terminal } from './text.js';
import { describeUnseen } from './verdict.js';

/** What each kind of report holds, and in what order. */

const ROWS_ON_SCREEN = 20;
const CHANGES_ON_SCREEN = 8;
const BRIEF: FindingLimits = { entries: 3, names: 6 };
const NEWS: FindingLimits = { entries: 5, names: Infinity };
const opening = (audit: Audit): Block => ({ kind: 'verdict', audit });

function findingSections(audit: Audit, limits: FindingLimits): Block[] {
  return [
    ...section('findings', 'Findings', findings(audit, 'open', limits)),
    ...section('resolved', 'Resolved', findings(audit, 'resolved', limits)),
    ...section('expired', 'Came and went', findings(audit, 'expired', limits)),
    ...section('accepted', 'Accepted', findings(audit, 'accepted', limits)),
    ...section('notices', 'Notices', list(audit.notices)),
    ...section('unseen', 'Not looked at', list([...describeUnseen(audit, limits.names), ...leftOut(audit)])),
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
  const rows = rowsOnScreen(audit);
  const changed = changedProfiles(audit);
  const keys = [
    ...FIRST_SCREEN,
    ...WIDE_SCREEN.filter((key) =>
      rows.some((row) => [key, ...(FIGURES[key].bounds ?? [])].some((one) => row[one as FigureKey])),
    ),
  ];
  const fleet = figuresTable(audit, keys, rows);
  const columns = fleet.columns.map((column, position) => ({ ...column, isOptional: position > FIRST_SCREEN.length }));
  // Changes have a table of their own.
  const plain = (cells: Table['rows'][number]): typeof cells => cells.map((cell) => ({ ...cell, change: undefined }));
  const explain = audit.findings.length > 0 ? [' ', code(`${NAME} explain ALERT`), " has a finding's runbook."] : [];
  return [
    opening(audit),
    ...table(
      'Profiles',
      withRest(
        { columns, rows: fleet.rows.map(plain), total: fleet.total && plain(fleet.total) },
        audit.profiles.length,
      ),
    ),
    ...oldFiguresNote(audit, rows, FIRST_SCREEN),
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
    ...(audit.profiles.length > 1
      ? table('Changes', withRest(changesTable(audit, changed.slice(0, CHANGES_ON_SCREEN)), changed.length))
      : []),
    ...(audit.compared_with ? [] : trends(audit, rows)),
    ...facts(fleetFacts(audit)),
    ...findingSections(audit, BRIEF),
    ...note(['For every figure, add ', code('--profile NAME'), ' or ', code('--format markdown'), '.', ...explain]),
  ];
}

/** Everything: of one profile as lists of figures, and of a fleet as tables. */
export function everything(audit: Audit): Block[] {
  const isOne = audit.only_profile !== undefined || audit.profiles.length === 1;
  // The sections below say the rest in full.
  const inBrief: FactLabel[] = isOne
    ? ['Paused', 'Schemas', 'Disk', 'Outlook', 'OpenClaw', 'Ignored']
    : ['Paused', 'Integrity', 'Schemas', 'Gateways', 'Jobs', 'Disk', 'Outlook', 'OpenClaw', 'Ignored'];
  return [
    opening(audit),
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
    ...facts(fleetFacts(audit, Infinity).filter(({ label }) => inBrief.includes(label))),
    ...findingSections(audit, WHOLE),
    ...section('trends', 'Trends', trends(audit)),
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
    ...section('findings', isCompared ? 'New' : 'Findings', findings(audit, 'open', NEWS, told)),
    ...section('resolved', 'Resolved', findings(audit, 'resolved', NEWS)),
    ...section(
      'unseen',
      'Not looked at',
      list(describeUnseen({ ...audit, unseen: audit.unseen.filter(({ status }) => !status) })),
    ),
  ];
  if (body.length === 0) return [];
  const standing = entries.length - told.length;
  return [
    opening(audit),
    ...body,
    ...section('notices', 'Notices', list(audit.notices)),
    ...note(
      [
        ...sinceLastTime(audit),
        ...(standing > 0 ? [`Not repeated here: ${counted(standing, 'standing finding')}.`] : []),
      ].join(' '),
    ),
  ];
}

export interface Style {
  format: 'text' | 'markdown' | 'json';
  quiet?: boolean;
  brief?: boolean;
  terminal?: Terminal;
}

/** Empty if it is to be quiet and there is nothing to tell. */
export function renderReport(
  { audit, past }: Report,
  { format, quiet, brief, terminal = { columns: 80, color: false } }: Style,
): string {
  const blocks = quiet ? news(audit) : undefined;
  if (blocks?.length === 0) return '';
  if (format === 'json') return brief ? renderBrief(audit) : renderJson(audit, past);
  // What is printed only when there is news is most often handed to a chat.
  const guard = quiet ? forChat : undefined;
  if (format === 'markdown') return renderMarkdown(blocks ?? everything(audit), guard);
  return renderText(blocks ?? (audit.only_profile === undefined ? overview : everything)(audit), terminal, guard);
}
