import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../../src/platform/processes.js';
import { makeHome, now, only, run } from '../../support/fixtures.js';
import { needSampleData } from '../../support/needs.js';

/** The files of one state, moved in time so that the last heartbeat was `age` seconds ago, and given this pid if any. */
function replay(folder, age, pid) {
  const read = (name) => fs.readFileSync(`${folder}/${name}`, 'utf8');
  const shift = now() - age - Date.parse(JSON.parse(read('state/gateway.heartbeat')).updated_at) / 1000;
  const revive = (key, value) => {
    if (key.endsWith('_at')) return new Date(Date.parse(value) + 1000 * shift).toISOString();
    if (key.endsWith('start_time')) return value > 1e9 ? value + shift : pid ? startTimeOf(pid) : value;
    return key.endsWith('pid') ? (pid ?? value) : value;
  };
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => name.includes('gateway'));
  return { 'SOUL.md': '', ...Object.fromEntries(names.map((name) => [name, JSON.parse(read(name), revive)])) };
}

test('the files of a real gateway read as what had happened to it', async (context) => {
  const states = `${needSampleData(context)}/real-home/gateway-states`;
  const cases = {
    running: [5, process.pid, 1, []],
    'failed-platform': [5, process.pid, 1, ['warning HermesGatewayPlatformDown']],
    'stopped-clean': [5, undefined, undefined, []],
    sigterm: [1, undefined, 0, ['page HermesGatewayDown']],
    killed: [200, undefined, 0, ['page HermesGatewayDown']],
  };
  expect(Object.keys(cases).sort()).toEqual(fs.readdirSync(states));
  const home = makeHome(
    Object.fromEntries(
      Object.entries(cases).map(([name, [age, pid]]) => [name, replay(`${states}/${name}`, age, pid)]),
    ),
  );

  const metrics = await home.once(only('gateway'));
  const { findings } = JSON.parse((await run(['report', '--json', ...home.flags, ...only('gateway')])).stdout);

  expect(metrics.failures).toEqual([]);
  for (const [profile, [, , up, expected]] of Object.entries(cases)) {
    const raised = findings.filter((one) => one.profile === profile).map((one) => `${one.severity} ${one.alert}`);
    expect([metrics.get('gateway_up', { profile }), raised], profile).toEqual([up, expected]);
  }
  expect(metrics.get('gateway_stopped', { profile: 'stopped-clean' })).toBe(1);
  expect(metrics.by('platform', 'gateway_platform_up', { profile: 'failed-platform' })).toEqual({
    mattermost: 0,
    api_server: 1,
  });
});
