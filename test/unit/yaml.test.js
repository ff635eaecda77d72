import { expect, test } from 'vitest';
import { parseYaml } from '../../src/hermes/formats.js';

const parse = (text) => parseYaml(text, 'config.yaml');

// Each value is what PyYAML 6 gives.
test.each([
  [
    'a quoted string that goes on at the indentation of its key',
    'a:\n  b: "One.\n  Two."\n  c: 1',
    { a: { b: 'One. Two.', c: 1 } },
  ],
  ['a quoted string that goes on at the margin', "a:\n  b: 'One.\n\nTwo.'", { a: { b: 'One.\nTwo.' } }],
  ['a list whose items are at the margin', 'a:\n  b: [\nx,\ny\n]\nc: 1', { a: { b: ['x', 'y'] }, c: 1 }],
  ['pasted JSON', 'a:\n  b: {\n"x":1\n}', { a: { b: { x: 1 } } }],

  ['a comment with no space before it', 'a: "x"# one\nb: [y]# two', { a: 'x', b: ['y'] }],

  ['colons inside brackets', 'a: [https://example.com, m:7b]', { a: ['https://example.com', 'm:7b'] }],
  ["Unicode's line breaks", 'a: 1\u2028b: 2\x85c: 3', { a: 1, b: 2, c: 3 }],
  [
    'the words for true and false',
    'a: [yes, No, ON, off, y, n, tRUE]',
    { a: [true, false, true, false, 'y', 'n', 'tRUE'] },
  ],
  [
    'whole numbers',
    'a: [0, -2_200, 0100, 0x1F, 0b11, 1:30, 1.5, 09:00]',
    { a: [0, -2200, 64, 31, 3, 90, 1.5, '09:00'] },
  ],
  ['a merge, and a key twice', 'a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3, y: 4}', { a: { x: 1, y: 2 }, b: { x: 1, y: 4 } }],
])('it reads %s', (_what, text, expected) => {
  expect(parse(text)).toEqual(expected);
});

test.each([
  ['a list that lacks a comma', 'a:\n  b: [\n  SECRET\n  y,\n  z\n  ]', ' at line 4'],
  ['a block that starts below its key', 'a:\n  b:\n  |\n    SECRET\nc: 1', ' at line 3'],
  ['a tab', 'a:\n\tSECRET: 1', ' at line 2'],
  ['a colon in unquoted text', 'a: 1\nb: SECRET: x', ' at line 2'],
  ['two quoted items with no comma', 'a: ["x"\n"SECRET"]', ' at line 2'],
  ['a bracket that is never closed', 'a: [SECRET\nb: 1\nc: 2\n', ' at line 2'],
  ['an alias to nowhere', 'a: *SECRET', ' at line 1'],
  ['an unknown tag', 'a: !SECRET x', ' at line 1'],
  ['two documents', 'a: 1\n---\nb: SECRET', ''],
])('it refuses %s, and quotes nothing', (_what, text, place) => {
  expect(() => parse(text)).toThrow(new RegExp(`^config.yaml is not valid YAML${place}$`));
});

const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const aliases = (count) => `a: &a x\nb:\n${'- *a\n'.repeat(count)}`;
const doubling = (link) =>
  ['a0: &a0 {x: 1}', ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} ${link(`*a${n}`)}`)].join('\n');

test('the limits are exact', () => {
  expect(JSON.stringify(parse(nested(100)))).toBe(nested(100));
  expect(() => parse(nested(101))).toThrow('nests over 100 levels');
  expect(parse(aliases(1000)).b).toHaveLength(1000);
  expect(() => parse(aliases(1001))).toThrow('over 1000 aliases');
});

test.each([
  ['deep brackets', nested(30_000), 'levels'],
  ['a list that holds itself', '&a [*a]', 'levels'],
  ['aliases that multiply', doubling((alias) => `[${alias}, ${alias}]`), 'aliases'],
  ['merges that multiply', doubling((alias) => `{<<: [${alias}, ${alias}]}`), 'aliases'],
  ['a list that aliases repeat', `a: &a [${'1,'.repeat(200)}]\nb: [${'*a,'.repeat(999)}]`, 'keys and values'],
  ['a long list', `[${'1,'.repeat(100_001)}]`, 'keys and values'],
])('it finds too large: %s', (_what, text, limit) => {
  expect(() => parse(text)).toThrow(
    expect.objectContaining({ reason: 'too_large', message: expect.stringContaining(limit) }),
  );
});
