import { errorCode } from '../system/failure.js';
import { processStat, readProc } from './linux/proc.js';

const TICKS_PER_SECOND = 100;
/** The boot time that /proc gives moves when the clock is set. */
const CLOCK_SLACK_SECONDS = 60;

/** What a program wrote down about itself. */
export interface ProcessRecord {
  pid: number;
  /** As Hermes records it: hundredths of a second since boot on Linux, and since the epoch on macOS. */
  startTime: number | undefined;
  writtenAt: number;
}

/** Whether the recorded process still runs, and not another one that was given its pid. */
export function isRunning({ pid, startTime, writtenAt }: ProcessRecord): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  const stat = processStat(pid);
  if (!stat) return pidExists(pid);
  if (stat.state === 'Z') return false;
  if (startTime !== undefined) return stat.startTicks === startTime;
  const bootedAt = Number(/^btime (\d+)/m.exec(readProc('stat') ?? '')?.[1] ?? 0);
  return bootedAt + stat.startTicks / TICKS_PER_SECOND <= writtenAt + CLOCK_SLACK_SECONDS;
}

/** The `start_time` that Hermes would record for this process. */
export function startTimeOf(pid: number): number | undefined {
  return processStat(pid)?.startTicks;
}

/** A cheap text that changes when the process dies or turns zombie, or its pid is reused. */
export function processMark(pid: number): string {
  const stat = processStat(pid);
  if (!stat) return pidExists(pid) ? 'exists' : '';
  return stat.state === 'Z' ? '' : String(stat.startTicks);
}

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
