import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome, only, run, tempFolder } from '../../support/fixtures.js';

const inShell = (script, args, cwd) => run(args, { cwd, wrapper: ['bash', '-o', 'pipefail', '-c', script, 'bash'] });

test.each([
  [['once'], '"$@" >/dev/full', 'ENOSPC'],
  [['report', '--json'], 'ulimit -f 1; "$@" >out', 'EFBIG'],
  [['once', '--output', 'kept.prom'], 'ulimit -f 1; "$@"', 'EFBIG'],
])('%j fails under %s, and leaves an earlier file whole', async (args, script, code) => {
  const cwd = tempFolder();
  fs.writeFileSync(`${cwd}/kept.prom`, 'earlier');
  const ended = await inShell(script, [...args, ...makeHome().flags], cwd);
  expect([ended.code, ended.stderr]).toEqual([1, expect.stringMatching(`^[^\\n]*cannot write .*${code}.*\\n$`)]);
  expect(fs.readdirSync(cwd).filter((name) => name !== 'out')).toEqual(['kept.prom']);
  expect(fs.readFileSync(`${cwd}/kept.prom`, 'utf8')).toBe('earlier');
});

test('a reader that stops early is no fault', async () => {
  const { code, stderr } = await inShell('"$@" | true', ['once', ...only('store'), ...makeHome().flags]);
  expect([code, stderr]).toEqual([0, '']);
});
