import { Failure } from '../../system/failure.js';
import { monotonicMs } from '../../system/time.js';
import { asNumber } from '../../system/values.js';
import { ask, MANAGER_NAMES, SERVICE_STATES, type ServiceManager, type Unit, type UnitStatus } from './service.js';
import { readUnitFolder } from './unit-files.js';

const PROPERTIES = 'ActiveState,SubState,NRestarts,ExecMainStatus,ActiveEnterTimestampMonotonic';
/** What systemctl says where systemd is not the init system, or the user's own manager is not running. */
const NO_MANAGER =
  /not been booted with systemd|Failed to connect to .*bus|Failed to get D-Bus connection|Running in chroot/;
/** A unit in a loop is `active` for the few seconds that each attempt lasts. */
const JUST_STARTED_MS = 30_000;

export const systemd: ServiceManager = {
  findUnits: (userHome, word) => [
    ...readUnitFolder(`${userHome}/.config/systemd/user`, 'systemd_user', userHome, word),
    ...readUnitFolder('/etc/systemd/system', 'systemd_system', userHome, word),
  ],

  async queryUnits(units) {
    const groups = MANAGER_NAMES.map((name) => units.filter((unit) => unit.manager === name));
    return new Map((await Promise.all(groups.map(show))).flat());
  },
};

/** Asks about the units of one manager, all at once. The answer has a paragraph for each, in order. */
async function show(units: Unit[]): Promise<[Unit, UnitStatus][]> {
  if (!units[0]) return [];
  const flags = units[0].manager === 'systemd_user' ? ['--user'] : [];
  const args = [...flags, 'show', ...units.map(({ name }) => name), `--property=${PROPERTIES}`];
  // A system service has no session, and so lacks the variable that leads to its user's manager.
  const answer = await ask('systemctl', args, {
    XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}`,
  });
  if (!answer || NO_MANAGER.test(answer.stderr)) return [];
  const paragraphs = answer.stdout.trim().split('\n\n');
  if (answer.code !== 0) throw new Failure('io', `systemctl show ended with code ${answer.code}`);
  return units.map((unit, position) => [unit, parseStatus(unit, paragraphs[position] ?? '')]);
}

function parseStatus({ name }: Unit, paragraph: string): UnitStatus {
  const property = (key: string): string | undefined => new RegExp(`^${key}=(.*)`, 'm').exec(paragraph)?.[1];
  const activeState = property('ActiveState');
  if (!activeState) throw new Failure('invalid', `systemctl show gave no state for ${name}`);
  // The rarer states, such as `reloading`, are all those of a unit that runs.
  const state = SERVICE_STATES.find((known) => known === activeState) ?? 'active';
  const activeSinceMs = (asNumber(property('ActiveEnterTimestampMonotonic')) ?? 0) / 1000;
  const hasJustStarted =
    state === 'active' && activeSinceMs > 0 && Math.abs(monotonicMs() - activeSinceMs) < JUST_STARTED_MS;
  return {
    state,
    restarts: asNumber(property('NRestarts')),
    isRestarting: hasJustStarted || (property('SubState')?.includes('auto-restart') ?? false),
    lastExitCode: asNumber(property('ExecMainStatus')),
  };
}
