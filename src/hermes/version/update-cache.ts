import { Failure, toFailure } from '../../system/failure.js';
import { listFolder } from '../../system/files.js';
import { asMapping, asNumber, isMapping, type Mapping } from '../../system/values.js';
import { readJsonFile } from '../formats.js';
import type { Profile } from '../profiles.js';
import type { Evidence } from './evidence.js';
import { asCommit, usesSshRemote } from './git.js';
import { asVersion, type Install } from './install.js';

/** From this release on, Hermes asks GitHub where it cannot count for itself. */
const FIRST_TO_ASK_UPSTREAM = '0.20.2';

/** One of Hermes's own update checks, of any of the three generations. */
export interface UpdateCheck {
  checkedAt: number;
  /** -1 is an update of unknown size. */
  behind: number | undefined;
  version: string | undefined;
  commit: string | undefined;
}

/** Newest first. Each profile has its own cache, and one that is broken does not spoil the rest. */
export function readUpdateChecks(profiles: Profile[]): { checks: UpdateCheck[]; failure: Failure | undefined } {
  const checks: UpdateCheck[] = [];
  let failure: Failure | undefined;
  const attempt = (read: () => void): void => {
    try {
      read();
    } catch (error) {
      failure ??= toFailure(error);
    }
  };
  const load = (path: string): void => {
    const file = readJsonFile(path);
    const check = file && toCheck(asMapping(file.value));
    if (check) checks.push(check);
  };

  for (const { home } of profiles) {
    attempt(() => load(`${home}/.update_check`));
    attempt(() => {
      const names = listFolder(`${home}/source-checks`).map(({ name }) => name);
      for (const name of names.filter((file) => file.endsWith('.json') && file !== 'release-runtime.json')) {
        attempt(() => load(`${home}/source-checks/${name}`));
      }
    });
  }
  return { checks: checks.sort((a, b) => b.checkedAt - a.checkedAt), failure };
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
  const { supported, error, behind, updateAvailable, currentSha } = cache.status;
  if (supported === false || error) return undefined;
  const commit = asCommit(asMapping(cache.identity).head ?? currentSha);
  return {
    checkedAt,
    behind: asCount(behind) ?? (updateAvailable === true ? -1 : undefined),
    version: undefined,
    commit,
  };
}

function asCount(value: unknown): number | undefined {
  const count = asNumber(value);
  return count !== undefined && Number.isInteger(count) && count >= -1 ? count : undefined;
}

export function cacheEvidence(check: UpdateCheck, install: Install | undefined): Evidence | undefined {
  const { checkedAt, behind } = check;
  if (behind === undefined || (install && contradicts(install, check))) return undefined;
  const isCount = behind >= 0 && !(install && isStandIn(check, install));
  return { source: 'cache', checkedAt, behind: isCount ? behind : 'some' };
}

function contradicts(install: Install, { version, commit }: UpdateCheck): boolean {
  const release = (text: string): string | undefined => text.split('+')[0];
  if (version && install.version && release(version) !== release(install.version)) return true;
  return !!commit && !!install.commit && !commit.startsWith(install.commit) && !install.commit.startsWith(commit);
}

/** Older releases ran git's count in shallow clones, and wrote 1 for "some" on PyPI installs and SSH remotes. */
function isStandIn({ behind, version, commit }: UpdateCheck, install: Install): boolean {
  const writer = version ?? install.version ?? '0';
  if (!behind || commit || writer.localeCompare(FIRST_TO_ASK_UPSTREAM, 'en', { numeric: true }) >= 0) return false;
  const { checkout, method } = install;
  return !!checkout?.shallow || (behind === 1 && (checkout ? usesSshRemote(checkout) : method === 'pip'));
}
