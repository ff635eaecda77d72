import escapeHtml from 'escape-html';
import { oneLine } from '../system/text.js';
import { toPhrase, type Sentence } from './blocks.js';

/** Markup that is safe as it stands. Anything else that goes into `html` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

/** False and undefined give nothing, so that `condition && html` works. */
export type Content = string | number | Markup | false | undefined | Content[];

export function html(literals: TemplateStringsArray, ...contents: Content[]): Markup {
  const unindented = literals.map((literal) => literal.replace(/\n\s+/g, '\n'));
  return new Markup(String.raw({ raw: unindented }, ...contents.map(render)));
}

function render(content: Content): string {
  if (content === false || content === undefined) return '';
  if (Array.isArray(content)) return content.map(render).join('');
  return content instanceof Markup ? content.text : escapeHtml(oneLine(String(content)));
}

export function withCommands(sentence: Sentence): Content {
  return toPhrase(sentence).map((part) => (typeof part === 'string' ? part : html`<code>${part.run}</code>`));
}

/** An id for these names, by which a refresh knows an element again. */
export function idOf(...names: (string | null)[]): string {
  return names.map((name) => encodeURIComponent(oneLine(name ?? ''))).join(':');
}

export function folded(id: string, summary: Content, content: Content): Markup {
  return html`<details id="${id}">
    <summary>${summary}</summary>
    ${content}
  </details>`;
}
