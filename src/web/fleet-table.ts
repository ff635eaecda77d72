import type { Audit } from '../audit/audit.js';
import { FIGURES, OVERVIEW, SECTIONS, type FigureKey } from '../audit/figures.js';
import { DAYS_FITTED } from '../audit/trends.js';
import type { Finding } from '../checks/judge/finding.js';
import { isRetired } from '../checks/policy/policy.js';
import { counted, listed } from '../system/format.js';
import { note } from '../view/blocks.js';
import { figureCell, totalCell } from '../view/cells.js';
import { diskAge } from '../view/facts.js';
import { badge, cellClass, cellContent, scrollBox, toHtml } from '../view/html.js';
import { folded, html, idOf, type Content, type Markup } from '../view/markup.js';
import { oldFiguresNote } from '../view/sections.js';
import { knownKeys } from '../view/tables.js';
import {
  search,
  shownKey,
  sort,
  usualOrder,
  whyUnseen,
  type FleetRow,
  type Order,
  type SortKey,
} from '../view/fleet-rows.js';
import { alertInWords } from '../view/words.js';
import type { PageView } from './page.js';
import { sizeSparkline } from './charts.js';

const LEGEND = [
  SECTIONS.find(({ name }) => name === 'search')?.note,
  'That column has the trigram index or the word index, whichever is the less complete.',
  SECTIONS.find(({ name }) => name === 'spent')?.note,
  'A plus after a cost means that some tokens have no price.',
  `The line beside a size is that of the last ${DAYS_FITTED} days.`,
  'A dash is a figure that is unknown or does not apply.',
];

/** Shorter, under their group's title. */
const HEADINGS: Partial<Record<FigureKey, string>> = {
  home_bytes: 'Used',
  spent_day_usd: '24 h',
  spent_week_usd: '7 days',
};

interface Choice extends Order {
  typed: string;
}

export function fleetTable(view: PageView, all: FleetRow[], query: URLSearchParams): Content {
  const { audit } = view;
  if (audit.profiles.length === 0) return undefined;
  const groups = Object.entries(OVERVIEW)
    .map(([title, keys]) => ({ title, keys: knownColumns(audit, keys) }))
    .filter(({ keys }) => keys.length > 0);
  const keys = groups.flatMap((group) => group.keys);
  const choice = readChoice(query, keys);
  const rows = sort(search(all, choice.typed), choice);
  const isAll = rows.length === audit.profiles.length;

  const table = html`<table>
    <thead>
      <tr class="groups">
        <td></td>
        <td></td>
        ${groups.map(groupHeading)}
      </tr>
      <tr>
        ${heading(view, choice, 'name', 'Profile')}${heading(view, choice, 'status', 'Worst finding')}
        ${keys.map((key) => heading(view, choice, key, HEADINGS[key] ?? FIGURES[key].heading))}
      </tr>
    </thead>
    <tbody>
      ${rows.map((row) => tableRow(view, row, keys))}
    </tbody>
    ${isAll && rows.length > 1 && totalRow(audit, keys)}
  </table>`;

  return html`<section id="profiles">
    <div class="titled">
      <h2>${!isAll && `${rows.length} of `}${counted(audit.profiles.length, 'profile')}</h2>
      ${(audit.profiles.length > 1 || choice.typed !== '') && searchForm(view, choice)}
    </div>
    <p class="note on-phones">Scroll the table sideways for its figures.</p>
    ${rows.length > 0 ? scrollBox('Profiles', table) : html`<p>No name, model or finding matches “${choice.typed}”.</p>`}
    ${toHtml(
      oldFiguresNote(
        audit,
        rows.map(({ figures }) => figures),
        keys,
      ),
      view,
    )}
    ${toHtml(note(keys.includes('home_bytes') && diskAge(audit) && `Disk use was counted ${diskAge(audit) ?? ''}.`), view)}
    ${folded('legend', 'What the columns mean', toHtml(LEGEND.flatMap(note), view))}
  </section>`;
}

function knownColumns({ profiles }: Audit, keys: FigureKey[]): FigureKey[] {
  return keys.filter((key) => profiles.some((row) => knownKeys([row], [shownKey(row, key)]).length > 0));
}

