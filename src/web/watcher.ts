import type { Keeper } from '../audit/remember.js';
import type { Report } from '../audit/report.js';
import type { Policy } from '../checks/policy.js';
import type { Logger } from '../cli/log.js';
import type { Notifier } from '../notify/notifier.js';
import type { Snapshot } from '../sampling/snapshot.js';
import { MINUTE } from '../system/time.js';
import type { RecentSnapshot } from './recent-snapshot.js';

/** With nobody looking at a page, a server still judges this often, and samples if nobody has. */
const ROUND_SECONDS = { notifying: MINUTE, otherwise: 5 * MINUTE };

export type Latest = Report & { snapshot: Snapshot };

/** A server's judge. Each snapshot is judged once, and added to the history. */
export class Watcher {
  private last: Latest | undefined;
  private logged = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private isInRound = false;

  constructor(
    readonly recent: RecentSnapshot,
    readonly keeper: Keeper,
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
    if (this.last?.snapshot === snapshot) return this.last;
    const { audit, past } = this.keeper.assess(snapshot, this.policy());
    audit.notices.push(...(this.notifier?.problems ?? []));
    return (this.last = { audit, past, snapshot });
  }

  private async round(): Promise<void> {
    if (this.isInRound) return;
    this.isInRound = true;
    try {
      const { audit, snapshot } = await this.latest();
      await this.notifier?.round(audit, snapshot.roots);
      const problems = [this.keeper.history.notice ?? [], this.notifier?.problems ?? []].flat();
      for (const problem of problems) if (!this.logged.has(problem)) this.log.warn(problem);
      this.logged = new Set(problems);
    } catch (error) {
      this.log.error('A round of judging failed', { error: String(error) });
    }
    this.isInRound = false;
  }
}
