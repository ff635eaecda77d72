import type { Auditor } from '../audit/auditor.js';
import type { Report } from '../audit/report.js';
import type { Policy } from '../checks/policy/policy.js';
import type { Logger } from '../cli/log.js';
import type { Notifier } from '../notify/notifier.js';
import { judgedSeries } from '../exposition/judged-series.js';
import type { Series } from '../sampling/series.js';
import type { Sampler } from '../sampling/sampler.js';
import type { Schedule } from '../sampling/schedule.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { MINUTE } from '../system/time.js';

/** Pages sample only when nobody has for this long, which is a usual scrape interval. */
const SAMPLE_AGE_MS = 15_000;
/** However often it is scraped, a snapshot serves pages for this long, since each new one must be judged. */
const SNAPSHOT_AGE_MS = 2000;
/** After this a page shows what is ready, and says what is not. */
const SAMPLE_LIMIT_MS = 3000;

/** The one snapshot that all viewers share. */
export class RecentSnapshot {
  private sampledAt = -Infinity;
  private kept: { snapshot: Snapshot; at: number } | undefined;
  private sampling: Promise<Snapshot> | undefined;

  constructor(
    private readonly schedule: Pick<Schedule, 'collectors' | 'scrape'>,
    private readonly sampler: Pick<Sampler, 'snapshot'>,
    private readonly nowMs = (): number => performance.now(),
  ) {}

  noteScrape(): void {
    this.sampledAt = this.nowMs();
  }

  async get(): Promise<Snapshot> {
    const { kept, sampledAt } = this;
    const now = this.nowMs();
    if (now - sampledAt >= SAMPLE_AGE_MS) return (this.sampling ??= this.sample());
    if (!kept) return this.keep(this.sampler.snapshot());
    const wasScraped = sampledAt > kept.at;
    const waitingFor = kept.snapshot.pending.length;
    if (now - kept.at < SNAPSHOT_AGE_MS || !(wasScraped || waitingFor > 0)) return kept.snapshot;
    const fresh = this.sampler.snapshot();
    return this.keep(wasScraped || fresh.pending.length !== waitingFor ? fresh : kept.snapshot);
  }

  private async sample(): Promise<Snapshot> {
    const startedAt = this.nowMs();
    const snapshot = await this.schedule
      .scrape(this.schedule.collectors, SAMPLE_LIMIT_MS)
      .finally(() => (this.sampling = undefined));
    this.sampledAt = Math.max(this.sampledAt, startedAt);
    return this.keep(snapshot);
  }

  keep(snapshot: Snapshot): Snapshot {
    this.kept = { snapshot, at: this.nowMs() };
    return snapshot;
  }
}

/** With nobody looking at a page, a server still judges this often, and samples if nobody has. */
const ROUND_SECONDS = { notifying: MINUTE, otherwise: 5 * MINUTE };

/** However often a page is refreshed, the history is written no more often than this, unless there is news. */
const REST_SECONDS = 45;

/** Scrapes get findings that are at most a minute old, give or take a late scrape. */
const JUDGED_AGE_MS = 62_000;

export type Latest = Report & { snapshot: Snapshot };

/** A server's judge. Each snapshot is judged once, and added to the history. */
export class Watcher {
  private last: Latest | undefined;
  private judged: { series: Series[]; atMs: number; policy: Policy; pending: number } | undefined;
  private logged = new Set<string>();
  private noticed = new Set<string>();
  private scrapedAtMs = -Infinity;
  private timer: NodeJS.Timeout | undefined;
  private isInRound = false;

  constructor(
    readonly recent: RecentSnapshot,
    readonly auditor: Auditor,
    readonly policy: () => Policy,
    private readonly log: Logger,
    readonly notifier?: Notifier,
  ) {}

  start(): void {
    this.timer = setInterval(() => void this.round(), 1000 * ROUND_SECONDS[this.notifier ? 'notifying' : 'otherwise']);
    void this.round();
  }

  stop(): void {
    clearInterval(this.timer);
  }

  async latest(): Promise<Latest> {
    const snapshot = await this.recent.get();
    const latest = this.last?.snapshot === snapshot ? this.last : this.judge(snapshot);
    this.notifier?.markFindings(latest.audit);
    return latest;
  }

  /** Notes a scrape, and says whether it must be judged: it must if the next, at this pace, would be too late. */
  mustJudgeScrape(): boolean {
    const { judged, scrapedAtMs } = this;
    const now = (this.scrapedAtMs = performance.now());
    return judged?.policy !== this.policy() || now + (now - scrapedAtMs) - judged.atMs > JUDGED_AGE_MS;
  }

  /** The series of the findings. `whole` is a scrape's snapshot, if that has every collector. */
  seriesFor(whole: Snapshot | undefined, isDue: boolean): Series[] {
    if (whole && (isDue || whole.pending.length !== this.judged?.pending)) this.judge(this.recent.keep(whole));
    return this.judged?.series ?? [];
  }

  private judge(snapshot: Snapshot): Latest {
    const policy = this.policy();
    const { audit, past, judgement } = this.auditor.assess(snapshot, policy, REST_SECONDS);
    audit.notices.push(...(this.notifier?.problems ?? []));
    for (const notice of judgement.notices) if (!this.noticed.has(notice)) this.log.warn(notice);
    this.noticed = new Set(judgement.notices);
    const series = judgedSeries(snapshot, policy, judgement, this.auditor.history.isLasting);
    this.judged = { series, atMs: performance.now(), policy, pending: snapshot.pending.length };
    return (this.last = { audit, past, snapshot });
  }

  private async round(): Promise<void> {
    if (this.isInRound) return;
    this.isInRound = true;
    try {
      const latest = await this.latest();
      await this.notifier?.round(latest);
      const problems = [this.auditor.history.notice ?? [], this.notifier?.problems ?? []].flat();
      for (const problem of problems) if (!this.logged.has(problem)) this.log.warn(problem);
      this.logged = new Set(problems);
    } catch (error) {
      this.log.error('A round of judging failed', { error: String(error) });
    }
    this.isInRound = false;
  }
}
