import { plainText } from '../../checks/phrase.js';
import { groupBy } from '../../checks/evaluate.js';
import { formatCount } from '../../system/format.js';
import { capitalise } from '../../system/text.js';
import type { Audit } from '../../audit/audit.js';
import { FIGURES, HEADLINE_CHANGES } from '../../audit/figures.js';
import { placeKey } from '../../audit/readings.js';
import { placeName, totalChange, VERDICT_TONES, type Cell, type Tone } from '../show/cells.js';
import type { Fact } from '../show/facts.js';
import { describeAcceptance, groupEntries, type Entry, type Group } from '../show/findings.js';
import type { Table } from '../show/tables.js';
import { counted, listed } from '../../system/format.js';
import { formatChange, formatDate, formatMoment } from '../show/values.js';
import { describeInstall, describeUnseen, switchedOff, verdictLine } from '../show/verdict.js';

/** What the text and the Markdown are both made of. In any sentence, a command is between backticks. */
export type Block =
  | { kind: 'verdict'; text: string; tone: Tone }
  | { kind: 'heading' | 'text' | 'note'; text: string }
  | { kind: 'lines' | 'list'; items: string[] }
  | { kind: 'facts'; facts: Fact[] }
  | { kind: 'figures'; figures: { label: string; cell: Cell }[] }
  | { kind: 'table'; table: Table }
  | { kind: 'finding'; label: string; tone: Tone; alert: string; items: string[]; steps: string[] };

export const heading = (text: string): Block => ({ kind: 'heading', text });
export const note = (text: string | false | undefined): Block[] => (text ? [{ kind: 'note', text }] : []);
export const titled = (title: string, blocks: Block[]): Block[] =>
  blocks.length > 0 ? [heading(title), ...blocks] : [];
export const list = (items: string[]): Block[] => (items.length > 0 ? [{ kind: 'list', items }] : []);
export const table = (own: Table): Block[] => (own.rows.length > 0 ? [{ kind: 'table', table: own }] : []);
export const facts = (own: Fact[]): Block[] => (own.length > 0 ? [{ kind: 'facts', facts: own }] : []);

export function opening(audit: Audit): Block[] {
  const roots = audit.roots.map(
    (root) => `${audit.roots.length > 1 ? `${root.root} at ` : ''}${root.path}: ${describeInstall(audit, root)}`,
  );
  return [
    { kind: 'verdict', text: verdictLine(audit), tone: VERDICT_TONES[audit.verdict] },
    { kind: 'lines', items: [`Hermes fleet on ${audit.hostname}, ${formatDate(audit.generated_at)}`, ...roots] },
  ];
}

/** Such as "Since 2026-09-17 07:00 UTC, 24 h ago: +28.5 MiB, +2,941 messages, +0 indexed." */
export function sinceLastTime(audit: Audit): string[] {
  const { compared_with: then, generated_at: now, profiles } = audit;
  if (then === undefined) return [];
  if (then === null) return ['There is no earlier report to compare with yet.'];
  const changes = HEADLINE_CHANGES.slice(0, 3).flatMap((key) => {
    const [change, { unit, heading: noun }] = [totalChange(audit, key), FIGURES[key]];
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

export interface Limits {
  /** How many entries of one alert are given in full. */
  entries: number;
  /** How many of the rest are named. */
  names: number;
}

function findingBlocks(
  entries: Entry[],
  limits: Limits,
  line: (entry: Entry) => string,
  steps: (shown: Entry[]) => string[],
): Block[] {
  return groupEntries(entries).map(({ alert, label, tone, entries: own }: Group): Block => {
    const shown = own.length > limits.entries + 1 ? own.slice(0, limits.entries) : own;
    const rest = own.slice(shown.length);
    const places = [...new Set(rest.map(({ place }) => place))];
    const more = rest.length > 0 ? [`And ${formatCount(rest.length)} more, in ${listed(places, limits.names)}.`] : [];
    return { kind: 'finding', label, tone, alert, items: [...shown.map(line), ...more], steps: steps(shown) };
  });
}

/** Steps that differ only in the profile or the job are given once. */
function nextSteps(audit: Audit, shown: Entry[]): string[] {
  const paths = new Map(audit.profiles.map((row) => [placeKey(row), row.path]));
  const general = ({ finding }: Entry): string => {
    const names = [paths.get(placeKey(finding)), ` -p ${finding.profile ?? ''}`, finding.labels.job_id];
    return names.reduce((step: string, name = '') => step.replaceAll(name, ''), plainText(finding.next));
  };
  const distinct = [...groupBy(shown, general).values()].flatMap((alike) => alike.slice(0, 1));
  const isShared = shown.every(({ finding }) => plainText(finding.next) === plainText(shown[0]?.finding.next ?? []));
  return distinct.map(({ place, finding: { labels, next } }) => {
    const subject = labels.job_id ? `job ${labels.job_id}` : place;
    return `Next${isShared ? '' : `, for ${subject}`}: ${plainText(next)}`;
  });
}

export function openFindings(audit: Audit, entries: Entry[], limits: Limits, marksNew = true): Block[] {
  const line = ({ place, text, isNew }: Entry): string => `${place}${isNew && marksNew ? ' (new)' : ''}: ${text}`;
  return findingBlocks(entries, limits, line, (shown) => nextSteps(audit, shown));
}

export function resolvedFindings(entries: Entry[], limits: Limits): Block[] {
  const blocks = findingBlocks(
    entries,
    limits,
    ({ place, finding }) => `${place}, which was: ${finding.summary}`,
    () => [],
  );
  return blocks.map((block) => ({ ...block, label: 'resolved', tone: 'good' }));
}

export function acceptedFindings(entries: Entry[], limits: Limits): Block[] {
  const blocks = findingBlocks(
    entries,
    limits,
    ({ place, text, finding }) => `${place}: ${text} ${describeAcceptance(finding)}`,
    () => [],
  );
  return blocks.map((block) => ({ ...block, tone: 'plain' }));
}

export function notLookedAt(audit: Audit, limit?: number): Block[] {
  const off = switchedOff(audit).map(({ what, flag }) => `${capitalise(what)}: add \`${flag}\`.`);
  const items = [...describeUnseen(audit, limit), ...off];
  return titled('Not looked at', list(items));
}
