import { availableParallelism } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { background, makeHome } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';
import { samplersOf } from '../support/processes.js';

const PROFILES = ['default', 'ada', 'bob'];
/** One for each of the pool's lanes. */
const USUAL_CHILDREN = 4;
const ON_ONE_CORE = ['taskset', '--cpu-list', String(availableParallelism() - 1)];

test('an exporter that is starved of CPU starts no more children, and blames no profile', async (context) => {
  needPrograms(context, 'taskset', 'nice');
  const home = makeHome(Object.fromEntries(PROFILES.map((name) => [name, { store: { messages: 8000 } }])));
  const server = await home.serve(['--sample.timeout=1s'], { wrapper: [...ON_ONE_CORE, 'nice', '-n', '10'] });
  // Each of the exporter's processes then gets a fortieth of the core.
  for (let count = 0; count < 4; count++) background([...ON_ONE_CORE, 'sh', '-c', 'while :; do :; done']);

  let mostChildren = 0;
  const counting = setInterval(() => (mostChildren = Math.max(mostChildren, samplersOf(server.pid).length)), 100);
  onTestFinished(() => clearInterval(counting));
  const failures = new Set();
  const checkedStores = async () => {
    const metrics = await server.scrape();
    for (const failure of metrics.failures) failures.add(failure);
    return failures.size > 0 ? [...failures] : metrics.all('store_integrity_ok', { part: 'data' }).length;
  };
  await expect
    .poll(checkedStores, { timeout: 240_000, interval: 3000 })
    .not.toSatisfy((count) => count < PROFILES.length);

  const { findings, profiles } = await (await fetch(`${server.url}/report.json`)).json();
  expect([...failures]).toEqual([]);
  expect(mostChildren).toBeLessThanOrEqual(USUAL_CHILDREN);
  expect(findings.filter(({ profile }) => profile !== null)).toEqual([]);
  expect(profiles.map(({ messages }) => messages)).toEqual([8000, 8000, 8000]);
}, 300_000);
