import { CST, Lexer, parseDocument } from 'yaml';
import { Failure } from '../system/failure.js';
import { cachedReader, MIB } from '../system/files.js';
import { isMapping, type Mapping } from '../system/values.js';

const MAX_YAML_BYTES = MIB;
const MAX_YAML_TOKENS = 100_000;
const MAX_YAML_DEPTH = 100;
const MAX_YAML_ALIASES = 1000;

/** YAML as PyYAML reads it: version 1.1, and the last of two equal keys wins. Errors give a line, never its text. */
export function parseYaml(text: string, path: string): unknown {
  refuseManyTokens(text, path);
  const document = parseDocument(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw tooDeep(path);
  if (error)
    throw new Failure('invalid', `${path} is not valid YAML: ${error.code} at line ${error.linePos?.[0].line ?? 1}`);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_YAML_ALIASES });
  } catch (cause) {
    if (cause instanceof RangeError) throw tooDeep(path);
    if (String(cause).includes('Excessive alias count')) throw tooManyAliases(path);
    throw new Failure('invalid', `${path} is not valid YAML: an alias or a merge key leads nowhere`);
  }
  if (isDeeperThan(MAX_YAML_DEPTH, value)) throw tooDeep(path);
  return value;
}

/** The parser takes about a kilobyte for each token, and searches the whole document for each alias. */
function refuseManyTokens(text: string, path: string): void {
  let [tokens, aliases, previous] = [0, 0, ''];
  for (const token of new Lexer().lex(text)) {
    if (++tokens > MAX_YAML_TOKENS) throw new Failure('too_large', `${path} has over ${MAX_YAML_TOKENS} YAML tokens`);
    const isAlias = previous !== CST.SCALAR && CST.tokenType(token) === 'alias';
    if (isAlias && ++aliases > MAX_YAML_ALIASES) throw tooManyAliases(path);
    previous = token;
  }
}

function tooManyAliases(path: string): Failure {
  return new Failure('too_large', `${path} expands over ${MAX_YAML_ALIASES} aliases`);
}

function tooDeep(path: string): Failure {
  return new Failure('too_large', `${path} nests over ${MAX_YAML_DEPTH} levels`);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}

export const readYamlMapping = cachedReader(MAX_YAML_BYTES, (text, path): Mapping => {
  const value = parseYaml(text, path) ?? {};
  if (!isMapping(value)) throw new Failure('invalid', `${path} does not hold a mapping of keys to values`);
  return value;
});

export function parseJson(text: string, path: string): unknown {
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
