import type { Audit } from '../audit/audit.js';
import type { Auditor } from '../audit/auditor.js';
import { ownersOf, underRoot, type Owners } from '../audit/records.js';
import type { Severity } from '../checks/catalogue/language/check.js';
import { finderIn } from '../checks/judge/finding.js';
import { holdEndsAt } from '../checks/judge/holds.js';
import type { Dated, HistoryTables } from '../history/tables.js';
import type { RootState } from '../sampling/snapshot.js';
import { counted } from '../system/format.js';
import { DAY, HOUR, nowSeconds } from '../system/time.js';
import { isTellable, retryAt, type Failure, type Ledger, type LedgerEntry } from './ledger.js';

/** Where each channel's ledger is kept, and what an audit says of them. */

/** An entry with the history's id of its root, since another process may know that by another name, or not watch it. */
type Stored = Omit<Ledger, 'entries'> & { entries: (LedgerEntry & { owner: number })[] };

/** Who is told, and of what. */
export interface Audience {
  channels: string[];
  least: Severity;
}

const OWNER = 'notifier';
/** Before a URL went by its service's name, its ledger had this one. */
const FORMER_NAME = 'url';

export class Ledgers {
  /** As each was last read. */
  private readonly known = new Map<string, Ledger>();

  constructor(
    private readonly auditor: Auditor,
    readonly audience: Audience,
  ) {}

  /** Those of whichever notifier has lately used this history, for a command that was given none. */
  static inUse(auditor: Auditor): Ledgers | undefined {
    const note = auditor.history.transact((tables) => tables.note<Audience>(tables.owner(OWNER), 'audience'));
    return note && Math.abs(nowSeconds() - note.at) < 2 * HOUR ? new Ledgers(auditor, note.value) : undefined;
  }

  noteAudience(tables: HistoryTables): void {
    tables.writeNote(tables.owner(OWNER), 'audience', { at: nowSeconds(), value: this.audience });
  }

  /** `use` may change the ledger, which has the entries of these roots. */
  change<T>(name: string, roots: RootState[], use: (ledger: Ledger, tables: HistoryTables, owners: Owners) => T): T {
    const { history, spare } = this.auditor;
    const { result, note } = history.transact((tables) => {
      const { ledger, others, owners, stored } = this.load(tables, name, roots);
      const result = use(ledger, tables, owners);
      const entries = [...others, ...ledger.entries.map((one) => ({ ...one, owner: owners.get(one.finding.root) }))];
      const at = nowSeconds();
      if (JSON.stringify({ ...ledger, entries }) !== JSON.stringify(stored))
        tables.writeNote(tables.owner(OWNER), name, { at, value: { ...ledger, entries } });
      return { result, note: { at, value: ledger } };
    });
    spare.write(`told ${name}`, note);
    this.known.set(name, note.value);
    return result;
  }

  readAll(roots: RootState[]): this {
    this.auditor.history.transact((tables) => {
      for (const name of this.audience.channels) this.known.set(name, this.load(tables, name, roots).ledger);
    });
    return this;
  }

  get failures(): [channel: string, failure: Failure | undefined][] {
    return [...this.known].map(([name, { failure }]) => [name, failure]);
  }

  /** Gives each finding the time at which it was told, or will be. */
  markFindings({ findings, generated_at: now }: Audit): void {
    const ledgers = [...this.known.values()];
    const finders = ledgers.map(({ entries }) =>
      finderIn(entries.map(({ finding, toldAt }) => ({ ...finding, toldAt }))),
    );
    const retries = ledgers.map(({ failure }) => (failure ? retryAt(failure) : now));
    for (const finding of findings) {
      const times = finders.flatMap((find) => find(finding)?.toldAt ?? []);
      const isDue = times.length === 0 && isTellable(finding, this.audience.least) && this.audience.channels.length > 0;
      finding.told_at = times.length > 0 ? Math.max(...times) : undefined;
      finding.due_at = isDue
        ? Math.max(now, holdEndsAt(finding, now), retries.length > 0 ? Math.min(...retries) : now)
        : undefined;
    }
  }

  private load(tables: HistoryTables, name: string, roots: RootState[]) {
    const owners = ownersOf(tables, roots);
    const names = new Map([...owners].map(([root, owner]) => [owner, root]));
    const found = tables.note<Stored>(tables.owner(OWNER), name);
    const stored = found?.value ?? { entries: [] };
    const { entries } = found?.value ?? this.inherited(tables, name)?.value ?? stored;
    const own = entries.flatMap(({ owner, ...entry }) =>
      names.has(owner) ? { ...entry, finding: underRoot(names.get(owner) ?? null, entry.finding) } : [],
    );
    const inHistory = { at: found?.at ?? 0, value: { ...stored, entries: own } };
    const newest = this.auditor.spare.newest<Ledger>(`told ${name}`, nowSeconds(), inHistory) ?? inHistory;
    return { ledger: { ...newest.value }, others: entries.filter(({ owner }) => !names.has(owner)), owners, stored };
  }

  private inherited(tables: HistoryTables, name: string): Dated<Stored> | undefined {
    if (name === 'command' || this.audience.channels.includes(FORMER_NAME)) return undefined;
    const note = tables.note<Stored>(tables.owner(OWNER), FORMER_NAME);
    return note && nowSeconds() - note.at < 30 * DAY ? note : undefined;
  }
}

export function describeFailures(failures: [string, Failure | undefined][]): string[] {
  return failures.flatMap(([name, failure]) =>
    failure
      ? `The ${name.replace(/^url\b/, 'URL')}${/^(?:url|command|heartbeat)\b/.test(name) ? '' : ' channel'} for notices has failed ${counted(failure.count, 'time')} (${failure.cause}), and will be tried again.`
      : [],
  );
}
