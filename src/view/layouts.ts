import type { Audit, ProfileRow } from '../audit/audit.js';
import { FIGURES, FIRST_SCREEN, IN_A_POST, WIDE_SCREEN, type FigureKey } from '../audit/figures.js';
import { renderJson } from '../audit/json.js';
import type { Report } from '../audit/report.js';
import { counted, formatCount, listed } from '../system/format.js';
import { code } from '../system/phrase.js';
import { capitalise } from '../system/text.js';
import { NAME } from '../version.js';
import { facts, list, note, paragraph, section, table, type Block } from './blocks.js';
import { renderBrief } from './brief.js';
import { VERDICT_TONES } from './cells.js';
import { forChat } from './chat.js';
import { describeSpend, fleetFacts } from './facts.js';
import { acceptedLines, endedLines, openLines, stepSections, type FindingLimits } from './finding-lines.js';
import { foldFindings } from './findings.js';
import { fleetRows, worstFirst, type FleetRow } from './fleet-rows.js';
import { renderMarkdown } from './markdown.js';
import {
  addedAndRemoved,
  changedSettings,
  leftOut,
  oldFiguresNote,
  profileSections,
  sinceLastTime,
  trends,
} from './sections.js';
import { changedProfiles, changesTable, figuresTable, knownKeys, type Table } from './tables.js';
import { renderText, type Terminal } from './text.js';
import { describeUnseen, isPartial } from './verdict.js';
import { alertInWords } from './words.js';

/** What each kind of report holds, and in what order. */

/** A table with more rows than the first figure is cut to the second. */
const ROWS = { usual: [20, 15], allWell: [4, 3] } as const;
const CHANGES_ON_SCREEN = 8;
/** That many characters are two lines of a terminal. */
const BRIEF: FindingLimits = { entries: 3, names: 6, characters: 128 };
const POSTED: FindingLimits = { entries: 2, names: 10, characters: Infinity };
const NEWS: FindingLimits = { entries: 5, names: Infinity, characters: Infinity };
const WHOLE: FindingLimits = { entries: Infinity, names: Infinity, characters: BRIEF.characters };

const opening = (audit: Audit): Block => ({ kind: 'verdict', audit });

function findingSections(audit: Audit, limits: FindingLimits): Block[] {
  const entries = foldFindings(audit);
  return [
    ...section('findings', 'Findings', openLines(audit, limits, entries)),
    ...section('ended', 'Over', endedLines(audit, limits)),
    ...section('accepted', 'Accepted', acceptedLines(audit, limits)),
    ...section('notices', 'Notices', list(audit.notices)),
    ...section('unseen', 'Not seen', list(describeUnseen(audit, limits.names))),
    ...stepSections(audit, limits, entries),
  ];
}

/** Those that most need a look, and then the largest. */
function ranked(audit: Audit): FleetRow[] {
  return fleetRows(audit).sort((a, b) => worstFirst(a, b) || (b.figures.size_bytes ?? 0) - (a.figures.size_bytes ?? 0));
}

function rowsOnScreen(audit: Audit, [most, cutTo]: readonly [number, number]): ProfileRow[] {
  if (audit.profiles.length <= most) return audit.profiles;
  return ranked(audit)
    .slice(0, cutTo)
    .map(({ figures }) => figures);
}

function withRest(own: Table, count: number): Table {
  const rest = count - own.rows.length;
  return rest > 0 ? { ...own, rows: [...own.rows, [{ text: `${formatCount(rest)} more` }]] } : own;
}

function profilesTable(audit: Audit, rows: ProfileRow[]): Block[] {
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
  const shown = { columns, rows: fleet.rows.map(plain), total: fleet.total && plain(fleet.total) };
  return [...table('Profiles', withRest(shown, audit.profiles.length)), ...oldFiguresNote(audit, rows, FIRST_SCREEN)];
}

/** The terminal's default. */
function overview(audit: Audit): Block[] {
  const rows = rowsOnScreen(audit, ROWS.usual);
  const changed = changedProfiles(audit);
  const explain = audit.findings.length > 0 ? [' ', code(`${NAME} explain ALERT`), " has a finding's runbook."] : [];
  return [
    opening(audit),
    ...findingSections(audit, BRIEF),
    ...profilesTable(audit, rows),
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
    ...(audit.profiles.length > 1
      ? table('Changes', withRest(changesTable(audit, changed.slice(0, CHANGES_ON_SCREEN)), changed.length))
      : []),
    ...(audit.compared_with ? [] : trends(audit, rows)),
    ...facts(fleetFacts(audit)),
    ...section('left-out', 'Not looked at', list(leftOut(audit))),
    ...note([code('--profile NAME'), ' gives every figure.', ...explain]),
  ];
}

