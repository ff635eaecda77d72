import { expect, test } from 'vitest';
import { RecentSnapshot } from '../../../src/web/watcher.js';

function setUp(pendingAt = () => []) {
  const state = { now: 0, samples: 0, failure: undefined };
  const snapshot = () => ({ takenAt: state.now, pending: pendingAt(state.now / 1000) });
  async function scrape() {
    state.samples++;
    if (state.failure) throw state.failure;
    return snapshot();
  }
  const recent = new RecentSnapshot({ collectors: [], scrape }, { snapshot }, () => state.now);

  /** Fifty viewers ask each second for a minute. Gives the seconds at which their snapshots were taken. */
  async function watch(isScrapedAt = () => false) {
    const seen = new Set();
    for (let second = 0; second < 60; second++) {
      state.now = 1000 * second;
      if (isScrapedAt(second)) recent.noteScrape();
      for (const one of await Promise.all(Array.from({ length: 50 }, () => recent.get()))) seen.add(one);
    }
    return [...seen].map(({ takenAt }) => takenAt / 1000);
  }
  return { state, recent, watch };
}

test('with no scraper, all viewers together sample as one scraper would', async () => {
  const { state, watch } = setUp();
  expect([await watch(), state.samples]).toEqual([[0, 15, 30, 45], 4]);
});

test('beside a scraper they cause no sample, and see each of its scrapes', async () => {
  const { state, watch } = setUp();
  expect([await watch((second) => second % 12 === 0), state.samples]).toEqual([[0, 12, 24, 36, 48], 0]);
});

test('a busy scraper gives them a new snapshot every other second at most', async () => {
  const { state, watch } = setUp();
  expect([(await watch(() => true)).length, state.samples]).toEqual([30, 0]);
});

test('what is pending shows soon after it comes in, with no more sampling', async () => {
  const { state, watch } = setUp((second) => (second < 7 ? [{ collector: 'disk' }] : []));
  expect([await watch(), state.samples]).toEqual([[0, 8, 15, 30, 45], 4]);
});

test('a sample that fails is not kept', async () => {
  const { state, recent } = setUp();
  state.failure = new Error('no child');
  await expect(recent.get()).rejects.toThrow('no child');
  state.failure = undefined;
  expect(await recent.get()).toEqual({ takenAt: 0, pending: [] });
});
