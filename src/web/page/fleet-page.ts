import { WEEK } from '../../audit/figures.js';
import { spendersTable } from '../../report/show/tables.js';
import { collectorsTable } from './collectors.js';
import { factsSection } from './facts.js';
import { acceptedSection, findingsSection } from './findings.js';
import { fleetTable } from './fleet-table.js';
import type { Page } from './frame.js';
import { html, section, type Content } from './html.js';
import { listTable } from './table.js';
import { leftOutSection, unseenSection } from './unseen.js';
import { verdictBanner, VERDICTS } from './verdict.js';
import type { View } from './view.js';

export function fleetPage(view: View, query: URLSearchParams): Page {
  const { audit, snapshot } = view;
  const content = [
    html`<h1 class="for-screen-readers">Hermes fleet on ${audit.hostname}</h1>`,
    verdictBanner(view),
    findingsSection(view, true),
    unseenSection(view),
    fleetTable(view, query),
    html`<div id="summary" class="halves">${factsSection(audit)}${spendersSection(view)}</div>`,
    acceptedSection(view),
    leftOutSection(view),
    collectorsTable(view),
  ];
  return { title: `${VERDICTS[audit.verdict].headline} · Hermes fleet on ${audit.hostname}`, content, snapshot };
}

export function spendersSection({ audit }: View): Content {
  const table = listTable('Largest spenders', spendersTable(audit));
  return table && section('spenders', `Largest spenders, of ${WEEK}`, table);
}
