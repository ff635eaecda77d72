import { expect } from 'vitest';
import { makeHome } from './fixtures.js';

/** Each row is name: [files, expected]. The rows are sampled as the profiles of one home, and `read` picks the figures. */
export async function expectForEachProfile(table, read, flags = []) {
  const rows = Object.entries(table);
  const home = makeHome(
    Object.fromEntries(rows.map(([, [files]], position) => [`p${position}`, { 'SOUL.md': '', ...files }])),
  );
  const metrics = await home.once(flags);
  const found = rows.map(([name], position) => [name, read(metrics, `p${position}`)]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(rows.map(([name, [, expected]]) => [name, expected])));
}
