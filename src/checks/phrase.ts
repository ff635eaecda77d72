/** Something to paste into a shell, on one line. */
export interface Command {
  run: string;
  /** False if it only looks. */
  changes: boolean;
}

/** Text with its commands kept apart, so that no writer has to find them again. */
export type Phrase = (string | Command)[];

export function commandsOf(phrase: Phrase): Command[] {
  return phrase.filter((part) => typeof part !== 'string');
}

/** With its commands between backticks. */
export function plainText(phrase: Phrase): string {
  return phrase.map((part) => (typeof part === 'string' ? part : `\`${part.run}\``)).join('');
}
