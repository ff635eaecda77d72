import escapeHtml from 'escape-html';
import { oneLine } from '../../report/print/plain.js';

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

/** A sentence whose commands are between backticks. Within one, a backtick has a backslash before it. */
export function withCommands(sentence: string): Content {
  return sentence
    .split(/`((?:\\.|[^`\\])+)`/)
    .map((part, position) => (position % 2 ? html`<code>${part}</code>` : part));
}

/** An id for these names, by which a refresh knows an element again. */
export function idOf(...names: (string | null)[]): string {
  return names.map((name) => encodeURIComponent(oneLine(name ?? ''))).join(':');
}

export function section(id: string, title: string, content: Content): Markup {
  return html`<section id="${id}">
    <h2>${title}</h2>
    ${content}
  </section>`;
}

export function note(text: string | false | undefined): Content {
  return Boolean(text) && html`<p class="note">${withCommands(String(text))}</p>`;
}

export function folded(id: string, summary: Content, content: Content): Markup {
  return html`<details id="${id}">
    <summary>${summary}</summary>
    ${content}
  </details>`;
}
