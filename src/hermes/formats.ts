import { Failure } from '../system/failure.js';
import { cachedReader, MIB } from '../system/files.js';
import { isMapping, MAX_NESTING, nestsTooDeep, type Mapping } from '../system/values.js';
import { parseYamlDocument } from './yaml.js';

export const readYamlFile = cachedReader(MIB, (text, path): { value: Mapping; repeatedKeyLine?: number } => {
  const { value = {}, repeatedKeyLine } = parseYamlDocument(text, path);
  if (!isMapping(value)) throw new Failure('invalid', `${path} does not hold a mapping of keys to values`);
  return { value, repeatedKeyLine };
});

export function readYamlMapping(path: string): Mapping | undefined {
  return readYamlFile(path)?.value;
}

export function parseJson(text: string, path: string): unknown {
  if (nestsTooDeep(text)) throw new Failure('too_large', `${path} nests over ${MAX_NESTING} levels`);
  try {
    return JSON.parse(toStrictJson(text));
  } catch {
    throw new Failure('invalid', `${path} is not valid JSON`);
  }
}

/** Hermes accepts raw control characters in a string, and NaN and Infinity as numbers. JSON.parse takes neither. */
function toStrictJson(text: string): string {
  let inString = false;
  // eslint-disable-next-line no-control-regex
  return text.replace(/\\.|["\0-\x1f]|NaN|-?Infinity/g, (token) => {
    if (token === '"') inString = !inString;
    if (inString) return token < ' ' ? JSON.stringify(token).slice(1, -1) : token;
    return /^(?:NaN|-?Infinity)$/.test(token) ? 'null' : token;
  });
}

/** An empty file counts as missing: Hermes rewrites some of these in place. */
export const readJsonFile = cachedReader(MIB, (text, path, stats) =>
  text.trim() ? { value: parseJson(text, path), writtenAt: stats.mtimeMs / 1000 } : undefined,
);
