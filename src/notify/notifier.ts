import type { Audit } from '../audit/audit.js';
import type { Auditor } from '../audit/auditor.js';
import type { Report } from '../audit/report.js';
import { sinceTime } from '../audit/trends.js';
import type { Severity } from '../checks/catalogue/language/check.js';
import { finderIn } from '../checks/judge/finding.js';
import { EARLY_SECONDS } from '../checks/judge/holds.js';
import { withoutJobName } from '../checks/judge/judge.js';
import type { Collector } from '../collectors/collector.js';
import type { Series } from '../sampling/series.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { nowSeconds } from '../system/time.js';
import type { Channel } from './channels.js';
import { composeDigest, DIGESTS, isDigestDue, type Digest } from './digest.js';
import { findNews, isBackingOff, isTellable, markTold, type Failure, type News } from './ledger.js';
import { describeFailures, Ledgers } from './ledgers.js';
import { composeMessage, type Layout, type Message } from './message.js';
import { DEADLINE_SECONDS, type Attempt, type Refusal } from './sender.js';

export const notifyMetrics: Pick<Collector, 'metrics' | 'rootMetrics' | 'hostMetrics'> = {
  metrics: {},
  hostMetrics: {
    notify_failures: {
      help: 'Attempts in a row that have failed to deliver. Absent without such a channel.',
      labels: { channel: "`command`, `heartbeat`, a service's name or `url`. A second of its kind has `-2` added" },
    },
  },
};

/** A process that is killed while it sends keeps the others waiting for this long. */
const SENDING_SECONDS = 3 * DEADLINE_SECONDS + 20;
/** For a second try, where a message may have been refused for its length. */
const SHORTEST_LIMIT = 900;

const IN_A_DIGEST = ['discovery', 'store', 'usage', 'answers'];

const FORGETFUL =
  'Neither the history nor the temporary folder can be written, so only pages are told, on the hour, and the heartbeat is held back.';

export interface NotifierOptions {
  auditor: Auditor;
  channels: Channel[];
  heartbeat?: () => Attempt;
  least?: Severity;
  digest?: Digest;
  /** It takes one sample and exits. */
  isOneShot: boolean;
  onDelivery?: (channel: string, message: Message) => void;
  clock?: () => number;
}

type Judged = Report & { snapshot: Snapshot };

/** Tells each channel what is due. Processes that share a history share what was told. */
export class Notifier {
  private readonly ledgers: Ledgers;
  /** Those that no ledger holds. */
  private readonly otherFailures = new Map<string, Failure | undefined>();

  constructor(private readonly options: NotifierOptions) {
    const { auditor, channels, least = 'warning' } = options;
    this.ledgers = new Ledgers(auditor, { channels: channels.map(({ name }) => name), least });
  }

  /** Whether the next round will know what this one saw and told. */
  private canRemember(): boolean {
    const { history, spare } = this.options.auditor;
    return !this.options.isOneShot || history.isLasting || spare.isLasting;
  }

  private get failures(): [string, Failure | undefined][] {
    return [...new Map([...this.ledgers.failures, ...this.otherFailures])];
  }

  /** A sentence for each channel whose last attempt failed. */
  get problems(): string[] {
    return [...(this.canRemember() ? [] : [FORGETFUL]), ...describeFailures(this.failures)];
  }

  get series(): Series[] {
    return this.failures.map(([channel, failure]) => ({
      name: 'notify_failures',
      value: failure?.count ?? 0,
      labels: { channel },
    }));
  }

  markFindings(audit: Audit): void {
    this.ledgers.markFindings(audit);
  }

  /** False if anything that was due has not arrived. */
  async round(judged: Judged): Promise<boolean> {
    const { channels, heartbeat } = this.options;
    const outcomes = await Promise.all(channels.map((channel) => this.tell(channel, judged)));
    if (outcomes.includes('failed') || !this.canRemember()) return false;
    if (!heartbeat || outcomes.includes('left')) return true;
    const refusal = await heartbeat();
    const before = this.otherFailures.get('heartbeat');
    this.otherFailures.set('heartbeat', failureAfter(before, refusal, judged.audit.generated_at));
    return !refusal;
  }

