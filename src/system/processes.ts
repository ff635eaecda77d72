import fs from 'node:fs';
import { errorCode, ifReadable } from './failure.js';

export interface ProcessStat {
  command: string;
  state: string;
  parent: number;
  /** Clock ticks from boot to the start of the process. */
  startTicks: number;
}

const TICKS_PER_SECOND = 100;
/** The boot time that /proc gives moves when the clock is set. */
const CLOCK_SLACK_SECONDS = 60;

/** A command may hold spaces and brackets, so the fields start after the last `)`. */
export function parseProcessStat(line: string): ProcessStat | undefined {
  const end = line.lastIndexOf(')');
  const fields = line.slice(end + 2).split(' ');
  const [state, parent, startTicks] = [fields[0], Number(fields[1]), Number(fields[19])];
  if (end < 0 || !state || Number.isNaN(parent + startTicks)) return undefined;
  return { command: line.slice(line.indexOf('(') + 1, end), state, parent, startTicks };
}

export function readProc(path: string): string | undefined {
  return ifReadable(() => fs.readFileSync(`/proc/${path}`, 'utf8'));
}

export function processStat(pid: number): ProcessStat | undefined {
  return parseProcessStat(readProc(`${pid}/stat`) ?? '');
}

export function visiblePids(): number[] {
  return (ifReadable(() => fs.readdirSync('/proc')) ?? []).map(Number).filter(Number.isInteger);
}

/** What a program wrote down about itself. */
export interface ProcessRecord {
  pid: number;
  startTicks: number | undefined;
  writtenAt: number;
}

/** Whether the recorded process still runs, and not another one that was given its pid. */
export function isRunning({ pid, startTicks, writtenAt }: ProcessRecord): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  const stat = processStat(pid);
  if (!stat) return pidExists(pid);
  if (stat.state === 'Z') return false;
  if (startTicks !== undefined) return stat.startTicks === startTicks;
  const bootedAt = Number(/^btime (\d+)/m.exec(readProc('stat') ?? '')?.[1] ?? 0);
  return bootedAt + stat.startTicks / TICKS_PER_SECOND <= writtenAt + CLOCK_SLACK_SECONDS;
}

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
