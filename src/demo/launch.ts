import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { loadSqlite } from '../sqlite/connect.js';
import { errorCode } from '../system/failure.js';
import { UsageError } from '../system/usage-error.js';
import { PACKAGE_FOLDER } from '../version.js';

export const DEMO_OPENCLAW_FOLDER = '.openclaw';
export const DEMO_RETIRED_MODEL = 'example/alpha-1';
/** Its stores are small, so one gets a limit that it will reach. */
export const DEMO_CONFIG = { profiles: { default: { thresholds: { 'store-large': '16MiB' } } } };

export interface Demo {
  root: string;
  ready: Promise<unknown>;
  stop: () => Promise<void>;
}

/** Starts a process that builds a fleet in a temporary folder, and then writes to it as Hermes would. */
export function launchDemo(): Demo {
  try {
    loadSqlite();
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
  let root: string;
  try {
    root = fs.mkdtempSync(path.join(tmpdir(), 'hermes-fleet-demo-'));
  } catch (error) {
    throw new UsageError(`cannot make the demo's folder in ${tmpdir()} (${errorCode(error) ?? 'unknown error'})`);
  }
  const child = fork(`${PACKAGE_FOLDER}/dist/demo/demo-main.js`, [root], {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const failed = exited.then(() => Promise.reject(new UsageError(`could not build the demo fleet in ${root}`)));
  return {
    root,
    ready: Promise.race([once(child, 'message'), failed]),
    async stop() {
      child.kill('SIGKILL');
      await exited;
      fs.rmSync(root, { recursive: true, force: true });
    },
  };
}
