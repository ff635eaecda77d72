import type { Fault } from '../collectors/collector.js';
import { waitAtMost, type Clock } from './clock.js';
import type { FromChild, Outcome, Task } from './protocol.js';

/**
 * Each lane has its own queue and children, so slow work cannot hold up fast work. One child works at a time. One that
 * has stalled does not count, up to `limit` in all, and `resident` of them stay when there is no work.
 */
const LANES = {
  fast: { limit: 8, resident: 1 },
  background: { limit: 3, resident: 0 },
  heavy: { limit: 1, resident: 0 },
  lookout: { limit: 3, resident: 0 },
};
export type Lane = keyof typeof LANES;

const REVIEW_MS = 100;
export const STALL_MS = 500;
/** After this, a spare child ends, and a stalled one in a full fast lane is killed to make room. */
export const PATIENCE_MS = 2000;
const START_TIMEOUT_MS = 30_000;
const MAX_FAILED_STARTS = 3;

export type StartChild = (options: {
  lowPriority: boolean;
  onMessage: (message: FromChild) => void;
  onEnd: (how: string) => void;
}) => {
  send: (task: Task) => void;
  kill: () => void;
  /** The share of the time since the last call in which the host did not keep it waiting. */
  ownShare: () => number;
};

export interface Request {
  lane: Lane;
  /** It timed out last time: it goes last, and such work may take half the lane at most. */
  isSuspect?: boolean;
  timeoutMs: number;
  /** Called on dispatch, since what a child must be told depends on which child it is. */
  task: (childId: number) => Task;
  /** Aborting kills the child that is running the task. The reason is a `Fault`. */
  signal?: AbortSignal;
}

export interface Answer {
  outcomes: Outcome[];
  /** Set where the child ended, or was killed, before it answered. */
  fault?: Fault;
  ownMs: number;
}

type Waiting = Request & { settle: (answer: Answer) => void };

interface Child extends ReturnType<StartChild> {
  id: number;
  lane: Lane;
  state: 'starting' | 'idle' | Waiting;
  /**
   * Its time in that state, which is what deadlines go by. A slow host is not a hung mount, so this leaves out time in
   * which the child waited for a core, and time in which we were held up and could not have heard it.
   */
  ownMs: number;
  countedAt: number;
  share: number;
}

