import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { processStat, readProc, visiblePids } from '../src/platform/linux/proc.js';
import { ifReadable } from '../src/system/failure.js';
import { sum } from '../src/system/values.js';

/** What a process and its children use, from /proc. */

const MS_PER_TICK = 10;

export interface Cost {
  waitMs: number;
  cpuMs: number;
}

function familyOf(pid: number): number[] {
  return [pid, ...visiblePids().filter((other) => processStat(other)?.parent === pid)];
}

/** The kernel adds a child that has ended to its parent. */
function endedChildrenMs(pid: number): number {
  return MS_PER_TICK * sum(readProc(`${pid}/stat`)?.split(') ')[1]?.split(' ').slice(13, 15).map(Number) ?? []);
}

export function cpuMsOf(pid: number): number {
  const threadsMs = (one: number): number[] =>
    (ifReadable(() => fs.readdirSync(`/proc/${one}/task`)) ?? []).map(
      (thread) => parseInt(readProc(`${one}/task/${thread}/schedstat`) ?? '0') / 1e6,
    );
  return sum(familyOf(pid).flatMap((one) => [...threadsMs(one), endedChildrenMs(one)]));
}

export function mibOf(pid: number): number {
  const kib = (one: number): number => Number(/^Pss:\s+(\d+)/m.exec(readProc(`${one}/smaps_rollup`) ?? '')?.[1] ?? 0);
  return sum(familyOf(pid).map(kib)) / 1024;
}

/** Runs these commands one after another, `times` times, and gives the mean of one time. */
export function costOf(commands: string[][], env: NodeJS.ProcessEnv, times = 1): Cost {
  const start = performance.now();
  const before = endedChildrenMs(process.pid);
  for (const [program = '', ...args] of Array.from({ length: times }, () => commands).flat()) {
    const { status, stderr } = spawnSync(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${String(stderr)}`);
  }
  return { waitMs: (performance.now() - start) / times, cpuMs: (endedChildrenMs(process.pid) - before) / times };
}

export function median(costs: Cost[]): Cost {
  const middle = (key: keyof Cost): number =>
    costs.map((cost) => cost[key]).sort((a, b) => a - b)[costs.length >> 1] ?? NaN;
  return { waitMs: middle('waitMs'), cpuMs: middle('cpuMs') };
}

/** The median of each. They take turns, since a shared machine's speed drifts by more than the differences that we look for. */
export function inTurns<Name extends string>(measures: Record<Name, () => Cost>, rounds = 7): Record<Name, Cost> {
  const entries = Object.entries<() => Cost>(measures);
  const all = Array.from({ length: rounds }, () => entries.map(([, measure]) => measure()));
  return Object.fromEntries(
    entries.map(([name], position) => [name, median(all.flatMap((round) => round[position] ?? []))]),
  ) as Record<Name, Cost>;
}
