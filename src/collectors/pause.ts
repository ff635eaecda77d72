import { Failure } from '../system/failure.js';
import { entryExists } from '../system/files.js';
import type { Target } from './collector.js';

export function isPaused({ pauseFile }: Target): boolean {
  return entryExists(pauseFile);
}

export function refuseIfPaused(target: Target): void {
  if (isPaused(target)) throw new Failure('paused', `${target.pauseFile} exists`);
}
