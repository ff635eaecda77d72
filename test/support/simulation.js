import { Sampler } from '../../src/sampling/sampler.js';

/** A sampler on a clock that moves only when told to, with children that answer only when told to. */

export const FAST = { name: 'fast', intervalSeconds: 0, metrics: { figure: {} }, collect() {} };
export const OTHER = { ...FAST, name: 'other' };
export const SLOW = { name: 'slow', intervalSeconds: 900, metrics: { figure: {} }, collect() {} };

const settled = () => new Promise(setImmediate);

export function simulate({ roots = { one: ['default'] }, collectors = [FAST], timeoutSeconds = 30 } = {}) {
  const timers = new Set();
  const world = {
    nowMs: 1e12,
    children: [],
    /** Every task that a child was given. */
    tasks: [],
    /** The share of its time in which the host lets a child run. */
    share: 1,
    /** How often each profile's files have changed, by `root/profile`. */
    versions: {},
    /** May give an outcome in place of the true one. */
    override: () => undefined,
    get busy() {
      return world.children.filter(({ inbox }) => inbox);
    },
    change: (key) => (world.versions[key] = (world.versions[key] ?? 0) + 1),

    async pass(milliseconds) {
      const end = world.nowMs + milliseconds;
      for (let next; (next = [...timers].sort((a, b) => a.at - b.at)[0])?.at <= end;) {
        timers.delete(next);
        world.nowMs = next.at;
        next.act();
        await settled();
      }
      world.nowMs = end;
    },
    /** Has every child answer, but for those with a step that is `stuck`, until there is nothing left to do. */
    async finish(stuck = () => false) {
      await settled();
      for (let child; (child = world.busy.find(({ inbox }) => !inbox.steps.some(stuck)));) await child.answer();
    },
    async sample(stuck) {
      const done = world.sampler.sample();
      await world.finish(stuck);
      if (!stuck) await done;
      return world.sampler.snapshot();
    },
  };

  function outcomeOf({ collector, profile }, target) {
    const key = `${target.rootName}/${profile?.name}`;
    const reading = { samples: [] };
    if (collector !== 'discovery')
      reading.samples.push({ name: 'figure', value: world.versions[key] ?? 0, labels: { key, collector } });
    else if (profile) reading.value = { identity: key };
    else reading.value = { candidates: roots[target.rootName].map((name) => ({ name })), ignored: [] };
    return { reading: { value: reading.value, json: JSON.stringify(reading.samples) } };
  }

  function startChild({ lowPriority, onMessage, onEnd }) {
    const child = {
      lowPriority,
      inbox: { steps: [] },
      /** Reads now, and gives a function that delivers the answer, even after the child's death. */
      work() {
        const { target, steps } = child.inbox;
        child.inbox = undefined;
        const outcomes = steps.map((step) => ({ seconds: 0, ...(world.override(step) ?? outcomeOf(step, target)) }));
        return () => (onMessage(target ? outcomes : { sqlite: '3' }), settled());
      },
      answer: () => child.work()(),
      die() {
        world.children = world.children.filter((other) => other !== child);
        queueMicrotask(() => onEnd('SIGKILL'));
        return settled();
      },
    };
    world.children.push(child);
    return { send: (task) => world.tasks.push((child.inbox = task)), kill: child.die, ownShare: () => world.share };
  }

  const clock = {
    nowSeconds: () => world.nowMs / 1000,
    monotonicMs: () => world.nowMs,
    after(milliseconds, act) {
      const timer = { at: world.nowMs + milliseconds, act };
      timers.add(timer);
      return () => timers.delete(timer);
    },
  };
  const targets = Object.keys(roots).map((rootName) => ({ rootName, root: `/${rootName}` }));
  world.sampler = new Sampler({ targets, collectors, intervalSeconds: 0, timeoutSeconds, clock, startChild });
  return world;
}
