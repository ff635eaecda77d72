import os from 'node:os';
import { errorCode } from '../system/failure.js';
import { nowSeconds } from '../system/time.js';
import { asNumber } from '../system/values.js';
import { restsOn } from '../system/watch.js';
import * as linux from './linux/proc.js';
import * as macos from './macos.js';
import { isMacos, type ProcessStart } from './os.js';

const TICKS_PER_SECOND = 100;
/** On macOS Hermes's figure drifts by a second or two, and `ps` drops the fraction. */
const MACOS_DRIFT_TICKS = 5 * TICKS_PER_SECOND;
/** The boot time moves when the clock is set. */
const CLOCK_SLACK_SECONDS = 60;
const GONE = '';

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
  const mark = processMark(pid);
  restsOn('process', String(pid), mark);
  if (mark === GONE) return false;
  const found = processStart(pid);
  // The process exists, but its start time cannot be read.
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

/** A cheap text that changes when the process ends. On Linux it also changes for a zombie, and for a reused pid. */
export function processMark(pid: number): string {
  const found = isMacos() ? undefined : linux.processStart(pid);
  if (!found) return pidExists(pid) ? 'exists' : GONE;
  return found.isZombie ? GONE : String(found.startTime);
}

function processStart(pid: number): ProcessStart | undefined {
  return (isMacos() ? macos : linux).processStart(pid);
}

function pidExists(pid: number): boolean {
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
