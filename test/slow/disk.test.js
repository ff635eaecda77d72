import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome, only } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';
import { serveTraced } from '../support/strace.js';

test('the walk opens folders only, and none that a link leads to', async (context) => {
  needPrograms(context, 'strace');
  const outside = makeHome({ default: { 'big/file': 'x' } }).root;
  const home = makeHome({
    default: { store: { messages: 10 }, '.env': 'KEY=1', 'auth.json': '{}', 'logs/a.log': 'x' },
  });
  fs.symlinkSync(outside, `${home.root}/sessions`);
  const server = await serveTraced(home, only('disk'));
  await expect.poll(async () => (await server.scrape()).all('home_part_bytes')).toHaveLength(9);

  const opens = server.calls().flatMap(({ text }) => (text.startsWith('open') ? text : []));
  const inHome = opens.filter((text) => text.includes(home.root));
  expect(inHome).toContainEqual(expect.stringContaining(`${home.root}/logs"`));
  expect(inHome.filter((text) => !text.includes('O_DIRECTORY'))).toEqual([]);
  expect(opens.filter((text) => text.includes(outside))).toEqual([]);
});
