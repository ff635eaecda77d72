import type { Audit } from '../../audit/audit.js';
import { fleetFacts, type FactLabel } from '../../report/show/facts.js';
import { html, section, type Content } from './html.js';

/** The report's line or two on each subject. Pauses and ignored folders are told with what was not looked at. */
export function factsSection(audit: Audit, only?: FactLabel[]): Content {
  const facts = fleetFacts(audit).filter(
    ({ label }) => only?.includes(label) ?? !['Paused', 'Ignored'].includes(label),
  );
  const list = html`<dl class="facts">
    ${facts.map(
      ({ label, text }) =>
        html`<dt>${label}</dt>
          <dd>${text}</dd>`,
    )}
  </dl>`;
  return facts.length > 0 && section('facts', 'In brief', list);
}
