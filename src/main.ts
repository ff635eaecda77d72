#!/usr/bin/env node
import { unsupportedSystem } from './platform/os.js';
import { tuneEngine } from './system/engine.js';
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
  // These have to come before the rest is loaded.
  const samplesOnce = ['report', 'notify', 'once', 'history'].includes(args[0] ?? '');
  if (samplesOnce) (await import('./sampling/fork.js')).forkAhead();
  tuneEngine(samplesOnce ? 'brief' : 'small');
  await (await import('./cli/program.js')).main(args);
}
