import { fork, type ChildProcess } from 'node:child_process';
import { setPriority } from 'node:os';
import type { Target } from '../collectors/collector.js';
import { ifReadable } from '../system/failure.js';
import { monotonicMs } from '../system/time.js';
import type { Batch, Fault, FromChild, Outcome, Task, ToChild } from './protocol.js';

const ENTRY_POINT = new URL('child-main.js', import.meta.url);
/** A small young generation keeps a child near its starting size. The cap makes a runaway parse a crash of its own. */
const NODE_FLAGS = ['--max-semi-space-size=1', '--max-old-space-size=384'];
const START_TIMEOUT_MS = 30_000;
/** How long a child works through one batch before the rest goes back to the queue. */
const BATCH_MS = 100;

/** One piece of work, from the queue to its outcome. */
export interface Request {
  round: Pick<Batch, 'round' | 'profiles'>;
  collector: string;
  timeoutMs: number;
  /** What it took last time. */
  expectedMs: number;
  /** Called on dispatch, since what a child needs to be told depends on which child it is. */
  task: (childId: number) => Task;
  settle: (outcome: Outcome, childId: number) => void;
}

export interface ChildEvents {
  /** It is ready, or has answered the last task that it will run. */
  onIdle: () => void;
  /** It will never start these. */
  onReturn: (requests: Request[]) => void;
  /** The fault is undefined when it was idle, or was told to go. */
  onGone: (fault: Fault | undefined) => void;
}

let lastId = 0;
let lastTaskId = 0;

/** The server's handle on one sampling process. */
export class Child {
  readonly id = ++lastId;
  readonly exited: Promise<void>;
  sqliteVersion: string | undefined;
  /** When it last became ready, took a batch or answered. */
  activeAt = monotonicMs();
  private readonly process: ChildProcess;
  private held: Request[] = [];
  private taskIds = new Map<Request, number>();
  private deadline: NodeJS.Timeout;
  private gone = false;

  constructor(
    target: Target,
    lowPriority: boolean,
    private readonly events: ChildEvents,
  ) {
    this.process = fork(ENTRY_POINT, {
      execArgv: NODE_FLAGS,
      env: { ...process.env, SQLITE_USE_URI: '1', MALLOC_ARENA_MAX: '1' },
      // What a dying process prints may quote a file, so it goes nowhere.
      stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    });
    const { pid } = this.process;
    if (lowPriority && pid !== undefined) ifReadable(() => setPriority(pid, 19));

    this.exited = new Promise((resolve) => {
      const onEnd = (how: string): void => {
        this.kill({ reason: 'crashed', message: `the sampling process ended with ${how}` });
        resolve();
      };
      // Unlike `exit`, `close` comes after the last message, so a finished task is never blamed.
      this.process.on('close', (code, signal) => onEnd(signal ?? `status ${code ?? ''}`));
      this.process.on('error', (error) => onEnd(error.message));
    });
    this.process.on('message', (message: FromChild) => this.receive(message));
    this.deadline = setTimeout(
      () => this.kill({ reason: 'crashed', message: 'the sampling process did not start' }),
      START_TIMEOUT_MS,
    );
    this.send({ target });
  }

  get state(): 'starting' | 'idle' | 'working' {
    if (this.sqliteVersion === undefined) return 'starting';
    return this.held.length === 0 ? 'idle' : 'working';
  }

  run(requests: [Request, ...Request[]]): void {
    this.held = requests;
    this.taskIds = new Map(requests.map((request) => [request, ++lastTaskId]));
    this.send({
      batch: {
        ...requests[0].round,
        tasks: [...this.taskIds].map(([{ task }, id]) => ({ ...task(this.id), id })),
        startBy: monotonicMs() + BATCH_MS,
      },
    });
    this.startClock();
  }

  /** Takes back what waits behind a slow task. By now the batch's time is up, so the child would not start them. */
  reclaim(): Request[] {
    return this.held.splice(1);
  }

  /** The fault goes to the task in hand, and to no other. */
  kill(fault?: Fault): void {
    if (this.gone) return;
    this.gone = true;
    const wasIdle = this.state === 'idle';
    clearTimeout(this.deadline);
    this.process.kill('SIGKILL');
    const [current, ...unstarted] = this.held.splice(0);
    this.events.onReturn(unstarted);
    this.events.onGone(wasIdle ? undefined : fault);
    const seconds = (monotonicMs() - this.activeAt) / 1000;
    current?.settle({ fault: fault ?? { reason: 'crashed', message: 'the exporter is stopping' }, seconds }, this.id);
  }

  private send(message: ToChild): void {
    // A failed write means a dead child, which `close` reports.
    if (this.process.connected) this.process.send(message, () => undefined);
  }

  private receive(message: FromChild): void {
    if (this.gone) return;
    if ('cannotStart' in message) return this.kill({ reason: 'crashed', message: message.cannotStart });
    if ('sqlite' in message) {
      this.sqliteVersion = message.sqlite;
    } else {
      // The answer to a task that was taken back may already have been on its way.
      const position = this.held.findIndex((request) => this.taskIds.get(request) === message.id);
      if (position < 0) return;
      const [request] = this.held.splice(position, 1);
      if (message.last) this.events.onReturn(this.held.splice(0));
      request?.settle(message.outcome, this.id);
    }
    this.startClock();
    if (this.state === 'idle') this.events.onIdle();
  }

  private startClock(): void {
    this.activeAt = monotonicMs();
    clearTimeout(this.deadline);
    const timeoutMs = this.held[0]?.timeoutMs;
    if (timeoutMs === undefined) return;
    this.deadline = setTimeout(
      () => this.kill({ reason: 'timeout', message: `no result within ${timeoutMs / 1000} s` }),
      timeoutMs,
    );
  }
}
