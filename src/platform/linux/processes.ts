import type { ProcessStart } from '../types.js';
import { processStat, readProc } from './proc.js';

export function processStart(pid: number): ProcessStart | undefined {
  const stat = processStat(pid);
  return stat && { isZombie: stat.state === 'Z', startTime: stat.startTicks };
}

export function bootedAt(): number {
  return Number(/^btime (\d+)/m.exec(readProc('stat') ?? '')?.[1] ?? 0);
}
