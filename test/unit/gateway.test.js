import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { gateway } from '../../src/collectors/gateway.js';
import { gatewayState, isoTime } from '../../src/demo/home.js';
import { DEAD_PID } from '../../src/demo/troubles.js';
import { startTimeOf } from '../../src/platform/processes.js';
import { memoIn } from '../../src/system/memo.js';
import { makeHome, now } from '../support/fixtures.js';
import { heartbeat, HOUR, lifecycle, live, platforms, starts, state } from '../support/gateways.js';

const ME = process.pid;
const SHA = '1a2b3c4d'.repeat(5);

/** Runs the collector in this process. Each profile gets { up: 1, 'platform_up telegram': 0, fault: 'invalid' }. */
function sample(home, names, { installed, memos = {} } = {}) {
  const found = Object.fromEntries(names.map((name) => [name, {}]));
  const emit = ({ name }, metric, value, labels = {}) => {
    const key = [metric.replace('gateway_', ''), ...Object.values(labels)].join(' ');
    if (Number.isFinite(Number(value))) found[name][key] = Number(value);
  };
  const profiles = names.map((name) => {
    const own = { profile: { name, home: home.path(name) } };
    for (const part of Object.values(gateway.collect)) {
      const memo = memoIn((memos[name] ??= {}));
      const value = part({ ...own, memo, emit: (...figure) => emit(own.profile, ...figure) });
      if (value?.lastServed) own.value = structuredClone(value);
    }
    return own;
  });
  gateway.combine({
    profiles,
    input: { installed },
    emit,
    fail: ({ name }, { reason }) => (found[name].fault = reason),
  });
  return found;
}

const sampleFleet = (profiles, options) => sample(makeHome(profiles), Object.keys(profiles), options);
const sampleOne = (files, options) => sampleFleet({ default: files }, options).default;
const pick = (figures, prefix) =>
  Object.fromEntries(
    Object.entries(figures).flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.split(' ')[1], value]] : [])),
  );
const verdict = ({ up, stopped }) => (stopped ? 'stopped' : ['down', 'up'][up]);

describe('up, down or stopped', () => {
  const ended = (fields) => ({
    ...state(DEAD_PID, { gateway_state: 'stopped', ...fields }),
    ...heartbeat(DEAD_PID, 5),
  });
  const unseen = { ...state(DEAD_PID), ...heartbeat(DEAD_PID, 5) };
  const exited = (pid, age) => lifecycle(pid, { phase: 'exited', exited_at: isoTime(-age) });

  test.each([
    ['never had one', {}, undefined],
    ['running', state(ME), 'up'],
    ['only a pid file', { 'gateway.pid': gatewayState(ME) }, 'up'],
    ['a bare pid', { 'gateway.pid': `${ME}\r\n` }, 'up'],
    ['dead', state(DEAD_PID), 'down'],
    ['a recycled pid', state(ME, { start_time: 1 }), 'down'],
    ['pid 0', state(0), 'down'],
    ['failed to start', state(ME, { gateway_state: 'startup_failed' }), 'down'],
    ['stopped cleanly', ended({ restart_requested: false, exit_reason: null }), 'stopped'],
    ['a restart that never came back', ended({ restart_requested: true }), 'down'],
    ['stopped by a fatal adapter error', ended({ exit_reason: 'All adapters failed' }), 'down'],
    ['stopped, in a container that was told to run it', ended({ desired_state: 'running' }), 'down'],
    ['killed by a container that was told to stop it', state(DEAD_PID, { desired_state: 'stopped' }), 'stopped'],
    ['ended by itself when idle', ended({ exit_reason: 'auto-started gateway idle for 600s' }), 'stopped'],
    ['parked', { ...state(DEAD_PID), 'gateway.parked': '' }, 'stopped'],
    ['parked, yet running its own', { ...live(), 'gateway.parked': '' }, 'up'],
    ['in another PID namespace', { ...unseen, ...lifecycle(DEAD_PID, { phase: 'running' }) }, 'up'],
    ['silent in another PID namespace', { ...unseen, ...heartbeat(DEAD_PID, 200) }, 'down'],
    ['a heartbeat from next year', { ...unseen, ...heartbeat(DEAD_PID, -9000 * HOUR) }, 'down'],
    ['just ended by a signal', { ...unseen, ...exited(DEAD_PID, 1) }, 'down'],
    ['the exit was that of an earlier gateway', { ...unseen, ...exited(DEAD_PID + 1, 1) }, 'up'],
    ['the exit was that of an earlier one with the same pid', { ...unseen, ...exited(DEAD_PID, 30 * HOUR) }, 'up'],
    ['saved with a BOM', { 'gateway_state.json': `\ufeff${JSON.stringify(gatewayState(ME))}\r\n` }, 'up'],
  ])('%s', (_, files, expected) => {
    const figures = sampleOne(files);
    expect([verdict(figures), figures.fault]).toEqual([expected, undefined]);
    if (expected === 'stopped')
      expect(figures).toMatchObject({ stopped: 1, stop_timestamp_seconds: expect.closeTo(now(), -2) });
  });

  test('one that was seen is down once it is gone, unless it goes on beating', () => {
    const home = makeHome({ default: unseen });
    const memos = { default: { past: { value: { seen: { identity: `${DEAD_PID},` }, serves: [] }, at: now() } } };
    const up = () => sample(home, ['default'], { memos }).default.up;
    expect([up(), up()]).toEqual([0, 0]);
    home.add('default', heartbeat(DEAD_PID, -1));
    expect(up()).toBe(1);
  });

  test('says when only a heartbeat shows that it is up', () => {
    expect(sampleOne(unseen)).toMatchObject({
      process_visible: 0,
      heartbeat_timestamp_seconds: expect.closeTo(now() - 5, -2),
    });
    expect(sampleOne(live())).toMatchObject({ process_visible: 1 });
  });
});

