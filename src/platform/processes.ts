import os from 'node:os';
import { errorCode } from '../system/failure.js';
import { monotonicMs, nowSeconds } from '../system/time.js';
import { asNumber } from '../system/values.js';
import * as linux from './linux/proc.js';
import * as macos from './macos.js';
import { isMacos, type ProcessStart } from './os.js';

const TICKS_PER_SECOND = 100;
/** On macOS Hermes's figure drifts by a second or two, and `ps` drops the fraction. */
const MACOS_DRIFT_TICKS = 5 * TICKS_PER_SECOND;
/** The boot time moves when the clock is set. */
const CLOCK_SLACK_SECONDS = 60;

/** What a program wrote down about itself. */
export interface ProcessRecord {
  pid: number;
  /** As in `ProcessStart`. */
  startTime: number | undefined;
  writtenAt: number;
}

/** Whether the recorded process still runs, and not another one that was given its pid. */
export function isRunning({ pid, startTime, writtenAt }: ProcessRecord): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  // On macOS the start time costs a run of `ps`.
  if (isMacos() && !pidExists(pid)) return false;
  const found = processStart(pid);
  // It may exist, with a start time that cannot be read.
  if (!found) return pidExists(pid);
  if (found.isZombie) return false;
  if (startTime !== undefined) return Math.abs(found.startTime - startTime) <= (isMacos() ? MACOS_DRIFT_TICKS : 0);
  const startedAt = (isMacos() ? 0 : linux.bootedAt()) + found.startTime / TICKS_PER_SECOND;
  return startedAt <= writtenAt + CLOCK_SLACK_SECONDS;
}

/** The `start_time` that Hermes would record for this process. */
export function startTimeOf(pid: number): number | undefined {
  return processStart(pid)?.startTime;
}

/** How long it has been running, in seconds. */
export function ageOf(pid: number): number | undefined {
  const start = startTimeOf(pid);
  return start === undefined ? undefined : (isMacos() ? nowSeconds() : os.uptime()) - start / TICKS_PER_SECOND;
}

/**
 * Gives a function that says, of the time since it was last called, what share the process spent running or blocked.
 * For the rest a busy host kept it waiting for a core, or for memory.
 */
export function ownShareOf(pid: number): () => number {
  let last = { at: monotonicMs(), cpuTicks: 0, majorFaults: 0 };
  return () => {
    // Only Linux says this of each process.
    const stat = isMacos() ? undefined : linux.processStat(pid);
    if (!stat) return Math.min(1, os.availableParallelism() / (os.loadavg()[0] ?? 0));
    const before = last;
    last = { ...stat, at: monotonicMs() };
    if (stat.state !== 'R' && stat.majorFaults === before.majorFaults) return 1;
    return Math.min(1, (1000 * (stat.cpuTicks - before.cpuTicks)) / TICKS_PER_SECOND / (last.at - before.at));
  };
}

function processStart(pid: number): ProcessStart | undefined {
  return (isMacos() ? macos : linux).processStart(pid);
}

export function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

export interface Descriptors {
  open: number;
  limit: number | undefined;
}

/** Undefined on macOS, and for another user's process. */
export function countDescriptors(pid: number): Descriptors | undefined {
  const open = isMacos() ? 0 : linux.descriptorsOf(pid).length;
  return open > 0
    ? { open, limit: asNumber(/^Max open files +(\d+)/m.exec(linux.readProc(`${pid}/limits`) ?? '')?.[1]) }
    : undefined;
}

/** Whether root may change a file's owner. On Linux that takes CAP_CHOWN, the lowest bit. */
export function canChown(): boolean {
  return isMacos() || /^CapEff:\s*[\da-f]*[13579bdf]$/m.test(linux.readProc('self/status') ?? '');
}
