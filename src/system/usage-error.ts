import { closest } from 'fastest-levenshtein';

/** Something that the operator can put right. It ends the program with one line, and no stack trace. */
export class UsageError extends Error {}

/** The known name that was most likely meant: one that contains what was typed, or else the fewest edits away. */
export function nearestName(typed: string, known: string[]): string {
  const wanted = typed.toLowerCase().slice(0, 100);
  const names = known.map((name) => name.toLowerCase());
  const containing = names.filter((name) => wanted.length > 3 && name.includes(wanted));
  return known[names.indexOf(closest(wanted, containing.length > 0 ? containing : names))] ?? '';
}

/** It goes after the name of the place that has the name. */
export function unknownNameMessage(kind: string, typed: string, known: string[]): string {
  return `has the unknown ${kind} ${JSON.stringify(typed)}; did you mean ${nearestName(typed, known)}?`;
}

export function unknownName(place: string, kind: string, typed: string, known: string[]): UsageError {
  return new UsageError(`${place} ${unknownNameMessage(kind, typed, known)}`);
}
