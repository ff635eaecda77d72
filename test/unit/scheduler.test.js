import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOLD_SECONDS } from '../../src/sampling/results.js';
import { FAST, simulate, SLOW } from '../support/simulation.js';

const ROOTS = { one: ['default', 'ada', 'bob'], two: ['default', 'ada'] };
const KEYS = Object.entries(ROOTS).flatMap(([root, names]) => names.map((name) => `${root}/${name}`));

const resultsOf = (snapshot, collector = 'fast') => snapshot.results.filter((one) => one.collector === collector);
const figures = (snapshot) =>
  Object.fromEntries(resultsOf(snapshot).map((one) => [`${one.root}/${one.profile}`, one.samples[0]?.value]));
const runsOf = (world, collector = 'fast') => world.tasks.filter((task) => task.collector === collector);

const step = fc.tuple(
  fc.constantFrom('sample', 'change', 'answer', 'answer', 'answer', 'answer', 'read', 'deliver', 'die', 'pass'),
  fc.nat(),
);

test('under any order of answers, stalls and deaths, figures stay with their owner, and all ends well', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 250 }), async (steps) => {
    const world = simulate({ roots: ROOTS, collectors: [FAST, SLOW], timeoutSeconds: 3 });
    const [undelivered, scrapes] = [[], []];
    const actions = {
      sample() {
        const scrape = { deadline: world.nowMs + 2000 };
        scrapes.push(scrape);
        void world.sampler.sample(undefined, 2000).then(() => (scrape.endedAt = world.nowMs));
      },
      change: (pick) => world.change(KEYS[pick % KEYS.length]),
      answer: (pick) => world.busy[pick % world.busy.length]?.answer(),
      read: (pick) => undelivered.push(world.busy[pick % world.busy.length]?.work()),
      deliver: (pick) => undelivered.splice(pick % undelivered.length, 1)[0]?.(),
      die: (pick) => world.children[pick % world.children.length]?.die(),
      pass: (pick) => world.pass([50, 400, 1500, 4000][pick % 4]),
    };
    const seen = new Map();
    for (const [action, pick] of steps) {
      await actions[action](pick);
      await world.pass(0);
      for (const { collector, root, profile, samples } of world.sampler.snapshot().results) {
        for (const { labels, value } of samples) {
          const place = `${collector} ${root}/${profile}`;
          if (`${labels.collector} ${labels.key}` !== place)
            throw new Error(`${place} has the figure of ${labels.key}`);
          if (value < seen.get(place)) throw new Error(`${place} went back to an older figure`);
          seen.set(place, value);
        }
      }
      expect(world.children.length).toBeLessThanOrEqual(11);
    }

    for (const deliver of undelivered) await deliver?.();
    await world.finish();
    await world.pass(901_000);
    expect(scrapes.filter(({ endedAt, deadline }) => !(endedAt <= deadline))).toEqual([]);
    // Nobody waits for a job that timed out, and one such may lie behind another.
    for (let round = 0; round < 3; round++) await world.sample();
    const snapshot = await world.sample();
    expect(figures(snapshot)).toEqual(Object.fromEntries(KEYS.map((key) => [key, world.versions[key] ?? 0])));
    expect([snapshot.results.filter(({ fault }) => fault), snapshot.pending]).toEqual([[], []]);
    await world.pass(5000);
    expect(world.children.length).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, { seed: 20_261_226, numRuns: 120 });
});

test('only what changed is collected again, and the rest is confirmed', async () => {
  const world = simulate({ roots: ROOTS });
  const first = await world.sample();
  await world.pass(15_000);
  world.change('two/ada');
  world.tasks.length = 0;
  const second = await world.sample();

  expect(runsOf(world).map(({ target, subject }) => [target.rootName, subject.profile.name])).toEqual([['two', 'ada']]);
  expect(resultsOf(second).map(({ succeededAt }) => succeededAt)).toEqual(KEYS.map(() => second.takenAt));
  expect(resultsOf(second)[0].samples).toBe(resultsOf(first)[0].samples);
});