/** The queues of tasks and the children that run them, one task at a time. */
export class Pool {
  sqliteVersion: string | undefined;
  private readonly queues: Record<Lane, Waiting[]> = { fast: [], background: [], heavy: [], lookout: [] };
  private readonly children = new Set<Child>();
  private readonly exits = new Set<Promise<void>>();
  private lastId = 0;
  private failedStarts = 0;
  private cancelReview: (() => void) | undefined;
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly startChild: StartChild,
  ) {}

  run(request: Request): Promise<Answer> {
    return new Promise((settle) => {
      const waiting = { ...request, settle };
      this.queues[request.lane].push(waiting);
      request.signal?.addEventListener('abort', () => {
        const child = [...this.children].find(({ state }) => state === waiting);
        if (child) this.remove(child, request.signal?.reason as Fault);
      });
      this.dispatch(request.lane);
    });
  }

  /** A child that is stuck in the kernel cannot die until its mount comes back, so the wait has a limit. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.cancelReview?.();
    for (const child of this.children) child.kill();
    this.children.clear();
    await waitAtMost(this.clock, PATIENCE_MS, Promise.all(this.exits));
  }

  private inLane(lane: Lane): Child[] {
    return [...this.children].filter((child) => child.lane === lane);
  }

  /** Gives the next task to the oldest idle child, unless one is at work. Starts a child where the lane allows. */
  private dispatch(lane: Lane): void {
    if (this.isClosed) return;
    this.scheduleReview();
    const children = this.inLane(lane);
    const working = children.filter(({ state }) => typeof state === 'object');
    if (working.some(({ ownMs }) => ownMs < STALL_MS)) return;

    const { limit } = LANES[lane];
    const queue = this.queues[lane];
    const suspects = working.filter(({ state }) => (state as Waiting).isSuspect);
    const next = queue.find(({ isSuspect }) => !isSuspect) ?? (suspects.length < limit / 2 ? queue[0] : undefined);
    const idle = children.find(({ state }) => state === 'idle');
    if (!next || (!idle && children.length > working.length)) return;
    if (idle) {
      queue.splice(queue.indexOf(next), 1);
      this.setState(idle, next);
      idle.send(next.task(idle.id));
    } else if (children.length < limit) {
      this.addChild(lane);
    } else if (lane === 'fast' && !next.isSuspect) {
      const longest = working.reduce((a, b) => (a.ownMs >= b.ownMs ? a : b));
      if (longest.ownMs >= PATIENCE_MS)
        this.remove(longest, { reason: 'timeout', message: 'stalled, and was killed to make room' });
    }
    this.scheduleReview();
  }

  private addChild(lane: Lane): void {
    let markEnded: () => void;
    const exit = new Promise<void>((resolve) => (markEnded = resolve));
    this.exits.add(exit);
    const handle = this.startChild({
      lowPriority: lane !== 'fast',
      onMessage: (message) => this.receive(child, message),
      onEnd: (how) => {
        this.exits.delete(exit);
        markEnded();
        this.remove(child, { reason: 'crashed', message: `the sampling process ended with ${how}` });
      },
    });
    const countedAt = this.clock.monotonicMs();
    const child: Child = { ...handle, id: ++this.lastId, lane, state: 'starting', ownMs: 0, countedAt, share: 1 };
    this.children.add(child);
  }

  private setState(child: Child, state: Child['state']): void {
    Object.assign(child, { state, ownMs: 0, countedAt: this.clock.monotonicMs() });
  }

  private countTime(child: Child): number {
    const now = this.clock.monotonicMs();
    child.ownMs += child.share * Math.min(REVIEW_MS, now - child.countedAt);
    child.countedAt = now;
    return child.ownMs;
  }

  private receive(child: Child, message: FromChild): void {
    if (!this.children.has(child)) return;
    if ('cannotStart' in message) return this.remove(child, { reason: 'crashed', message: message.cannotStart });
    if ('sqlite' in message) {
      this.sqliteVersion = message.sqlite;
      this.failedStarts = 0;
    } else if (typeof child.state === 'object') {
      child.state.settle({ outcomes: message, ownMs: this.countTime(child) });
    }
    this.setState(child, 'idle');
    this.dispatch(child.lane);
  }

  /** The fault goes to the child's task, and to no other. Where children cannot even start, it goes to all that wait. */
  private remove(child: Child, fault?: Fault): void {
    if (!this.children.delete(child)) return;
    child.kill();
    if (typeof child.state === 'object') child.state.settle({ outcomes: [], fault, ownMs: this.countTime(child) });
    if (child.state === 'starting' && ++this.failedStarts >= MAX_FAILED_STARTS)
      for (const waiting of this.queues[child.lane].splice(0)) waiting.settle({ outcomes: [], fault, ownMs: 0 });
    this.dispatch(child.lane);
  }

  /** One timer serves every deadline. It runs only while some child is at work, or is spare. */
  private scheduleReview(): void {
    if (this.cancelReview || ![...this.children].some((child) => child.state !== 'idle' || this.isSpare(child))) return;
    this.cancelReview = this.clock.after(REVIEW_MS, () => {
      this.cancelReview = undefined;
      for (const child of this.children) this.review(child);
      for (const lane of Object.keys(LANES)) this.dispatch(lane as Lane);
    });
  }

  private review(child: Child): void {
    const { state } = child;
    child.share = state === 'idle' ? 1 : child.ownShare();
    const ownMs = this.countTime(child);
    if (state === 'idle') {
      if (this.isSpare(child) && ownMs >= PATIENCE_MS) this.remove(child);
    } else if (state === 'starting') {
      if (ownMs >= START_TIMEOUT_MS)
        this.remove(child, { reason: 'crashed', message: 'the sampling process did not start' });
    } else if (ownMs >= state.timeoutMs) {
      this.remove(child, { reason: 'timeout', message: 'no result within its deadline' });
    }
  }

  private isSpare(child: Child): boolean {
    const idle = this.inLane(child.lane).filter(({ state }) => state === 'idle');
    return idle.indexOf(child) >= LANES[child.lane].resident;
  }
}
