import type { Audit } from '../audit/audit.js';
import { placeName } from '../audit/narrow.js';
import type { Finding, Verdict } from '../checks/judge/finding.js';
import { SEVERITIES, type Severity } from '../checks/catalogue/language/check.js';
import { counted } from '../system/format.js';
import { capitalise } from '../system/text.js';
import type { Block } from './blocks.js';
import type { Cell } from './cells.js';
import { describeAcceptance, describeAge, groupEntries, type Entry, type FindingsBlock } from './findings.js';
import type { Links } from './links.js';
import { folded, html, idOf, withCommands, type Content, type Markup } from './markup.js';
import type { Table } from './tables.js';
import { answeringLine, describeInstall, verdictWords } from './verdict.js';

/** Writes blocks as HTML. */

export interface View {
  audit: Audit;
  links: Links;
  /** When the roots were last looked at, which under `--sample.interval` is before the audit was made. */
  readAt: number;
}

export function toHtml(blocks: Block[], view: View): Content {
  return blocks.map((block): Content => {
    switch (block.kind) {
      case 'verdict':
        return verdictBanner({ ...view, audit: block.audit });
      case 'section':
        return html`<section id="${block.id}">
          <h2>${block.title}${block.remark && html` <small>${block.remark}</small>`}</h2>
          ${toHtml(block.blocks, view)}
        </section>`;
      case 'text':
      case 'note':
        return html`<p class="${block.kind}">${withCommands(block.text)}</p>`;
      case 'list':
        return html`<ul class="list">
          ${block.items.map((item) => html`<li>${withCommands(item)}</li>`)}
        </ul>`;
      case 'facts':
        return html`<dl class="facts">
          ${block.facts.map(
            ({ label, text }) =>
              html`<dt>${label}</dt>
                <dd>${withCommands(text)}</dd>`,
          )}
        </dl>`;
      case 'figures':
        return html`<dl>
          ${block.figures.map(
            ({ label, cell }) =>
              html`<div>
                <dt>${label}</dt>
                <dd class="${cellClass(cell)}">${cellContent(cell, view)}</dd>
              </div>`,
          )}
        </dl>`;
      case 'table':
        return listTable(block.label, block.table, view);
      case 'findings':
        return block.role === 'open' ? findingsBySeverity(view, block) : acceptedFindings(view, block.entries);
    }
  });
}

/** A box that a table scrolls in. It takes the focus, so that the arrow keys scroll it. */
export function scrollBox(label: string, content: Markup): Markup {
  return html`<div class="scroll" tabindex="0" role="region" aria-label="${label}">${content}</div>`;
}

export function cellClass({ severity, tone, asOf }: Cell): string {
  const colour = severity ?? (tone === 'warn' && 'warning');
  return [colour, asOf !== undefined && 'old'].filter(Boolean).join(' ');
}

export function cellContent({ text, fill, asOf, leadsTo }: Cell, { links }: View): Content {
  // The Content-Security-Policy allows no style attribute, and an SVG needs none.
  const bar =
    fill !== undefined &&
    html`<svg class="bar" aria-hidden="true"><rect width="${Math.round(100 * fill)}%" height="100%" /></svg>`;
  return [leadsTo ? html`<a href="${links.profile(leadsTo)}">${text}</a>` : text, asOf !== undefined && '*', bar];
}

function listTable(label: string, { columns, rows }: Table, view: View): Content {
  const align = (position: number): string => (columns[position]?.isText ? 'text' : '');
  const row = ([name, ...cells]: Cell[]): Markup =>
    html`<tr>
      <th scope="row"><span>${name && cellContent(name, view)}</span></th>
      ${cells.map((cell, position) => html`<td class="${align(position + 1)} ${cellClass(cell)}">${cellContent(cell, view)}</td>`)}
    </tr>`;
  const headings = columns.map(
    ({ heading }, position) => html`<th scope="col" class="${align(position)}">${heading}</th>`,
  );
  return scrollBox(
    label,
    html`<table>
      <thead>
        <tr>
          ${headings}
        </tr>
      </thead>
      <tbody>
        ${rows.map(row)}
      </tbody>
    </table>`,
  );
}

/** A verdict is also a class of the style sheet. */
export const VERDICTS: Record<Verdict, { label: string; headline: string }> = {
  page: { label: 'Page', headline: 'Act now' },
  warning: { label: 'Warning', headline: 'Look soon' },
  unknown: { label: 'Unknown', headline: 'Cannot tell' },
  info: { label: 'Note', headline: 'Nothing urgent' },
  ok: { label: 'OK', headline: 'Nothing to do' },
};

export function badge(verdict: Verdict): Markup {
  return html`<span class="badge ${verdict}">${VERDICTS[verdict].label}</span>`;
}

function verdictBanner(view: View): Markup {
  const { verdict } = view.audit;
  const counts = capitalise(verdictWords(view.audit));
  return html`<div id="verdict" class="${verdict}">
    <p role="status">
      <strong>${VERDICTS[verdict].headline}</strong> <span>${answeringLine(view.audit)} ${counts}</span>
    </p>
    ${whenAndWhere(view)}
  </div>`;
}

