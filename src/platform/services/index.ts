import { isMacos } from '../os.js';
import { launchd } from './launchd.js';
import type { ServiceManager } from './service.js';
import { systemd } from './systemd.js';

export function serviceManager(): ServiceManager {
  return isMacos() ? launchd : systemd;
}
