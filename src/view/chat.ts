import type { Phrase } from '../system/phrase.js';

/** A chat makes links and mentions of plain text, and Hermes attaches the file after `MEDIA:`. Names from disk must do neither. */

export type Guard = (phrase: Phrase) => Phrase;

/** The character in each that makes it work. */
const LIVE =
  /(?<=MEDIA\s*|\b(?:mailto|tel|tg)):|:(?=\/\/)|@|(?<=\])\(|(?<=<)[!#]|(?<=\[)(?:\[|(?=SILENT))|(?<=[\p{L}\p{N}])\.(?=\p{L}{2,}(?![\w-]))/giu;
const WORDS = /[^\s/]+(?:\/\/)?/g;
/** Our own flags, keys and file names, whose dot makes no address. */
const OURS =
  /^(?:--[a-z.-]+|(?:MEMORY|USER)\.md|compression\.enabled|[\w-]+(?:\.(?:db|json|log|yaml|yml|bak|service|XXXXXX))+\*?)[,.:;)"]*$/;

/** In a command, empty quotes break it up and leave the shell the same word. */
export const forChat: Guard = (phrase) =>
  phrase.map((part) => {
    const defuse = (text: string, replace: (found: string) => string): string =>
      text.replace(WORDS, (word) => (OURS.test(word) ? word : word.replace(LIVE, replace)));
    if (typeof part === 'string')
      return defuse(part, (found) => (found === '@' ? '(at)' : /[.:]/.test(found) ? `[${found}]` : ` ${found}`));
    return {
      ...part,
      run: defuse(part.run, (found) => (found === '@' ? "''@''" : /[.:]/.test(found) ? `''${found}''` : found)),
    };
  });
