import { Failure } from '../system/failure.js';
import { cachedReader, MIB } from '../system/files.js';
import { asMapping, isTruthy, sum, type Mapping } from '../system/values.js';
import { needsEnvironment } from './config.js';

const MAX_MEMORY_BYTES = 4 * MIB;

const FILES = [
  { file: 'memory', name: 'MEMORY.md', switchKey: 'memory_enabled', limitKey: 'memory_char_limit', usualLimit: 2200 },
  { file: 'user', name: 'USER.md', switchKey: 'user_profile_enabled', limitKey: 'user_char_limit', usualLimit: 1375 },
] as const;

export interface MemoryCount {
  entries: number;
  characters: number;
}

export interface MemoryUse extends MemoryCount {
  file: 'memory' | 'user';
  limit: number | undefined;
}

const DELIMITER = '\n§\n';
// eslint-disable-next-line no-control-regex -- Python strips these; JavaScript's trim() differs at both ends of the set.
const NOT_PYTHON_SPACE = /[^\t-\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

function pythonStrip(text: string): string {
  const start = text.search(NOT_PYTHON_SPACE);
  if (start < 0) return '';
  let end = text.length;
  while (!NOT_PYTHON_SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Counts as Hermes does: code points of the distinct entries, and of the delimiters between them. */
export function countMemory(text: string): MemoryCount {
  const entries = new Set(text.split(DELIMITER).map(pythonStrip));
  entries.delete('');
  const codePoints = [...entries].map((entry) => entry.replace(/[\u{10000}-\u{10ffff}]/gu, '_').length);
  return { entries: entries.size, characters: sum(codePoints) + DELIMITER.length * Math.max(0, entries.size - 1) };
}

const readMemoryFile = cachedReader(MAX_MEMORY_BYTES, countMemory);

/** Null is on, and so is a value that only Hermes's environment can fill in. Text must spell a yes. */
function isSwitchedOn(value: unknown): boolean {
  if (typeof value !== 'string') return isTruthy(value ?? true);
  return needsEnvironment(value) || ['1', 'true', 'yes', 'on'].includes(value.trim().toLowerCase());
}

/** The files that the profile has switched on, each with its own limit. */
export function readMemory(home: string, config: Mapping): MemoryUse[] {
  const section = asMapping(config.memory);
  return FILES.flatMap(({ file, name, switchKey, limitKey, usualLimit }) => {
    const { [switchKey]: enabled, [limitKey]: limit = usualLimit } = section;
    if (!isSwitchedOn(enabled)) return [];
    if (typeof limit !== 'number' && !needsEnvironment(limit)) {
      throw new Failure('invalid', `memory.${limitKey} in ${home}/config.yaml is not a number`);
    }
    const count = readMemoryFile(`${home}/memories/${name}`) ?? { entries: 0, characters: 0 };
    return { file, ...count, limit: typeof limit === 'number' ? limit : undefined };
  });
}