/** The same where there is nothing to do, in 15 lines. */
function allWell(audit: Audit): Block[] {
  const outlook = fleetFacts(audit, ['Outlook'], 1);
  const spend = describeSpend(audit, true);
  return [
    opening(audit),
    ...findingSections(audit, BRIEF),
    ...profilesTable(audit, rowsOnScreen(audit, ROWS.allWell)),
    ...facts(outlook.length > 0 || !spend ? outlook : [{ label: 'Spend', text: spend }]),
    ...note([code('--profile NAME'), ' gives every figure, and ', code('--format markdown'), ' every profile.']),
  ];
}

/** Everything about one profile. */
function everything(audit: Audit): Block[] {
  return [
    opening(audit),
    ...findingSections(audit, WHOLE),
    ...paragraph([...sinceLastTime(audit), ...addedAndRemoved(audit)]),
    // The sections below say the rest in full.
    ...facts(fleetFacts(audit, ['Paused', 'Schemas', 'Disk', 'Outlook'])),
    ...section('trends', 'Trends', trends(audit)),
    ...audit.profiles.flatMap((row) => profileSections(audit, row)),
    ...section('left-out', 'Not looked at', list(leftOut(audit))),
  ];
}

/** What an operator would post each week. */
function post(audit: Audit): Block[] {
  const settings = changedSettings(audit).map((change) => `Changed: ${change}.`);
  const rows = ranked(audit);
  const figures = rows.map((row) => row.figures);
  const keys = knownKeys(figures, IN_A_POST);
  const ranking = figuresTable(audit, keys, figures);
  ranking.columns.splice(1, 0, { heading: 'Needs a look', isText: true });
  ranking.total?.splice(1, 0, { text: '' });
  for (const [position, { findings, verdict, unseen }] of rows.entries()) {
    const names = new Set([...findings.map(({ alert }) => alertInWords(alert)), ...unseen.map(() => 'not all seen')]);
    const text = capitalise(listed([...names], 1));
    ranking.rows[position]?.splice(1, 0, { text, tone: verdict === 'page' ? VERDICT_TONES.page : undefined });
  }
  return [
    opening(audit),
    ...section('changed', 'What changed', [
      ...list([...sinceLastTime(audit), ...addedAndRemoved(audit), ...settings]),
      ...endedLines(audit, POSTED),
    ]),
    ...section('findings', 'What stands', openLines(audit, POSTED, foldFindings(audit))),
    ...section('accepted', 'Accepted', acceptedLines(audit, POSTED)),
    ...section('notices', 'Notices', list(audit.notices)),
    ...section('unseen', 'Not seen', list(describeUnseen(audit))),
    ...section('profiles', 'Profiles', [
      ...table('Profiles', ranking),
      ...oldFiguresNote(audit, figures, keys),
      ...facts(fleetFacts(audit, ['Paused', 'Schemas', 'Spend', 'Disk', 'Outlook'])),
    ]),
    ...note([code(`${NAME} report`), ' has the steps, and ', code('--profile NAME'), ' every figure.']),
  ];
}

/** What `--quiet` prints: with a comparison, only what has changed. Empty if there is nothing to tell. */
function news(audit: Audit): Block[] {
  const isCompared = audit.compared_with !== undefined;
  const entries = foldFindings(audit);
  const told = entries.filter(({ isNew }) => isNew || !isCompared);
  // All that is told is new, so none needs the mark.
  const plain = { ...audit, compared_with: undefined };
  const body = [
    ...paragraph(addedAndRemoved(audit)),
    ...section('findings', isCompared ? 'New' : 'Findings', openLines(plain, NEWS, told)),
    ...section('ended', 'Over', endedLines({ ...audit, expired: [] }, NEWS)),
    ...section(
      'unseen',
      'Not seen',
      list(describeUnseen({ ...audit, unseen: audit.unseen.filter(({ status }) => !status) })),
    ),
  ];
  if (body.length === 0) return [];
  const standing = entries.length - told.length;
  return [
    opening(audit),
    ...body,
    ...stepSections(audit, NEWS, told),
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
  const chosen = blocks ?? (audit.only_profile === undefined ? undefined : everything(audit));
  if (format === 'markdown') return renderMarkdown(chosen ?? post(audit), guard);
  const isPlain = audit.verdict === 'ok' && audit.compared_with === undefined && !isPartial(audit);
  return renderText(chosen ?? (isPlain ? allWell : overview)(audit), terminal, guard);
}
