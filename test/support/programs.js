import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';

/** Runs an outside program, such as promtool, and fails the test with its output unless it succeeds. */
export function expectSuccess([program, ...args], env) {
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', env: { ...process.env, ...env } });
  expect(status, stdout + stderr).toBe(0);
  return { stdout, stderr };
}
