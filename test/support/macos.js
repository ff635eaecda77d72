import { onTestFinished } from 'vitest';
import { DRIVER } from '../../src/sqlite/driver.js';

/** Takes the exporter's macOS path on Linux, against Linux's own `ps` and `lsof`. */

/** The environment under which a command, and each of its Node children, sees this `process.platform`. */
export function platformEnvironment(platform) {
  // Version 13 picks its binary by the platform, so it is loaded first.
  const load = `import { createRequire } from 'node:module'; new (createRequire('${import.meta.url}')('${DRIVER}'))(':memory:');`;
  const code = `${DRIVER.endsWith('13') ? load : ''}Object.defineProperty(process, 'platform', { value: '${platform}' })`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code).replaceAll("'", '%27')}` };
}

export const ON_MACOS = { env: platformEnvironment('darwin') };

/** For this process, until the test ends. */
export function switchPlatform(platform) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
}
