import { expect, test } from 'vitest';
import { DEAD_PID } from '../../../src/demo/troubles.js';
import { processStat } from '../../../src/platform/linux/proc.js';
import { makeHome } from '../../support/fixtures.js';

test.each([
  ['configured', { 'claw/openclaw.json': '{}', 'claw/tmp/openclaw-0/gateway.state.lock': { pid: DEAD_PID } }],
  [
    'configured',
    { 'claw/openclaw.json': '{}', 'claw/tmp/openclaw-0/gateway.state.lock': { pid: process.pid, role: 'doctor' } },
  ],
  [
    'running',
    {
      'claw/tmp/openclaw-0/gateway.0a1b2c3d.lock': { pid: process.pid, startTime: processStat(process.pid).startTicks },
    },
  ],
])('OpenClaw is %s', async (expected, files) => {
  const history = {
    'claw/state/openclaw.sqlite': '1',
    'claw/state/openclaw.sqlite-wal': '22',
    'claw/agents/main/sessions/a.jsonl': '4444',
  };
  const home = makeHome({ default: { ...files, ...history } });
  const metrics = await home.once([], { env: { OPENCLAW_STATE_DIR: `${home.root}/claw` } });
  expect([metrics.get('openclaw_state', { state: expected }), metrics.get('openclaw_size_bytes')]).toEqual([1, 7]);
});

test('with no OpenClaw folder there are no series', async () => {
  expect((await makeHome().once()).text).not.toContain('hermes_fleet_openclaw');
});
