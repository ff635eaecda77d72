/** The characters that get a backslash in a command. Go's and JavaScript's regular expressions read it alike. */
export const SHELL_SPECIAL = String.raw`[ !"#$&'()*;<>?[\\\]^{|}~]`;

/** What would not survive a terminal, a chat or Markdown. `$(...)` drops a last newline, so one takes the next character along. */
const UNPRINTABLE = String.raw`\n+.?|[\x60\p{Cc}\p{Bidi_Control}]|(?! )\s`;
const NEEDS_ESCAPE = new RegExp(`(${SHELL_SPECIAL})|${UNPRINTABLE}`, 'gsu');

/** Text that any POSIX shell reads back as it was. It is on one line, and has no backtick. */
export function shellWord(text: string): string {
  const octal = (found: string): string =>
    [...Buffer.from(found)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  return text.replace(NEEDS_ESCAPE, (found, special?: string) =>
    special ? `\\${special}` : `"$(printf '${octal(found)}')"`,
  );
}
