import type { Sampler } from '../sampling/sampler.js';
import type { Schedule } from '../sampling/schedule.js';
import type { Snapshot } from '../sampling/snapshot.js';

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
    const [wasScraped, waitingFor] = [sampledAt > kept.at, kept.snapshot.pending.length];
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

  private keep(snapshot: Snapshot): Snapshot {
    this.kept = { snapshot, at: this.nowMs() };
    return snapshot;
  }
}
