import { difference, FIELDS, isNothing, type Amounts } from './amounts.js';
import type { Entry } from './entries.js';

/** Hermes dates a call just before it commits, and perhaps by a container's clock. This allows for both. */
export const SLACK_SECONDS = 60;

export interface Change {
  entry: Entry;
  before: Entry | undefined;
}

/**
 * Pairs each entry with its earlier version. `gone` are those that vanished, as in a prune. `wentBack` means that one
 * shrank or began afresh, as in a restore.
 */
export function compareEntries(
  earlier: Entry[],
  later: Entry[],
): { changes: Change[]; gone: Entry[]; wentBack: boolean } {
  // A change of model renames a session's excess, which is still the same entry.
  const keyOf = ({ session, model, isExcess }: Entry): string => `${session}\0${isExcess ? '' : model}`;
  const unmatched = new Map(earlier.map((entry) => [keyOf(entry), entry]));
  const changes = later.flatMap((entry): Change | [] => {
    const before = unmatched.size > 0 ? unmatched.get(keyOf(entry)) : undefined;
    if (!before) return { entry, before };
    // The earlier one was deleted, and this one began afresh.
    if ((entry.firstSeen ?? 0) > (before.firstSeen ?? Infinity)) return { entry, before: undefined };
    if (FIELDS.some((field) => entry.amounts[field] < before.amounts[field])) return [];
    unmatched.delete(keyOf(entry));
    return { entry, before };
  });
  const wentBack = unmatched.size > 0 && later.some((entry) => unmatched.has(keyOf(entry)));
  return { changes, gone: [...unmatched.values()], wentBack };
}

/**
 * The part of a change that was spent after `since`. Rows that a restore, an import or another store brings are dated
 * earlier than that, and so count for nothing.
 */
export function newSpend({ entry, before }: Change, since: number, now: number): Amounts | undefined {
  const { firstSeen, lastSeen, amounts } = entry;
  const isNew = before
    ? lastSeen !== undefined && (lastSeen > since || lastSeen === before.lastSeen)
    : firstSeen !== undefined && firstSeen > since && firstSeen <= now + SLACK_SECONDS;
  if (!isNew) return undefined;
  const spent = before ? difference(amounts, before.amounts) : amounts;
  return isNothing(spent) || FIELDS.some((field) => spent[field] < 0) ? undefined : spent;
}
