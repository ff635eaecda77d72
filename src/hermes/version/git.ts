import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { cachedReader, entryExists, MIB, readSmallText, signature, statIfPresent } from '../../system/files.js';
import { RECHECK_SECONDS, type Memo, type OpenMemo } from '../../system/memo.js';
import { asNumber } from '../../system/values.js';
import type { Evidence } from './evidence.js';

const GIT_TIMEOUT_MS = 5000;

/**
 * Runs a command that only reads. Its output is kept for as long as `state` is the same, and so for a while is a
 * failure, so that a machine without git does not try on every scrape.
 */
function askGit(answer: Memo<string | undefined>, gitFolder: string, args: string[], state = ''): string | undefined {
  return answer.reuse(
    [gitFolder, ...args, state].join('\0'),
    answer.value === undefined ? RECHECK_SECONDS : Infinity,
    () => {
      // A partial clone would otherwise fetch what it lacks.
      const git = spawnSync('git', ['-c', 'protocol.allow=never', `--git-dir=${gitFolder}`, ...args], {
        env: { PATH: process.env.PATH, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
        encoding: 'utf8',
        timeout: GIT_TIMEOUT_MS,
      });
      return git.status === 0 ? git.stdout : undefined;
    },
  );
}

const UPSTREAM_REF = 'refs/remotes/origin/main';
/** The only remote ref that a fresh clone has logged. */
const CLONED_REF = 'refs/remotes/origin/HEAD';
/** What the file HEAD names where the refs are in a reftable. */
const REFTABLE_BRANCH = 'refs/heads/.invalid';
const MAX_REFS_BYTES = 16 * MIB;

interface Repository {
  /** Where HEAD is. A linked work tree keeps its refs and objects elsewhere, in `commonFolder`. */
  gitFolder: string;
  commonFolder: string;
  /** A signature that changes with the refs. Set only where they are in a reftable, which git alone can read. */
  reftable: string | undefined;
}

export interface Checkout extends Repository {
  head: string | undefined;
  shallow: boolean;
  originUrl: string | undefined;
}

export function asCommit(text: unknown): string | undefined {
  return typeof text === 'string' ? /^(?!0+\b)[\da-f]{7,64}\b/.exec(text.trim())?.[0] : undefined;
}

/** Either may be shortened. */
export function isSameCommit(one: string, other: string): boolean {
  return one.startsWith(other) || other.startsWith(one);
}

export function readCheckout(folder: string, memo: OpenMemo): Checkout | undefined {
  const dotGit = statIfPresent(`${folder}/.git`);
  if (!dotGit) return undefined;
  const pointer = dotGit.isFile() ? readSmallText(`${folder}/.git`)?.replace('gitdir:', '').trim() : undefined;
  const gitFolder = path.resolve(folder, pointer ?? '.git');
  const { commonFolder, shallow, originUrl } = readLayout(gitFolder);

  const headText = readSmallText(`${gitFolder}/HEAD`);
  const branch = /^ref: (refs\/\S+)/.exec(headText ?? '')?.[1];
  const tables = (parent: string): string => signature(statIfPresent(`${parent}/reftable/tables.list`));
  const reftable = branch === REFTABLE_BRANCH ? tables(gitFolder) + tables(commonFolder) : undefined;
  const repository = { gitFolder, commonFolder, reftable };
  const head = branch ? readRef(repository, reftable === undefined ? branch : 'HEAD', memo) : asCommit(headText);
  return { ...repository, head, shallow, originUrl };
}

function readLayout(gitFolder: string): Pick<Checkout, 'commonFolder' | 'shallow' | 'originUrl'> {
  const commonFolder = path.resolve(gitFolder, readSmallText(`${gitFolder}/commondir`)?.trim() ?? '.');
  const origin = /^\[remote "origin"\]([^[]*)/m.exec(readSmallText(`${commonFolder}/config`) ?? '')?.[1];
  return {
    commonFolder,
    shallow: entryExists(`${commonFolder}/shallow`),
    originUrl: /^[ \t]*url[ \t]*=[ \t]*(\S+)/m.exec(origin ?? '')?.[1],
  };
}

const readPackedRefs = cachedReader(MAX_REFS_BYTES, (text) => {
  const lines = text.matchAll(/^([\da-f]+) (refs\/(?:heads\/\S+|remotes\/origin\/main))$/gm);
  return new Map([...lines].map(([, commit, ref]) => [ref, commit]));
});

function readRef({ gitFolder, commonFolder, reftable }: Repository, ref: string, memo: OpenMemo): string | undefined {
  if (reftable !== undefined)
    return asCommit(askGit(memo(`commit of ${ref}`), gitFolder, ['rev-parse', '--verify', ref], reftable));
  return asCommit(readSmallText(`${commonFolder}/${ref}`) ?? readPackedRefs(`${commonFolder}/packed-refs`)?.get(ref));
}

/** A shallow clone gives no evidence: its counts have been off by thousands, in both directions. */
export function gitEvidence(checkout: Checkout, memo: OpenMemo): Evidence | undefined {
  const { head, shallow, commonFolder } = checkout;
  if (shallow || !head) return undefined;
  const target = readRef(checkout, UPSTREAM_REF, memo);
  const checkedAt = target && fetchedAt(checkout, target, memo);
  if (!target || !checkedAt) return undefined;
  const behind =
    head === target
      ? 0
      : asNumber(askGit(memo('commits behind', 'notify'), commonFolder, ['rev-list', '--count', `${head}..${target}`]));
  return behind === undefined ? undefined : { source: 'git', channel: 'main', checkedAt, behind };
}

const readFetchHead = cachedReader(MAX_REFS_BYTES, (text, _path, { mtimeMs }) => ({
  main: /^([\da-f]+)\t[^\t]*\tbranch 'main' of /m.exec(text)?.[1],
  at: mtimeMs / 1000,
}));

const readLastLogTime = cachedReader(MAX_REFS_BYTES, (text, _path, { mtimeMs }) => {
  const time = asNumber([...text.matchAll(/> (\d+) [+-]\d{4}\b/g)].at(-1)?.[1]);
  return time && Math.min(time, mtimeMs / 1000);
});

/** FETCH_HEAD dates the last fetch only if that fetch brought main. A fresh clone has only its log to go by. */
function fetchedAt(repository: Repository, target: string, memo: OpenMemo): number | undefined {
  const lastFetch = readFetchHead(`${repository.gitFolder}/FETCH_HEAD`);
  if (lastFetch?.main === target) return lastFetch.at;
  const looseRef = statIfPresent(`${repository.commonFolder}/${UPSTREAM_REF}`);
  return (
    loggedAt(repository, UPSTREAM_REF, memo) ??
    (looseRef ? looseRef.mtimeMs / 1000 : loggedAt(repository, CLONED_REF, memo))
  );
}

function loggedAt({ commonFolder, reftable }: Repository, ref: string, memo: OpenMemo): number | undefined {
  if (reftable === undefined) return readLastLogTime(`${commonFolder}/logs/${ref}`);
  const args = ['log', '--walk-reflogs', '-1', '--no-show-signature', '--date=unix', '--format=%gd', ref, '--'];
  return asNumber(/@\{(\d+)\}/.exec(askGit(memo(`log of ${ref}`), commonFolder, args, reftable) ?? '')?.[1]);
}
