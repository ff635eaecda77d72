import fs from 'node:fs';
import { expect, test } from 'vitest';
import { writeFiles } from '../../src/demo/home.js';
import { processStat } from '../../src/platform/linux/proc.js';
import { makeHome, only, tempFolder } from '../support/fixtures.js';
import { live, standIn, unitFile } from '../support/gateways.js';

test('a service manager that hangs is ended, and delays no scrape', async () => {
  const home = makeHome({ default: live() });
  const HOME = tempFolder();
  writeFiles(HOME, { '.config/systemd/user/hermes-gateway.service': unitFile(home.root) });
  const PATH = standIn('systemctl', `echo $$ > ${HOME}/pid; exec /bin/sleep 300`);
  const server = await home.serve(only('gateway', 'services'), { env: { HOME, PATH } });

  expect((await server.scrape()).get('gateway_up')).toBe(1);
  await expect
    .poll(async () => (await server.scrape()).failures, { interval: 500 })
    .toEqual(['services/host: timeout']);
  expect(processStat(Number(fs.readFileSync(`${HOME}/pid`, 'utf8')))).toBeUndefined();
});
