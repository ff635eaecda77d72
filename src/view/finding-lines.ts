import type { Audit } from '../audit/audit.js';
import type { Finding } from '../checks/judge/finding.js';
import { counted, formatCount, formatDate, listed } from '../system/format.js';
import { plainText, sentencesOf, type Phrase } from '../system/phrase.js';
import { groupBy } from '../system/values.js';
import { facts, list, section, type Block, type Fact } from './blocks.js';
import { findingTone } from './cells.js';
import { describeAcceptance, describeState, foldFindings, groupEntries, type Entry } from './findings.js';
import { alertInWords, inCapitals } from './words.js';

/** The findings of a report: a line or two for each, and apart from those their steps. */

export interface FindingLimits {
  /** How many entries of one alert are given. */
  entries: number;
  /** How many of the rest are named. */
  names: number;
  /** Of an entry's line. The sentences that do not fit go with its steps. */
  characters: number;
}

const labelOf = ({ severity, critical }: Finding): string => (critical ? 'CRITICAL' : inCapitals(severity));

const subjectOf = ({ place, finding: { labels } }: Entry): string =>
  labels.job_id ? `job ${labels.job_id} in ${place}` : place;

/** One over the limit is given, as that is no longer than counting it. */
const shownOf = (own: Entry[], { entries }: FindingLimits): Entry[] =>
  own.length > entries + 1 ? own.slice(0, entries) : own;

function lines(
  entries: Entry[],
  limits: FindingLimits,
  describe: (entry: Entry) => string,
  look?: Partial<Fact>,
): Block[] {
  return facts(
    groupEntries(entries).flatMap((own) => {
      const shown = shownOf(own, limits);
      const rest = own.slice(shown.length);
      const places = listed([...new Set(rest.map(({ place }) => place))], limits.names);
      const { finding } = own[0] as Entry;
      const more = `${alertInWords(finding.alert)}: ${formatCount(rest.length)} more, in ${places}.`;
      const texts = [...shown.map(describe), ...(rest.length > 0 ? [more] : [])];
      return texts.map((text) => ({ label: labelOf(finding), tone: findingTone(finding), text, ...look }));
    }),
  );
}

/** Its name and age, then as many of its sentences as fit, and the others. */
function split(audit: Audit, { place, finding, isNew }: Entry, characters: number): [line: string, rest: string[]] {
  const isMarked = isNew && typeof audit.compared_with === 'number';
  const state = [isMarked && 'new', describeState(finding, audit.generated_at)].filter(Boolean).join(', ');
  const rest = sentencesOf([finding.summary]).map(plainText);
  let line = `${place}: ${alertInWords(finding.alert)}${state && ` (${state})`}.`;
  while (rest[0] !== undefined && line.length + rest[0].length < characters) line += ` ${rest.shift() ?? ''}`;
  return [line, rest];
}

export function openLines(audit: Audit, limits: FindingLimits, entries: Entry[]): Block[] {
  return lines(entries, limits, (entry) => split(audit, entry, limits.characters)[0]);
}

export function acceptedLines(audit: Audit, limits: FindingLimits): Block[] {
  const describe = (entry: Entry): string => `${split(audit, entry, Infinity)[0]} ${describeAcceptance(entry.finding)}`;
  return lines(foldFindings(audit, audit.accepted), limits, describe, { tone: 'plain' });
}

/** Those that were resolved, and those that came and went. */
export function endedLines(audit: Audit, limits: FindingLimits): Block[] {
  const describe = ({ place, finding }: Entry): string =>
    `${place}: ${alertInWords(finding.alert)}, from ${formatDate(finding.since)}. It was: ${finding.summary}`;
  return [
    ...lines(foldFindings(audit, audit.resolved ?? []), limits, describe, { label: 'RESOLVED', tone: 'good' }),
    ...lines(foldFindings(audit, audit.expired ?? []), limits, describe, { label: 'CAME AND WENT', tone: 'plain' }),
  ];
}

/** For each alert, under its full name: what its lines had no room for, and what to do. */
export function stepSections(audit: Audit, limits: FindingLimits, entries: Entry[]): Block[] {
  return groupEntries(entries).flatMap((own) => {
    const shown = shownOf(own, limits);
    const details = shown.flatMap((entry) => {
      const more = [...split(audit, entry, limits.characters)[1], ...describeEffects(audit, entry)].join(' ');
      return more ? `${shown.length > 1 ? `${subjectOf(entry)}: ` : ''}${more}` : [];
    });
    const places = listed([...new Set(own.map(({ place }) => place))], 2);
    return section('', `Steps: ${own[0]?.finding.alert ?? ''} in ${places}`, list([...details, ...nextSteps(shown)]));
  });
}

function describeEffects({ compared_with }: Audit, { finding, explains }: Entry): string[] {
  const isStanding = compared_with !== undefined && finding.status === 'standing';
  const names = [...groupBy(explains, ({ alert }) => alert)].map(([alert, own]) => {
    const remarks = [
      own.length > 1 && counted(own.length, 'time'),
      isStanding && own.some(({ status }) => status === 'new') && 'new',
    ];
    return remarks.some(Boolean) ? `${alert} (${remarks.filter(Boolean).join(', ')})` : alert;
  });
  return names.length > 0 ? [`This also explains ${listed(names)}.`] : [];
}

/** Steps that differ only in what their commands act on are given once. */
function nextSteps(entries: Entry[]): Phrase[] {
  const shown = entries.filter(({ finding }) => finding.next.length > 0);
  const wording = ({ finding }: Entry): string => finding.next.filter((part) => typeof part === 'string').join();
  const isShared = new Set(shown.map(({ finding }) => plainText(finding.next))).size === 1;
  return [...groupBy(shown, wording).values()]
    .flatMap((alike) => alike.slice(0, 1))
    .map((entry) => [`Next${isShared ? '' : `, for ${subjectOf(entry)}`}: `, ...entry.finding.next]);
}