const startingSince = (age) => ({
  ...state(ME, { gateway_state: 'starting' }),
  ...heartbeat(DEAD_PID, 10 * HOUR),
  ...lifecycle(ME, { start_time: now() - age }),
});

test.each([
  ['a fresh heartbeat', heartbeat(ME, 100), 1],
  ['a heartbeat ten hours old', heartbeat(ME, 10 * HOUR), 0],
  ['a clock that was set back', heartbeat(ME, -HOUR), 1],
  ['a Hermes too old to beat', {}, undefined],
  ['a downgrade to such a Hermes', heartbeat(DEAD_PID, 10 * HOUR), undefined],
  ['a start just now', startingSince(0), 1],
  ['a start that never ended', startingSince(HOUR), 0],
])('a live pid with %s', (_, files, responsive) => {
  const figures = sampleOne({ ...state(ME), ...files });
  expect([figures.up, figures.responsive]).toEqual([1, responsive]);
  expect(figures['platform_up telegram']).toBe(responsive === 0 ? undefined : 1);
});

describe('platforms', () => {
  const signed = (fields) => ({ state: 'fatal', writer_pid: ME, writer_start_time: startTimeOf(ME), ...fields });

  test.each([
    ['connected', { state: 'connected', needs_attention: true }, 'connected'],
    ['retrying', 'retrying', 'retrying'],
    ['disconnected', 'disconnected', 'retrying'],
    ['fatal', signed(), 'failed'],
    ['retrying for hours', { state: 'retrying', needs_attention: true }, 'failed'],
    ['connecting', { state: 'connecting', updated_at: isoTime(0) }, undefined],
    ['connecting for an hour', { state: 'connecting', updated_at: isoTime(-HOUR) }, 'retrying'],
    ['paused', 'paused', undefined],
    ['disabled', 'disabled', undefined],
    ['no entry at all', null, undefined],
    ['by an earlier pid', signed({ writer_pid: DEAD_PID }), undefined],
    ['by an earlier gateway with this pid', signed({ writer_start_time: 1 }), undefined],
    ['unsigned, from before the start', { state: 'fatal', updated_at: isoTime(-25 * HOUR) }, undefined],
    ['unsigned, from after the start', { state: 'fatal', updated_at: isoTime(-23 * HOUR) }, 'failed'],
  ])('%s', (_, entry, expected) => {
    const figures = sampleOne(live(platforms({ telegram: entry, api_server: 'connected', webhook: 'fatal' })));
    const telegram = expected && Number(expected === 'connected');
    expect(pick(figures, 'platform_up')).toEqual({ telegram, api_server: 1, webhook: 0 });
    expect(pick(figures, 'chat_platforms')).toEqual(
      expected ? { connected: 0, retrying: 0, failed: 0, [expected]: 1 } : {},
    );
  });

  test('a Hermes with no heartbeat dates its start by the pid file', () => {
    const entries = {
      slack: { state: 'fatal', updated_at: isoTime(-3 * HOUR) },
      irc: { state: 'fatal', updated_at: isoTime(-HOUR) },
    };
    const home = makeHome({
      default: { ...state(ME, { ...platforms(entries), updated_at: isoTime(-60) }), 'gateway.pid': gatewayState(ME) },
    });
    fs.utimesSync(home.path('default', 'gateway.pid'), now(), now() - 2 * HOUR);
    expect(pick(sample(home, ['default']).default, 'platform_up')).toEqual({ irc: 0 });
  });

  test('a dead gateway has none', () => {
    expect(sampleOne(state(DEAD_PID))).toEqual({
      up: 0,
      stopped: 0,
      last_alive_timestamp_seconds: expect.closeTo(now(), -2),
    });
  });

  test('odd names, and those past the limit, are `other`', () => {
    const many = Object.fromEntries(
      Array.from({ length: 40 }, (_, at) => [`p${at}`, at === 35 ? 'fatal' : 'connected']),
    );
    const named = pick(sampleOne(live(platforms(many))), 'platform_up');
    expect([Object.keys(named).length, named.p31, named.other]).toEqual([33, 1, 0]);
    expect(pick(sampleOne(live(platforms({ '+1 555 0100': 'connected' }))), 'platform_up')).toEqual({ other: 1 });
  });
});

