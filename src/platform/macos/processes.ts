import QuickLRU from 'quick-lru';
import { ifReadable } from '../../system/failure.js';
import type { ProcessStart } from '../types.js';
import { runTool } from './run.js';

/** Several files and profiles name the same gateway, and each `ps` takes some 10 ms. */
const recent = new QuickLRU<number, ProcessStart | undefined>({ maxSize: 1024, maxAge: 1000 });

export function processStart(pid: number): ProcessStart | undefined {
  if (!recent.has(pid)) {
    const line = ifReadable(() => runTool('ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)]));
    recent.set(pid, parseProcessLine(line ?? ''));
  }
  return recent.get(pid);
}

/** Reads a line such as `Ss   Sat Sep  5 09:03:08 2026`. */
export function parseProcessLine(line: string): ProcessStart | undefined {
  const [, state, date] = /^\s*(\S+) +(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s*$/.exec(line) ?? [];
  const startedAt = Date.parse(`${date ?? ''} UTC`) / 1000;
  if (!state || Number.isNaN(startedAt)) return undefined;
  return { isZombie: state.startsWith('Z'), startTime: startedAt * 100 };
}
