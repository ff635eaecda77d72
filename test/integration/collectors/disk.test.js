import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { HOME_PARTS } from '../../../src/hermes/disk.js';
import { describeTree, makeHome, only, tempFolder } from '../../support/fixtures.js';

const du = (path) => 1024 * parseInt(execFileSync('du', ['-sk', path], { encoding: 'utf8' }));
const total = (parts) => Object.values(parts).reduce((sum, bytes) => sum + bytes, 0);

test("each profile's parts add up to du, and its disk's size is that of df", async () => {
  const home = makeHome({
    default: {
      store: { messages: 100 },
      'logs/agent.log': 'x'.repeat(70_000),
      'hermes-agent/big': 'x'.repeat(900_000),
    },
    ada: { 'config.yaml': '{}', 'sessions/request_dump_1.json': 'x'.repeat(300_000) },
    unlinked: { 'config.yaml': '{}' },
  });
  fs.symlinkSync(`${tempFolder()}/gone.db`, home.store('unlinked'));
  const before = describeTree(home.root);
  const metrics = await home.once(only('disk'));

  const parts = (profile) => metrics.by('part', 'home_part_bytes', { profile });
  expect(Object.keys(parts('ada')).sort()).toEqual(HOME_PARTS.toSorted());
  expect([total(parts('default')), total(parts('ada')), parts('default').logs, parts('ada').store]).toEqual([
    du(home.root) - du(`${home.root}/profiles`) - du(`${home.root}/hermes-agent`),
    du(home.path('ada')),
    du(`${home.root}/logs`),
    0,
  ]);

  const size = 1024 * execFileSync('df', ['-Pk', home.root], { encoding: 'utf8' }).split('\n')[1].split(/ +/)[1];
  const device = String(fs.statSync(home.root).dev);
  expect(metrics.by('profile', 'filesystem_size_bytes', { device })).toEqual({ default: size, ada: size });
  expect(metrics.get('filesystem_free_bytes', { profile: 'ada', device })).toBeLessThan(size);
  expect([metrics.failures, describeTree(home.root)]).toEqual([[], before]);
});
