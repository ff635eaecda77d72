import { addAmounts, noAmounts, OTHER, usedAt, type Amounts, type Entry } from './entries.js';
import { SLACK_SECONDS, type Gain } from './gains.js';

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
  /** When the first sample was taken. */
  startedAt?: number;
}

const keyOf = ({ model, source }: Pair): string => `${source} ${model}`;

export function newCounters(): Counters {
  return { byPair: new Map(), recent: new Map() };
}

function count({ byPair }: Counters, used: Pair, spent: Amounts): void {
  const hasRoom = byPair.has(keyOf(used)) || byPair.size < MAX_NAMED_PAIRS;
  const pair = { model: hasRoom ? used.model : OTHER, source: used.source };
  const counter = byPair.get(keyOf(pair)) ?? { ...pair, amounts: noAmounts() };
  addAmounts(counter.amounts, spent);
  byPair.set(keyOf(pair), counter);
}

export function noteUse(counters: Counters, entries: Entry[]): void {
  const { recent } = counters;
  for (const entry of entries) {
    // A session that has made no call yet may have no model either.
    if (entry.isExcess && entry.amounts.input === 0) continue;
    const key = keyOf(entry);
    const at = usedAt(entry);
    if (at > (recent.get(key)?.usedAt ?? -1)) recent.set(key, { model: entry.model, source: entry.source, usedAt: at });
  }
  if (recent.size <= PAIRS_SHOWN_AT_ZERO) return;
  counters.recent = new Map([...recent].sort(([, a], [, b]) => b.usedAt - a.usedAt).slice(0, PAIRS_SHOWN_AT_ZERO));
}

/** Counts what is sure to have been spent since the first sample. */
export function countGains(counters: Counters, gains: Gain[], now: number): void {
  for (const pair of counters.recent.values()) count(counters, pair, noAmounts());
  const earliest = (counters.startedAt ?? Infinity) - SLACK_SECONDS;
  for (const { entry, amounts, from } of gains) {
    if (entry.firstSeen !== undefined && from >= earliest) count(counters, entry, amounts);
  }
  // The clock may have been set back.
  counters.startedAt = Math.min(counters.startedAt ?? now, now);
}
