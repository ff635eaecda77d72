/** Control characters but tab and newline, lone surrogates and direction overrides, and text that looks like our escape. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Bidi_Control}]|\\(?=u[\da-f]{4})/gu;

/** Writes as `\uXXXX` what would mislead a reader or be lost in UTF-8. Different texts stay different. */
export function spellOutControls(text: string): string {
  return text.replace(UNSAFE, toEscape);
}

/** Undoes `spellOutControls`. */
export function restoreControls(text: string): string {
  return text.replace(/\\u([\da-f]{4})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

function toEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function capitalise(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}

/** Labels come with these spelled out already, but folder names, notes and saved reports do not. */
const BREAKS_A_LINE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Text from disk can neither send a terminal escape codes nor begin a line of its own. */
export function oneLine(text: string): string {
  return text.replace(/[\t\n]/g, ' ').replace(BREAKS_A_LINE, toEscape);
}

/** The characters that get a backslash in a command. */
const SHELL_SPECIAL = String.raw`[ !"#$&'()*;<>?[\\\]^{|}~]`;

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
