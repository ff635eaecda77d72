import { styleText } from 'node:util';
import stringWidth from 'string-width';
import { sum } from '../../system/values.js';
import type { Cell, Tone } from '../show/cells.js';
import type { Column, Table } from '../show/tables.js';
import type { Block } from './blocks.js';
import { cellText, oneLine } from './plain.js';
import { wrap } from './wrap.js';

export interface Terminal {
  columns: number;
  color: boolean;
}

const STYLES = { bad: 'red', warn: 'yellow', good: 'green', bold: 'bold', dim: 'dim' } as const;
const SHORT_HEADINGS: Partial<Record<string, string>> = { Messages: 'Msgs', Compacted: 'Compact', Coverage: 'Cover' };
const NARROWEST = 40;
const LABEL_WIDTH = 32;
const VALUE_WIDTH = 16;

export function renderText(blocks: Block[], terminal: Terminal): string {
  const printer = new Printer(Math.max(NARROWEST, terminal.columns), terminal.color);
  const isJoined = (before: Block | undefined, { kind }: Block): boolean =>
    !before ||
    ['verdict', 'heading'].includes(before.kind) ||
    (kind === 'note' && ['table', 'figures'].includes(before.kind));
  return blocks
    .map(
      (block, position) => `${isJoined(blocks[position - 1], block) ? '' : '\n'}${printer.lines(block).join('\n')}\n`,
    )
    .join('');
}

const pad = (text: string, width: number, isLeft = true): string => {
  const space = ' '.repeat(Math.max(0, width - stringWidth(text)));
  return isLeft ? text + space : space + text;
};

class Printer {
  constructor(
    private readonly columns: number,
    private readonly color: boolean,
  ) {}

  lines(block: Block): string[] {
    switch (block.kind) {
      case 'verdict':
        return this.wrap(block.text).map((line) => this.paint('bold', this.paint(block.tone, line)));
      case 'heading':
        return this.wrap(block.text).map((line) => this.paint('bold', line));
      case 'text':
        return this.wrap(block.text);
      case 'note':
        return this.wrap(block.text).map((line) => this.paint('dim', line));
      case 'lines':
        return block.items.flatMap((item) => this.wrap(item));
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
      case 'finding':
        return [
          `${this.paint(block.tone, block.label.toUpperCase())} ${this.paint('bold', oneLine(block.alert))}`,
          ...block.items.flatMap((item) => this.wrap(item, '- ')),
          ...block.steps.flatMap((step) => this.wrap(step, '  ').map((line) => this.paint('dim', line))),
        ];
    }
  }

  private paint(style: Tone | 'bold' | 'dim' | undefined, text: string): string {
    return this.color && style && style !== 'plain' ? styleText(STYLES[style], text, { validateStream: false }) : text;
  }

  /** The lines after the first are indented as far as the lead is long. */
  private wrap(text: string, lead = ''): string[] {
    return wrap(oneLine(text), this.columns, lead);
  }

  private figure(label: string, cell: Cell): string[] {
    const lead = `  ${pad(label, LABEL_WIDTH)}`;
    const [value, change] = [
      pad(cellText({ ...cell, change: undefined }), VALUE_WIDTH, false),
      oneLine(cell.change ?? ''),
    ];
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
