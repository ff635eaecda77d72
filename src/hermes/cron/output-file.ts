import { readBytes } from '../../system/files.js';

/** What a run left: something to read, a deliberate silence, the report of a failure, or nothing. */
export type OutputKind = 'real' | 'silent' | 'failed' | 'empty';

/** The prompt comes between the heading and the answer, and can be long. */
const HEAD_BYTES = 2048;
const TAIL_BYTES = 8192;

const MARKER_LINE = /^[\s.*_`"'!]*(?:\[SILENT\]|SILENT|NO[_ ]REPLY|\[?(?:静默|沉默)\]?)[\s.*_`"'!。]*$/i;
const MARKER_OPENING = /^\[(?:SILENT|静默|沉默)\]/i;
const NO_ANSWER = '(No response generated)';

/** Reads the two ends of a file in cron/output/. None of its text leaves this function. */
export function judgeOutputFile(path: string, size: number): OutputKind {
  const read = (length: number, position = 0): string =>
    readBytes(path, length, position).toString().replaceAll('\r\n', '\n');
  if (size <= HEAD_BYTES + TAIL_BYTES) return judgeOutput(read(size));
  const [head, tail] = [read(HEAD_BYTES), read(TAIL_BYTES, size - TAIL_BYTES)];
  // With no heading in the tail, the answer began before it.
  return judgeOutput(`${head}\n${tail}`, tail);
}

function judgeOutput(whole: string, longAnswer?: string): OutputKind {
  const text = whole.replace(/^\ufeff/, '');
  if (!text.startsWith('# Cron Job')) return judgeAnswer(text);
  const divider = /^(?:---$|## )/m.exec(text);
  const header = text.slice(0, divider?.index);
  if (/\(FAILED\)$|^\*\*Status:\*\* (?!silent|no_change)/m.test(header)) return 'failed';
  if (/^\*\*Status:\*\*|wakeAgent=false/m.test(header)) return 'silent';
  if (!divider) return 'empty';
  if (divider[0] === '---') return judgeAnswer(text.slice(divider.index + 3));

  // A prompt can quote an earlier output, heading and all, and always mentions the marker.
  const sections = (longAnswer ?? text).split(/^## Response$/m);
  if (sections.length > 1) return judgeAnswer(sections.at(-1) ?? '');
  return longAnswer === undefined ? 'empty' : judgeAnswer(`…${longAnswer}`);
}

/** Hermes delivers nothing where a marker opens the answer, or is the whole of its first or last line. */
function judgeAnswer(text: string): OutputKind {
  const answer = text.trim();
  if (answer === '' || answer === NO_ANSWER) return 'empty';
  const lines = answer.split('\n');
  const isMarker = (line = ''): boolean => line.length <= 64 && MARKER_LINE.test(line);
  return MARKER_OPENING.test(answer) || isMarker(lines[0]) || isMarker(lines.at(-1)) ? 'silent' : 'real';
}
