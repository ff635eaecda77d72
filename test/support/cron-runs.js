import { fileURLToPath } from 'node:url';
import { run, tempFolder } from './fixtures.js';
import { startReceiver } from './receiver.js';

/** The environment of a host that has been up for this long, whenever this machine was booted. */
export const upFor = (seconds, asleep = 0) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('uptime.cjs', import.meta.url)))}`,
  UPTIME: String(seconds),
  ASLEEP: String(asleep),
});

/** Runs commands on one history, as cron would, on a clock that the test moves. A `speed` shortens their waits. It needs faketime. */
export async function overTime(home, { env, speed = 1, history = `${tempFolder()}/history.db` } = {}) {
  const [receiver, TMPDIR] = [await startReceiver(), tempFolder()];
  const clock = {
    receiver,
    history,
    TMPDIR,
    env,
    /** Seconds ahead of the real one. */
    ahead: 0,
    /** Where that stood at the boot, and how long the host has slept since. */
    bootedAt: -1e6,
    asleep: 0,
    now: () => Date.now() / 1000 + clock.ahead,
    run: (...args) =>
      run([...args, ...home.flags, '--history.file', history], {
        wrapper: ['faketime', '-f', `${String(clock.ahead).replace(/^\d/, '+$&')} x${speed}`],
        env: {
          NO_FAKE_STAT: '1',
          DONT_FAKE_MONOTONIC: '1',
          TMPDIR: clock.TMPDIR,
          ...upFor(clock.ahead - clock.bootedAt, clock.asleep),
          ...clock.env,
        },
      }),
    report: async () => JSON.parse((await clock.run('report', '--json')).stdout),
    /** Runs `notify` after each of these waits, and gives the news that arrived. */
    async notify(...waits) {
      const before = receiver.news().length;
      for (const seconds of waits) {
        clock.ahead += seconds;
        clock.last = await clock.run('notify', ...receiver.flags);
      }
      return receiver.news().slice(before);
    },
  };
  return clock;
}
