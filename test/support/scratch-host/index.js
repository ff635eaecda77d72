import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../fixtures.js';
import { needPrograms, needRoot } from '../needs.js';

const NAMESPACES = ['--mount', '--net', '--pid', '--fork', '--kill-child'];
const START = fileURLToPath(new URL('start.sh', import.meta.url));

/**
 * A root shell on a throwaway copy of this machine, where documented commands can use their real paths and ports.
 * The function returned types commands into it, and gives their output, or throws if one fails.
 */
export function startScratchHost(context) {
  needRoot(context);
  needPrograms(context, 'unshare', 'setpriv', 'ip', 'curl');
  context.skip(spawnSync('unshare', [...NAMESPACES, 'true']).status !== 0, 'needs mount, network and PID namespaces');

  const shell = spawn('unshare', [...NAMESPACES, 'bash', START, tempFolder(), process.execPath], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(shell, 'close');
  onTestFinished(() => (shell.kill('SIGKILL'), ended));
  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  shell.stdin.write("exec 2>&1; trap 'failed=1' ERR\n");

  return async (commands) => {
    shell.stdin.write(`failed=0\n{\n${commands}\n} < /dev/null\necho; echo "failed=$failed"\n`);
    let output = '';
    for (let line = await lines.next(); line.value !== 'failed=0'; line = await lines.next()) {
      if (line.done || line.value === 'failed=1') throw new Error(`${commands}\nfailed:\n${output}`);
      output += `${line.value}\n`;
    }
    return output.trim();
  };
}

/** The code blocks of a page, from a heading to the next. */
export function blocksUnder(page, heading) {
  const section = fs
    .readFileSync(page, 'utf8')
    .split(/^#+ /m)
    .find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/```\w+\n(.*?)\n *```/gs)].map(([, block]) => block);
}
