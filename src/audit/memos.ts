import { deserialize, serialize } from 'node:v8';
import type { Source } from '../sampling/part.js';
import { bornAtOf, isRemade, type Origin, type Result, type RootState, type Snapshot } from '../sampling/snapshot.js';
import { PAST, type KeptFor, type Memos } from '../system/memo.js';
import { nowSeconds } from '../system/time.js';

/** How collectors' memos lie in the history: a note for each one's past, and one for all that a command leaves to the next. */

export interface StoredMemo {
  collector: string;
  profile: string;
  /** The `bornAt` of the profile that it was kept for. */
  folder?: number;
  json: string;
  /** When it was last true. */
  at: number;
}

/** With no profile, what all the names of a collector's notes begin with. */
export function noteName({ collector, profile }: Origin): string {
  return `kept ${collector} ${profile ?? ''}`;
}

export function storedPast(snapshot: Snapshot, result: Result): StoredMemo {
  const { collector, profile = '', past } = result;
  return {
    collector,
    profile,
    folder: bornAtOf(snapshot, result),
    json: JSON.stringify(past?.value),
    at: past?.at ?? 0,
  };
}

const FOR_NEXT_COMMAND = 'readings';

/** What a later command may take. `format` tells this build from any other, whose memos may have other shapes. */
export function packMemos(root: RootState, sources: Source[], format: string): StoredMemo {
  const all = sources.map(({ origin, memos }) => {
    const kept = Object.entries(memos).filter(([, saved]) => saved?.keptFor);
    return [sourceName(root, origin), Object.fromEntries(kept)] as const;
  });
  const json = `${format}\n${serialize(new Map(all)).toString('latin1')}`;
  return { collector: FOR_NEXT_COMMAND, profile: '', json, at: nowSeconds() };
}

/** Gives each source its past, and those memos of an earlier command that were kept for one such as this. */
export function restoreMemos(
  root: RootState,
  sources: Source[],
  stored: Map<string, StoredMemo>,
  { format, takes }: { format: string; takes: KeptFor[] },
): void {
  const { json = '' } = stored.get(noteName({ collector: FOR_NEXT_COMMAND })) ?? {};
  const isUsable = takes.length > 0 && json.startsWith(`${format}\n`);
  const packed = isUsable
    ? (deserialize(Buffer.from(json.slice(format.length + 1), 'latin1')) as Map<string, Memos>)
    : undefined;
  for (const source of sources) {
    const { collector, origin, memos } = source;
    for (const [name, saved] of Object.entries(packed?.get(sourceName(root, origin)) ?? {}))
      if (saved?.keptFor && takes.includes(saved.keptFor)) memos[name] ??= { ...saved, isFromHistory: true };
    const past = stored.get(noteName(origin));
    if (past && (collector.outlivesProfile ?? !isRemade(past.folder, bornAtOf({ roots: [root] }, origin))))
      memos[PAST] ??= { value: JSON.parse(past.json), at: past.at, savedAt: past.at, isFromHistory: true };
    source.memosAt = undefined;
  }
}

function sourceName(root: RootState, origin: Origin): string {
  return `${noteName(origin)} ${bornAtOf({ roots: [root] }, origin) ?? ''}`;
}
