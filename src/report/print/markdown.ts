import { markdownTable } from 'markdown-table';
import stringWidth from 'string-width';
import type { Cell } from '../show/cells.js';
import type { Table } from '../show/tables.js';
import type { Block } from './blocks.js';
import { COMMAND, oneLine } from './plain.js';

/**
 * A word that could be markup is set as code. Backslashes would not do: a site still makes a link of an escaped
 * address, and a mention of an escaped @name, and a chat that knows no Markdown shows them.
 */
const MARKUP = /[\\`*~|<>[\]{}^@#&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:\S|\$(?!\d)|www\.|\.\p{L}{2}/iu;
const HARMLESS = /^<\$0\.01\+?$|^\d\d:\d\d$/;
const MOST_PADDED_ROWS = 30;
const WORD = /^(\(*)(.+?)([),.:;]*)$/su;

function code(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

function literal(text: string): string {
  return oneLine(text).replace(/[^ ]+/g, (word) => {
    const [, before = '', core = word, after = ''] = WORD.exec(word) ?? [];
    return MARKUP.test(core) && !HARMLESS.test(core) ? `${before}${code(core)}${after}` : word;
  });
}

/** As `literal`, with commands as code. Nothing at its start can open a list or a rule. */
function sentence(text: string): string {
  const parts = oneLine(text).trim().split(COMMAND);
  const whole = parts.map((part, position) => (position % 2 === 1 ? code(part) : literal(part))).join('');
  return whole.replace(/^(?:[-+=]|(\d+)([.)]))/, (mark, digits?: string, stop?: string) =>
    digits ? `${digits}\\${stop ?? ''}` : `\\${mark}`,
  );
}

function cell({ text, tone, asOf, change }: Cell): string {
  const value = `${literal(text).trim()}${asOf === undefined ? '' : '\\*'}`;
  const whole = `${tone === 'bad' || tone === 'warn' ? `**${value}**` : value}${change ? ` (${literal(change)})` : ''}`;
  // Parsers disagree on a backslash before an escaped bar, so such a bar is spelled out.
  return whole.replaceAll('\\|', '\\\\u007c').replaceAll('|', '\\|');
}

function table({ columns, rows, total }: Table): string {
  const totals = total ? [total.map((one, position) => (position === 0 ? `**${one.text}**` : cell(one)))] : [];
  return markdownTable([columns.map(({ heading }) => heading), ...rows.map((cells) => cells.map(cell)), ...totals], {
    align: columns.map(({ isText }) => (isText ? 'l' : 'r')),
    stringLength: stringWidth,
    // Padding helps where Markdown is not rendered, but would double the length of a large fleet's post.
    alignDelimiters: rows.length <= MOST_PADDED_ROWS,
  });
}

const bullets = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');

function render(block: Block): string {
  switch (block.kind) {
    case 'verdict':
      return `## ${sentence(block.text)}`;
    case 'heading':
      return `### ${sentence(block.text)}`;
    case 'text':
    case 'note':
      return sentence(block.text);
    case 'lines':
      return block.items.map(sentence).join('  \n');
    case 'list':
      return bullets(block.items.map(sentence));
    case 'facts':
      return bullets(block.facts.map(({ label, text }) => `**${label}:** ${sentence(text)}`));
    case 'figures':
      return table({
        columns: [{ heading: 'Figure', isText: true }, { heading: 'Value' }],
        rows: block.figures.map(({ label, cell: own }) => [{ text: label }, own]),
      });
    case 'table':
      return table(block.table);
    case 'finding':
      return [
        `**${block.label.toUpperCase()}** ${literal(block.alert)}`,
        bullets(block.items.map(sentence)),
        ...block.steps.map(sentence),
      ].join('\n\n');
  }
}

export function renderMarkdown(blocks: Block[]): string {
  return `${blocks.map(render).join('\n\n')}\n`;
}
