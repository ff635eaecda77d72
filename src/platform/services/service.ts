import { Failure } from '../../system/failure.js';
import { execFile } from 'node:child_process';

/** As systemd names them. launchd's states are mapped to these. */
export const SERVICE_STATES = ['active', 'activating', 'deactivating', 'inactive', 'failed'] as const;
export type ServiceState = (typeof SERVICE_STATES)[number];

export const MANAGER_NAMES = ['systemd_user', 'systemd_system', 'launchd'] as const;

/** A systemd unit or a launchd job, as its file defines it. */
export interface Unit {
  name: string;
  manager: (typeof MANAGER_NAMES)[number];
  /** The words of the command that it runs. */
  command: string[];
  /** The values may be secrets. */
  environment: Record<string, string>;
}

export interface UnitStatus {
  state: ServiceState;
  /** Those that the manager made by itself. */
  restarts: number | undefined;
  /** It waits to be started again, or has only just been. */
  isRestarting: boolean;
  lastExitCode: number | undefined;
}

export interface ServiceManager {
  /** Reads files only. Those whose names lack the word are not opened. */
  findUnits: (userHome: string, word: string) => Unit[] | Promise<Unit[]>;
  /** A unit whose manager is not installed, or not running, is left out. */
  queryUnits: (units: Unit[]) => Promise<Map<Unit, UnitStatus>>;
}

/** Short of the sample's deadline, so that the program is ended and not left behind. */
const TIMEOUT_MS = 5000;

export interface Answer {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a service manager's client. Undefined where it is not installed. Its output may hold secrets: never quote it. */
export function ask(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  timeout = TIMEOUT_MS,
): Promise<Answer | undefined> {
  const options = { env: { ...process.env, ...env, LC_ALL: 'C' }, timeout, killSignal: 'SIGKILL' as const };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const code = error ? error.code : 0;
      if (typeof code === 'number') resolve({ code, stdout, stderr });
      else if (code === 'ENOENT') resolve(undefined);
      else if (error?.killed) reject(new Failure('timeout', `${program} did not answer in ${timeout / 1000} s`));
      else reject(new Failure('io', `cannot run ${program} (${code ?? error?.signal})`));
    });
  });
}
