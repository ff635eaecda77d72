import type { Cell } from '../../report/show/cells.js';
import type { Table } from '../../report/show/tables.js';
import { formatMoment } from '../../report/show/values.js';
import type { ProfileRow } from '../../audit/audit.js';
import { html, note, type Content, type Markup } from './html.js';

/** A box that a table scrolls in. It takes the focus, so that the arrow keys scroll it. */
export function scrollBox(label: string, table: Markup): Markup {
  return html`<div class="scroll" tabindex="0" role="region" aria-label="${label}">${table}</div>`;
}

export function cellClass({ severity, tone, asOf }: Cell): string {
  const colour = severity ?? (tone === 'warn' && 'warning');
  return [colour, asOf !== undefined && 'old'].filter(Boolean).join(' ');
}

export function cellContent({ text, fill, asOf }: Cell): Content {
  // The Content-Security-Policy allows no style attribute, and an SVG needs none.
  const bar =
    fill !== undefined &&
    html`<svg class="bar" aria-hidden="true"><rect width="${Math.round(100 * fill)}%" height="100%" /></svg>`;
  return [text, asOf !== undefined && '*', bar];
}

export function oldFiguresNote(rows: ProfileRow[], now: number): Content {
  const times = rows.flatMap(({ last_known }) => Object.values(last_known).map(({ at }) => at));
  const oldest = times.reduce((a, b) => Math.min(a, b), Infinity);
  return note(times.length > 0 && `* An old figure, as it was last seen, up to ${formatMoment(oldest, now)}.`);
}

export function listTable(label: string, { columns, rows }: Table): Content {
  if (rows.length === 0) return undefined;
  const align = (position: number): string => (columns[position]?.isText ? 'text' : '');
  const row = ([name, ...cells]: Cell[]): Markup =>
    html`<tr>
      <th scope="row"><span>${name?.text}</span></th>
      ${cells.map((cell, position) => html`<td class="${align(position + 1)} ${cellClass(cell)}">${cellContent(cell)}</td>`)}
    </tr>`;
  return scrollBox(
    label,
    html`<table>
      <thead>
        <tr>
          ${columns.map(({ heading }, position) => html`<th scope="col" class="${align(position)}">${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(row)}
      </tbody>
    </table>`,
  );
}
