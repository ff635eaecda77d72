import { isRetired } from '../../checks/policy.js';
import type { ProfileRow } from '../../audit/audit.js';
import { FIGURES, SECTIONS, type Section } from '../../audit/figures.js';
import { narrow } from '../../audit/narrow.js';
import { placeKey } from '../../audit/readings.js';
import { figureCell, placeName } from '../../report/show/cells.js';
import { JOBS_NOTE, jobsTable, knownKeys, platformsTable } from '../../report/show/tables.js';
import { collectorsTable } from './collectors.js';
import { factsSection } from './facts.js';
import { acceptedSection, findingsSection } from './findings.js';
import { spendersSection } from './fleet-page.js';
import { notFound, type Page } from './frame.js';
import { html, note, section, type Content } from './html.js';
import { cellClass, cellContent, listTable, oldFiguresNote } from './table.js';
import { leftOutSection, unseenSection } from './unseen.js';
import { verdictBanner, VERDICTS } from './verdict.js';
import { findProfile, type View } from './view.js';

export function profilePage(fleet: View, query: URLSearchParams): Page {
  const { snapshot, links, policy } = fleet;
  const row = findProfile(fleet.audit, query);
  if (!row) return notFound(`profile “${query.get('profile') ?? ''}”`, links, snapshot);
  const name = placeName(fleet.audit, row);
  const narrowed = narrow(fleet.audit, placeKey(row));
  const isAllOwn = narrowed.findings.every(({ profile }) => profile !== null);
  const audit = { ...narrowed, only_profile: isAllOwn ? name : `${name} and its host` };
  const view = { ...fleet, audit };
  const [jobs, platforms] = [listTable('Jobs', jobsTable(audit)), listTable('Platforms', platformsTable(audit))];
  const content = [
    html`<h1>${name} <small>${row.path}</small></h1>`,
    note(isRetired(policy, row) && 'The policy retires this profile: it is still measured, and raises nothing.'),
    verdictBanner(view),
    findingsSection(view, false),
    unseenSection(view),
    html`<div id="figures" class="cards">${SECTIONS.map((one) => figuresCard(view, row, one))}</div>`,
    oldFiguresNote([row], audit.generated_at),
    jobs && section('jobs', 'Jobs', [jobs, note(JOBS_NOTE)]),
    html`<div id="summary" class="halves">
      ${spendersSection(view)}
      <div>${platforms && section('platforms', 'Platforms', platforms)}${factsSection(audit, ['Schemas', 'Disk'])}</div>
    </div>`,
    acceptedSection(view),
    leftOutSection(view),
    collectorsTable(view),
  ];
  return { title: `${VERDICTS[audit.verdict].headline} · ${name} on ${audit.hostname}`, content, snapshot };
}

function figuresCard({ audit }: View, row: ProfileRow, { name, title, keys, note: remark }: Section): Content {
  const figures = knownKeys([row], keys).map((key) => {
    const cell = figureCell(audit, row, key);
    return html`<div>
      <dt>${FIGURES[key].label}</dt>
      <dd class="${cellClass(cell)}">${cellContent(cell)}</dd>
    </div>`;
  });
  return figures.length > 0 && section(`figures-${name}`, title, [html`<dl>${figures}</dl>`, note(remark)]);
}
