import { MINUTE, nowSeconds } from './time.js';

/** The one way in which a collector remembers anything from one run to the next. */

/** The greatest age of a memo whose key leaves out some of what it was read from. */
export const RECHECK_SECONDS = 5 * MINUTE;

/** The memo of this name is the collector's past. The history keeps it as JSON, so its shape is stored data. */
export const PAST = 'past';

/**
 * Which later command may take a memo from the history. `report`, which includes `notify`, is only for what a store's
 * fingerprint wholly decides. Any other memo but the past ends with its process.
 */
export type KeptFor = 'report' | 'notify';

export interface SavedMemo {
  value: unknown;
  /** When it was last known to be true, and when it was saved. */
  at: number;
  savedAt: number;
  key?: string;
  keptFor?: KeptFor;
  /** An earlier process saved it. */
  isFromHistory?: true;
}

/** One collector's memos on one profile, root or host, by name. */
export type Memos = Record<string, SavedMemo | undefined>;

export interface Memo<T> extends Partial<Pick<SavedMemo, 'at' | 'isFromHistory'>> {
  /** What the last run saved. */
  value: T | undefined;
  /** Keeps the value as it stands when this run ends, even in failure. */
  save: (value: T, key?: string, at?: number) => T;
  /** Says that the saved value is still true now. For a large one, that costs far less than to save it again. */
  confirm: () => void;
  /**
   * Gives the saved value while `key` is the same and it is under `maxAge` seconds old. Otherwise saves and gives what
   * `read` returns. An undefined key matches nothing.
   */
  reuse: (key: string | undefined, maxAge: number, read: () => T) => T;
}

export type OpenMemo = <T>(name: string, keptFor?: KeptFor) => Memo<T>;

export function memoIn(memos: Memos, onSave?: (name: string, change: Partial<SavedMemo>) => void): OpenMemo {
  return <T>(name: string, keptFor?: KeptFor): Memo<T> => {
    const last = memos[name];
    function save(value: T, key?: string, at = nowSeconds()): T {
      const saved = (memos[name] = { value, at, savedAt: at, key, keptFor, isFromHistory: undefined });
      onSave?.(name, saved);
      return value;
    }
    return {
      value: last?.value as T | undefined,
      at: last?.at,
      isFromHistory: last?.isFromHistory,
      save,
      confirm() {
        if (last) onSave?.(name, { at: (last.at = nowSeconds()) });
      },
      reuse(key, maxAge, read) {
        const now = nowSeconds();
        // The clock may have been set back.
        const holds = last && key !== undefined && key === last.key && now >= last.at && now - last.at < maxAge;
        return holds ? (last.value as T) : save(read(), key, now);
      },
    };
  };
}
