import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOLD_SECONDS } from '../../src/sampling/snapshot.js';
import { FAST, OTHER, simulate, SLOW } from '../support/simulation.js';

const ROOTS = { one: ['default', 'ada', 'bob'], two: ['default', 'ada'] };
const KEYS = Object.entries(ROOTS).flatMap(([root, names]) => names.map((name) => `${root}/${name}`));

const resultsOf = (snapshot, collector = 'fast') => snapshot.results.filter((one) => one.collector === collector);
const figures = (snapshot) =>
  Object.fromEntries(resultsOf(snapshot).map((one) => [`${one.root}/${one.profile}`, one.samples[0]?.value]));
const runsOf = (world, collector = 'fast') =>
  world.tasks.filter(({ steps }) => steps.some((step) => step.collector === collector));

const step = fc.tuple(
  fc.constantFrom('sample', 'change', 'answer', 'answer', 'answer', 'answer', 'read', 'deliver', 'die', 'pass'),
  fc.nat(),
);

test('under any order of answers, stalls and deaths, figures stay with their owner, and all ends well', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 250 }), async (steps) => {
    const world = simulate({ roots: ROOTS, collectors: [FAST, OTHER, SLOW], timeoutSeconds: 3 });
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

test("a profile's collectors share one task", async () => {
  const world = simulate({ roots: ROOTS, collectors: [FAST, OTHER] });
  await world.sample();
  expect(runsOf(world).map(({ steps }) => steps.map(({ collector }) => collector))).toEqual(
    KEYS.map(() => ['fast', 'other']),
  );
  expect(world.children).toHaveLength(1);
});

test.each([
  ['hangs', 'timeout', (world) => world.pass(1000)],
  ['crashes', 'crashed', (world) => world.busy[0]?.die()],
])('where one of them %s, it alone is blamed', async (_, reason, goOn) => {
  const world = simulate({ collectors: [FAST, OTHER], timeoutSeconds: 5 });
  const isBad = ({ collector }) => collector === 'other';
  await world.sample(isBad);
  for (let turn = 0; turn < 10; turn++) {
    await goOn(world);
    await world.finish(isBad);
  }
  const faults = world.sampler.snapshot().results.map(({ collector, fault }) => [collector, fault?.reason]);
  expect(Object.fromEntries(faults)).toEqual({ discovery: undefined, fast: undefined, other: reason });
});

test('a host that gives a child no time gets no second one, and nothing times out', async () => {
  const world = simulate({ roots: ROOTS, collectors: [FAST, OTHER], timeoutSeconds: 3 });
  world.share = 0.002;
  const done = world.sampler.sample();
  for (await world.pass(0); world.busy.length > 0; await world.busy[0].answer()) {
    await world.pass(60_000);
    expect(world.children).toHaveLength(1);
  }
  await done;
  expect(figures(world.sampler.snapshot())).toEqual(Object.fromEntries(KEYS.map((key) => [key, 0])));
});

test('a change made while a reading is on its way shows in the sample that follows it', async () => {
  const world = simulate();
  await world.sample();
  void world.sampler.sample();
  await world.finish((step) => step.collector === 'fast');
  const deliver = world.busy[0].work();
  world.change('one/default');
  const late = world.sampler.sample().then(() => figures(world.sampler.snapshot()));
  await deliver();
  await world.finish();
  expect(await late).toEqual({ 'one/default': 1 });
});

test('slow collectors that never answer hold up no fast one', async () => {
  const world = simulate({ roots: ROOTS, collectors: [SLOW, FAST] });
  const snapshot = await world.sample((step) => step.collector === 'slow');
  expect(Object.values(figures(snapshot))).toEqual([0, 0, 0, 0, 0]);
  expect(snapshot.pending.map(({ collector }) => collector)).toEqual(KEYS.map(() => 'slow'));
});

test('last good figures expire while a store is busy, and the reason then shows, but they outlast any pause', async () => {
  const world = simulate({ roots: { one: ['busy', 'paused'] } });
  await world.sample();
  world.override = ({ collector, profile }) => (collector === 'fast' ? { fault: { reason: profile.name } } : undefined);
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
  const isTurn = ({ collector }) => collector === 'fast';
  world.override = (step) => (isTurn(step) ? { seconds: 0.15 } : undefined);
  for (await world.sample(isTurn); world.busy.length > 0; await world.busy[0]?.answer()) await world.pass(150);
  expect([resultsOf(world.sampler.snapshot())[0].fault.reason, runsOf(world).length]).toEqual(['timeout', 7]);
});

test('a child started to cover for stalled ones retires, however often we are scraped', async () => {
  const world = simulate({ roots: ROOTS });
  const isStuck = ({ collector, profile }) => collector === 'fast' && profile.name === 'default';
  await world.sample(isStuck);
  await world.pass(600);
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
  await world.sample((step) => step.collector === 'fast');
  for (let turn = 0; turn < 30; turn++) {
    // No timer fires, as none can in a process that is stopped or busy.
    world.nowMs += 500;
    await world.busy.at(-1).answer();
  }
  const children = world.children.length;
  await world.finish();
  expect([resultsOf(world.sampler.snapshot()).filter(({ fault }) => fault), children]).toEqual([[], 1]);
});
