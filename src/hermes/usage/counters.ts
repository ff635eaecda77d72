import { addAmounts, difference, FIELDS, isNothing, noAmounts, type Amounts, type Entry } from './entries.js';
import { OTHER } from './summary.js';

/** Pairs of a model and a source that get counters of their own. Later models count under `other`. */
export const MAX_NAMED_PAIRS = 50;
/** This many recently used pairs are shown at 0, since `increase()` misses the first value of a new series. */
export const PAIRS_SHOWN_AT_ZERO = 10;

interface Pair {
  model: string;
  source: string;
}

export interface Counters {
  byPair: Map<string, Pair & { amounts: Amounts }>;
  recent: Map<string, Pair & { usedAt: number }>;
}

const keyOf = ({ model, source }: Pair): string => `${source} ${model}`;

export function newCounters(): Counters {
  return { byPair: new Map(), recent: new Map() };
}

export function count({ byPair }: Counters, used: Pair, spent: Amounts): void {
  const hasRoom = byPair.has(keyOf(used)) || byPair.size < MAX_NAMED_PAIRS;
  const pair = { model: hasRoom ? used.model : OTHER, source: used.source };
  const counter = byPair.get(keyOf(pair)) ?? { ...pair, amounts: noAmounts() };
  addAmounts(counter.amounts, spent);
  byPair.set(keyOf(pair), counter);
}

export function usedAt({ lastSeen = 0, startedAt }: Entry): number {
  return Math.max(lastSeen, startedAt);
}

export function noteUse(counters: Counters, entries: Entry[]): void {
  const { recent } = counters;
  for (const entry of entries) {
    // A session that has made no call yet may have no model either.
    if (entry.isExcess && entry.amounts.input === 0) continue;
    const [key, at] = [keyOf(entry), usedAt(entry)];
    if (at > (recent.get(key)?.usedAt ?? -1)) recent.set(key, { model: entry.model, source: entry.source, usedAt: at });
  }
  if (recent.size <= PAIRS_SHOWN_AT_ZERO) return;
  counters.recent = new Map([...recent].sort(([, a], [, b]) => b.usedAt - a.usedAt).slice(0, PAIRS_SHOWN_AT_ZERO));
}

export function showRecentPairs(counters: Counters): void {
  for (const pair of counters.recent.values()) count(counters, pair, noAmounts());
}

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
