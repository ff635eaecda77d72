import { expect, test } from 'vitest';
import { MODES, soak } from '../soak/soak.js';

test.each(MODES)('beside a writer that never rests, in $journal mode, reopening: $reopen', async (mode) => {
  const { problems, totalsSeen } = await soak({ ...mode, transactions: 2000 });
  expect(problems).toEqual([]);
  // More than the moments between one writer's death and the next one's start could give.
  expect(totalsSeen).toBeGreaterThan(5);
});
