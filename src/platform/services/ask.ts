import { execFile } from 'node:child_process';
import { Failure } from '../../system/failure.js';

/** Short of the sample's deadline, so that the program is ended and not left behind. */
const TIMEOUT_MS = 5000;

export interface Answer {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a service manager's client. Undefined where it is not installed. Its output may hold secrets: never quote it. */
export function ask(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Answer | undefined> {
  const options = { env: { ...env, ...process.env, LC_ALL: 'C' }, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' as const };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === 'number') resolve({ code, stdout, stderr });
      else if (code === 'ENOENT') resolve(undefined);
      else if (error?.killed) reject(new Failure('timeout', `${program} did not answer in ${TIMEOUT_MS / 1000} s`));
      else reject(new Failure('io', `cannot run ${program} (${code ?? error?.signal})`));
    });
  });
}
