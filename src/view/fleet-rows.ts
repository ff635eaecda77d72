import type { Audit, ProfileRow } from '../audit/audit.js';
import { FIGURES, type FigureKey } from '../audit/figures.js';
import { placeName } from '../audit/narrow.js';
import { lastSeen } from '../audit/rows.js';
import { rank, verdictOf, type Finding, type Unseen, type Verdict } from '../checks/judge/finding.js';
import { isSilencing } from '../checks/judge/impact.js';
import { placeKey } from '../sampling/snapshot.js';
import { groupBy } from '../system/values.js';
import { findingsOf } from './cells.js';
import { foldFindings } from './findings.js';
import { alertInWords } from './words.js';

/** A row for each profile: how each stands, which match a search, and their order. */

export interface FleetRow {
  figures: ProfileRow;
  name: string;
  verdict: Verdict;
  /** Worst first, less those that follow from another of its own. */
  findings: Finding[];
  accepted: Finding[];
  unseen: Unseen[];
  /** Of all its findings. */
  words: string;
}

export type SortKey = 'status' | 'name' | FigureKey;

export interface Order {
  key: SortKey;
  isDescending: boolean;
}

const WORST_FIRST: Verdict[] = ['page', 'warning', 'unknown', 'info', 'ok'];
const COMPLETENESS: FigureKey[] = ['trigram_completeness_ratio', 'word_completeness_ratio'];
const names = new Intl.Collator('en', { numeric: true });

export function fleetRows(audit: Audit): FleetRow[] {
  const unseenAt = groupBy(audit.unseen, placeKey);
  const acceptedAt = groupBy(audit.accepted, placeKey);
  return audit.profiles.map((figures) => {
    const own = findingsOf(audit, figures);
    const ofRoot = unseenAt.get(placeKey({ root: figures.root }))?.filter(({ collector }) => collector === 'discovery');
    const unseen = [...(unseenAt.get(placeKey(figures)) ?? []), ...(ofRoot ?? [])];
    const findings = foldFindings(audit, own).map(({ finding }) => finding);
    const accepted = acceptedAt.get(placeKey(figures)) ?? [];
    const words = [...own, ...accepted]
      .map(
        ({ alert, severity, summary, accepted: mark }) =>
          `${alert} ${alertInWords(alert)} ${mark ? 'accepted' : severity} ${summary}`,
      )
      .join(' ');
    return {
      figures,
      name: placeName(audit, figures),
      verdict: verdictOf(own, unseen),
      findings,
      accepted,
      unseen,
      words,
    };
  });
}

export function whyUnseen(unseen: Unseen[]): string {
  return [...new Set(unseen.map(({ reason }) => reason.replace('_', ' ')))].join(', ');
}

const valueOf = (row: ProfileRow, key: FigureKey): string | number | undefined =>
  lastSeen(row, (FIGURES[key].bounds?.[0] ?? key) as FigureKey, 0)?.value;

/** The column for completeness shows whichever index is the less complete. */
export function shownKey(row: ProfileRow, key: FigureKey): FigureKey {
  if (!COMPLETENESS.includes(key)) return key;
  const share = (index: FigureKey): number => Number(valueOf(row, index) ?? Infinity);
  return COMPLETENESS.reduce((least, other) => (share(other) < share(least) ? other : least));
}

/** Every word must be found in the row's name, model or findings. */
export function search(rows: FleetRow[], typed: string): FleetRow[] {
  const words = typed.toLowerCase().split(/\s+/);
  return rows.filter(({ name, figures, words: ofFindings }) => {
    const text = [name, figures.model, ofFindings].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Texts start from A, and figures from the largest, but for those where little is bad. */
export function usualOrder(key: SortKey): Order {
  const isAscending = key === 'status' || key === 'name' || FIGURES[key].unit === 'text' || key.startsWith('trigram_');
  return { key, isDescending: !isAscending };
}

export function sort(rows: FleetRow[], { key, isDescending }: Order): FleetRow[] {
  const direction = isDescending ? -1 : 1;
  const compare = (a: FleetRow, b: FleetRow): number => {
    if (key === 'status') return direction * worstFirst(a, b);
    const [first, second] = [a, b].map(({ name, figures }) =>
      key === 'name' ? name : valueOf(figures, shownKey(figures, key)),
    );
    // What is unknown comes last either way.
    if (first === undefined || second === undefined) return Number(first === undefined) - Number(second === undefined);
    return direction * (typeof first === 'number' ? first - Number(second) : names.compare(first, String(second)));
  };
  return rows.toSorted((a, b) => compare(a, b) || names.compare(a.name, b.name));
}

/** An outage that is accepted needs no look. */
const isSilent = ({ figures, accepted }: FleetRow): boolean =>
  figures.answering === false && !accepted.some(isSilencing);

export function worstFirst(a: FleetRow, b: FleetRow): number {
  const first = a.findings[0];
  const second = b.findings[0];
  const pages = ({ findings }: FleetRow): number => findings.filter(({ severity }) => severity === 'page').length;
  return (
    Number(isSilent(b)) - Number(isSilent(a)) ||
    WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict) ||
    pages(b) - pages(a) ||
    (first && second ? rank(first) - rank(second) : 0) ||
    b.findings.length - a.findings.length
  );
}
