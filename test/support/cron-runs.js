import { run, tempFolder } from './fixtures.js';
import { startReceiver } from './receiver.js';

/** Runs commands on one history, as cron would, on a clock that the test moves. It needs faketime. */
export async function overTime(home, { env, history = `${tempFolder()}/history.db` } = {}) {
  const [receiver, TMPDIR] = [await startReceiver(), tempFolder()];
  const clock = {
    receiver,
    history,
    TMPDIR,
    /** Seconds ahead of the real one. */
    ahead: 0,
    now: () => Date.now() / 1000 + clock.ahead,
    run: (...args) =>
      run([...args, ...home.flags, '--history.file', history], {
        wrapper: ['faketime', '-f', String(clock.ahead).replace(/^\d/, '+$&')],
        env: { NO_FAKE_STAT: '1', DONT_FAKE_MONOTONIC: '1', TMPDIR: clock.TMPDIR, ...env },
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
