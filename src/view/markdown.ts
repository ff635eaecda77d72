import { markdownTable } from 'markdown-table';
import stringWidth from 'fast-string-width';
import type { Phrase } from '../system/phrase.js';
import { oneLine } from '../system/text.js';
import { toPhrase, type Block, type Sentence } from './blocks.js';
import type { Cell } from './cells.js';
import type { Guard } from './chat.js';
import type { Table } from './tables.js';
import { sourceLines, verdictLine } from './verdict.js';

/**
 * A word that could be markup is set as code. Backslashes would not do: a site still makes a link of an escaped
 * address, and a mention of an escaped @name, and a chat that knows no Markdown shows them.
 */
const MARKUP = /[\\`*~|<>[\]{}^@#&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:\S|\$(?!\d)|www\.|\.\p{L}{2}/iu;
const HARMLESS = /^<\$0\.01\+?$|^\d\d:\d\d$/;
const MOST_PADDED_ROWS = 30;
const WORD = /^(\(*)(.+?)([),.:;]*)$/su;

function asCode(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function literal(text: string): string {
  return oneLine(text).replace(/[^ ]+/g, (word) => {
    const [, before = '', core = word, after = ''] = WORD.exec(word) ?? [];
    return MARKUP.test(core) && !HARMLESS.test(core) ? `${before}${asCode(core)}${after}` : word;
  });
}

/** As `literal`, with commands as code. Nothing at its start can open a list or a rule. */
function asSentence(phrase: Phrase): string {
  const whole = phrase
    .map((part) => (typeof part === 'string' ? literal(part) : asCode(oneLine(part.run))))
    .join('')
    .trim();
  return whole.replace(/^(?:[-+=]|(\d+)([.)])(?!\d))/, (mark, digits?: string, stop?: string) =>
    digits ? `${digits}\\${stop ?? ''}` : `\\${mark}`,
  );
}

function cell({ text, tone, asOf, change }: Cell): string {
  const value = `${literal(text).trim()}${asOf === undefined ? '' : '\\*'}`;
  const whole = `${tone === 'bad' || tone === 'warn' ? `**${value}**` : value}${change ? ` (${literal(change)})` : ''}`;
  // Parsers disagree on a backslash before an escaped bar, so such a bar is spelled out.
  return whole.replaceAll('\\|', '\\\\u007c').replaceAll('|', '\\|');
}

function asTable({ columns, rows, total }: Table): string {
  const totals = total ? [total.map((one, position) => (position === 0 ? `**${one.text}**` : cell(one)))] : [];
  return markdownTable([columns.map(({ heading }) => heading), ...rows.map((cells) => cells.map(cell)), ...totals], {
    align: columns.map(({ isText }) => (isText ? 'l' : 'r')),
    stringLength: stringWidth,
    // Padding helps where Markdown is not rendered, but would double the length of a large fleet's post.
    alignDelimiters: rows.length <= MOST_PADDED_ROWS,
  });
}

const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

function render(block: Block, guard: Guard): string {
  const sentence = (text: Sentence): string => asSentence(guard(toPhrase(text)));
  switch (block.kind) {
    case 'verdict':
      return `## ${sentence(verdictLine(block.audit))}\n\n${sourceLines(block.audit).map(sentence).join('  \n')}`;
    case 'section':
      return [`### ${sentence(block.title)}`, ...block.blocks.map((inner) => render(inner, guard))].join('\n\n');
    case 'text':
    case 'note':
      return sentence(block.text);
    case 'list':
      return bullets(block.items.map(sentence));
    case 'facts':
      return bullets(block.facts.map(({ label, text }) => `**${label}:** ${sentence(text)}`));
    case 'figures':
      return asTable({
        columns: [{ heading: 'Figure', isText: true }, { heading: 'Value' }],
        rows: block.figures.map(({ label, cell: own }) => [{ text: label }, own]),
      });
    case 'table':
      return asTable(block.table);
  }
}

export function renderMarkdown(blocks: Block[], guard: Guard = (phrase) => phrase): string {
  return `${blocks.map((block) => render(block, guard)).join('\n\n')}\n`;
}
