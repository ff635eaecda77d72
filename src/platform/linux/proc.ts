import fs from 'node:fs';
import { ifReadable } from '../../system/failure.js';
import type { ProcessStart } from '../os.js';

export interface ProcessStat {
  command: string;
  state: string;
  parent: number;
  /** Clock ticks from boot to the start of the process. */
  startTicks: number;
  cpuTicks: number;
  /** Pages that it has had to wait for from disk or swap. */
  majorFaults: number;
}

/** A command may hold spaces and brackets, so the fields start after the last `)`. */
export function parseProcessStat(line: string): ProcessStat | undefined {
  const end = line.lastIndexOf(')');
  const fields = line.slice(end + 2).split(' ');
  const state = fields[0];
  const parent = Number(fields[1]);
  const startTicks = Number(fields[19]);
  if (end < 0 || !state || Number.isNaN(parent + startTicks)) return undefined;
  const command = line.slice(line.indexOf('(') + 1, end);
  const cpuTicks = Number(fields[11]) + Number(fields[12]);
  return { command, state, parent, startTicks, cpuTicks, majorFaults: Number(fields[9]) };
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

export function descriptorsOf(pid: number): string[] {
  return ifReadable(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? [];
}

export function processStart(pid: number): ProcessStart | undefined {
  const stat = processStat(pid);
  return stat && { isZombie: stat.state === 'Z', startTime: stat.startTicks };
}

export function bootedAt(): number {
  return Number(/^btime (\d+)/m.exec(readProc('stat') ?? '')?.[1] ?? 0);
}
