import { setFlagsFromString } from 'node:v8';

/**
 * For a usual fleet, V8 would let a server's heap grow to twice what it needs, and its optimising compiler would cost
 * more than it saves. For a large fleet both pay. A command that exits would spend a tenth of its time growing its heap.
 */
const FLAGS = {
  small: '--semi-space-growth-factor=1 --heap-growing-percent=30 --no-parallel-scavenge --no-opt',
  large: '--semi-space-growth-factor=2 --opt',
  brief: '--semi-space-growth-factor=16',
};

export const LARGE_FLEET_PROFILES = 50;

export function tuneEngine(size: keyof typeof FLAGS): void {
  setFlagsFromString(FLAGS[size]);
}
