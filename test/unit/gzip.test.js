import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gzipPieces } from '../../src/exposition/gzip.js';

test('any pieces, new, empty or seen before, unzip to their bytes in order', () => {
  const pieces = fc.array(fc.string({ size: 'large' }).map((text) => Buffer.from(text)));
  const property = fc.property(pieces, pieces, (old, fresh) => {
    for (const list of [old, [...fresh, Buffer.alloc(0), ...old.toReversed()]])
      expect(gunzipSync(gzipPieces(list)).toString()).toBe(list.join(''));
  });
  fc.assert(property, { seed: 7, numRuns: 50 });
});
