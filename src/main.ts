#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { unsupportedSystem } from './platform/os.js';
import { VERSION } from './version.js';

const refusal = unsupportedSystem();
if (refusal) {
  console.error(refusal);
  process.exit(1);
}

const args = process.argv.slice(2);
if (args.join() === '--version') {
  console.log(VERSION);
} else {
  // Left alone, V8 lets the heap grow to twice what we need. This has to come before the rest is loaded.
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=30');
  // Our collections are so small that waking other threads for them takes longer than the work.
  setFlagsFromString('--no-parallel-scavenge');
  await (await import('./cli/program.js')).main(args);
}
