import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { makeHome, tempFolder } from '../../support/fixtures.js';
import { MAIN, samplersOf } from '../../support/processes.js';

const ROUTES = ['/', '/profile?profile=default', '/runbooks', '/report.json', '/metrics', '/-/ready', '/-/healthy'];

test('a server goes on with every route, and new children, after its code has been replaced', async () => {
  const source = path.resolve(MAIN, '../..');
  const copy = tempFolder();
  for (const name of ['dist', 'src/web/assets', 'package.json'])
    fs.cpSync(`${source}/${name}`, `${copy}/${name}`, { recursive: true });
  fs.symlinkSync(`${source}/node_modules`, `${copy}/node_modules`);
  const home = makeHome();
  const server = await home.serve([], { main: `${copy}/dist/main.js` });
  await server.scrape();

  for (const name of ['dist', 'src']) fs.rmSync(`${copy}/${name}`, { recursive: true });
  const statuses = await Promise.all(ROUTES.map(async (route) => (await fetch(server.url + route)).status));
  expect(statuses).toEqual(ROUTES.map(() => 200));

  for (const pid of samplersOf(server.pid)) process.kill(pid, 'SIGKILL');
  await (await home.writer()).append(4);
  await expect.poll(async () => (await server.scrape()).get('messages')).toBe(104);
});
