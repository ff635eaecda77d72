import { processStat, readProc, visiblePids } from '../src/platform/linux/proc.js';
import { sum } from '../src/system/values.js';

/** What a process and its children use, from /proc. The kernel adds a child that has ended to its parent. */

export interface Usage {
  cpuMs: number;
  /** Every byte read from a file, whether it came from the disk or the page cache. */
  readBytes: number;
}

const MS_PER_TICK = 10;

export function familyOf(pid: number): number[] {
  return [pid, ...visiblePids().filter((other) => processStat(other)?.parent === pid)];
}

function field(pid: number, file: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(readProc(`${pid}/${file}`) ?? '')?.[1] ?? 0);
}

export function usageOf(pid: number, since: Usage = { cpuMs: 0, readBytes: 0 }): Usage {
  const family = familyOf(pid);
  // User and system time, its own and then its ended children's.
  const ticks = family.flatMap((one) => readProc(`${one}/stat`)?.split(') ')[1]?.split(' ').slice(11, 15) ?? []);
  return {
    cpuMs: MS_PER_TICK * sum(ticks.map(Number)) - since.cpuMs,
    readBytes: sum(family.map((one) => field(one, 'io', 'rchar'))) - since.readBytes,
  };
}

export function anonymousMib(pid: number): number {
  return sum(familyOf(pid).map((one) => field(one, 'smaps_rollup', 'Pss_Anon'))) / 1024;
}
