import MarkdownIt, { type Token } from 'markdown-it';
import { AREAS, checkNamed, THRESHOLDS } from '../checks/catalogue/index.js';
import type { Check } from '../checks/catalogue/language/check.js';
import { code, joined, type Phrase } from '../system/phrase.js';
import type { Policy } from '../checks/policy/policy.js';
import { fillInCommand, runbook, RUNBOOK_INTRO, thresholdLine, type CommandTarget } from '../view/runbook.js';
import { NAME } from '../version.js';
import { wrapPhrase } from '../view/text.js';
import { print } from './output.js';
import type { Settings } from './settings.js';
import { chooseTargets } from './target.js';

/** Prints one alert's runbook, or with no name the list of checks and thresholds. It reads no Hermes home. */
export async function explain(settings: Settings, typed: string | undefined): Promise<void> {
  const { policy } = settings;
  const [only, ...others] = chooseTargets(settings, { demoRoot: undefined, ignorePause: false, command: 'report' });
  const target: CommandTarget = { root: only && others.length === 0 ? { ...only, path: only.root } : undefined };
  const { columns } = process.stdout as Partial<typeof process.stdout>;
  const markdown = typed === undefined ? overview(policy) : page(checkNamed(typed), policy);
  await print(`${forTerminal(markdown, Math.min(columns || 80, 120), target)}\n`);
}

function page(check: Check, policy: Policy): string {
  const text = runbook(check, policy);
  return [check.alert, text, ...(/stopping-a-profile|gateway stop/i.test(text) ? [RUNBOOK_INTRO] : [])].join('\n\n');
}

function overview(policy: Policy): string {
  const line = ({ alert, levels, summary }: Check): string =>
    `- ${alert} (${[...new Set(levels.map(({ severity }) => severity))].join(' or ')}): ${summary}`;
  return [
    ...AREAS.filter(({ checks }) => checks.length > 0).map(({ title, checks }) => [title, ...checks.map(line)]),
    ['Thresholds in force', ...[...THRESHOLDS.values()].map((threshold) => `- ${thresholdLine(threshold, policy)}`)],
    [`"${NAME} explain ALERT" prints an alert's runbook.`],
  ]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** Commands in a block are indented and never wrapped, so that they can be copied. */
function forTerminal(markdown: string, columns: number, target: CommandTarget): string {
  const tokens = new MarkdownIt().disable(['image', 'entity']).parse(markdown, {});
  const source = markdown.split('\n');
  const lines = tokens.flatMap(({ type, content, children, map }, position) => {
    const gap = source[(map?.[0] ?? 0) - 1] === '' ? [''] : [];
    if (type === 'fence')
      return [
        ...gap,
        fillInCommand(content, target)
          .trimEnd()
          .replace(/^(?=.)/gm, '    '),
      ];
    const bullet = tokens[position - 2]?.type === 'list_item_open' ? '- ' : '';
    return children ? [...gap, ...wrapPhrase(joined(phraseOf(children, target)), columns, bullet)] : [];
  });
  return lines.join('\n');
}

/** A terminal has no link to follow, so one to another page of the manual names its file. */
function phraseOf(tokens: Token[], target: CommandTarget): Phrase {
  let file = '';
  return tokens.map((token, position) => {
    const { type, content } = token;
    if (type === 'link_open') file = String(token.attrGet('href')).replace(/#.*/, '');
    if (type === 'link_close' && file) return tokens[position - 1]?.content === file ? '' : ` (docs/${file})`;
    if (type === 'code_inline') return code(fillInCommand(content, target));
    if (type === 'softbreak') return ' ';
    return file && content === file ? `docs/${file}` : content;
  });
}
