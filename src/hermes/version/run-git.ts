import { spawnSync } from 'node:child_process';
import QuickLRU from 'quick-lru';

const GIT_TIMEOUT_MS = 5000;

/** A failure is remembered for a while too, so that a machine without git does not try on every scrape. */
const answers = new QuickLRU<string, string | undefined>({ maxSize: 64, maxAge: 3_600_000 });

/** Runs a command that only reads. Its output is kept for as long as `state` is the same. */
export function askGit(gitFolder: string, args: string[], state = ''): string | undefined {
  const key = [gitFolder, ...args, state].join('\0');
  if (!answers.has(key)) {
    // A partial clone would otherwise fetch what it lacks.
    const git = spawnSync('git', ['-c', 'protocol.allow=never', `--git-dir=${gitFolder}`, ...args], {
      env: { PATH: process.env.PATH, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
      encoding: 'utf8',
      timeout: GIT_TIMEOUT_MS,
    });
    answers.set(key, git.status === 0 ? git.stdout : undefined);
  }
  return answers.get(key);
}
