import { errorCode } from '../system/failure.js';
import { PACKAGE_FOLDER } from '../version.js';

/** Says why a package's compiled part did not load, and what to do. */
export function explainLoadFailure(name: string, error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  const rebuild = `run \`npm rebuild ${name}\` in ${PACKAGE_FOLDER}`;
  if (/NODE_MODULE_VERSION|did not self-register|undefined symbol|symbol not found/i.test(text)) {
    return `${name} was built for another version of Node than ${process.version}; ${rebuild}`;
  }
  if (/Could not locate the bindings file|Cannot find module/.test(text)) {
    return `${name} has not been built; reinstall with its install script allowed and a compiler at hand, or on Node 22 or later`;
  }
  const advice = errorCode(error) === 'ERR_DLOPEN_FAILED' ? `; ${rebuild}` : '';
  return `cannot load ${name} (${text.split('\n')[0] ?? ''})${advice}`;
}
