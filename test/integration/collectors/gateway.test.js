import fs from 'node:fs';
import { expect, test } from 'vitest';
import { gatewayState, isoTime } from '../../../src/demo/home.js';
import { DEAD_PID } from '../../../src/demo/troubles.js';
import { processStat } from '../../../src/platform/linux/proc.js';
import { expectForEachProfile } from '../../support/cases.js';
import { background, makeHome } from '../../support/fixtures.js';

const state = (pid, fields) => ({ 'gateway_state.json': gatewayState(pid, fields) });
const heartbeat = (age) => ({ 'state/gateway.heartbeat': { pid: 7, updated_at: isoTime(-age) } });

test('a gateway is up only by a verified process or a fresh heartbeat', async () => {
  const parent = background(['sh', '-c', 'sleep 0.1 & echo $!; exec sleep 300']);
  const zombie = Number((await parent.printed(/\d+\n/))[0]);
  await expect.poll(() => processStat(zombie).state).toBe('Z');

  await expectForEachProfile(
    {
      'never had one': [{}, undefined],
      running: [state(process.pid), 1],
      'only a pid file': [{ 'gateway.pid': gatewayState(process.pid) }, 1],
      'a bare pid': [{ 'gateway.pid': `${process.pid}\n` }, 1],
      dead: [state(DEAD_PID), 0],
      'a recycled pid': [state(process.pid, { start_time: 1 }), 0],
      'a zombie': [state(zombie), 0],
      'pid 0': [state(0), 0],
      'failed to start': [state(process.pid, { gateway_state: 'startup_failed' }), 0],
      stopped: [{ ...state(DEAD_PID, { gateway_state: 'stopped' }), ...heartbeat(5) }, undefined],
      parked: [{ ...state(DEAD_PID), 'gateway.parked': '' }, undefined],
      'in another PID namespace': [{ ...state(DEAD_PID), ...heartbeat(5) }, 1],
      'silent in another PID namespace': [{ ...state(DEAD_PID), ...heartbeat(200) }, 0],
      malformed: [{ 'gateway_state.json': '{"pid":' }, 'invalid'],
    },
    (metrics, profile) => metrics.reason('gateway', profile) ?? metrics.get('gateway_up', { profile }),
  );
});

test('a bare pid that was handed out again after the file was written is down', async () => {
  const home = makeHome({ default: { 'gateway.pid': String(background(['sleep', '300']).pid) } });
  fs.utimesSync(`${home.root}/gateway.pid`, 1e9, 1e9);
  expect((await home.once()).get('gateway_up')).toBe(0);
});

test("a multiplexer's profiles live and die with it, whatever its last heartbeat says", async () => {
  const gateway = background(['sleep', '300']);
  const home = makeHome({
    host: { 'SOUL.md': '', ...state(gateway.pid, { served_profiles: ['host', 'default'] }), ...heartbeat(0) },
    apart: { 'SOUL.md': '' },
  });
  const server = await home.serve();
  expect((await server.scrape()).by('profile', 'gateway_up')).toEqual({ default: 1, host: 1 });
  await gateway.stop('SIGKILL');
  for (let scrape = 0; scrape < 5; scrape++)
    expect((await server.scrape()).by('profile', 'gateway_up')).toEqual({ default: 0, host: 0 });
});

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
