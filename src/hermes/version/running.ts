import { ifReadable } from '../../system/failure.js';
import { MINUTE } from '../../system/time.js';
import { asMapping } from '../../system/values.js';
import { readJsonFile } from '../formats.js';
import { asCommit } from './git.js';
import { asVersion } from './install.js';

/** A live gateway that names its code also rewrites the file every minute. */
const RECENT_SECONDS = 5 * MINUTE;

/** The code that a gateway says it runs. Where only the data volume is mounted, nothing else tells what is installed. */
export interface RunningCode {
  version: string | undefined;
  commit: string | undefined;
  writtenAt: number;
}

export function readRunningCode(home: string): RunningCode | undefined {
  const file = ifReadable(() => readJsonFile(`${home}/gateway_state.json`));
  const state = asMapping(file?.value);
  const [version, commit] = [asVersion(state.code_version), asCommit(state.code_sha)];
  return file && (version ?? commit) ? { version, commit, writtenAt: file.writtenAt } : undefined;
}

/** The code of the first profile whose gateway wrote recently, or else of the last to write. It stops at the first. */
export function currentCode<T>(
  profiles: T[],
  read: (profile: T) => RunningCode | undefined,
  now: number,
): RunningCode | undefined {
  let newest: RunningCode | undefined;
  for (const profile of profiles) {
    const code = read(profile);
    if (code && now - code.writtenAt < RECENT_SECONDS) return code;
    if (code && code.writtenAt > (newest?.writtenAt ?? 0)) newest = code;
  }
  return newest;
}
