import { execFileSync } from 'node:child_process';
import { writeFiles } from '../../src/demo/home.js';
import { tempFolder } from './fixtures.js';
import { cleanEnvironment } from './processes.js';

const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];

export function git(folder, ...args) {
  return execFileSync('git', [...IDENTITY, '-C', folder, ...args], {
    env: cleanEnvironment(),
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
}

/** A real upstream, and a clone of it as the home's install, which has fetched and is `behind`. */
export function makeClones(home, { behind = 0, shallow = false, version = '0.21.3', cloneFlags = [] } = {}) {
  const [upstream, install] = [tempFolder(), `${home.root}/hermes-agent`];
  const depth = shallow ? ['--depth', '1'] : [];
  git(upstream, 'init', '-b', 'main');
  writeFiles(upstream, { 'hermes_cli/__init__.py': `__version__ = "${version}"\n` });
  git(upstream, 'add', '.');
  git(upstream, 'commit', '-m', 'first');
  git(home.root, 'clone', ...depth, ...cloneFlags, `file://${upstream}`, install);
  for (let commit = 0; commit < behind; commit++) git(upstream, 'commit', '--allow-empty', '-m', 'more');
  if (behind > 0) git(install, 'fetch', ...depth, 'origin', 'main');
  return { upstream, install, head: git(install, 'rev-parse', 'HEAD') };
}
