import { createHash } from 'node:crypto';
import type { Snapshot } from '../../sampling/snapshot.js';
import { NAME, VERSION } from '../../version.js';
import { html, Markup, type Content } from './html.js';
import type { Links } from './links.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

export interface Page {
  title: string;
  content: Content;
  /** What it shows. A page with none is not refreshed. */
  snapshot?: Snapshot;
  status?: number;
}

const REFRESH_SECONDS = 15;
const REFRESH_SECONDS_WHILE_PENDING = 3;

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export const HEADERS = {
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
          <nav aria-label="Pages">
            <a class="home" href="${links.to('fleet')}">Hermes fleet</a>
            <a href="${links.to('runbooks')}">Runbooks</a>
            <a href="${links.to('metrics')}">Metrics</a>
          </nav>
        </header>
        <div id="unanswered" role="alert"></div>
        <main ${snapshot && html`data-refresh-seconds="${seconds}"`}>${content}</main>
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
