import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCompact, formatCount, formatDollars, listed } from '../../../src/system/format.js';

const inIntl = (options) => new Intl.NumberFormat('en-US', options).format;
const agree = (ours, theirs, values, examples) =>
  fc.assert(
    fc.property(values, (value) => void expect(ours(value)).toBe(theirs(value))),
    { seed: 1, numRuns: 2000, examples: examples.map((one) => [one]) },
  );

test('counts, dollars and lists are written as Intl writes them', () => {
  const thousandths = fc.integer({ min: -2e9, max: 2e9 }).map((whole) => whole / 1000);
  agree(formatCount, inIntl(), thousandths, [0, 999, 1000, 1_234_567_890_123]);
  agree(formatDollars, inIntl({ style: 'currency', currency: 'USD' }), thousandths, [0, 1.005, 999.995]);
  const compact = inIntl({ notation: 'compact', maximumSignificantDigits: 3 });
  agree(formatCompact, compact, fc.nat(), [0, 999, 1000, 1005, 999_499, 999_500, 1.2e13]);
  agree(listed, (names) => new Intl.ListFormat('en-GB').format(names), fc.array(fc.constantFrom('ada', 'fir')), []);
});