function readChoice(query: URLSearchParams, keys: FigureKey[]): Choice {
  const key = (['name', ...keys] as const).find((candidate) => candidate === query.get('sort')) ?? 'status';
  const isDescending = query.has('order') ? query.get('order') === 'desc' : usualOrder(key).isDescending;
  return { key, isDescending, typed: query.get('q')?.trim() ?? '' };
}

const orderWord = ({ isDescending }: Order): string => (isDescending ? 'desc' : 'asc');

function columnClass(key: SortKey): string {
  if (key === 'model') return 'text model';
  return key === 'name' || key === 'status' || FIGURES[key].unit === 'text' ? 'text' : '';
}

function searchForm({ links }: PageView, choice: Choice): Markup {
  return html`<form id="search" role="search" action="${links.to('fleet')}#profiles">
    <input
      type="search"
      name="q"
      value="${choice.typed}"
      aria-label="Search the profiles"
      placeholder="Name, model or finding"
    />
    <input type="hidden" name="sort" value="${choice.key}" />
    <input type="hidden" name="order" value="${orderWord(choice)}" />
    <button>Search</button>
  </form>`;
}

function groupHeading({ title, keys }: { title: string; keys: FigureKey[] }): Content {
  if (title === '') return keys.map((key) => html`<td class="${columnClass(key)}"></td>`);
  return html`<th scope="colgroup" colspan="${keys.length}"><span>${title}</span></th>`;
}

function heading({ links }: PageView, choice: Choice, key: SortKey, title: string): Markup {
  const isChosen = key === choice.key;
  const next = isChosen ? { key, isDescending: !choice.isDescending } : usualOrder(key);
  const sorted = isChosen && html`id="sorted" aria-sort="${choice.isDescending ? 'descending' : 'ascending'}"`;
  const link = links.to('fleet', { q: choice.typed, sort: key, order: orderWord(next) });
  return html`<th scope="col" class="${columnClass(key)}" ${sorted}><a href="${link}#sorted">${title}</a></th>`;
}

function tableRow(view: PageView, row: FleetRow, keys: FigureKey[]): Markup {
  const cells = keys.map((key) => {
    const shown = shownKey(row.figures, key);
    // A bar suggests a limit or a goal, and compaction has neither.
    const cell = {
      ...figureCell(view.audit, row.figures, shown),
      ...(key === 'compacted_ratio' && { fill: undefined }),
    };
    return html`<td class="${columnClass(key)} ${cellClass(cell)}">
      ${key === 'size_bytes' && sizeSparkline(view, row.figures)}${shown !== key && html`<small>word</small> `}${cellContent(cell, view)}
    </td>`;
  });
  return html`<tr id="${idOf('row', row.name)}">
    <th scope="row"><a href="${view.links.profile(row.figures)}">${row.name}</a></th>
    <td class="text status">${status(view, row)}</td>
    ${cells}
  </tr>`;
}

function status(
  { audit, links, policy }: PageView,
  { figures, verdict, findings, accepted, unseen }: FleetRow,
): Content {
  if (isRetired(policy, figures)) return html`<small>Retired</small>`;
  const looksForStores = !audit.off.some(({ collector }) => collector === 'files');
  if (verdict === 'ok' && looksForStores && figures.size_bytes === null) return html`<small>No store yet</small>`;
  if (verdict === 'ok' && accepted.length > 0)
    return html`<span class="badge accepted">Accepted</span>
      <a href="${links.steps(accepted[0] as Finding)}"
        >${listed([...new Set(accepted.map(({ alert }) => alertInWords(alert)))], 1)}</a
      >`;
  const [worst] = findings;
  const why = whyUnseen(unseen);
  if (!worst || verdict === 'unknown') return [badge(verdict), ' ', why];
  const remarks = [
    findings.length > 1 && `+${findings.length - 1}`,
    worst.as_of !== undefined ? 'old' : verdict !== 'page' && why && 'not all seen',
  ];
  return html`${badge(verdict)} <a href="${links.steps(worst)}">${alertInWords(worst.alert)}</a>
    <small>${remarks.filter(Boolean).join(', ')}</small>`;
}

function totalRow(audit: Audit, keys: FigureKey[]): Markup {
  return html`<tfoot>
    <tr>
      <th scope="row">Total</th>
      <td></td>
      ${keys.map((key) => html`<td class="${columnClass(key)}">${totalCell(audit, key).text}</td>`)}
    </tr>
  </tfoot>`;
}
