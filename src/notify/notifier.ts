import { setTimeout as sleep } from 'node:timers/promises';
import type { Audit } from '../audit/audit.js';
import { eventsSince, ownersOf, underRoot, type Owners } from '../audit/remember.js';
import { finderIn } from '../checks/finding.js';
import { withoutJobName } from '../checks/judge.js';
import type { Collector } from '../collectors/collector.js';
import type { Book } from '../history/book.js';
import type { History } from '../history/history.js';
import type { Series } from '../sampling/series.js';
import type { RootState } from '../sampling/snapshot.js';
import { counted } from '../system/format.js';
import { nowSeconds } from '../system/time.js';
import { DEADLINE_SECONDS, type Channel } from './channels.js';
import { findNews, isBackingOff, markTold, type Ledger, type LedgerEntry } from './ledger.js';
import { composeMessage } from './message.js';

export const notifyMetrics: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'> = {
  metrics: {},
  hostMetrics: {
    notify_failures: {
      help: 'Attempts in a row that have failed to deliver. Absent without such a channel.',
      labels: { channel: ['command', 'url', 'heartbeat'] },
    },
  },
};

/** A process that is killed while it sends keeps the others waiting for this long. */
const SENDING_SECONDS = DEADLINE_SECONDS + 20;

/** An entry with the history's id of its root, since another process may know that by another name, or not watch it. */
type Stored = Omit<Ledger, 'entries'> & { entries: (LedgerEntry & { owner: number })[] };

export interface NotifierOptions {
  history: History;
  channels: Channel[];
  heartbeat?: () => Promise<string | undefined>;
  /** It takes one sample and exits. */
  isOneShot: boolean;
  clock?: () => number;
}

/** Tells each channel what is due. Processes that share a history share what was told. */
export class Notifier {
  private readonly failures = new Map<string, Ledger['failure']>();

  constructor(private readonly options: NotifierOptions) {}

  /** A sentence for each channel whose last attempt failed. */
  get problems(): string[] {
    return [...this.failures].flatMap(([name, failure]) =>
      failure
        ? `The ${name === 'url' ? 'URL' : name} for notices has failed ${counted(failure.count, 'time')} (${failure.cause}), and will be tried again.`
        : [],
    );
  }

  get series(): Series[] {
    return [...this.failures].map(([channel, failure]) => ({
      name: 'notify_failures',
      value: failure?.count ?? 0,
      labels: { channel },
    }));
  }

  /** False if anything that was due has not arrived. */
  async round(audit: Audit, roots: RootState[]): Promise<boolean> {
    const { channels, heartbeat } = this.options;
    const outcomes = await Promise.all(channels.map((channel) => this.tell(channel, audit, roots)));
    if (outcomes.includes('failed')) return false;
    if (!heartbeat || outcomes.includes('left')) return true;
    const cause = await heartbeat();
    const count = (this.failures.get('heartbeat')?.count ?? 0) + 1;
    this.failures.set('heartbeat', cause === undefined ? undefined : { count, at: audit.generated_at, cause });
    return cause === undefined;
  }

  /** `left` is to another process, which is telling just now. */
  private async tell(channel: Channel, audit: Audit, roots: RootState[]): Promise<'told' | 'failed' | 'left'> {
    const { history, isOneShot, clock = nowSeconds } = this.options;
    const skipsHolds = isOneShot && history.state === 'unstored';
    const due = this.withLedger(channel, roots, (ledger, book, owners) => {
      const now = clock();
      const wait = (ledger.sendingUntil ?? 0) - now;
      if (wait > 0 && wait <= SENDING_SECONDS) return 'left';
      const oldest = Math.min(now, ...ledger.entries.map(({ presentAt }) => presentAt));
      const events = eventsSince(book, owners, oldest).filter(({ kind }) => kind === 'resolved' || kind === 'expired');
      const endOf = finderIn(events.map(({ kind, at, finding }) => ({ ...finding, kind, at })));
      const { entries, news } = findNews(ledger.entries, {
        now,
        findings: [...audit.findings, ...audit.accepted],
        endOf,
        skipsHolds,
      });
      ledger.entries = entries;
      if (news.length === 0) {
        ledger.failure = undefined;
        return 'told';
      }
      if (isBackingOff(ledger, now)) return 'failed';
      ledger.sendingUntil = now + SENDING_SECONDS;
      return news;
    });
    if (history.state === 'busy') return 'left';
    if (typeof due === 'string') return due;

    const cause = await channel.send(
      composeMessage(
        audit,
        due,
        history.state === 'unstored' ? `${history.notice ?? ''} This message may be repeated.` : undefined,
      ),
    );
    const record = (): History['state'] => {
      this.withLedger(channel, roots, (ledger, book, owners) => {
        const now = clock();
        ledger.sendingUntil = undefined;
        ledger.failure = cause === undefined ? undefined : { count: (ledger.failure?.count ?? 0) + 1, at: now, cause };
        if (cause !== undefined) return;
        ledger.entries = markTold(ledger.entries, due, now);
        for (const { finding } of due.filter(({ kind }) => kind !== 'resolved'))
          book.addEvent(owners.get(finding.root) ?? 0, {
            at: now,
            value: { kind: 'told', finding: withoutJobName(finding) },
          });
      });
      return history.state;
    };
    for (let tries = 0; record() === 'busy' && tries < 10; tries++) await sleep(500);
    return cause === undefined ? 'told' : 'failed';
  }

  /** `use` may change the ledger, which has the entries of these roots. */
  private withLedger<T>(
    { name }: Channel,
    roots: RootState[],
    use: (ledger: Ledger, book: Book, owners: Owners) => T,
  ): T {
    return this.options.history.transact((book) => {
      const [home, owners] = [book.owner('notifier'), ownersOf(book, roots)];
      const names = new Map([...owners].map(([root, owner]) => [owner, root]));
      const stored = book.note<Stored>(home, name)?.value ?? { entries: [] };
      const own = stored.entries.filter(({ owner }) => names.has(owner));
      const ledger: Ledger = {
        ...stored,
        entries: own.map((entry) => ({ ...entry, finding: underRoot(names.get(entry.owner) ?? null, entry.finding) })),
      };
      const result = use(ledger, book, owners);
      const entries = [
        ...stored.entries.filter(({ owner }) => !names.has(owner)),
        ...ledger.entries.map((entry) => ({ ...entry, owner: owners.get(entry.finding.root) })),
      ];
      if (JSON.stringify({ ...ledger, entries }) !== JSON.stringify(stored))
        book.writeNote(home, name, { at: nowSeconds(), value: { ...ledger, entries } });
      this.failures.set(name, ledger.failure);
      return result;
    });
  }
}
