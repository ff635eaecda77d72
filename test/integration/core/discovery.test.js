import fs from 'node:fs';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../src/demo/home.js';
import { makeHome, tempFolder } from '../../support/fixtures.js';

test('only real profiles are sampled, and the rest are counted', async () => {
  const store = { messages: 5 };
  const home = makeHome({
    default: { store, 'profiles/default/state.db': '', 'profiles/.deleted/gone': '', 'profiles/notes.txt': '' },
    ada: { store },
    0: { '.env': '' },
    skills: { store, 'config.yaml': '' },
    cache: { store },
    gone: { store },
    ghost: { 'logs/agent.log': '' },
    'Bad Name': { store },
  });
  const metrics = await home.once();

  expect(metrics.by('profile', 'profile_info')).toEqual({ default: 1, ada: 1, 0: 1, skills: 1 });
  expect(metrics.by('reason', 'ignored_directories')).toEqual({
    decoy: 1,
    deleted: 1,
    ghost: 1,
    invalid_name: 1,
    not_a_profile: 1,
  });
  expect(metrics.by('profile', 'messages')).toEqual({ default: 5, ada: 5, skills: 5 });
  expect(metrics.get('store_size_bytes', { profile: '0' })).toBeUndefined();
  expect(metrics.failures).toEqual([]);
});

test('a linked profile counts once, and a linked store has its sidecars beside the target', async () => {
  const elsewhere = makeHome({ default: { store: { messages: 9 } } });
  const home = makeHome({ zed: { store: { messages: 5 } }, pointer: {} });
  const far = tempFolder();
  writeFiles(far, { 'SOUL.md': '' });
  fs.symlinkSync(home.path('zed'), home.path('alias'));
  fs.symlinkSync(far, home.path('far'));
  fs.symlinkSync('/no/such', home.path('dangling'));
  fs.symlinkSync(elsewhere.store(), home.store('pointer'));
  await (await elsewhere.writer()).append(1);

  const metrics = await home.once();
  expect(Object.keys(metrics.by('profile', 'profile_info')).sort()).toEqual(['default', 'far', 'pointer', 'zed']);
  expect(metrics.by('profile', 'messages')).toEqual({ zed: 5, pointer: 10 });
  expect(metrics.get('store_wal_size_bytes', { profile: 'pointer' })).toBeGreaterThan(0);
});

test('a home that vanishes is reported once, and comes back', async () => {
  const home = makeHome(undefined, `${tempFolder()}/home`);
  const server = await home.serve();
  fs.renameSync(home.root, `${home.root}.away`);
  await server.scrape();
  const gone = await server.scrape();
  expect(gone.failures).toEqual(['discovery/host: missing']);
  expect(gone.all('profile_info')).toEqual([]);

  fs.renameSync(`${home.root}.away`, home.root);
  expect((await server.scrape()).get('messages')).toBe(100);
  expect(server.stderr.match(/is failing" collector=discovery/g)).toHaveLength(1);
});
