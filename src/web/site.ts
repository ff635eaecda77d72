import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import QuickLRU from 'quick-lru';
import type { Audit } from '../audit/audit.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { NAME, PACKAGE_FOLDER, VERSION } from '../version.js';
import { Links, type PageName, type Paths } from '../view/links.js';
import { html, Markup, type Content } from '../view/markup.js';
import { fleetPage, profilePage } from './pages.js';
import { runbooksPage, stepsPage } from './runbook-pages.js';
import type { Watcher } from './watcher.js';

export interface Page {
  title: string;
  content: Content;
  /** What it shows. A page with none is not refreshed. */
  snapshot?: Snapshot;
  status?: number;
}

const readAsset = (name: string): string => fs.readFileSync(`${PACKAGE_FOLDER}/src/web/assets/${name}`, 'utf8');

const STYLE = readAsset('style.css');
/** morphdom changes only the elements that differ, which keeps any selected text. */
const SCRIPT = `${fs.readFileSync(createRequire(import.meta.url).resolve('morphdom/dist/morphdom-umd.min.js'), 'utf8')}\n${readAsset('refresh.js')}`;

const REFRESH_SECONDS = 15;
const REFRESH_SECONDS_WHILE_PENDING = 3;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

const HEADERS = {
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

export function notFound(what: string, links: Links, snapshot: Snapshot): Page {
  const content = html`<h1>Not found</h1>
    <p>There is no ${what}. <a href="${links.to('fleet')}">See the whole fleet.</a></p>`;
  return { title: 'Not found · Hermes fleet', content, snapshot, status: 404 };
}

export interface PageAnswer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const PAGES = { fleet: fleetPage, profile: profilePage, runbooks: stepsPage };

/** Renders each page of an audit once, however many people are watching. */
export class Site {
  private readonly links: Links;
  private readonly answers = new QuickLRU<string, PageAnswer>({ maxSize: 8 });
  private shown: Audit | undefined;

  constructor(
    paths: Paths,
    private readonly watch: Pick<Watcher, 'policy' | 'latest' | 'keeper'>,
  ) {
    this.links = new Links(paths);
  }

  async answer(name: PageName, query: URLSearchParams): Promise<PageAnswer> {
    const { links, watch } = this;
    // The runbooks need no sample, so they open at once even while a home hangs.
    if (name === 'runbooks' && !query.has('alert')) return this.render(runbooksPage(watch.policy()));
    const { audit, snapshot } = await watch.latest();
    if (audit !== this.shown) this.answers.clear();
    this.shown = audit;
    const key = `${name}?${query.toString()}`;
    const view = { audit, snapshot, links, policy: watch.policy(), keeper: watch.keeper, readAt: listedAt(snapshot) };
    const answer = this.answers.get(key) ?? this.render(PAGES[name](view, query));
    this.answers.set(key, answer);
    return answer;
  }

  private render(page: Page): PageAnswer {
    return { status: page.status ?? 200, headers: HEADERS, body: frame(page, this.links).text };
  }
}

function listedAt({ results, takenAt }: Snapshot): number {
  const listings = results.filter(({ collector, profile, fault }) => collector === 'discovery' && !profile && !fault);
  return Math.min(takenAt, ...listings.flatMap(({ succeededAt }) => succeededAt ?? []));
}
