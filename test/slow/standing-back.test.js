import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { background, ENDLESS_VIEW, makeHome, now, only, replaceTrigramView, tempFolder } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';
import { storeFilesHeld } from '../support/processes.js';

/** Hermes takes half a second to start, and then looks for holders in /proc. This looks 100 times, and counts refusals. */
const HERMES = `import glob, os, time
def is_held():
    for link in glob.glob('/proc/[0-9]*/fd/*'):
        try:
            if os.readlink(link).startswith(os.environ['HERMES_HOME'] + '/state.db') and link.split('/')[2] != os.environ['WRITER']: return True
        except OSError: pass
    return False
time.sleep(0.5)
print(sum(is_held() or time.sleep(0.01) or 0 for _ in range(100)))`;

function maintain(home, env = {}, args = ['sessions', 'optimize']) {
  const script = `${tempFolder()}/hermes`;
  fs.writeFileSync(script, HERMES);
  return background(['python3', script, ...args], { env: { HERMES_HOME: home.root, WRITER: '', ...env } }).ended;
}

test('Hermes meets no holder in 500 looks, at a scrape every 0.1 s of a busy store, and the figures come back', async (context) => {
  needPrograms(context, 'python3');
  const home = makeHome({ default: { store: { messages: 20_000 } } });
  const [server, writer] = [await home.serve(), await home.writer()];
  const seen = new Set();
  let isOver = false;
  const scraping = (async () => {
    for (; !isOver; await sleep(100)) {
      await writer.append(2);
      const metrics = await server.scrape();
      const age = now() - metrics.get('collector_last_success_timestamp_seconds', { collector: 'store' });
      if (metrics.get('messages') >= 20_000) seen.add(age > 1 ? 'old' : 'fresh');
    }
  })();
  await expect.poll(() => seen.has('fresh')).toBe(true);
  const refusals = [];
  for (; refusals.length < 5; await sleep(500))
    refusals.push((await maintain(home, { WRITER: String(writer.pid) })).stdout.trim());
  isOver = true;
  await scraping;
  expect([refusals.join(''), [...seen].sort()]).toEqual(['00000', ['fresh', 'old']]);
  expect((await server.scrape()).get('messages')).toBe(await writer.value('SELECT count(*) FROM messages'));
});

test('a read that is under way ends for maintenance of its own root, and for no other command', async (context) => {
  needPrograms(context, 'python3');
  const home = makeHome();
  replaceTrigramView(home, 'default', ENDLESS_VIEW);
  const server = await home.serve([...only('store'), '--sample.timeout=10m', '--sample.interval=1s']);
  await expect.poll(() => storeFilesHeld(server.pid)).not.toEqual([]);
  expect((await maintain(home, {}, ['sessions', 'list'])).stdout).toBe('100\n');
  await maintain({ root: tempFolder() });
  expect(storeFilesHeld(server.pid)).not.toEqual([]);
  expect((await maintain(home)).stdout).toBe('0\n');
});

test("no store is opened while Hermes's lock is held", async (context) => {
  needPrograms(context, 'flock');
  const home = makeHome();
  const holder = background(['flock', '-F', `${home.store()}.repair.lock`, 'sh', '-c', 'echo held; exec sleep 999']);
  await holder.printed(/held/);
  expect((await home.once()).reason('store', 'default')).toBe('paused');
  await holder.stop();
  expect((await home.once()).get('messages')).toBe(100);
});
