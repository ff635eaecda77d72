import fs from 'node:fs';
import { errorCode } from '../../system/failure.js';
import { MIB, readBytes } from '../../system/files.js';

/** What a run left: something to read, a deliberate silence, the report of a failure, or nothing. */
export type OutputKind = 'real' | 'silent' | 'failed' | 'empty';

/** The prompt comes between the heading and the answer, and can be long. */
const HEAD_BYTES = 2048;
const TAIL_BYTES = 8192;

const MARKER_LINE = /^[\s.*_`"'!]*(?:\[SILENT\]|SILENT|NO[_ ]REPLY|\[?(?:静默|沉默)\]?)[\s.*_`"'!。]*$/i;
const MARKER_OPENING = /^\[(?:SILENT|静默|沉默)\]/i;
const NO_ANSWER = '(No response generated)';

/** The file was just pruned, or is a link, a folder or a pipe. */
const NOT_AN_OUTPUT = ['ENOENT', 'ELOOP', 'EISDIR', 'ESPIPE', 'ENXIO'];
const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
/** Shared, since a first look at a silent job reads all 50 of its files. */
const buffer = Buffer.alloc(HEAD_BYTES + TAIL_BYTES);

/** Reads the two ends of a file in cron/output/. None of its text leaves this module. */
export function judgeOutputFile(path: string): OutputKind | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
    const length = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
    if (length < buffer.length) return judgeOutput(textOf(0, length));
    fs.readSync(descriptor, buffer, HEAD_BYTES, TAIL_BYTES, fs.fstatSync(descriptor).size - TAIL_BYTES);
    return judgeOutput(textOf(0, length), textOf(HEAD_BYTES, length));
  } catch (error) {
    if (NOT_AN_OUTPUT.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function textOf(start: number, end: number): string {
  return buffer.toString('utf8', start, end).replaceAll('\r\n', '\n');
}

/** `tail` is given where the middle of the file was left out. */
function judgeOutput(whole: string, tail?: string): OutputKind {
  const text = whole.replace(/^\ufeff/, '');
  if (!text.startsWith('# Cron Job')) return judgeAnswer(text);
  const divider = /^(?:---$|## )/m.exec(text);
  const header = text.slice(0, divider?.index);
  if (/\(FAILED\)$|^\*\*Status:\*\* (?!silent|no_change)/m.test(header)) return 'failed';
  if (/^\*\*Status:\*\*|wakeAgent=false/m.test(header)) return 'silent';
  if (!divider) return 'empty';
  if (divider[0] === '---') return judgeAnswer(text.slice(divider.index + 3));

  // A prompt can quote an earlier output, heading and all, and always mentions the marker.
  const sections = text.split(/^## Response$/m);
  if (sections.length > 1) return judgeAnswer(sections.at(-1) ?? '');
  // The answer of a long file may begin in the part that was left out.
  return tail === undefined ? 'empty' : judgeAnswer(`…${tail}`);
}

/** Hermes delivers nothing where a marker opens the answer, or is the whole of its first or last line. */
function judgeAnswer(text: string): OutputKind {
  const answer = text.trim();
  if (answer === '' || answer === NO_ANSWER) return 'empty';
  if (MARKER_OPENING.test(answer)) return 'silent';
  const lines = answer.split('\n');
  const isMarker = (line = ''): boolean => line.length <= 64 && MARKER_LINE.test(line);
  return isMarker(lines[0]) || isMarker(lines.at(-1)) ? 'silent' : 'real';
}

/** Skills can put the script's part far into the prompt. */
const MAX_PROMPT_BYTES = 4 * MIB;
const LANDMARK =
  /^(?:```|# Cron Job|## Response$|\[\.\.\. output truncated|## Script Error\n+The data-collection script failed)/gm;

/**
 * Whether the run's own script failed. Hermes puts that into the prompt, and counts the agent's report of it as a
 * success. The answer can quote the same words, and so can an output that the prompt borrows, between fences.
 */
export function showsScriptError(path: string, size: number): boolean {
  const text = readBytes(path, Math.min(size, MAX_PROMPT_BYTES)).toString().replaceAll('\r\n', '\n');
  let [isFenced, borrowed] = [false, 0];
  for (const { 0: landmark, index } of text.matchAll(LANDMARK)) {
    if (landmark === '```') isFenced = !isFenced;
    else if (landmark === '# Cron Job') borrowed += Number(index > 0);
    else if (landmark.startsWith('[')) [isFenced, borrowed] = [borrowed > 0 || isFenced, 0];
    else if (!isFenced && borrowed === 0) return landmark !== '## Response';
    else if (landmark === '## Response') borrowed = Math.max(0, borrowed - 1);
  }
  return false;
}
