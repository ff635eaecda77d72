import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { Snapshot } from '../sampling/snapshot.js';
import { NAME, PACKAGE_FOLDER, VERSION } from '../version.js';
import type { Links, PageName } from '../view/links.js';
import { html, Markup } from '../view/markup.js';
import { fleetPage, profilePage } from './pages.js';
import type { Page } from './page.js';
import { runbooksPage, stepsPage } from './runbook-pages.js';
import type { Watcher } from './watcher.js';

const readAsset = (name: string): string => fs.readFileSync(`${PACKAGE_FOLDER}/src/web/assets/${name}`, 'utf8');

const STYLE = readAsset('style.css');
/** morphdom changes only the elements that differ, which keeps any selected text. */
const SCRIPT = `${fs.readFileSync(createRequire(import.meta.url).resolve('morphdom/dist/morphdom-umd.min.js'), 'utf8')}\n${readAsset('refresh.js')}`;

const REFRESH_SECONDS = 15;
const REFRESH_SECONDS_WHILE_PENDING = 3;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export const PAGE_HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    `style-src ${hashOf(STYLE)}`,
    `script-src ${hashOf(SCRIPT)}`,
    'img-src data:',
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
};

export function frame({ title, content, snapshot }: Page, links: Links): Markup {
  const seconds = snapshot?.pending.length ? REFRESH_SECONDS_WHILE_PENDING : REFRESH_SECONDS;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>${title}</title>
        ${new Markup(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <header>
          <a class="skip" href="#main">Skip to the content</a>
          <nav aria-label="Pages">
            <a class="home" href="${links.to('fleet')}">Hermes fleet</a>
            <a href="${links.to('runbooks')}">Runbooks</a>
            <a href="${links.to('metrics')}">Metrics</a>
          </nav>
        </header>
        <div id="unanswered" role="alert"></div>
        <main id="main" ${snapshot && html`data-refresh-seconds="${seconds}"`}>${content}</main>
        <footer>${NAME} ${VERSION}</footer>
        ${snapshot && new Markup(`<script>${SCRIPT}</script>`)}
      </body>
    </html>`;
}

const PAGES = { fleet: fleetPage, profile: profilePage, runbooks: stepsPage };

export async function renderPage(
  name: PageName,
  query: URLSearchParams,
  links: Links,
  watch: Pick<Watcher, 'policy' | 'latest' | 'auditor'>,
): Promise<{ status: number; body: string }> {
  const render = (page: Page) => ({ status: page.status ?? 200, body: frame(page, links).text });
  // The runbooks need no sample, so they open at once even while a home hangs.
  if (name === 'runbooks' && !query.has('alert')) return render(runbooksPage(watch.policy()));
  const { audit, snapshot } = await watch.latest();
  const view = { audit, snapshot, links, policy: watch.policy(), auditor: watch.auditor, readAt: listedAt(snapshot) };
  return render(PAGES[name](view, query));
}

function listedAt({ results, takenAt }: Snapshot): number {
  const listings = results.filter(({ collector, profile, fault }) => collector === 'discovery' && !profile && !fault);
  return Math.min(takenAt, ...listings.flatMap(({ succeededAt }) => succeededAt ?? []));
}
