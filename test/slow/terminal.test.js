import { expect, test } from 'vitest';
import { ENDLESS_VIEW, makeHome, replaceTrigramView, run } from '../support/fixtures.js';
import { needPrograms } from '../support/needs.js';

const onTerminal = ['sh', '-c', 'exec script --quiet --return --command "$*" /dev/null', 'sh'];

test('colour is for a terminal without NO_COLOR', async (context) => {
  needPrograms(context, 'script');
  const { flags } = makeHome();
  const runs = [
    {},
    { wrapper: onTerminal, env: { TERM: 'xterm' } },
    { wrapper: onTerminal, env: { TERM: 'xterm', NO_COLOR: '1' } },
  ];
  const outputs = await Promise.all(runs.map((options) => run(['report', ...flags], options)));
  expect(outputs.map(({ stdout }) => stdout.includes('\x1b['))).toEqual([false, true, false]);
});

test('progress goes only to a terminal, and never under --quiet', async (context) => {
  needPrograms(context, 'script');
  const home = makeHome();
  replaceTrigramView(home, 'default', ENDLESS_VIEW);
  const report = (args, options) => run(['report', ...home.flags, '--sample.timeout', '3s', ...args], options);
  const outputs = await Promise.all([
    report([]),
    report([], { wrapper: onTerminal }),
    report(['--quiet'], { wrapper: onTerminal }),
  ]);
  expect(outputs.map(({ stdout, stderr }) => /Sampling: \d+ of \d+ done/.test(stdout + stderr))).toEqual([
    false,
    true,
    false,
  ]);
  expect(outputs[0]).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('HermesCollectorFailing') });
});
