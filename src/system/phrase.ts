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

/** With no empty text, and no two texts side by side. */
export function joined(parts: Phrase): Phrase {
  const phrase: Phrase = [];
  for (const part of parts.filter(Boolean)) {
    const last = phrase.at(-1);
    if (typeof part === 'string' && typeof last === 'string') phrase[phrase.length - 1] = last + part;
    else phrase.push(part);
  }
  return phrase;
}

/** Breaks it after each full stop that ends a sentence. */
export function sentencesOf(phrase: Phrase): Phrase[] {
  const sentences: Phrase[] = [[]];
  for (const part of phrase) {
    const [first = '', ...others] = typeof part === 'string' ? part.split(/(?<=\.) (?=[A-Z])/) : [part];
    sentences.at(-1)?.push(first);
    sentences.push(...others.map((text) => [text]));
  }
  return sentences.map(joined).filter(({ length }) => length > 0);
}

/** Something to type that is part of a sentence, such as a flag. */
export function code(run: string, changes = false): Command {
  return { run, changes };
}
