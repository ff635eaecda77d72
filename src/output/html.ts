import escapeHtml from 'escape-html';

/** Markup that is safe as it stands. Anything else that goes into `html` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

type Content = string | number | Markup | Content[];

export function html(literals: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...contents.map(render)));
}

function render(content: Content): string {
  if (Array.isArray(content)) return content.map(render).join('');
  return content instanceof Markup ? content.text : escapeHtml(String(content));
}