test.each([
  ['ok', 1],
  ['unavailable', 0],
  ['retrying', 0],
  ['unknown', undefined],
])('a session store that is %s', (status, expected) => {
  expect(sampleOne(live({ session_store: { status } })).session_store_up).toBe(expected);
});

test.each([
  ['the same commit', live({ code_sha: SHA, code_version: '0.21.0' }), 0],
  ['the same commit, shortened', live({ code_sha: SHA.slice(0, 8) }), 0],
  ['another commit', live({ code_sha: 'f'.repeat(40), code_version: '0.21.3' }), 1],
  ['the same version', live({ code_sha: null, code_version: '0.21.3' }), 0],
  ['another version', live({ code_version: '0.21.0' }), 1],
  ['code that it does not name', live(), undefined],
  ['old code, and it is dead', state(DEAD_PID, { code_version: '0.21.0' }), undefined],
  [
    "its image's code",
    { ...state(DEAD_PID, { code_version: '0.21.0', argv: ['/opt/hermes/hermes'] }), ...heartbeat(DEAD_PID, 5) },
    undefined,
  ],
])('a restart is pending or not, for a gateway on %s', (_, files, expected) => {
  expect(sampleOne(files, { installed: { commit: SHA, version: '0.21.3' } }).restart_pending).toBe(expected);
  expect(sampleOne(files).restart_pending).toBeUndefined();
});

test('starts count for an hour, and odd lines are skipped', () => {
  const { 'gateway-starts.log': log } = starts(9 * HOUR, HOUR + 300, HOUR - 300, 20, 10, -9 * HOUR);
  const text = `\ufeff${log}\0\0\0\n\n`.replaceAll('\n', ' \r\n');
  expect(sampleOne({ 'gateway-starts.log': text })).toEqual({ recent_starts: 3 });
  expect(sampleOne(starts(2 * HOUR))).toEqual({ recent_starts: 0 });
});

describe('one bad file', () => {
  const broken = '{"pid":';
  const unseen = { ...state(DEAD_PID), ...heartbeat(DEAD_PID, 5) };

  test.each([
    ['the state, beside a pid file', { 'gateway_state.json': broken, 'gateway.pid': gatewayState(ME) }, 'up'],
    [
      'the state, beside an old pid file',
      { 'gateway_state.json': broken, 'gateway.pid': gatewayState(DEAD_PID) },
      undefined,
    ],
    ['the pid file', { ...live(), 'gateway.pid': broken }, 'up'],
    ['the pid file of a dead gateway', { ...state(DEAD_PID), 'gateway.pid': broken }, 'down'],
    ['the heartbeat', { ...state(ME), 'state/gateway.heartbeat': broken }, 'up'],
    ['the heartbeat of a gateway out of sight', { ...unseen, 'state/gateway.heartbeat': broken }, undefined],
    ['the lifecycle', { ...unseen, 'state/gateway.lifecycle.json': broken }, 'up'],
  ])('%s is reported, and the others still count', (_, files, expected) => {
    const figures = sampleOne({ ...files, ...starts(5) });
    expect([verdict(figures), figures.fault, figures.recent_starts]).toEqual([expected, 'invalid', 1]);
  });
});

