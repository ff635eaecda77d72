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
