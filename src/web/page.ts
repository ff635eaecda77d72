import type { Auditor } from '../audit/auditor.js';
import type { Policy } from '../checks/policy/policy.js';
import type { Snapshot } from '../sampling/snapshot.js';
import type { View } from '../view/html.js';
import type { Links } from '../view/links.js';
import { html, type Content } from '../view/markup.js';

/** What every page is made from, and what it gives. */

export interface Page {
  title: string;
  content: Content;
  /** What it shows. A page with none is not refreshed. */
  snapshot?: Snapshot;
  status?: number;
}

export interface PageView extends View {
  snapshot: Snapshot;
  policy: Policy;
  auditor: Auditor;
}

export function notFound(what: string, links: Links, snapshot: Snapshot): Page {
  const content = html`<h1>Not found</h1>
    <p>There is no ${what}. <a href="${links.to('fleet')}">See the whole fleet.</a></p>`;
  return { title: 'Not found · Hermes fleet', content, snapshot, status: 404 };
}
