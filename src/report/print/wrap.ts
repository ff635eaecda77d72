import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { COMMAND } from './plain.js';

const UNBREAKABLE = '\u00a0';
const BEFORE_UNIT = /(?<=\d) (?=(?:[KMGT]iB|B|d|h|min|s)\b)/g;
/** A shell's word with the spaces after it. Double quotes may be split, since a backslash still ends a line in them. */
const SHELL_WORD = /(?:'[^']*'|[^ ])+ */g;

/** Wraps a sentence so that each command in it can still be copied into a shell. */
export function wrap(text: string, columns: number, lead = ''): string[] {
  const indent = ' '.repeat(stringWidth(lead));
  const width = columns - indent.length;
  const lines: string[] = [];
  let prose = '';
  const endProse = (): void => {
    const wrapped = prose.trim() ? wrapAnsi(prose, width, { hard: true }).split('\n') : [];
    lines.push(...wrapped.map((line) => indent + line.replaceAll(UNBREAKABLE, ' ')));
    prose = '';
  };

  const parts = text.split(COMMAND);
  for (let position = 0; position < parts.length; position += 2) {
    const [before = '', command, after = ''] = parts.slice(position);
    prose += before.replace(BEFORE_UNIT, UNBREAKABLE);
    if (command === undefined) break;
    const [stop = ''] = /^\S*/.exec(after) ?? [];
    const whole = `\`${command}\`${stop}`;
    parts[position + 2] = after.slice(stop.length);
    // One column is left for a bracket before it.
    if (stringWidth(whole) < width) prose += whole.replaceAll(' ', UNBREAKABLE);
    else {
      endProse();
      lines.push(...continued(whole, columns, indent));
    }
  }
  endProse();
  return lines.map((line, position) => (position === 0 ? lead + line.slice(indent.length) : line));
}

/** Ends each line but the last with a backslash. */
function continued(command: string, columns: number, indent: string): string[] {
  const lines: string[] = [];
  let line = indent;
  for (const word of command.match(SHELL_WORD) ?? []) {
    if (line.trim() && stringWidth(line + word) >= columns) {
      lines.push(line);
      line = `${indent}  `;
    }
    line += word;
    // Within a word there can be no indent, and within single quotes no break at all.
    if (stringWidth(line) >= columns && !/['\\]/.test(word)) {
      const pieces = wrapAnsi(line, columns - 1, { hard: true, wordWrap: false, trim: false }).split('\n');
      line = pieces.pop() ?? '';
      lines.push(...pieces);
    }
  }
  return [...lines.map((one) => `${one}\\`), line];
}
