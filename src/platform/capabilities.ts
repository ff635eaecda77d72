import { readProc } from './linux/proc.js';
import { isMacos } from './os.js';

/** Whether root may change a file's owner. On Linux that takes CAP_CHOWN, the lowest bit. */
export function canChown(): boolean {
  return isMacos() || /^CapEff:\s*[\da-f]*[13579bdf]$/m.test(readProc('self/status') ?? '');
}
