import { readProc } from './linux/proc.js';

/** Whether root may give a file away. CAP_CHOWN is the lowest bit. */
export function canChown(): boolean {
  return /^CapEff:\s*[\da-f]*[13579bdf]$/m.test(readProc('self/status') ?? '');
}
