import fs from 'node:fs';
import { expect, test } from 'vitest';
import { skillText, writeFiles } from '../../../src/demo/home.js';
import { makeHome, only, tempFolder } from '../../support/fixtures.js';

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
  fs.symlinkSync(elsewhere.store(), home.store('pointer'));
  await (await elsewhere.writer()).append(1);

  const metrics = await home.once();
  expect(Object.keys(metrics.by('profile', 'profile_info')).sort()).toEqual(['default', 'far', 'pointer', 'zed']);
  expect(metrics.by('profile', 'messages')).toEqual({ zed: 5, pointer: 10 });
  expect(metrics.get('store_wal_size_bytes', { profile: 'pointer' })).toBeGreaterThan(0);
});

test('a home that vanishes is reported once, and comes back', async () => {
  const home = makeHome(undefined, `${tempFolder()}/home`);
  const server = await home.serve(only('store', 'files', 'memory'));
  expect((await server.scrape()).get('messages')).toBe(100);
  fs.renameSync(home.root, `${home.root}.away`);
  await server.scrape();
  const gone = await server.scrape();
  expect([gone.reason('discovery'), gone.reason('store', 'default')]).toEqual(['missing', 'missing']);
  expect([gone.by('profile', 'profile_info'), gone.get('messages')]).toEqual([{ default: 1 }, undefined]);

  // An unmounted disk leaves an empty folder.
  fs.mkdirSync(home.root);
  expect((await server.scrape()).reason('discovery')).toBe('missing');

  fs.renameSync(`${home.root}.away`, home.root);
  expect((await server.scrape()).get('messages')).toBe(100);
  expect(server.stderr.match(/is failing"/g)).toHaveLength(1);
});

test('what lies behind a dangling link is unknown, with a reason, and what is absent is no fault', async () => {
  const store = { messages: 5 };
  const links = { nomemory: 'memories', nocron: 'cron', noconfig: 'config.yaml', noskills: 'skills' };
  const home = makeHome(Object.fromEntries(['default', ...Object.keys(links)].map((name) => [name, { store }])));
  const server = await home.serve(only('store', 'memory', 'cron', 'config'));
  expect((await server.scrape()).failures).toEqual([]);

  for (const [profile, name] of Object.entries(links)) fs.symlinkSync('/no/such', home.path(profile, name));
  fs.symlinkSync('/no/such', home.path('far'));
  for (const metrics of [await server.scrape(), await home.once()]) {
    expect(metrics.failures).toEqual(
      expect.arrayContaining(
        ['memory/nomemory', 'cron/nocron', 'config/noconfig', 'discovery/far', 'store/far'].map(
          (where) => `${where}: missing`,
        ),
      ),
    );
    expect(metrics.failures.filter((failure) => failure.includes('/default'))).toEqual([]);
    expect([metrics.get('profile_info', { profile: 'far' }), metrics.all('messages').length]).toEqual([1, 5]);
    expect(metrics.all('memory_characters', { profile: 'nomemory' })).toEqual([]);
    expect(metrics.all('cron_jobs', { profile: 'nocron' })).toEqual([]);
    expect(metrics.get('skills', { profile: 'noskills' })).toBeUndefined();
  }
});

test('a profile that is deleted and made again inherits no figure', async () => {
  const home = makeHome({ default: {}, ada: { store: { messages: 5 }, 'skills/a/SKILL.md': skillText('a') } });
  const server = await home.serve(only('skills', 'files'));
  const skills = async () => (await server.scrape()).get('skills', { profile: 'ada' });
  await expect.poll(skills).toBe(1);

  fs.rmSync(home.path('ada'), { recursive: true });
  home.add('ada', { 'SOUL.md': '' });
  const metrics = await server.scrape();
  expect([metrics.get('skills', { profile: 'ada' }) ?? 0, metrics.all('store_missing')]).toEqual([0, []]);
  await expect.poll(skills).toBe(0);
});
