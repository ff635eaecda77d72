import { spawnSync } from 'node:child_process';
import { errorCode, Failure } from '../../system/failure.js';
import { MIB } from '../../system/files.js';

const DEADLINE_SECONDS = 5;
/** cron's PATH lacks /usr/sbin, where lsof is. */
const SYSTEM_FOLDERS = '/usr/bin:/bin:/usr/sbin';

/** The output of `ps` or `lsof`, in English and UTC. Both exit with 1 where a process is gone, so the status is ignored. */
export function runTool(command: 'ps' | 'lsof', args: string[]): string {
  const { stdout, error, signal } = spawnSync(command, args, {
    env: { PATH: [process.env.PATH, SYSTEM_FOLDERS].filter(Boolean).join(':'), LC_ALL: 'C', TZ: 'UTC' },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: DEADLINE_SECONDS * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: 32 * MIB,
  });
  const cause = errorCode(error) ?? signal;
  if (cause === 'ETIMEDOUT') throw new Failure('timeout', `${command} gave no answer within ${DEADLINE_SECONDS} s`);
  if (cause) throw new Failure('io', `cannot run ${command} (${cause})`);
  return stdout;
}
