import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { configText, cronJob, gatewayState, memoryText, skillText } from '../../../src/demo/home.js';
import { DEFINITIONS } from '../../../src/exposition/definitions.js';
import { makeHome, now } from '../../support/fixtures.js';
import { needPrograms } from '../../support/needs.js';

/** A home that gives every metric a series. */
async function fullHome() {
  const home = makeHome({
    default: {
      store: {
        messages: 200,
        sessions: 20,
        tool: 90,
        content: 80,
        compacted: 30,
        layout: 'interactive',
        interactive: 40,
      },
      'config.yaml': configText(),
      'memories/MEMORY.md': memoryText(2113),
      'skills/ops/disk-watch/SKILL.md': skillText('disk-watch'),
      'cron/jobs.json': { jobs: [cronJob('a1', { skills: ['disk-watch', 'gone', 'plugin:other'] })] },
      'cron/ticker_heartbeat': String(now()),
      'cron/ticker_last_success': String(now()),
      'gateway_state.json': gatewayState(process.pid),
      '.update_check': { ts: now(), behind: 12, ver: '0.20.3' },
      'hermes-agent/hermes_cli/__init__.py': '__version__ = "0.20.3"',
      'hermes-agent/hermes_cli/config.py': '"_config_version": 42,',
      'openclaw/openclaw.json': '{}',
    },
    broken: { 'state.db': 'This is no database.' },
  });
  await (await home.writer()).append(4);
  return {
    home,
    flags: [
      '--collector.pages',
      '--collector.integrity',
      '--retired-models',
      'alpha-2',
      '--openclaw.dir',
      `${home.root}/openclaw`,
    ],
  };
}

test('the output on fixtures matches the golden file, and holds every metric', async () => {
  const { home, flags } = await fullHome();
  const metrics = await home.once(flags);
  const steady = metrics.text
    .replace(/^(\w+(?:timestamp_seconds|duration_seconds|wal_generation)(?:\{.*\})?) .+$/gm, '$1 0')
    .replace(/build_info\{.*\}/, 'build_info{version="",node="",sqlite=""}');

  await expect(steady).toMatchFileSnapshot('golden.prom');
  expect([...DEFINITIONS.keys()].filter((name) => metrics.all(name).length === 0)).toEqual([]);
});

test('promtool finds no fault with a scrape', async (context) => {
  needPrograms(context, 'promtool');
  const { home, flags } = await fullHome();
  const server = await home.serve(flags);
  await expect.poll(async () => (await server.scrape()).all('store_integrity_ok').length).toBe(2);
  const lint = spawnSync('promtool', ['check', 'metrics'], { input: (await server.scrape()).text, encoding: 'utf8' });
  expect([lint.status, lint.stderr]).toEqual([0, '']);
});
