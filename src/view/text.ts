import { styleText } from 'node:util';
import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import type { Phrase } from '../system/phrase.js';
import { oneLine } from '../system/text.js';
import { sum } from '../system/values.js';
import { toPhrase, type Block, type Sentence } from './blocks.js';
import { VERDICT_TONES, type Cell, type Tone } from './cells.js';
import type { Guard } from './chat.js';
import type { Column, Table } from './tables.js';
import { sourceLines, verdictLine } from './verdict.js';

export interface Terminal {
  columns: number;
  color: boolean;
}

const STYLES = { bad: 'red', warn: 'yellow', good: 'green', bold: 'bold', dim: 'dim' } as const;
const SHORT_HEADINGS: Partial<Record<string, string>> = { Messages: 'Msgs', Compacted: 'Compact', Coverage: 'Cover' };
const NARROWEST = 40;
const LABEL_WIDTH = 32;
const VALUE_WIDTH = 16;

const UNBREAKABLE = '\u00a0';
const BEFORE_UNIT = /(?<=\d) (?=(?:[KMGT]iB|B|d|h|min|s)\b)/g;

export function renderText(blocks: Block[], { columns, color }: Terminal, guard: Guard = (phrase) => phrase): string {
  return `${new Printer(Math.max(NARROWEST, columns), color, guard).all(blocks).join('\n')}\n`;
}

/** A command is never broken. One that does not fit stands alone on its line, bare, so that the line can be pasted. */
export function wrapPhrase(phrase: Phrase, columns: number, lead = ''): string[] {
  const indent = ' '.repeat(stringWidth(lead));
  const width = columns - indent.length;
  const lines: string[] = [];
  let prose = '';
  const endProse = (): void => {
    // The stop or comma after a command that stands alone would begin a line.
    const text = (lines.length > 0 ? prose.replace(/^[.,;]/, '') : prose).trim();
    if (text) lines.push(...wrapAnsi(text, width, { hard: true }).replaceAll(UNBREAKABLE, ' ').split('\n'));
    prose = '';
  };
  for (const part of phrase) {
    if (typeof part === 'string') {
      prose += oneLine(part).replace(BEFORE_UNIT, UNBREAKABLE);
    } else if (stringWidth(part.run) + '(``).'.length <= width) {
      prose += `\`${oneLine(part.run).replaceAll(' ', UNBREAKABLE)}\``;
    } else {
      endProse();
      lines.push(`  ${oneLine(part.run)}`);
    }
  }
  endProse();
  return lines.map((line, position) => (position === 0 ? lead : indent) + line);
}

/** A star marks a last known figure. */
function cellText({ text, asOf, change }: Cell): string {
  return oneLine(`${text}${asOf === undefined ? '' : '*'}${change ? ` (${change})` : ''}`);
}

const pad = (text: string, width: number, isLeft = true): string => {
  const space = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return isLeft ? text + space : space + text;
};

class Printer {
  constructor(
    private readonly columns: number,
    private readonly color: boolean,
    private readonly guard: Guard,
  ) {}

  /** With a blank line between blocks, but for a note on the figures above it. */
  all(blocks: Block[]): string[] {
    return blocks.flatMap((block, position) => {
      const isJoined =
        position === 0 ||
        (block.kind === 'note' && ['table', 'figures', 'facts'].includes(blocks[position - 1]?.kind ?? ''));
      return [...(isJoined ? [] : ['']), ...this.lines(block)];
    });
  }

