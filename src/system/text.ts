/** Control characters but tab and newline, lone surrogates and direction overrides, and text that looks like our escape. */
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Bidi_Control}]|\\(?=u[\da-f]{4})/gu;

/** Writes as `\uXXXX` what would mislead a reader or be lost in UTF-8. Different texts stay different. */
export function spellOutControls(text: string): string {
  return text.replace(UNSAFE, toEscape);
}

export function toEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function capitalise(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}
