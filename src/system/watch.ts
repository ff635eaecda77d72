/** Records the files and processes that a reading depends on, so that it is taken again only when one has changed. */

export type WatchKind = 'stat' | 'lstat' | 'exists' | 'identity' | 'header' | 'process' | 'size';

/** The mark is what was seen, such as a file's signature. The subject has changed once it gives another mark. */
export type Watch = [kind: WatchKind, subject: string, mark: string];

export interface Basis {
  watches: Watch[];
  /** In epoch seconds. From then on the reading is out of date, even if nothing has changed. */
  until: number;
}

/** With more than this, checking would cost as much as reading again. */
const MAX_WATCHES = 200;

let current: Basis | undefined;

/** Sends what is read from now on to this basis, or nowhere. Returns the one that it replaces. */
export function recordInto(basis: Basis | undefined): Basis | undefined {
  const previous = current;
  current = basis;
  return previous;
}

/** Records that the current reading depends on this. */
export function restsOn(...[kind, subject, mark]: Watch): void {
  if (!current || current.until === 0) return;
  const earlier = current.watches.find((watch) => watch[0] === kind && watch[1] === subject);
  if (earlier ? earlier[2] !== mark : current.watches.push([kind, subject, mark]) > MAX_WATCHES) holdsUntil(0);
}

/** Records when the current reading goes out of date. 0 has it taken again at the next sample. */
export function holdsUntil(epochSeconds: number): void {
  if (current && epochSeconds < current.until) current.until = epochSeconds;
}

export function unwatched<T>(read: () => T): T {
  return recording(undefined, read);
}

export function recording<T>(basis: Basis | undefined, read: () => T): T {
  const previous = recordInto(basis);
  try {
    return read();
  } finally {
    recordInto(previous);
  }
}
