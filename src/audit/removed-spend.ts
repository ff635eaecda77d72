import type { Sample } from '../collectors/collector.js';
import { goesOnIn } from '../hermes/usage/gains.js';
import { spentInWindows, type Spending } from '../hermes/usage/spending.js';
import type { HistoryTables } from '../history/tables.js';
import { isGone, type Snapshot } from '../sampling/snapshot.js';
import { DAY, startOfMonth } from '../system/time.js';
import { groupBy, sum } from '../system/values.js';
import { noteName, type StoredMemo } from './memos.js';

/** What a profile spent is still spent once it is deleted. Only the history knows that. */

const PREFIX = noteName({ collector: 'usage' });

export function withRemovedSpend(
  snapshot: Snapshot,
  tables: HistoryTables,
  owners: Map<string | null, number>,
): Snapshot {
  const results = snapshot.results.map((result) => {
    const { collector, root, profile, samples } = result;
    if (collector !== 'discovery' || root === undefined || profile !== undefined) return result;
    const removed = removedSpend(snapshot, root, tables, owners.get(root) ?? 0);
    return removed.length > 0 ? { ...result, samples: [...samples, ...removed] } : result;
  });
  return { ...snapshot, results };
}

function removedSpend(snapshot: Snapshot, root: string, tables: HistoryTables, owner: number): Sample[] {
  const now = snapshot.takenAt;
  const names = tables
    .noteNames(owner, PREFIX, Math.min(startOfMonth(now), now - 7 * DAY))
    .filter((name) => isGone(snapshot, { root, profile: name.slice(PREFIX.length) }));
  if (names.length === 0) return [];
  const parse = (kept: StoredMemo | undefined): Spending[] => (kept ? [JSON.parse(kept.json) as Spending] : []);
  const counted = snapshot.results.flatMap(({ collector, past }) =>
    collector === 'usage' && past ? (past.value as Spending) : [],
  );
  const removed: Spending[] = [];
  for (const one of names.flatMap((name) => parse(tables.note<StoredMemo>(owner, name)?.value)))
    if (![...counted, ...removed].some((other) => goesOnIn(one, other))) removed.push(one);

  const windows = groupBy(
    removed.flatMap((one) => spentInWindows(one, now)),
    ({ window }) => window,
  );
  return [...windows].flatMap(([window, spent]) =>
    (['least', 'most'] as const).flatMap((bound) => {
      const value = sum(spent.map((one) => one[bound] ?? 0));
      return value > 0 ? { name: 'removed_spent_usd', value, labels: { window, bound } } : [];
    }),
  );
}
