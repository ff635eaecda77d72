import type { Audit } from '../audit/audit.js';
import type { Verdict } from '../checks/judge/finding.js';
import { capitalise } from '../system/text.js';
import type { Block } from './blocks.js';
import type { Cell } from './cells.js';
import type { Links } from './links.js';
import { html, withCommands, type Content, type Markup } from './markup.js';
import type { Table } from './tables.js';
import { answeringLine, describeInstall, verdictWords } from './verdict.js';
import { VERDICTS } from './words.js';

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
    html`<table class="listing">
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
