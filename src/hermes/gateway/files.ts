import { toFailure, type Failure } from '../../system/failure.js';
import { cachedReader, keyOfFiles, MIB, readBytes, statIfPresent } from '../../system/files.js';
import type { OpenMemo } from '../../system/memo.js';
import { DAY, HOUR, nowSeconds } from '../../system/time.js';
import { asMapping, asNumber, asTexts, asTime, isMapping, type Mapping } from '../../system/values.js';
import { readJsonFile } from '../formats.js';
import { asCommit, isSameCommit } from '../version/git.js';
import { asVersion, compareVersions } from '../version/install.js';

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

/** Hermes keeps the last 40 epochs, one on each line, and skips a line that is no number. */
const readStarts = cachedReader(MIB, (text) => text.split('\n').flatMap((line) => asNumber(line) ?? []));
/** A start in a container may be stamped by a clock that is a little ahead of ours. */
const CLOCK_SLACK_SECONDS = 60;

/** How often a gateway was started from this home in the last hour. Undefined where Hermes keeps no log of it. */
export function countRecentStarts(home: string): number | undefined {
  const now = nowSeconds();
  const starts = readStarts(`${home}/gateway-starts.log`);
  return starts?.filter((start) => start > now - HOUR && start < now + CLOCK_SLACK_SECONDS).length;
}

/** Hermes never rotates the file, so only its end is read. */
const EXIT_LOG_BYTES = 256 * 1024;

/** How often a gateway found in the last day that the one before it had died without a word. */
export function countHardDeaths(home: string, memo: OpenMemo): number | undefined {
  const path = `${home}/logs/gateway-exit-diag.log`;
  const stats = statIfPresent(path);
  if (!stats?.isFile()) return undefined;
  const times = memo<number[]>('deaths').reuse(keyOfFiles([stats]), Infinity, () =>
    readBytes(path, EXIT_LOG_BYTES, Math.max(0, stats.size - EXIT_LOG_BYTES))
      .toString('latin1')
      .split('\n')
      .filter((line) => /"tag": ?"gateway\.previous_unclean_exit"/.test(line))
      .flatMap((line) => asTime(/"ts": ?"([^"]+)"/.exec(line)?.[1]) ?? []),
  );
  return times.filter((time) => time > nowSeconds() - DAY).length;
}

/** Where Hermes's Docker image keeps its code. */
const IMAGE_CODE_FOLDER = '/opt/hermes/';

export interface Code {
  commit?: string | undefined;
  version?: string | undefined;
}

/** What a gateway says it runs. One in another container runs its image's code, not that of any install we can see. */
export function comparableCode(state: Mapping, isVisible: boolean): Code {
  if (!isVisible && asTexts(state.argv)[0]?.startsWith(IMAGE_CODE_FOLDER)) return {};
  return { commit: asCommit(state.code_sha), version: asVersion(state.code_version) };
}

/** Commits decide where both are known: the two sides read their versions from different files. */
export function isSameCode(a: Code, b: Code): boolean | undefined {
  if (a.commit && b.commit) return isSameCommit(a.commit, b.commit);
  return a.version && b.version ? compareVersions(a.version, b.version) === 0 : undefined;
}
