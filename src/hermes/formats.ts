import { createRequire } from 'node:module';
import type * as JsYaml from 'js-yaml';
import { Failure } from '../system/failure.js';
import { cachedReader, MIB } from '../system/files.js';
import { isMapping, MAX_NESTING, nestsTooDeep, type Mapping } from '../system/values.js';

const MAX_NODES = 100_000;

const MAX_ALIASES = 1000;

/** Loaded on first use, since the server process reads no file of Hermes's. */
const library = (): typeof JsYaml => createRequire(import.meta.url)('js-yaml') as typeof JsYaml;
let parser: { load: typeof JsYaml.load; schema: JsYaml.Schema } | undefined;

/**
 * YAML as PyYAML reads it: version 1.1, lax about indentation, and the last of two equal keys wins. js-yaml 4 is
 * nearly as lax; its version 5 and the `yaml` package are not. Errors give a line, never its text.
 */
export function parseYaml(text: string, path: string): unknown {
  return parseYamlDocument(text, path).value;
}

/** The same, with the line of the first key that is given twice, which a newer Hermes refuses. */
function parseYamlDocument(
  text: string,
  path: string,
  repeatedKeyLine?: number,
): { value: unknown; repeatedKeyLine?: number } {
  try {
    const value = load(text.replace(/[\x85\u2028\u2029]/g, '\n'), path, repeatedKeyLine !== undefined);
    return { value: refuseIfHuge(value, path) ?? undefined, repeatedKeyLine };
  } catch (error) {
    if (error instanceof Failure) throw error;
    const { reason = '', mark } = error as Partial<JsYaml.YAMLException>;
    if (reason.includes('maxDepth')) throw tooDeep(path);
    if (reason.includes('maxTotalMergeKeys')) throw tooManyNodes(path);
    if (reason === 'duplicated mapping key') return parseYamlDocument(text, path, (mark?.line ?? 0) + 1);
    throw new Failure('invalid', `${path} is not valid YAML${mark ? ` at line ${mark.line + 1}` : ''}`);
  }
}

function load(text: string, path: string, allowsRepeats: boolean): unknown {
  parser ??= { load: library().load, schema: yaml11Schema(library()) };
  const options: JsYaml.LoadOptions & { maxDepth: number; maxTotalMergeKeys: number } = {
    schema: parser.schema,
    json: allowsRepeats,
    // The library counts a level or two of its own, so the exact limit is applied to the result.
    maxDepth: 2 * MAX_NESTING,
    maxTotalMergeKeys: MAX_NODES,
    listener: limitNodes(path),
  };
  return parser.load(text, options);
}

/** Counts nodes as they are read. An alias also counts for the aliases inside what it stands for. */
function limitNodes(path: string): JsYaml.LoadOptions['listener'] {
  const aliasesWithin = new Map<unknown, number>();
  const aliasesAtOpen: number[] = [];
  let nodes = 0;
  let aliases = 0;
  let lastEnd = -1;
  return (event, state) => {
    if (event === 'open') return void aliasesAtOpen.push(aliases);
    const before = aliasesAtOpen.pop() ?? 0;
    const value: unknown = state.result;
    if (state.kind === 'mapping' || state.kind === 'sequence') aliasesWithin.set(value, aliases - before);
    // A node that was first tried as a key is reported twice.
    if (state.position === lastEnd) return;
    lastEnd = state.position;
    if (!state.kind && value !== null) aliases += 1 + (aliasesWithin.get(value) ?? 0);
    if (aliases > MAX_ALIASES) throw new Failure('too_large', `${path} expands over ${MAX_ALIASES} aliases`);
    if (++nodes > MAX_NODES) throw tooManyNodes(path);
  };
}

/** The library follows YAML 1.2, where `off` and `2_200` are text and `0100` is a hundred. */
function yaml11Schema({ DEFAULT_SCHEMA, Type }: typeof JsYaml): JsYaml.Schema {
  const scalar = (name: string, pattern: RegExp, construct: (text: string) => unknown): JsYaml.Type =>
    new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve: (text: string) => pattern.test(text), construct });
  return DEFAULT_SCHEMA.extend({
    implicit: [
      scalar('bool', /^(?:[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/, (text) =>
        /^(?:y|t|on)/i.test(text),
      ),
      scalar('int', /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/, toInteger),
    ],
  });
}

function toInteger(text: string): number {
  const digits = text.replace(/[-+_]/g, '').replace(/^0(?=\d)/, '0o');
  const size = digits.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  return text.startsWith('-') ? -size : size;
}

/** Aliases can make a short text stand for a value that is vast, or that holds itself. */
function refuseIfHuge(document: unknown, path: string): unknown {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (++values > MAX_NODES) throw tooManyNodes(path);
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
    if (depth === MAX_NESTING) throw tooDeep(path);
    for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(document, 0);
  return document;
}

function tooManyNodes(path: string): Failure {
  return new Failure('too_large', `${path} has over ${MAX_NODES} keys and values, with its aliases expanded`);
}

function tooDeep(path: string): Failure {
  return new Failure('too_large', `${path} nests over ${MAX_NESTING} levels`);
}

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
