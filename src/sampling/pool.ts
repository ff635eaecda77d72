import type { Fault } from '../collectors/collector.js';
import { waitAtMost, type Clock } from './clock.js';
import type { FromChild, Outcome, Task, ToChild } from './protocol.js';

/**
 * Each lane has its own queue and children, so slow work cannot hold up fast work. One child works at a time, and
 * `size` of them once work has had to wait. One that has stalled does not count, up to `limit` in all, and `resident`
 * of them stay when there is no work.
 */
const LANES = {
  fast: { size: 2, limit: 8, resident: 1 },
  background: { size: 1, limit: 3, resident: 0 },
  heavy: { size: 1, limit: 1, resident: 0 },
  lookout: { size: 1, limit: 3, resident: 0 },
};
export type Lane = keyof typeof LANES;

const REVIEW_MS = 100;
const STALL_MS = 300;
/** Starting a child costs about a third of this. */
const BACKLOG_MS = 300;
/** After this, a spare child ends, and a stalled one in a full fast lane is killed to make room. */
const PATIENCE_MS = 2000;
const START_TIMEOUT_MS = 30_000;
const MAX_FAILED_STARTS = 3;

export type StartChild = (options: {
  lowPriority: boolean;
  isBrief?: boolean;
  onMessage: (message: FromChild) => void;
  onEnd: (how: string) => void;
}) => { send: (message: ToChild) => void; kill: () => void };

export interface Request {
  lane: Lane;
  /** `first` goes to the front. `suspect` has timed out before: it goes last, and may take half the lane at most. */
  priority?: 'first' | 'suspect';

  timeoutMs: number;
  /** Called on dispatch, since what a child must be told depends on which child it is. */
  task: (childId: number) => Task;
  /** Aborting kills the child that is running the task. The reason is a `Fault`. */
  signal?: AbortSignal;
}

interface Waiting extends Request {
  id: number;
  since: number;
  settle: (outcome: Outcome) => void;
}

interface Child extends ReturnType<StartChild> {
  id: number;
  lane: Lane;
  state: 'starting' | 'idle' | Waiting;
  /** When it entered that state. */
  since: number;
  /**
   * How much of the time since then we were listening, counted by reviews. While this process is held up, answers wait
   * unread, and that must not make a child look stalled.
   */
  waitedMs: number;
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

  run(request: Request): Promise<Outcome> {
    return new Promise((settle) => {
      const waiting = { ...request, id: ++this.lastId, since: this.clock.monotonicMs(), settle };
      const { lane } = request;
      if (request.priority === 'first') this.queues[lane].unshift(waiting);
      else this.queues[lane].push(waiting);
      request.signal?.addEventListener('abort', () => {
        const child = [...this.children].find(({ state }) => state === waiting);
        if (child) this.remove(child, request.signal?.reason as Fault);
      });
      this.dispatch(lane);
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

  private age({ since }: Child | Waiting): number {
    return this.clock.monotonicMs() - since;
  }

  /** Gives waiting tasks to idle children, oldest child first, and starts more children where the lane allows. */
  private dispatch(lane: Lane): void {
    if (this.isClosed) return;
    const { limit } = LANES[lane];
    const queue = this.queues[lane];
    for (;;) {
      const children = this.inLane(lane);
      const working = children.filter(({ state }) => typeof state === 'object');
      const stalled = working.filter(({ waitedMs }) => waitedMs >= STALL_MS);
      const suspects = working.filter(({ state }) => (state as Waiting).priority === 'suspect');
      const usual = queue.findIndex(({ priority }) => priority !== 'suspect');
      const next = queue[usual < 0 && suspects.length < limit / 2 ? 0 : usual];
      const size = next && this.age(next) >= BACKLOG_MS ? LANES[lane].size : 1;
      if (!next || working.length - stalled.length >= size) break;

      const idle = children.find(({ state }) => state === 'idle');
      if (idle) {
        queue.splice(queue.indexOf(next), 1);
        this.setState(idle, next);
        idle.send({ id: next.id, task: next.task(idle.id) });
      } else if (children.length - stalled.length >= size) {
        break;
      } else if (children.length < limit) {
        this.addChild(lane);
      } else {
        const [longest] = stalled.sort((a, b) => a.since - b.since);
        if (lane !== 'fast' || usual < 0 || !longest || longest.waitedMs < PATIENCE_MS) break;
        return this.remove(longest, { reason: 'timeout', message: 'stalled, and was killed to make room' });
      }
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
    const since = this.clock.monotonicMs();
    const child: Child = { ...handle, id: ++this.lastId, lane, state: 'starting', since, waitedMs: 0 };
    this.children.add(child);
  }

  private setState(child: Child, state: Child['state']): void {
    child.state = state;
    child.since = this.clock.monotonicMs();
    child.waitedMs = 0;
  }

  private receive(child: Child, message: FromChild): void {
    if (!this.children.has(child)) return;
    if ('cannotStart' in message) return this.remove(child, { reason: 'crashed', message: message.cannotStart });
    if ('sqlite' in message) [this.sqliteVersion, this.failedStarts] = [message.sqlite, 0];
    else if (typeof child.state === 'object' && child.state.id === message.id) child.state.settle(message.outcome);
    else return;
    this.setState(child, 'idle');
    this.dispatch(child.lane);
  }

  /** The fault goes to the child's task, and to no other. Where children cannot even start, it goes to all that wait. */
  private remove(child: Child, fault?: Fault): void {
    if (!this.children.delete(child)) return;
    child.kill();
    if (typeof child.state === 'object') child.state.settle({ fault, seconds: this.age(child) / 1000 });
    if (child.state === 'starting' && ++this.failedStarts >= MAX_FAILED_STARTS)
      for (const waiting of this.queues[child.lane].splice(0)) waiting.settle({ fault, seconds: 0 });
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
    child.waitedMs = Math.min(child.waitedMs + REVIEW_MS, this.age(child));
    if (state === 'idle') {
      if (this.isSpare(child) && this.age(child) >= PATIENCE_MS) this.remove(child);
    } else if (state === 'starting') {
      if (this.age(child) >= START_TIMEOUT_MS)
        this.remove(child, { reason: 'crashed', message: 'the sampling process did not start' });
    } else if (this.age(child) >= state.timeoutMs) {
      this.remove(child, { reason: 'timeout', message: 'no result within its deadline' });
    }
  }

  private isSpare(child: Child): boolean {
    const idle = this.inLane(child.lane).filter(({ state }) => state === 'idle');
    return idle.indexOf(child) >= LANES[child.lane].resident;
  }
}
