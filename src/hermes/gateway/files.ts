import { toFailure, type Failure } from '../../system/failure.js';
import { asMapping, isMapping, type Mapping } from '../../system/values.js';
import { readJsonFile } from '../formats.js';

/** gateway.lock is left out: testing that lock can keep a starting gateway from taking it. */
const FILE_NAMES = {
  state: 'gateway_state.json',
  pid: 'gateway.pid',
  heartbeat: 'state/gateway.heartbeat',
  lifecycle: 'state/gateway.lifecycle.json',
  drain: '.drain_request.json',
};

export interface GatewayFile {
  fields: Mapping;
  writtenAt: number;
}

export type GatewayFiles = Partial<Record<keyof typeof FILE_NAMES, GatewayFile>> & {
  /** Why a file that is there could not be read. The other files still count. */
  failures: Partial<Record<keyof typeof FILE_NAMES, Failure>>;
};

/** What the last gateway launched from this home wrote about itself. */
export function readGatewayFiles(home: string): GatewayFiles {
  const files: GatewayFiles = { failures: {} };
  const read = (key: keyof typeof FILE_NAMES): void => {
    try {
      const file = readJsonFile(`${home}/${FILE_NAMES[key]}`);
      if (!file) return;
      // The oldest pid files hold a bare number.
      const fields = key === 'pid' && !isMapping(file.value) ? { pid: file.value } : asMapping(file.value);
      files[key] = { fields, writtenAt: file.writtenAt };
    } catch (error) {
      files.failures[key] = toFailure(error);
    }
  };
  read('state');
  read('pid');
  read('heartbeat');
  if (files.state ?? files.pid ?? files.heartbeat) read('lifecycle');
  if (files.state?.fields.gateway_state === 'draining') read('drain');
  return files;
}
