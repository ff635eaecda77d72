import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryText } from '../../src/demo/home.js';
import { makeHome } from '../support/fixtures.js';
import { samplersOf } from '../support/processes.js';

const PROFILES = 300;
const SCRAPERS = 50;
const SCRAPES = Number(process.env.LOAD_SCRAPES ?? 300);
const STOP_MS = 500;
/** Holds the server up just after it has handed out work, while the answers gather unread. The task that sets it off varies. */
const HOLD_UP = `const processes = require('node:child_process');
  const { fork } = processes;
  const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  let [holdUps, tasksToGo, notBefore] = [0, 1, 0];
  function onTask() {
    if (Date.now() < notBefore || --tasksToGo > 0) return;
    [tasksToGo, notBefore] = [1 + (++holdUps % 8), Date.now() + 2000];
    setTimeout(() => (block(120), setImmediate(block, 450)));
  }
  processes.fork = (...options) => {
    const child = fork(...options);
    const { send } = child;
    return Object.assign(child, { send: (...message) => (onTask(), send.apply(child, message)) });
  };`;

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch {
    // A spare child may have ended since it was listed.
  }
}

test('with many scrapers and processes stopped at random, every profile keeps its own figures', async () => {
  const profiles = Array.from({ length: PROFILES }, (_, position) => ({
    name: position === 0 ? 'default' : `p${position}`,
    messages: position + 1,
    characters: position + 500,
  }));
  const filesOf = ({ characters }) => ({ 'memories/MEMORY.md': memoryText(characters) });
  const home = makeHome(
    Object.fromEntries(profiles.map((one) => [one.name, { store: { messages: one.messages }, ...filesOf(one) }])),
  );
  const expected = profiles
    .flatMap(({ name, messages, characters }) => [
      `hermes_fleet_messages{profile="${name}"} ${messages}`,
      `hermes_fleet_memory_characters{profile="${name}",file="memory"} ${characters}`,
    ])
    .sort();

  home.add('default', { 'hold-up.cjs': HOLD_UP });
  const server = await home.serve(['--no-collector.pages'], {
    env: { NODE_OPTIONS: `--require ${home.root}/hold-up.cjs` },
  });
  const scrape = async (seconds) => {
    const response = await fetch(`${server.url}/metrics`, {
      headers: { 'X-Prometheus-Scrape-Timeout-Seconds': seconds },
    });
    return (await response.text()).match(/^hermes_fleet_(messages\{|memory_characters\{.*"memory").*/gm)?.sort();
  };
  let left = SCRAPES;
  async function disturb() {
    for (const pick of fc.sample(fc.nat(), { seed: 20_261_226, numRuns: 10_000 })) {
      if (left <= 0) return;
      // Rewritten files keep the children at work, so that a stop finds answers on their way.
      for (const one of profiles.filter((_, position) => (position + pick) % 30 === 0))
        home.add(one.name, filesOf(one));
      await sleep(pick % 400);
      const children = samplersOf(server.pid);
      const victim = pick % 5 === 0 ? children[pick % children.length] : server.pid;
      signal(victim, 'SIGSTOP');
      await sleep(STOP_MS);
      signal(victim, 'SIGCONT');
    }
  }
  async function keepScraping(_, scraper) {
    // The impatient ones are answered while a sample is under way.
    const seconds = scraper % 2 ? 120 : 0.02 * (scraper + 1);
    while (left-- > 0) expect(await scrape(seconds), server.stderr).toEqual(expected);
  }

  await scrape(120);
  const disturbed = disturb();
  await Promise.all(Array.from({ length: SCRAPERS }, keepScraping)).finally(() => ((left = 0), disturbed));
}, 1_800_000);
