import MarkdownIt from 'markdown-it';
import { SHELL_SPECIAL } from '../../checks/words.js';
import { oneLine } from '../../report/print/plain.js';
import { html, Markup } from './html.js';

export interface MarkdownOptions {
  /** Applied to each piece of code after parsing, so that what it puts in is never read as Markdown. */
  fill?: (code: string) => string;
  /** Where a link to `#anchor` leads. */
  linkTo?: (anchor: string) => string;
}

const SPECIAL = new RegExp(SHELL_SPECIAL, 'g');

/** Escaped as in a finding's next step. */
export function shellWord(text: string): string {
  return text.replace(SPECIAL, '\\$&');
}

const visible = (text: string): string => text.split('\n').map(oneLine).join('\n');

/** Makes a renderer of runbooks. Markup in them, as in the reason of an acceptance, stays text. */
export function markdownRenderer({ fill = (code) => code, linkTo = (anchor) => `#${anchor}` }: MarkdownOptions = {}): (
  markdown: string,
) => Markup {
  const parser = new MarkdownIt().disable(['image', 'entity']);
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