describe('a multiplexer', () => {
  const serving = { served_profiles: ['default', 'ada'] };
  /** The host started a day ago. */
  const host = live(serving);
  const own = (startedAgo, lastSeenAgo, fields) => ({
    ...state(DEAD_PID, { updated_at: isoTime(-startedAgo), ...fields }),
    ...heartbeat(DEAD_PID, lastSeenAgo, startedAgo),
  });
  const deadHost = (fields) => own(24 * HOUR, HOUR, { ...serving, ...fields });
  const oldHermes = (age, startTime, pid = DEAD_PID, fields = {}) =>
    state(pid, { updated_at: isoTime(-age), ...(startTime && { start_time: startTime }), ...fields });

  test.each([
    ['serves a profile with no files', host, {}, 'up', 'default'],
    ['serves one whose own gateway died before', host, own(90 * HOUR, 25 * HOUR), 'up', 'default'],
    [
      'serves one that was stopped just after',
      host,
      own(90 * HOUR, 24 * HOUR - 60, { gateway_state: 'stopped' }),
      'up',
      'default',
    ],
    ['serves one with broken files', host, { 'gateway_state.json': '{' }, 'up', 'default'],
    ['only lists one whose own gateway came later, and died', host, own(24 * HOUR - 10, 24 * HOUR - 20), 'down'],
    ['only lists one whose own gateway ran on, and died', host, own(90 * HOUR, HOUR), 'down'],
    [
      'only lists one that came later, and was stopped',
      host,
      own(2 * HOUR, HOUR, { gateway_state: 'stopped' }),
      'stopped',
    ],
    ['only lists one that runs its own', host, live(), 'up'],
    ['only lists one that runs its own in a container', host, own(90 * HOUR, 5), 'up'],
    [
      'only lists a later one, by start times alone',
      oldHermes(90, 0, ME, serving),
      oldHermes(30, startTimeOf(ME) + 1),
      'down',
    ],
    [
      'serves one from an earlier boot',
      oldHermes(90, 0, ME, serving),
      oldHermes(HOUR, startTimeOf(ME) + 1),
      'up',
      'default',
    ],
    [
      'serves one whose platforms it holds, whatever was started by hand',
      live({ ...serving, ...platforms({ 'ada:slack': { state: 'connected', writer_pid: ME } }) }),
      own(2 * HOUR, HOUR, { gateway_state: 'startup_failed' }),
      'up',
      'default',
    ],
    ['leaves out a parked profile', host, { 'gateway.parked': '' }, 'stopped'],
    ['dies with its profiles', deadHost(), own(90 * HOUR, 25 * HOUR), 'down', 'default'],
    ['is stopped with its profiles', deadHost({ gateway_state: 'stopped' }), {}, 'stopped', 'default'],
    ['is dead, and its profile has moved out', deadHost(), live(), 'up'],
  ])('%s', (_, hostFiles, files, expected, servedBy) => {
    const { ada, apart } = sampleFleet({ default: hostFiles, ada: files, apart: {} });
    expect([verdict(ada), Object.keys(pick(ada, 'served_by'))[0], ada.fault]).toEqual([expected, servedBy, undefined]);
    expect(apart).toEqual({});
  });

  test("each profile gets its own platforms, and the gateway's other figures stay with its host", () => {
    const entries = { telegram: 'connected', 'default:telegram': 'fatal', 'gone:irc': 'fatal' };
    const found = sampleFleet({
      ada: live({ ...serving, ...platforms(entries), session_store: { status: 'ok' } }),
      default: {},
    });
    expect(pick(found.ada, 'platform_up')).toEqual({ telegram: 1 });
    expect(found.ada).toMatchObject({ session_store_up: 1, served_profiles: 1 });
    expect(found.default).toEqual({
      agents: 2,
      up: 1,
      stopped: 0,
      responsive: 1,
      'served_by ada': 1,
      'platform_up telegram': 0,
      'chat_platforms connected': 0,
      'chat_platforms retrying': 0,
      'chat_platforms failed': 1,
    });
  });

  test('a former host that is now served speaks for nobody', () => {
    const found = sampleFleet({
      default: host,
      ada: own(90 * HOUR, 25 * HOUR, { served_profiles: ['ada', 'bo'] }),
      bo: {},
    });
    expect([found.ada['served_by default'], found.bo]).toEqual([1, {}]);
  });

  test("when the host's file breaks, its profiles are unknown and not down", () => {
    const home = makeHome({ default: host, ada: own(90 * HOUR, 25 * HOUR) });
    const memos = {};
    expect(sample(home, ['default', 'ada'], { memos }).ada.up).toBe(1);
    home.add('default', { 'gateway_state.json': '{' });
    expect(sample(home, ['default', 'ada'], { memos }).ada).toEqual({ fault: 'invalid' });
  });
});