  private lines(block: Block): string[] {
    switch (block.kind) {
      case 'verdict':
        return [
          ...this.wrap(verdictLine(block.audit)).map((line) =>
            this.paint('bold', this.paint(VERDICT_TONES[block.audit.verdict], line)),
          ),
          ...sourceLines(block.audit).flatMap((line) => this.wrap(line)),
        ];
      case 'section':
        return [...this.wrap(block.title).map((line) => this.paint('bold', line)), ...this.all(block.blocks)];
      case 'text':
        return this.wrap(block.text);
      case 'note':
        return this.wrap(block.text).map((line) => this.paint('dim', line));

      case 'list':
        return block.items.flatMap((item) => this.wrap(item, '- '));
      case 'facts': {
        const width = Math.max(...block.facts.map(({ label }) => label.length)) + 2;
        return block.facts.flatMap(({ label, text, tone }) =>
          this.wrap(text, this.paint(tone ?? 'bold', pad(label, width))),
        );
      }
      case 'figures':
        return block.figures.flatMap(({ label, cell }) => this.figure(label, cell));
      case 'table':
        return this.table(block.table);
    }
  }

  private paint(style: Tone | 'bold' | 'dim' | undefined, text: string): string {
    return this.color && style && style !== 'plain' ? styleText(STYLES[style], text, { validateStream: false }) : text;
  }

  /** The lines after the first are indented as far as the lead is long. */
  private wrap(text: Sentence, lead = ''): string[] {
    return wrapPhrase(this.guard(toPhrase(text)), this.columns, lead);
  }

  private figure(label: string, cell: Cell): string[] {
    const lead = `  ${pad(label, LABEL_WIDTH)}`;
    const value = pad(cellText({ ...cell, change: undefined }), VALUE_WIDTH, false);
    const change = oneLine(cell.change ?? '');
    if (stringWidth(`${lead}${value}  ${change}`) > this.columns)
      return [lead.trimEnd(), ...this.wrap(cellText(cell), '    ')];
    return [`${lead}${this.paint(cell.tone, value)}  ${change}`.trimEnd()];
  }

  private table({ columns, rows, total }: Table): string[] {
    const body = total ? [...rows, total] : rows;
    const texts = body.map((cells) => cells.map(cellText));
    const cellWidths = columns.map((_, column) => Math.max(...texts.map((row) => stringWidth(row[column] ?? ''))));
    const measure = (isShort: boolean): (Column & { width: number })[] =>
      columns.map((column, position) => {
        const heading = (isShort && SHORT_HEADINGS[column.heading]) || column.heading;
        return { ...column, heading, width: Math.max(heading.length, cellWidths[position] ?? 0) };
      });
    const widthOf = (own: { width: number }[], gap: number): number => sum(own.map(({ width }) => width + gap)) - gap;

    const needed = (own: (Column & { width: number })[]): typeof own => own.filter(({ isOptional }) => !isOptional);
    const measured = measure(widthOf(needed(measure(false)), 2) > this.columns);
    const shown = measured.filter(
      ({ isOptional }, position) => !isOptional || widthOf(measured.slice(0, position + 1), 2) <= this.columns,
    );
    const gap = widthOf(shown, 2) <= this.columns ? 2 : 1;
    const [first, ...others] = shown;
    const nameWidth = Math.min(
      first?.width ?? 0,
      Math.max(first?.heading.length ?? 0, this.columns - widthOf(others, gap) - gap),
    );

    const line = ([name = { text: '' }, ...cells]: Cell[]): string[] => {
      const figures = others.map(({ width, isText }, position) => {
        const cell = cells[position] ?? { text: '' };
        return ' '.repeat(gap) + this.paint(cell.tone, pad(cellText(cell), width, isText === true));
      });
      // A name that does not fit takes a line of its own, since two long names may differ only at the end.
      const fits = stringWidth(cellText(name)) <= nameWidth;
      return [
        ...(fits ? [] : this.wrap(name.text)),
        `${pad(fits ? cellText(name) : '', nameWidth)}${figures.join('')}`.trimEnd(),
      ];
    };
    const bold = (cells: Cell[]): string[] => line(cells).map((text) => this.paint('bold', text));
    return [
      ...bold(shown.map(({ heading }) => ({ text: heading }))),
      ...rows.flatMap(line),
      ...(total ? bold(total) : []),
    ];
  }
}
