#!/usr/bin/env node
import { unsupportedSystem } from './platform/os.js';
import { VERSION } from './version.js';

const refusal = unsupportedSystem();
if (refusal) {
  console.error(refusal);
  process.exit(1);
}

const args = process.argv.slice(2);
if (args.join() === '--version') console.log(VERSION);
else await (await import('./cli/program.js')).main(args);
