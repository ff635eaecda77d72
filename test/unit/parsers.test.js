import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import YAML from 'yaml';
import { Writer } from '../../src/demo/writer.js';
import { countMemory } from '../../src/hermes/memory.js';
import { frontMatterText, parseFrontMatter } from '../../src/hermes/skills/tree.js';
import { parseLocks } from '../../src/platform/linux/locks.js';
import { parseProcessStat } from '../../src/platform/linux/proc.js';
import { parseDatabaseHeader, parseWalHeader, parseWalIndex } from '../../src/sqlite/inspect.js';
import { makeHome } from '../support/fixtures.js';

const seed = 20_260_918;
const holds = (...arbitrariesThenCheck) => fc.assert(fc.property(...arbitrariesThenCheck), { seed, numRuns: 500 });
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units) });
const anyText = fc.string({ unit: 'binary' });

test('the memory count is that of the distinct entries, however they are padded', () => {
  const entry = textOf('a', 'é', '😀', '§', '\ufeff', '\u200b', 'x y', 'x\ny');
  const padding = textOf(' ', '\t', '\x1c', '\x85', '\xa0', '\u3000');
  holds(fc.array(fc.tuple(padding, entry, padding)), (pieces) => {
    const kept = [...new Set(pieces.map(([, text]) => text))].filter(Boolean);
    const file = pieces.map((piece) => `${piece[0]} ${piece[1]} ${piece[2]}`).join('\n§\n');
    expect(countMemory(file)).toEqual({ entries: kept.length, characters: [...kept.join('\n§\n')].length });
  });
});

test('a flipped bit or a short read in a real WAL or -shm header is never believed', () => {
  const home = makeHome();
  const writer = new Writer(home.store());
  onTestFinished(() => writer.close());
  writer.append(4);
  for (const [suffix, parse, checkedBytes, length] of [
    ['-wal', parseWalHeader, 32, 32],
    ['-shm', parseWalIndex, 96, 136],
  ]) {
    const header = fs.readFileSync(home.store() + suffix).subarray(0, length);
    expect(parse(header)).toBeDefined();
    holds(fc.nat(checkedBytes - 1), fc.nat(7), (byte, bit) => {
      const flipped = Buffer.from(header);
      flipped[byte] ^= 1 << bit;
      expect([parse(flipped), parse(header.subarray(0, byte))]).toEqual([undefined, undefined]);
    });
  }
});

test('random bytes are no header', () => {
  holds(fc.uint8Array({ maxLength: 200, size: 'max' }), (bytes) => {
    expect([parseDatabaseHeader, parseWalHeader, parseWalIndex].map((parse) => parse(Buffer.from(bytes)))).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });
});

test('a /proc stat line is read whatever the command is called', () => {
  holds(textOf('a', ' ', ')', '(', '\n', ') S 1 '), fc.nat(), fc.nat(), (command, parent, startTicks) => {
    const line = `42 (${command}) R ${parent} 0 0 0 0 0 1 2 3 4 50 600 7 8 0 0 0 0 ${startTicks} 0 0\n`;
    expect(parseProcessStat(line)).toEqual({ command, state: 'R', parent, startTicks, majorFaults: 3, cpuTicks: 650 });
  });
});

test('/proc/locks gives the locks that are held, and not those that are waited for', () => {
  const lock = fc.record({
    write: fc.boolean(),
    pid: fc.nat(),
    major: fc.nat(4095),
    minor: fc.nat(2 ** 20 - 1),
    inode: fc.maxSafeNat(),
    first: fc.nat(),
    waiting: fc.boolean(),
  });
  holds(fc.array(lock), anyText, (locks, junk) => {
    const hex = (number) => number.toString(16).padStart(2, '0');
    const lines = locks.map(
      (one) =>
        `1: ${one.waiting ? '-> ' : ''}POSIX  ADVISORY  ${one.write ? 'WRITE' : 'READ'} ${one.pid} ${hex(one.major)}:${hex(one.minor)}:${one.inode} ${one.first} EOF`,
    );
    const device = ({ major, minor }) =>
      Number((BigInt(minor) & 0xffn) | (BigInt(major) << 8n) | ((BigInt(minor) & ~0xffn) << 12n));
    expect(parseLocks([junk, ...lines].join('\n'))).toEqual(
      locks
        .filter(({ waiting }) => !waiting)
        .map((one) => ({
          write: one.write,
          pid: one.pid,
          device: device(one),
          inode: one.inode,
          first: one.first,
          last: Infinity,
        })),
    );
  });
});

test('front matter gives back the name that was written, and nothing in it throws', () => {
  holds(fc.string({ unit: 'grapheme' }), anyText, fc.constantFrom('\n', '\r\n'), (name, body, ending) => {
    const file =
      `---\n${YAML.stringify({ name }, { defaultStringType: 'QUOTE_DOUBLE' })}---\n`.replaceAll('\n', ending) + body;
    expect(parseFrontMatter(frontMatterText(file))).toEqual({ name });
  });
  holds(textOf('-', '---', '\n', ':', ' ', '[', '"', '*a', '&a', '!', '<<', '__proto__'), (text) => {
    expect(parseFrontMatter(frontMatterText(`---\n${text}\n---\n`))).toBeTypeOf('object');
  });
});
