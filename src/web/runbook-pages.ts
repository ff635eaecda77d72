import { createRequire } from 'node:module';
import type MarkdownIt from 'markdown-it';
import { placeName } from '../audit/narrow.js';
import { AREAS, findCheck } from '../checks/catalogue/index.js';
import type { Check } from '../checks/catalogue/language/check.js';
import type { Finding } from '../checks/judge/finding.js';
import type { Policy } from '../checks/policy/policy.js';
import { fillInCommand, runbook, RUNBOOK_INTRO } from '../view/runbook.js';
import { placeKey } from '../sampling/snapshot.js';
import { oneLine } from '../system/text.js';
import { badge, whenAndWhere } from '../view/html.js';
import { alertInWords } from '../view/words.js';
import { whatIsWrong, whatToDo } from './findings.js';
import { html, Markup } from '../view/markup.js';
import { findProfile } from './pages.js';
import { notFound, type Page, type PageView } from './page.js';

export interface MarkdownOptions {
  /** Applied to each piece of code after parsing, so that what it puts in is never read as Markdown. */
  fill?: (code: string) => string;
  /** Where a link to `#anchor` leads. */
  linkTo?: (anchor: string) => string;
}

const visible = (text: string): string => text.split('\n').map(oneLine).join('\n');

/** Makes a renderer of runbooks. Markup in them, as in the reason of an acceptance, stays text. */
function markdownRenderer({ fill = (code) => code, linkTo = (anchor) => `#${anchor}` }: MarkdownOptions = {}): (
  markdown: string,
) => Markup {
  // Loaded only now, as most servers are never asked for a runbook.
  const Parser = createRequire(import.meta.url)('markdown-it') as typeof MarkdownIt;
  const parser = new Parser().disable(['image', 'entity']);
  const { rules } = parser.renderer;
  const code = (text = ''): string => `<code>${parser.utils.escapeHtml(visible(fill(text)))}</code>`;
  let target = '';

  rules.code_inline = (tokens, position) => code(tokens[position]?.content);
  rules.fence = (tokens, position) => `<pre>${code(tokens[position]?.content)}</pre>`;
  rules.heading_open = (tokens, position) => {
    const anchor = tokens[position + 1]?.content.toLowerCase().replaceAll(' ', '-');
    return `<${tokens[position]?.tag ?? ''} ${html`id="${anchor}"`.text}>`;
  };
  // The other pages of the manual are not served, so a link to one names its file.
  rules.link_open = (tokens, position) => {
    target = String(tokens[position]?.attrGet('href') ?? '');
    return target.startsWith('#') ? `<a ${html`href="${linkTo(target.slice(1))}"`.text}>` : '';
  };
  rules.link_close = (tokens, position) => {
    if (target.startsWith('#')) return '</a>';
    const file = /^[\w/-]+\.md/.exec(target)?.[0];
    if (file === tokens[position - 1]?.content) return ' in the manual';
    return html` (${file ? `${file} in the manual` : target})`.text;
  };
  return (markdown) => new Markup(parser.render(visible(markdown)));
}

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
    ${areas.map(
      ({ name, title, checks }) =>
        html`<section id="area-${name}">
          <h2>${title}</h2>
          ${checks.map(article)}
        </section>`,
    )}
  </div>`;
  return { title: 'Runbooks · Hermes fleet', content };
}

/** Where the intro says what its blanks stand for, which is of no use once they are filled. */
const ABOUT_BLANKS = /^`<root>` is [^]*?\n\n/m;
const MAINTENANCE_ANCHOR = 'stopping-a-profile-for-maintenance';

/** One alert on one profile: how it stands now, and its runbook with that profile's paths filled in. */
export function stepsPage(view: PageView, query: URLSearchParams): Page {
  const { audit, snapshot, policy, links } = view;
  const check = findCheck(query.get('alert') ?? '');
  const row = findProfile(audit, query);
  if (!check) return notFound(`alert “${query.get('alert') ?? ''}”`, links, snapshot);
  if (!row && query.has('profile')) return notFound(`profile “${query.get('profile') ?? ''}”`, links, snapshot);

  const named = row?.root ?? query.get('root');
  const root = snapshot.roots.length === 1 ? snapshot.roots[0] : snapshot.roots.find(({ name }) => name === named);
  const jobId = row?.jobs.find(({ job_id }) => job_id === query.get('job_id'))?.job_id;
  const subject = { root: named, profile: row?.profile ?? null };
  // What the query leaves open, any finding of the alert may have.
  const found = [...audit.findings, ...audit.accepted].filter(
    (one) =>
      one.alert === check.alert &&
      one.root === (named ?? one.root) &&
      one.profile === (row?.profile ?? one.profile) &&
      one.labels.job_id === (jobId ?? one.labels.job_id),
  );
  const target = { root, profile: row?.profile, home: row?.path, gateway: row?.gateway_host, jobId };
  const render = markdownRenderer({
    fill: (piece) => fillInCommand(piece, target),
    linkTo: (anchor) => `${anchor === MAINTENANCE_ANCHOR ? '' : links.to('runbooks')}#${anchor}`,
  });
  // A finding that stands has its own steps above.
  const text = runbook(
    check,
    policy,
    found.every(({ accepted }) => accepted),
  );
  const needsIntro = new RegExp(`${MAINTENANCE_ANCHOR}|gateway stop|sqlite3`).test(runbook(check));
  const title = alertInWords(check.alert);
  const place = named ? placeName(audit, subject) : 'the fleet';
  const isBlind = audit.unseen.some((one) => !row || one.profile === null || placeKey(one) === placeKey(row));
  const gone = `The latest sample does not raise this${isBlind ? ', but it could not look at everything' : ''}.`;

  const content = html`<div class="prose">
    <h1>
      ${title} in ${row ? html`<a href="${links.profile(row)}">${place}</a>` : place} <small>${check.alert}</small>
    </h1>
    <div id="now">
      ${found.length > 0 ? found.map((one) => findingBox(view, one, !row)) : html`<p class="box">${gone}</p>`}
      ${whenAndWhere(view)}
    </div>
    <div id="runbook">
      <h2>Runbook</h2>
      ${render(text)} ${needsIntro && render(row ? RUNBOOK_INTRO.replace(ABOUT_BLANKS, '') : RUNBOOK_INTRO)}
    </div>
  </div>`;
  return { title: `${title} · ${place} on ${audit.hostname}`, content, snapshot };
}

function findingBox(view: PageView, finding: Finding, namesPlace: boolean): Markup {
  return html`<div class="box ${finding.accepted ? 'accepted' : finding.severity}">
    ${!finding.accepted && badge(finding.severity)}
    ${namesPlace && html`<a href="${view.links.steps(finding)}">${placeName(view.audit, finding)}</a>`}
    ${whatIsWrong(view, finding)} ${whatToDo(view, finding)}
  </div>`;
}