  /** Gives `left` where another process is sending just now, and the news is left to that one. */
  private async tell(channel: Channel, judged: Judged): Promise<'told' | 'failed' | 'left'> {
    const { auditor, digest, clock = nowSeconds } = this.options;
    const { audit, past, snapshot } = judged;
    if (!this.canRemember()) return this.tellOnTheHour(channel, audit);
    const due = this.ledgers.change(channel.name, snapshot.roots, (ledger, tables, owners) => {
      const now = clock();
      const wait = (ledger.sendingUntil ?? 0) - now;
      if (wait > 0 && wait <= SENDING_SECONDS) return 'left';
      this.ledgers.noteAudience(tables);
      const oldest = Math.min(now, ...ledger.entries.map(({ presentAt }) => presentAt));
      const events = auditor.endsSince(tables, owners, oldest, now);
      const endOf = finderIn(events.map(({ kind, at, finding }) => ({ ...finding, kind, at })));
      const findings = [...audit.findings, ...audit.accepted];
      const { entries, news } = findNews(ledger.entries, { now, findings, endOf, least: this.ledgers.audience.least });
      ledger.entries = entries;
      // A digest of a first sample that is still under way would have holes.
      const isDue = digest && isDigestDue(digest, ledger.digestAt, now);
      const compared =
        isDue &&
        !snapshot.pending.some(({ collector }) => IN_A_DIGEST.includes(collector)) &&
        sinceTime(audit, snapshot, tables, past, now - DIGESTS[digest].seconds);
      if (!isDue) ledger.digestAt = digest && Math.min(ledger.digestAt ?? now, now);
      if (news.length === 0 && !compared) {
        ledger.failure = undefined;
        return 'told';
      }
      if (isBackingOff(ledger, now)) return 'failed';
      ledger.sendingUntil = now + SENDING_SECONDS;
      return { news, compared };
    });
    if (typeof due === 'string') return due;
    // Noting that we are about to send may be the write that found the disk full.
    if (!this.canRemember()) return this.tellOnTheHour(channel, audit);

    const { news, compared } = due;
    const { isStoring, notice } = auditor.history;
    const ofNews =
      news.length > 0
        ? await this.deliver(channel, (layout) => composeMessage(audit, news, layout, isStoring ? undefined : notice))
        : undefined;
    const refusal =
      ofNews ??
      (digest && compared
        ? await this.deliver(channel, (layout) => composeDigest(compared, digest, layout))
        : undefined);
    this.ledgers.change(channel.name, snapshot.roots, (ledger, tables, owners) => {
      const now = clock();
      ledger.sendingUntil = undefined;
      ledger.failure = failureAfter(ledger.failure, refusal, now);
      if (compared && !refusal) ledger.digestAt = now;
      if (!ofNews) ledger.entries = markTold(ledger.entries, news, now);
      // Only the first attempt of an outage, which may be tried for days.
      else if (ledger.failure?.count !== 1) return;
      const what = ofNews ? { kind: 'undelivered', channel: channel.name } : { kind: 'told' };
      for (const { finding } of news.filter(({ kind }) => ofNews ?? kind !== 'resolved'))
        tables.addEvent(owners.get(finding.root) ?? 0, {
          at: now,
          value: { ...what, finding: withoutJobName(finding) },
        });
    });
    return refusal ? 'failed' : 'told';
  }

  /** A server of one's own may take less than its service does. The worst finding must arrive all the same. */
  private async deliver(channel: Channel, compose: (layout: Layout) => Message): Attempt {
    let message = compose(channel);
    let refusal = await channel.send(message);
    if (refusal?.mayBeTooLong && Buffer.byteLength(JSON.stringify([message.text, message.findings])) > SHORTEST_LIMIT) {
      message = compose({ ...channel, limit: SHORTEST_LIMIT });
      refusal = await channel.send({ ...message, findings: message.findings.slice(0, 1) });
    }
    if (!refusal) this.options.onDelivery?.(channel.name, message);
    return refusal;
  }

  /** With no memory no hold could ever be over, and each run would tell everything again. */
  private async tellOnTheHour(channel: Channel, audit: Audit): Promise<'failed'> {
    const now = nowSeconds();
    const isOnTheHour = new Date(1000 * (now - process.uptime() + EARLY_SECONDS)).getMinutes() === 0;
    const pages = audit.findings.filter((one) => isTellable(one, 'page') && !one.isInGrace);
    const news = pages.map((finding): News => ({ kind: 'new', finding }));
    const isDue = isOnTheHour && news.length > 0;
    const refusal = isDue
      ? await this.deliver(channel, (layout) => composeMessage(audit, news, layout, FORGETFUL))
      : undefined;
    this.otherFailures.set(channel.name, failureAfter(undefined, refusal, now));
    return 'failed';
  }
}

function failureAfter(before: Failure | undefined, refusal: Refusal | undefined, at: number): Failure | undefined {
  return refusal && { count: (before?.count ?? 0) + 1, at, cause: refusal.cause, waitSeconds: refusal.waitSeconds };
}
