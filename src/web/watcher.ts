import { assessInHistory } from '../audit/remember.js';
import type { Report } from '../audit/report.js';
import type { Policy } from '../checks/policy.js';
import type { Logger } from '../cli/log.js';
import type { History } from '../history/history.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { MINUTE } from '../system/time.js';
import type { RecentSnapshot } from './recent-snapshot.js';

/** With nobody looking at a page, a server still judges this often, and samples if nobody has. */
const ROUND_SECONDS = 5 * MINUTE;

export type Latest = Report & { snapshot: Snapshot };

/** A server's judge. Each snapshot is judged once, and added to the history. */
export class Watcher {
  private last: Latest | undefined;
  private loggedNotice: string | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly recent: RecentSnapshot,
    private readonly history: History,
    readonly policy: () => Policy,
    private readonly log: Logger,
  ) {}

  start(): void {
    const round = (): void =>
      void this.latest().catch((error: unknown) => this.log.error('Judging failed', { error: String(error) }));
    this.timer = setInterval(round, 1000 * ROUND_SECONDS);
    round();
  }

  stop(): void {
    clearInterval(this.timer);
  }

  async latest(): Promise<Latest> {
    const snapshot = await this.recent.get();
    if (this.last?.snapshot === snapshot) return this.last;
    const { audit, past } = assessInHistory(this.history, snapshot, this.policy(), () => ({}));
    const { notice } = this.history;
    if (notice && notice !== this.loggedNotice) this.log.warn(notice);
    this.loggedNotice = notice;
    return (this.last = { audit, past, snapshot });
  }
}
