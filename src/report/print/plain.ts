import { toEscape } from '../../system/text.js';
import type { Cell } from '../show/cells.js';

/** Splitting a sentence by this gives its words and its commands by turns. */
export const COMMAND = /(?<=(?:^| )\(?)`([^`]+)`(?=[),.:;]*(?: |$))/;

/** Labels come with these spelled out already, but folder names, notes and saved reports do not. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text from disk can neither send a terminal escape codes nor begin a line of its own. */
export function oneLine(text: string): string {
  return text.replace(/[\t\n]/g, ' ').replace(UNSAFE, toEscape);
}

/** A star marks a last known figure. */
export function cellText({ text, asOf, change }: Cell): string {
  return oneLine(`${text}${asOf === undefined ? '' : '*'}${change ? ` (${change})` : ''}`);
}
