import type { Audit } from '../audit/audit.js';
import type { Auditor } from '../audit/auditor.js';
import { ownersOf, underRoot, type Owners } from '../audit/records.js';
import { finderIn } from '../checks/judge/finding.js';
import { EARLY_SECONDS } from '../checks/judge/holds.js';
import { withoutJobName } from '../checks/judge/judge.js';
import type { Collector } from '../collectors/collector.js';
import type { HistoryTables } from '../history/tables.js';
import type { Series } from '../sampling/series.js';
import type { RootState } from '../sampling/snapshot.js';
import { counted } from '../system/format.js';
import { nowSeconds } from '../system/time.js';
import { DEADLINE_SECONDS, type Channel } from './channels.js';
import { findNews, isBackingOff, isTellable, markTold, type Ledger, type LedgerEntry, type News } from './ledger.js';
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

const FORGETFUL =
  'Neither the history nor the temporary folder can be written, so only pages are told, on the hour, and the heartbeat is held back.';

export interface NotifierOptions {
  auditor: Auditor;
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

  /** Whether the next round will know what this one saw and told. */
  private canRemember(): boolean {
    const { history, spare } = this.options.auditor;
    return !this.options.isOneShot || history.isLasting || spare.isLasting;
  }

  /** A sentence for each channel whose last attempt failed. */
  get problems(): string[] {
    const failed = [...this.failures].flatMap(([name, failure]) =>
      failure
        ? `The ${name === 'url' ? 'URL' : name} for notices has failed ${counted(failure.count, 'time')} (${failure.cause}), and will be tried again.`
        : [],
    );
    return this.canRemember() ? failed : [FORGETFUL, ...failed];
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
    if (outcomes.includes('failed') || !this.canRemember()) return false;
    if (!heartbeat || outcomes.includes('left')) return true;
    const cause = await heartbeat();
    const count = (this.failures.get('heartbeat')?.count ?? 0) + 1;
    this.failures.set('heartbeat', cause === undefined ? undefined : { count, at: audit.generated_at, cause });
    return cause === undefined;
  }

  /** Gives `left` where another process is sending just now, and the news is left to that one. */
  private async tell(channel: Channel, audit: Audit, roots: RootState[]): Promise<'told' | 'failed' | 'left'> {
    const { auditor, clock = nowSeconds } = this.options;
    if (!this.canRemember()) return this.tellOnTheHour(channel, audit);
    const due = this.withLedger(channel, roots, (ledger, tables, owners) => {
      const now = clock();
      const wait = (ledger.sendingUntil ?? 0) - now;
      if (wait > 0 && wait <= SENDING_SECONDS) return 'left';
      const oldest = Math.min(now, ...ledger.entries.map(({ presentAt }) => presentAt));
      const events = auditor.endsSince(tables, owners, oldest, now);
      const endOf = finderIn(events.map(({ kind, at, finding }) => ({ ...finding, kind, at })));
      const { entries, news } = findNews(ledger.entries, {
        now,
        findings: [...audit.findings, ...audit.accepted],
        endOf,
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
    if (typeof due === 'string') return due;
    // Noting that we are about to send may be the write that found the disk full.
    if (!this.canRemember()) return this.tellOnTheHour(channel, audit);

    const { isStoring, notice } = auditor.history;
    const cause = await channel.send(composeMessage(audit, due, isStoring ? undefined : notice));
    this.withLedger(channel, roots, (ledger, tables, owners) => {
      const now = clock();
      ledger.sendingUntil = undefined;
      ledger.failure = cause === undefined ? undefined : { count: (ledger.failure?.count ?? 0) + 1, at: now, cause };
      if (cause !== undefined) return;
      ledger.entries = markTold(ledger.entries, due, now);
      for (const { finding } of due.filter(({ kind }) => kind !== 'resolved'))
        tables.addEvent(owners.get(finding.root) ?? 0, {
          at: now,
          value: { kind: 'told', finding: withoutJobName(finding) },
        });
    });
    return cause === undefined ? 'told' : 'failed';
  }

  /** With no memory no hold could ever be over, and each run would tell everything again. */
  private async tellOnTheHour(channel: Channel, audit: Audit): Promise<'failed'> {
    const now = nowSeconds();
    const isOnTheHour = new Date(1000 * (now - process.uptime() + EARLY_SECONDS)).getMinutes() === 0;
    const pages = audit.findings.filter((one) => one.severity === 'page' && isTellable(one) && !one.isInGrace);
    const news = pages.map((finding): News => ({ kind: 'new', finding }));
    const cause = isOnTheHour && news.length > 0 && (await channel.send(composeMessage(audit, news, FORGETFUL)));
    this.failures.set(channel.name, cause ? { count: 1, at: now, cause } : undefined);
    return 'failed';
  }

  /** `use` may change the ledger, which has the entries of these roots. */
  private withLedger<T>(
    { name }: Channel,
    roots: RootState[],
    use: (ledger: Ledger, tables: HistoryTables, owners: Owners) => T,
  ): T {
    const { history, spare } = this.options.auditor;
    const { result, note } = history.transact((tables) => {
      const at = nowSeconds();
      const home = tables.owner('notifier');
      const owners = ownersOf(tables, roots);
      const names = new Map([...owners].map(([root, owner]) => [owner, root]));
      const found = tables.note<Stored>(home, name);
      const stored = found?.value ?? { entries: [] };
      const own = stored.entries.flatMap(({ owner, ...entry }) =>
        names.has(owner) ? { ...entry, finding: underRoot(names.get(owner) ?? null, entry.finding) } : [],
      );
      const inHistory = { at: found?.at ?? 0, value: { ...stored, entries: own } };
      const newest = spare.newest<Ledger>(`told ${name}`, at, inHistory) ?? inHistory;
      const ledger = { ...newest.value };
      const result = use(ledger, tables, owners);
      const entries = [
        ...stored.entries.filter(({ owner }) => !names.has(owner)),
        ...ledger.entries.map((entry) => ({ ...entry, owner: owners.get(entry.finding.root) })),
      ];
      if (JSON.stringify({ ...ledger, entries }) !== JSON.stringify(stored))
        tables.writeNote(home, name, { at, value: { ...ledger, entries } });
      return { result, note: { at, value: ledger } };
    });
    spare.write(`told ${name}`, note);
    this.failures.set(name, note.value.failure);
    return result;
  }
}
