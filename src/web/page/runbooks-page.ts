import { AREAS } from '../../checks/catalogue/index.js';
import type { Check } from '../../checks/check.js';
import type { Policy } from '../../checks/policy.js';
import { runbook, RUNBOOK_INTRO } from '../../checks/runbook.js';
import { alertInWords } from './findings.js';
import type { Page } from './frame.js';
import { html, section, type Markup } from './html.js';
import { markdownRenderer } from './markdown.js';

/** Every runbook. The dashboards link to an alert's name in lower case. */
export function runbooksPage(policy: Policy): Page {
  const render = markdownRenderer();
  const areas = AREAS.filter(({ checks }) => checks.length > 0);
  const entry = ({ alert }: Check): Markup =>
    html`<li><a href="#${alert.toLowerCase()}">${alertInWords(alert)}</a></li>`;
  const article = (check: Check): Markup =>
    html`<article id="${check.alert.toLowerCase()}">
      <h3>${check.alert}</h3>
      ${render(runbook(check, policy))}
    </article>`;

  const content = html`<div class="prose">
    <h1>Runbooks <small>What each alert means and what to do, with the thresholds in force here.</small></h1>
    <nav class="cards" aria-label="Alerts">
      ${areas.map(
        ({ title, checks }) =>
          html`<div>
            <b>${title}</b>
            <ul>
              ${checks.map(entry)}
            </ul>
          </div>`,
      )}
    </nav>
    ${render(RUNBOOK_INTRO)}
    ${areas.map(({ name, title, checks }) => section(`area-${name}`, title, checks.map(article)))}
  </div>`;
  return { title: 'Runbooks · Hermes fleet', content };
}
