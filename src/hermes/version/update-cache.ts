import { Failure, toFailure } from '../../system/failure.js';
import { listFolder } from '../../system/files.js';
import { asMapping, asNumber, isMapping, type Mapping } from '../../system/values.js';
import { readJsonFile } from '../formats.js';
import type { Evidence } from './evidence.js';
import { asCommit, isSameCommit } from './git.js';
import { asChannel, asVersion, compareVersions, type Install, type RunningCode } from './install.js';

/** From this release on, Hermes asks GitHub where it cannot count for itself. */
const FIRST_TO_ASK_UPSTREAM = '0.20.2';

/** One of Hermes's own update checks, of any of the three generations. */
export interface UpdateCheck {
  checkedAt: number;
  /** -1 is an update of unknown size. */
  behind: number | undefined;
  version: string | undefined;
  commit: string | undefined;
  /** The older generations have none, and compare with main. */
  channel?: string | undefined;
}

/** A profile's caches. One that is broken does not spoil the rest. */
export function readUpdateChecks(home: string): { checks: UpdateCheck[]; failure: Failure | undefined } {
  let failure: Failure | undefined;
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      failure ??= toFailure(error);
      return undefined;
    }
  };
  const newer = (attempt(() => listFolder(`${home}/source-checks`)) ?? [])
    .filter(({ name }) => name.endsWith('.json') && name !== 'release-runtime.json')
    .map(({ name }) => `source-checks/${name}`);
  const checks = ['.update_check', ...newer].flatMap(
    (file) => toCheck(asMapping(attempt(() => readJsonFile(`${home}/${file}`))?.value)) ?? [],
  );
  return { checks, failure };
}

function toCheck(cache: Mapping): UpdateCheck | undefined {
  const checkedAt = asNumber(cache.ts);
  if (checkedAt === undefined) return undefined;
  if (!isMapping(cache.status)) {
    return {
      checkedAt,
      behind: asCount(cache.behind),
      version: asVersion(cache.ver),
      commit: asCommit(cache.head ?? cache.rev),
    };
  }
  const { supported, error, behind, updateAvailable, rollback, currentSha, channel } = cache.status;
  if (supported === false) return undefined;
  const identity = asMapping(cache.identity);
  // Hermes offers a rollback as an update, to a checkout that is ahead of the release.
  const count = rollback === true ? 0 : (asCount(behind) ?? (updateAvailable === true ? -1 : undefined));
  return {
    checkedAt,
    behind: error ? undefined : count,
    version: undefined,
    commit: asCommit(identity.head ?? currentSha),
    channel: asChannel(identity.channel ?? channel),
  };
}

function asCount(value: unknown): number | undefined {
  const count = asNumber(value);
  return count !== undefined && Number.isInteger(count) && count >= -1 ? count : undefined;
}

/** Whether the check was made on the code that is there now. A manual pull or a new image leaves the old cache behind. */
export function isForCurrentCode(
  check: UpdateCheck,
  install: Install | undefined,
  running: RunningCode | undefined,
): boolean {
  if (install && differ(check, install)) return false;
  if (!running) return true;
  const order = check.version && running.version ? compareVersions(check.version, running.version) : 0;
  // A later version than the gateway's is an update that awaits a restart.
  if (order !== 0) return order > 0;
  return !!install?.commit || !differ(check, running);
}

type Code = Pick<UpdateCheck, 'version' | 'commit'>;

function differ(one: Code, other: Code): boolean {
  if (one.version && other.version && compareVersions(one.version, other.version) !== 0) return true;
  return !!one.commit && !!other.commit && !isSameCommit(one.commit, other.commit);
}

export function cacheEvidence(check: UpdateCheck, install: Install | undefined): Evidence | undefined {
  const { checkedAt, behind, channel = 'main' } = check;
  if (behind === undefined) return undefined;
  const isCount = behind >= 0 && !(install && isFalseCount(check, install));
  return { source: 'cache', channel, checkedAt, behind: isCount ? behind : 'some' };
}

/** Older releases ran git's count in shallow clones, and wrote 1 for "some" on PyPI installs and SSH remotes. */
function isFalseCount({ behind, version, commit }: UpdateCheck, install: Install): boolean {
  if (!behind || commit || compareVersions(version ?? install.version ?? '0', FIRST_TO_ASK_UPSTREAM) >= 0) return false;
  const { checkout, method } = install;
  const writesOne = checkout ? /^(?:git@|ssh:)/.test(checkout.originUrl ?? '') : method === 'pip';
  return !!checkout?.shallow || (behind === 1 && writesOne);
}

/** The channel that the install follows. Where its config names none, that of Hermes's own last check. */
export function channelOf(install: Install | undefined, currentChecks: UpdateCheck[]): string {
  const last = newestFirst(currentChecks).find(({ channel }) => channel);
  return install?.chosenChannel ?? last?.channel ?? install?.defaultChannel ?? 'main';
}

export function newestFirst(checks: UpdateCheck[]): UpdateCheck[] {
  return [...checks].sort((a, b) => b.checkedAt - a.checkedAt);
}
