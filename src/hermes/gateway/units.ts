import fs from 'node:fs';
import path from 'node:path';
import type { Unit, UnitStatus } from '../../platform/services/service.js';
import { ifReadable } from '../../system/failure.js';
import { expandTilde } from '../profiles.js';

/** Only units with this in their name are looked at. */
export const UNIT_NAME_WORD = 'hermes';
const HERMES_UNIT_NAME = /^(?:hermes-gateway|ai\.hermes\.gateway)\b/;
const GATEWAY_COMMAND = /\bgateway[ ./]run\b/;
/** With this exit code a gateway asks its manager to start it again. */
const PLANNED_RESTART_CODE = 75;
/** Fewer restarts than this are no loop. */
export const LOOP_RESTARTS = 3;

/** The home whose gateway the unit runs, if it runs one. Unit names collide across roots, so they do not decide. */
export function gatewayHomeOf(unit: Unit, userHome: string): string | undefined {
  const runsGateway = GATEWAY_COMMAND.test(unit.command.join(' '));
  if (!runsGateway && !HERMES_UNIT_NAME.test(unit.name)) return undefined;
  const usualHome = runsGateway && unit.manager !== 'systemd_system' ? `${userHome}/.hermes` : '';
  const home = expandTilde(unit.environment.HERMES_HOME?.trim() || usualHome, userHome);
  if (!path.isAbsolute(home)) return undefined;

  const chosen = profileFlag(unit.command);
  const { root, profile } = splitHome(home);
  if (chosen === undefined || chosen === profile) return path.resolve(home);
  return chosen === 'default' ? root : path.join(root, 'profiles', chosen);
}

/** The name of the profile with this home, whether or not it exists. Undefined for a home outside the root. */
export function profileAt(home: string, root: string): string | undefined {
  if (home === path.resolve(root)) return 'default';
  const parts = splitHome(home);
  return isSameRoot(parts.root, root) ? parts.profile : undefined;
}

function splitHome(home: string): { root: string; profile: string } {
  return path.basename(path.dirname(home)) === 'profiles'
    ? { root: path.resolve(home, '../..'), profile: path.basename(home) }
    : { root: path.resolve(home), profile: 'default' };
}

function isSameRoot(a: string, b: string): boolean {
  return path.resolve(a) === path.resolve(b) || ifReadable(() => fs.realpathSync(a) === fs.realpathSync(b)) === true;
}

/** Hermes lets this flag override its home. */
function profileFlag(command: string[]): string | undefined {
  return /(?:^| )(?:--profile[ =]|-p )([a-z\d][\w-]*)(?: |$)/.exec(command.join(' '))?.[1];
}

/** Hermes's units have no limit on starts, so a loop never ends as `failed`. The count alone may be months old. */
export function isLooping(status: UnitStatus, earlierRestarts = Infinity): boolean {
  const { restarts = 0, isRestarting, lastExitCode } = status;
  if (restarts < LOOP_RESTARTS) return false;
  return restarts > earlierRestarts || (isRestarting && lastExitCode !== PLANNED_RESTART_CODE);
}
