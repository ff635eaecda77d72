import { expect, test } from 'vitest';
import { isWholeWithoutWal } from '../../src/sqlite/checkpoint.js';
import { inspect, statDatabase } from '../../src/sqlite/inspect.js';
import { makeHome } from '../support/fixtures.js';

test('a WAL that its closing writer deletes between two looks is no failure', async () => {
  const seen = inspect(statDatabase(makeHome().store()));
  const walIndex = { frames: 3, checkpointedFrames: 0, attemptedFrames: 3 };
  // It says no until the file's times have settled.
  await expect.poll(() => isWholeWithoutWal({ ...seen, walIndex })).toBe(true);
});
