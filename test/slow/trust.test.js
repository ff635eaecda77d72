import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { DAY, MINUTE } from '../../src/system/time.js';
import { BAD_HISTORIES } from '../support/bad-histories.js';
import { EMPTY_STORE, inProfile, MARKS } from '../support/chats.js';
import { overTime, upFor } from '../support/cron-runs.js';
import { seeded } from '../support/seeded.js';
import { makeHome, now, tempFolder } from '../support/fixtures.js';
import { state } from '../support/gateways.js';
import { needPrograms, needRoot } from '../support/needs.js';
import { childrenOf, isAlive, startServer } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';

const SEED = Number(process.env.SEED ?? 28);
const SERVER_SPEED = 40;

beforeEach((context) => {
  needRoot(context);
  needPrograms(context, 'faketime');
  context.skip(spawnSync('unshare', ['--mount', 'true']).status !== 0, 'needs to mount a file system');
});

/** A history on a small disk of its own, and every bad state that it can be in. */
function historyOnDisk() {
  const disk = tempFolder();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'none', disk]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
  const remount = (how) => expect.poll(() => spawnSync('mount', ['-o', `remount,${how}`, disk]).status).toBe(0);
  const states = {
    ...BAD_HISTORIES,
    'on a full disk': () => {
      expect(() => fs.writeFileSync(`${disk}/filler`, Buffer.alloc(9 << 20))).toThrow('ENOSPC');
      return () => fs.rmSync(`${disk}/filler`);
    },
    'on a read-only disk': async () => (await remount('ro'), () => remount('rw')),
  };
  return { history: `${disk}/history.db`, states };
}

/** A profile for each fault of Hermes. Their chats run on a clock of their own, which began a day ago. */
function fleet() {
  const profiles = ['default', 'revoked', 'hung'].map((name) => [name, { store: EMPTY_STORE, ...state(process.pid) }]);
  const home = makeHome(Object.fromEntries(profiles));
  for (const [name] of profiles) home.sql(name, MARKS);
  let time = now() - DAY;
  const chat = (name, act) => inProfile(home, name, act, (time += MINUTE));
  const faults = {
    'HermesGatewayDown default': {
      begin: () => home.add('default', state(4194000)),
      end: () => home.add('default', state(process.pid)),
    },
    'HermesMessagesUnanswered revoked': {
      begin: () => chat('revoked', ({ refused }) => [20, 10].forEach((ago) => refused(ago))),
      // As `hermes send` does with our own page.
      meanwhile: () => chat('revoked', ({ row }) => row(0, 'assistant')),
      end: () => chat('revoked', ({ answered }) => answered(10)),
    },
    'HermesTurnStuck hung': {
      begin: () =>
        chat('hung', ({ row, sql }) => {
          row(0, 'user');
          sql(`INSERT INTO session_turn_leases VALUES ('chat', ${time}, ${now() + 9 * DAY})`);
        }),
      meanwhile: () => chat('hung', ({ row }) => row(0, 'assistant')),
      end: () =>
        chat('hung', ({ row, sql }) => {
          row(0, 'assistant', { finish_reason: 'stop' });
          sql('DELETE FROM session_turn_leases');
        }),
    },
  };
  return { home, faults };
}

/**
 * In each bad state of the history, in a seeded order, some faults begin and some end. `untilDue` waits for as long as a
 * page may take, and `untilSettled` for as long again as a resolution may.
 */
async function play(seed, { faults, history, states, receiver, untilDue, untilSettled }) {
  const { chance, pick } = seeded(seed);
  const [left, standing] = [new Set(Object.keys(states)), new Set()];
  let heard = 0;
  await untilDue();
  while (left.size > 0) {
    const name = pick([...left]);
    left.delete(name);
    const sure = pick(Object.keys(faults));
    const changing = Object.keys(faults).filter((one) => one === sure || chance(0.4));
    const expected = changing.map((one) => `${standing.has(one) ? 'resolved' : 'new'} ${one}`).sort();
    const [mend, { beats }, messages] = [await states[name](history), receiver, receiver.messages.length];
    for (const one of changing) {
      if (standing.delete(one)) faults[one].end();
      else (standing.add(one), faults[one].begin());
    }
    const news = () => receiver.news().slice(heard).sort();
    const isPage = (line) => line.startsWith('new');

    await untilDue();
    expect(news().filter(isPage), `in time, with a history ${name}`).toEqual(expected.filter(isPage));
    for (const one of standing) faults[one].meanwhile?.();
    await untilSettled();
    expect(news(), `with a history ${name}`).toEqual(expected);
    expect(receiver.messages.length - messages).toBeLessThanOrEqual(changing.length);
    expect(receiver.beats).toBeGreaterThan(beats);
    heard += expected.length;
    await mend();
  }
  await untilSettled();
  expect(receiver.news()).toHaveLength(heard);
  expect(new Set(receiver.news().map((line) => line.split(' ')[0]))).toEqual(new Set(['new', 'resolved']));
}

test('notify tells each page in time and once, and resolves none while it lasts, in every state of the history', async () => {
  const [{ home, faults }, disk] = [fleet(), historyOnDisk()];
  const clock = await overTime(home, { history: disk.history, speed: 5 });
  await play(SEED, {
    ...disk,
    faults,
    receiver: clock.receiver,
    untilDue: () => clock.notify(MINUTE, 90),
    untilSettled: () => clock.notify(3 * MINUTE),
  });
});

test('notify goes on when the disk that has both its history and its temporary folder is full', async () => {
  const [{ home, faults }, { history, states }] = [fleet(), historyOnDisk()];
  const clock = await overTime(home, { history });
  clock.TMPDIR = dirname(history);
  await clock.notify(0);
  states['on a full disk']();
  const name = 'HermesGatewayDown default';
  faults[name].begin();
  expect(await clock.notify(MINUTE, MINUTE)).toEqual([`new ${name}`]);
  faults[name].end();
  expect(await clock.notify(MINUTE, 4 * MINUTE)).toEqual([`resolved ${name}`]);
  expect([clock.receiver.beats, clock.last]).toMatchObject([5, { code: 0, stderr: '' }]);
});

test(
  'a server tells each page in time and once in every state too, with no temporary folder',
  { timeout: 400_000 },
  async () => {
    const [{ home, faults }, disk, receiver] = [fleet(), historyOnDisk(), await startReceiver()];
    const flags = [...home.flags, ...receiver.flags, '--history.file', disk.history, '--sample.timeout=10m'];
    const wrapper = await startServer(flags, {
      wrapper: ['faketime', '-m', '-f', `+0 x${SERVER_SPEED}`],
      env: { TMPDIR: '/dev/null', ...upFor(DAY) },
    });
    // faketime passes no signal on.
    const [pid] = childrenOf(wrapper.pid);
    onTestFinished(() => (isAlive(pid) && process.kill(pid), wrapper.ended));
    // There is a round each minute. One may be under way, and at this speed one may miss its sample or come early.
    async function rounds(count) {
      const { beats } = receiver;
      await expect.poll(() => receiver.beats, { interval: 20 }).toBeGreaterThanOrEqual(beats + count);
    }
    await play(SEED + 1, { ...disk, faults, receiver, untilDue: () => rounds(5), untilSettled: () => rounds(3) });
  },
);
