import { Failure, ifReadable } from '../../system/failure.js';
import { listFolder, MIB, readBytes } from '../../system/files.js';
import { asList, asMapping, asNumber, asText } from '../../system/values.js';
import { ask, type ServiceManager, type ServiceState, type Unit, type UnitStatus } from './service.js';

/** launchctl's codes for a domain that does not exist or does not take the request, and for an unknown job. */
const NOT_THERE = new Set([112, 113, 125]);
const UNLOADED: UnitStatus = { state: 'inactive', restarts: undefined, isRestarting: false, lastExitCode: undefined };

export const launchd: ServiceManager = {
  async findUnits(userHome, word) {
    const folder = `${userHome}/Library/LaunchAgents`;
    const files = (ifReadable(() => listFolder(folder)) ?? []).filter(
      ({ name }) => name.includes(word) && name.endsWith('.plist'),
    );
    const units = await Promise.all(files.map(({ name }) => readJob(`${folder}/${name}`)));
    return units.filter((unit) => unit !== undefined);
  },

  async queryUnits(units) {
    const answers = await Promise.all(units.map(async (unit) => [unit, await print(unit)] as const));
    return new Map(answers.flatMap(([unit, status]) => (status ? [[unit, status]] : [])));
  },
};

/** Undefined for a file that launchd could not load either, and for a job that runs on a timer. */
async function readJob(path: string): Promise<Unit | undefined> {
  // Loaded here, so that hosts with no such file do not pay for an XML parser.
  const { parse } = await import('plist');
  try {
    const bytes = readBytes(path, MIB);
    const job = asMapping(
      parse(bytes.subarray(0, 6).toString() === 'bplist' ? bytes : new TextDecoder().decode(bytes)),
    );
    const name = asText(job.Label);
    if (!name || 'StartInterval' in job || 'StartCalendarInterval' in job) return undefined;
    const variables = Object.entries(asMapping(job.EnvironmentVariables));
    const environment = Object.fromEntries(variables.map(([key, value]) => [key, String(value)]));
    return { name, manager: 'launchd', command: asList(job.ProgramArguments).map(String), environment };
  } catch {
    return undefined;
  }
}

/** Hermes loads its job into the login session, or into the user's background domain where there is none. */
async function print({ name }: Unit): Promise<UnitStatus | undefined> {
  for (const domain of ['gui', 'user']) {
    const answer = await ask('launchctl', ['print', `${domain}/${process.getuid?.()}/${name}`]);
    if (!answer) return undefined;
    if (answer.code === 0) return parseStatus(name, answer.stdout);
    if (!NOT_THERE.has(answer.code)) throw new Failure('io', `launchctl print ended with code ${answer.code}`);
  }
  return UNLOADED;
}

function parseStatus(name: string, text: string): UnitStatus {
  // The first match is the job's own: nested blocks repeat keys such as `state`.
  const field = (key: string): string | undefined => new RegExp(`^[ \\t]*${key} = (.*)`, 'm').exec(text)?.[1];
  const jobState = field('state');
  if (!jobState) throw new Failure('invalid', `launchctl print gave no state for ${name}`);
  const runs = asNumber(field('runs'));
  const lastExitCode = asNumber(/^\d+/.exec(field('last exit code') ?? '')?.[0]);
  return {
    state: toState(jobState, lastExitCode),
    restarts: runs === undefined ? undefined : Math.max(0, runs - 1),
    isRestarting: jobState === 'spawn scheduled',
    lastExitCode,
  };
}

function toState(jobState: string, lastExitCode: number | undefined): ServiceState {
  if (jobState === 'running') return 'active';
  if (['spawn scheduled', 'spawning', 'xpcproxy'].includes(jobState)) return 'activating';
  return lastExitCode || jobState === 'spawn failed' ? 'failed' : 'inactive';
}
