import type { Verdict } from '../../checks/finding.js';
import type { Audit } from '../../audit/audit.js';
import { describeInstall, verdictLine } from '../../report/show/verdict.js';
import { html, type Content, type Markup } from './html.js';
import { readAt, type View } from './view.js';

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

export function verdictBanner(view: View): Markup {
  const { verdict } = view.audit;
  const counts = verdictLine(view.audit).replace(/^\w+: (.)/, (_, first: string) => first.toUpperCase());
  return html`<div id="verdict" class="${verdict}">
    <p role="status"><strong>${VERDICTS[verdict].headline}</strong> <span>${counts}</span></p>
    ${whenAndWhere(view)}
  </div>`;
}

export function whenAndWhere({ audit, snapshot }: View): Markup {
  const time = new Date(1000 * readAt(snapshot));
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