export function whenAndWhere({ audit, readAt }: View): Markup {
  const time = new Date(1000 * readAt);
  // Swedish writes dates as 2026-09-18 07:00:00.
  const shown = time.toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'long' });
  return html`<ul class="source">
    <li>Read at <time datetime="${time.toISOString()}">${shown}</time> on <b>${audit.hostname}</b></li>
    ${audit.roots.map((root) => html`<li>${rootName(audit, root.root)}<b>${root.path}</b>: ${describeInstall(audit, root)}</li>`)}
  </ul>`;
}

function rootName({ roots }: Audit, name: string): Content {
  return roots.length > 1 && html`<b>${name}</b> at `;
}

const MEANINGS: Record<Severity, string> = {
  page: 'Broken, or about to be. These would wake whoever is on call.',
  warning: 'These can wait for working hours.',
  info: 'Worth knowing. These notify nobody.',
};

/** Up to this many findings are given in full. With more, only this many are shown, and those that page. */
const FEW = 5;

/** Among many findings, a block with limits leaves the next steps and the lesser findings a click away. */
function findingsBySeverity(view: View, block: FindingsBlock): Content {
  const groups = groupEntries(block.entries);
  const all = groups.flatMap(({ entries }) => entries);
  const isBrief = block.limits.entries < Infinity && all.length > FEW;
  const leading = groups
    .flatMap(({ entries }) => entries.slice(0, block.limits.entries))
    .filter(({ finding }, position) => finding.severity === 'page' || position < FEW);
  const shown = new Set(isBrief ? leading : all);

  return SEVERITIES.map((severity) => {
    const own = all.filter(({ finding }) => finding.severity === severity);
    if (own.length === 0) return undefined;
    const open = own.filter((entry) => shown.has(entry));
    const rest = own.filter((entry) => !shown.has(entry));
    const count = counted(own.length, VERDICTS[severity].label.toLowerCase());
    const title = html`<h2><span class="${severity}">${count}</span> <small>${MEANINGS[severity]}</small></h2>`;
    const more = (summary: Content): Content =>
      rest.length > 0 && folded(`more-${severity}`, summary, findingList(view, rest, isBrief));
    const content =
      open.length > 0 ? [title, findingList(view, open, isBrief), more(`${rest.length} more`)] : more(title);
    return html`<section id="findings-${severity}">${content}</section>`;
  });
}

function acceptedFindings(view: View, entries: Entry[]): Content {
  const title = html`<h2>
    ${entries.length} accepted <small>The policy says that these are known. They notify nobody.</small>
  </h2>`;
  return folded('accepted', title, findingList(view, entries, false));
}

function findingList(view: View, entries: Entry[], isBrief: boolean): Markup {
  return html`<ul class="findings">
    ${entries.map((entry) => findingItem(view, entry, isBrief))}
  </ul>`;
}

function findingItem(view: View, { finding, explains }: Entry, isBrief: boolean): Markup {
  const id = idOf('finding', finding.alert, ...Object.values(finding.labels));
  const effects = html`<ul>
    ${explains.map((effect) => html`<li>${placeLink(view, effect)}: ${effect.summary} ${stepsLink(view, effect)}</li>`)}
  </ul>`;
  return html`<li id="${id}" class="${finding.accepted ? 'accepted' : finding.severity}">
    <div class="place">${placeLink(view, finding)}</div>
    <div>
      ${whatIsWrong(view, finding)} ${!isBrief && whatToDo(finding)}
      ${explains.length > 0 && folded(`${id}:explains`, `This explains ${counted(explains.length, 'more finding')}`, effects)}
    </div>
    <div class="steps">${stepsLink(view, finding)}</div>
  </li>`;
}

export function whatIsWrong({ audit }: View, finding: Finding): Markup {
  const { as_of, critical, severity, summary } = finding;
  return html`<p>
    ${as_of !== undefined && html`<span class="badge unknown">Old</span>`}
    ${critical && html`<span class="badge ${severity}">Past the critical limit</span>`} ${summary}
    <small>${describeAge(audit, finding)}</small>
  </p>`;
}

export function whatToDo(finding: Finding): Markup {
  const words = finding.accepted ? describeAcceptance(finding) : html`<b>Next:</b> ${withCommands(finding.next)}`;
  return html`<p class="next">${words}</p>`;
}

function placeLink({ audit, links }: View, finding: Finding): Content {
  const name = placeName(audit, finding);
  return finding.profile === null ? name : html`<a href="${links.profile(finding)}">${name}</a>`;
}

function stepsLink({ links }: View, finding: Finding): Markup {
  return html`<a href="${links.steps(finding)}">Steps: ${alertInWords(finding.alert)}</a>`;
}

/** `HermesWalPinned` is "WAL pinned". */
export function alertInWords(alert: string): string {
  return alert
    .replace(/^Hermes/, '')
    .replace(/(?<=.)(?<!Open)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/\bwal\b/i, 'WAL');
}
