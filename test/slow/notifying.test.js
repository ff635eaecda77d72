import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { addRefusedTurn, addTurn } from '../../src/demo/chats.js';
import { background, makeHome, now, tempFolder } from '../support/fixtures.js';
import { state } from '../support/gateways.js';
import { needPrograms } from '../support/needs.js';
import { childrenOf, isAlive, startServer } from '../support/processes.js';
import { startReceiver } from '../support/receiver.js';
import { write } from '../support/usage.js';

/** The server's clock runs this much faster. SPEED=1 has the real waits, and prints them. */
const SPEED = Number(process.env.SPEED ?? 20);
const PATIENCE = { timeout: Math.max(60_000, 900_000 / SPEED) };

test(
  'a server that nobody scrapes tells of a death and a revoked key, once, through a receiver that was down and a restart',
  { timeout: 5 * PATIENCE.timeout },
  async (context) => {
    needPrograms(context, 'faketime');
    const [gateway, receiver, folder] = [background(['sleep', '9999']), await startReceiver(), tempFolder()];
    const store = { messages: 0, sessions: 0 };
    const home = makeHome({ default: { store, ...state(gateway.pid) }, ada: { store, ...state(process.pid) } });
    write(home.store('ada'), (writer) => addTurn(writer, 'chat', now() - 600, 5));
    const flags = [
      ...home.flags,
      ...receiver.flags,
      '--notify.command',
      `cat >> ${folder}/told`,
      '--history.file',
      `${folder}/history.db`,
    ];
    async function start() {
      const wrapper = await startServer([...flags, '--sample.timeout=10m'], {
        wrapper: ['faketime', '-m', '-f', `+0 x${SPEED}`],
      });
      // faketime passes no signal on.
      const [pid] = childrenOf(wrapper.pid);
      const stop = () => (isAlive(pid) && process.kill(pid), wrapper.ended);
      onTestFinished(stop);
      return Object.assign(wrapper, { stop });
    }
    const byCommand = () =>
      fs.existsSync(`${folder}/told`) ? fs.readFileSync(`${folder}/told`, 'utf8').match(/^[A-Z]+: \w+ in \w+/gm) : [];
    const rounds = async (count) => {
      const { beats } = receiver;
      await expect.poll(() => receiver.beats, PATIENCE).toBeGreaterThanOrEqual(beats + count);
    };
    async function timed(what, count) {
      const [start, { beats }] = [now(), receiver];
      await expect.poll(() => byCommand().length, PATIENCE).toBe(count);
      if (SPEED === 1) console.log(`${what}: told after ${Math.round(now() - start)} s`);
      // There is a round each minute.
      return receiver.beats - beats;
    }

    const first = await start();
    await rounds(2);
    expect([byCommand(), receiver.messages]).toEqual([[], []]);

    await gateway.stop('SIGKILL');
    expect(await timed('A killed gateway', 1)).toBeLessThan(4);
    await rounds(1);
    await first.stop();
    const second = await start();
    await rounds(2);

    receiver.status = 503;
    home.add('default', state(process.pid));
    await timed('Its return', 2);
    await expect
      .poll(async () => (await second.scrape()).get('notify_failures', { channel: 'url' }), PATIENCE)
      .toBeGreaterThan(0);
    receiver.status = 200;
    await rounds(1);

    write(home.store('ada'), (writer) =>
      [9, 3].forEach((ago) => addRefusedTurn(home.path('ada'), writer, 'chat', now() - ago)),
    );
    expect(await timed('A revoked key', 3)).toBeLessThan(4);
    await rounds(1);

    expect(byCommand()).toEqual([
      'URGENT: HermesGatewayDown in default',
      'RESOLVED: HermesGatewayDown in default',
      'URGENT: HermesMessagesUnanswered in ada',
    ]);
    expect(receiver.news()).toEqual([
      'new HermesGatewayDown default',
      'resolved HermesGatewayDown default',
      'new HermesMessagesUnanswered ada',
    ]);
    const page = await (await fetch(second.url)).text();
    expect(first.stderr + second.stderr).toMatch(/msg="Delivered a message" channel=url severity=page/);
    expect([first.stderr, second.stderr, page, (await second.scrape()).text].join()).not.toMatch(/canary-token|cat >>/);
  },
);
