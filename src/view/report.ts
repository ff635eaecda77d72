import type { Audit } from '../audit/audit.js';
import { renderJson } from '../audit/json.js';
import { everything, news, overview } from '../report/print/layouts.js';
import { renderMarkdown } from '../report/print/markdown.js';
import { renderText, type Terminal } from '../report/print/text.js';

export interface Style {
  format: 'text' | 'markdown' | 'json';
  quiet?: boolean;
  terminal?: Terminal;
}

/** Empty if it is to be quiet and there is nothing to tell. */
export function renderReport(audit: Audit, { format, quiet, terminal = { columns: 80, color: false } }: Style): string {
  const blocks = quiet ? news(audit) : undefined;
  if (blocks?.length === 0) return '';
  if (format === 'json') return renderJson(audit);
  if (format === 'markdown') return renderMarkdown(blocks ?? everything(audit));
  return renderText(blocks ?? (audit.only_profile === undefined ? overview : everything)(audit), terminal);
}
