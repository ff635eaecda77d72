import type { Target } from '../collectors/collector.js';
import { monotonicMs } from '../system/time.js';
import { Child, type Request } from './child.js';
import type { Fault } from './protocol.js';

export interface PoolShape {
  /** Children at work at one time. One that has stalled does not count. */
  size: number;
  /** Children in all, the stalled included. */
  limit: number;
  /** Whether `size` children stay when there is nothing to do. */
  resident: boolean;
  /** Whether, at the limit, the child that has stalled longest is killed to make room. */
  evicts: boolean;
  lowPriority: boolean;
}

/** Past this much work a round trip no longer matters, and the rest is better left for another child. */
const FULL_BATCH_MS = 15;
const STALL_MS = 300;
const EVICT_MS = 1500;
const RETIRE_MS = 2000;
const REVIEW_MS = 100;
const MAX_RESPAWN_DELAY_MS = 5000;

/** A queue of requests and the children that serve it. */
export class Pool {
  private readonly children = new Set<Child>();
  private readonly exits = new Set<Promise<void>>();
  private queue: Request[] = [];
  private review: NodeJS.Timeout | undefined;
  private dispatchQueued = false;
  private failedStarts = 0;
  private spawnNotBefore = 0;
  private closed = false;
  sqliteVersion: string | undefined;

  constructor(
    private readonly target: Target,
    private readonly shape: PoolShape,
  ) {}

  submit(request: Request): void {
    this.queue.push(request);
    this.dispatchSoon();
  }

  /** Kills every child at work, and fails its task. */
  interrupt(fault: Fault): void {
    for (const child of this.children) if (child.state === 'working') child.kill(fault);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.review);
    for (const child of this.children) child.kill();
    await Promise.all(this.exits);
  }

  /** Waits for the caller's other requests, so that they travel as one batch. */
  private dispatchSoon(): void {
    if (this.dispatchQueued) return;
    this.dispatchQueued = true;
    queueMicrotask(() => {
      this.dispatchQueued = false;
      this.dispatch();
    });
  }

  private dispatch(): void {
    if (this.closed) return;
    // A spare child gets no work, so that it retires however often we are scraped.
    const stalled = this.stalled(STALL_MS);
    const crew = [...this.children].filter((child) => !stalled.includes(child)).slice(0, this.shape.size);
    const idle = crew.filter(({ state }) => state === 'idle');
    for (const [position, child] of idle.entries()) {
      const batch = this.takeBatch(Math.ceil(this.queue.length / (idle.length - position)));
      if (batch) child.run(batch);
    }
    if (this.queue.length > 0) this.grow();

    const { size, resident } = this.shape;
    const isAtRest =
      this.children.size <= (resident ? size : 0) && [...this.children].every(({ state }) => state === 'idle');
    if (this.queue.length === 0 && isAtRest) return;
    // setImmediate lets waiting answers in first, so that a late timer is not taken for a stalled child.
    this.review ??= setTimeout(() => setImmediate(() => this.reviewChildren()), REVIEW_MS);
  }

  /** One collector's requests travel together: a round trip costs more than most tasks do. */
  private takeBatch(fairShare: number): [Request, ...Request[]] | undefined {
    const first = this.queue.shift();
    if (!first) return undefined;
    let workMs = first.expectedMs;
    const end = this.queue.findIndex(({ collector, round, expectedMs }) => {
      const isFull = workMs > FULL_BATCH_MS;
      workMs += expectedMs;
      return isFull || collector !== first.collector || round !== first.round;
    });
    return [first, ...this.queue.splice(0, Math.min(end < 0 ? Infinity : end, fairShare - 1))];
  }

  private stalled(forMs: number): Child[] {
    return [...this.children].filter(({ state, activeAt }) => state === 'working' && monotonicMs() - activeAt > forMs);
  }

  private grow(): void {
    const { size, limit, evicts } = this.shape;
    while (this.children.size - this.stalled(STALL_MS).length < size && monotonicMs() >= this.spawnNotBefore) {
      if (this.children.size >= limit) {
        const [longest] = evicts ? this.stalled(EVICT_MS).sort((a, b) => a.activeAt - b.activeAt) : [];
        if (!longest) return;
        longest.kill({ reason: 'timeout', message: 'stalled while other work was waiting' });
      }
      this.spawn();
    }
  }

  private spawn(): void {
    const child: Child = new Child(this.target, this.shape.lowPriority, {
      onIdle: () => {
        this.failedStarts = 0;
        this.sqliteVersion = child.sqliteVersion;
        this.dispatchSoon();
      },
      onReturn: (requests) => this.queue.unshift(...requests),
      onGone: (fault) => {
        this.children.delete(child);
        if (fault && child.state === 'starting') this.backOff(fault);
        this.dispatchSoon();
      },
    });
    this.children.add(child);
    this.exits.add(child.exited);
    void child.exited.then(() => this.exits.delete(child.exited));
  }

  /** Where children cannot even start, callers get the reason, and the machine gets no storm of forks. */
  private backOff(fault: Fault): void {
    this.spawnNotBefore = monotonicMs() + Math.min(MAX_RESPAWN_DELAY_MS, 50 * 2 ** this.failedStarts++);
    if (this.failedStarts < 3 || this.children.size > 0) return;
    for (const request of this.queue.splice(0)) request.settle({ fault, seconds: 0 }, 0);
  }

  private reviewChildren(): void {
    this.review = undefined;
    for (const child of this.stalled(STALL_MS)) this.queue.unshift(...child.reclaim());
    for (const child of [...this.children].reverse()) {
      const isSpare = this.children.size > (this.shape.resident ? this.shape.size : 0);
      if (isSpare && child.state === 'idle' && monotonicMs() - child.activeAt > RETIRE_MS) child.kill();
    }
    this.dispatch();
  }
}