test('a second child starts only for work that has had to wait', async () => {
  const world = simulate({ roots: ROOTS });
  await world.sample();
  expect(world.children).toHaveLength(1);
  for (const key of KEYS) world.change(key);
  await world.sample((task) => task.collector === 'fast');
  await world.pass(200);
  await world.busy[0].answer();
  expect(world.children).toHaveLength(1);
  await world.pass(200);
  expect(world.children).toHaveLength(2);
});

test('a change made while a check is on its way shows in the sample that follows it', async () => {
  const world = simulate();
  await world.sample();
  void world.sampler.sample();
  await world.finish((task) => task.jobs);
  const deliver = world.busy[0].work();
  world.change('one/default');
  const late = world.sampler.sample().then(() => figures(world.sampler.snapshot()));
  await deliver();
  await world.finish();
  expect(await late).toEqual({ 'one/default': 1 });
});

test('slow collectors that never answer hold up no fast one', async () => {
  const world = simulate({ roots: ROOTS, collectors: [SLOW, FAST] });
  const snapshot = await world.sample((task) => task.collector === 'slow');
  expect(Object.values(figures(snapshot))).toEqual([0, 0, 0, 0, 0]);
  expect(snapshot.pending.map(({ collector }) => collector)).toEqual(KEYS.map(() => 'slow'));
});

test('last good figures expire while a store is busy, and the reason then shows, but they outlast any pause', async () => {
  const world = simulate({ roots: { one: ['busy', 'paused'] } });
  await world.sample();
  world.override = ({ collector, subject }) =>
    collector === 'fast' ? { fault: { reason: subject.profile.name } } : undefined;
  for (const key of ['one/busy', 'one/paused']) world.change(key);
  const states = async () =>
    resultsOf(await world.sample()).map(({ samples, fault, heldBecause }) => [
      samples.length,
      fault?.reason,
      heldBecause?.reason,
    ]);

  await world.pass(1000 * (HOLD_SECONDS - 60));
  expect(await states()).toEqual([
    [1, undefined, 'busy'],
    [1, undefined, 'paused'],
  ]);
  await world.pass(120_000);
  expect(await states()).toEqual([
    [0, 'busy', undefined],
    [1, undefined, 'paused'],
  ]);
});

test('a task that keeps crashing waits longer each time', async () => {
  const world = simulate();
  const times = [];
  world.override = ({ collector }) =>
    collector === 'fast' ? (times.push(world.nowMs / 1000), { fault: { reason: 'crashed' } }) : undefined;
  await world.sample();
  for (; times.length < 10; await world.pass(1000)) await world.sample();
  expect(times.slice(1).map((time, position) => time - times[position])).toEqual([0, 1, 2, 4, 8, 16, 32, 60, 60]);
});

test('all the turns of a run share one deadline', async () => {
  const world = simulate({ timeoutSeconds: 1 });
  world.override = ({ collector }) => (collector === 'fast' ? { seconds: 0.15 } : undefined);
  expect([resultsOf(await world.sample())[0].fault.reason, runsOf(world).length]).toEqual(['timeout', 7]);
});

test('a child started to cover for stalled ones retires, however often we are scraped', async () => {
  const world = simulate({ roots: ROOTS });
  const isStuck = ({ collector, subject }) => collector === 'fast' && subject.profile.name === 'default';
  await world.sample(isStuck);
  await world.pass(500);
  await world.finish(isStuck);
  expect(world.children.length).toBeGreaterThan(1);
  for (let scrape = 0; scrape < 30; scrape++, await world.pass(100)) await world.sample();
  expect(world.children).toHaveLength(1);
});

test('time in which the server is held up, with answers waiting unread, counts against no child', async () => {
  const names = Array.from({ length: 40 }, (_, position) => `p${position}`);
  const world = simulate({ roots: { one: names } });
  await world.sample();
  for (const name of names) world.change(`one/${name}`);
  await world.sample((task) => task.collector === 'fast');
  for (let turn = 0; turn < 30; turn++) {
    // No timer fires, as none can in a process that is stopped or busy.
    world.nowMs += 500;
    await world.busy.at(-1).answer();
  }
  const children = world.children.length;
  await world.finish();
  expect([resultsOf(world.sampler.snapshot()).filter(({ fault }) => fault), children]).toEqual([[], 2]);
});
