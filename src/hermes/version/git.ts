import { spawnSync } from 'node:child_process';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { cachedReader, entryExists, MIB, readSmallText, statIfPresent } from '../../system/files.js';
import { asNumber } from '../../system/values.js';
import type { Evidence } from './evidence.js';

const UPSTREAM_REF = 'refs/remotes/origin/main';
const GIT_TIMEOUT_MS = 5000;
const MAX_REFS_BYTES = 16 * MIB;

export interface Checkout {
  /** Where HEAD is. A linked work tree keeps its refs and objects elsewhere, in `commonFolder`. */
  gitFolder: string;
  commonFolder: string;
  head: string | undefined;
  shallow: boolean;
}

export function asCommit(text: unknown): string | undefined {
  return typeof text === 'string' ? /^(?!0+\b)[\da-f]{7,64}\b/.exec(text.trim())?.[0] : undefined;
}

/** Reads git's files, and does not run it. */
export function readCheckout(folder: string): Checkout | undefined {
  const dotGit = statIfPresent(`${folder}/.git`);
  if (!dotGit) return undefined;
  const pointer = dotGit.isFile() ? readSmallText(`${folder}/.git`)?.replace('gitdir:', '').trim() : undefined;
  const gitFolder = path.resolve(folder, pointer ?? '.git');
  const commonFolder = path.resolve(gitFolder, readSmallText(`${gitFolder}/commondir`)?.trim() ?? '.');
  const head = readSmallText(`${gitFolder}/HEAD`);
  const branch = /^ref: (refs\/\S+)/.exec(head ?? '')?.[1];
  return {
    gitFolder,
    commonFolder,
    head: branch ? readRef(commonFolder, branch) : asCommit(head),
    shallow: entryExists(`${commonFolder}/shallow`),
  };
}

const readPackedRefs = cachedReader(MAX_REFS_BYTES, (text) => {
  const lines = text.matchAll(/^([\da-f]+) (refs\/(?:heads\/\S+|remotes\/origin\/main))$/gm);
  return new Map([...lines].map(([, commit, ref]) => [ref, commit]));
});

function readRef(commonFolder: string, ref: string): string | undefined {
  return asCommit(readSmallText(`${commonFolder}/${ref}`) ?? readPackedRefs(`${commonFolder}/packed-refs`)?.get(ref));
}

export function usesSshRemote({ commonFolder }: Checkout): boolean {
  return /^\s*url\s*=\s*(?:git@|ssh:)/m.test(readSmallText(`${commonFolder}/config`) ?? '');
}

/** A shallow clone gives no evidence: its counts have been off by thousands, in both directions. */
export function gitEvidence(checkout: Checkout): Evidence | undefined {
  const { head, shallow, commonFolder } = checkout;
  if (shallow || !head) return undefined;
  const target = readRef(commonFolder, UPSTREAM_REF);
  const checkedAt = target && fetchedAt(checkout, target);
  if (!target || !checkedAt) return undefined;
  const behind = head === target ? 0 : countCommits(commonFolder, `${head}..${target}`);
  return behind === undefined ? undefined : { source: 'git', checkedAt, behind };
}

const readFetchHead = cachedReader(MAX_REFS_BYTES, (text, _path, { mtimeMs }) => ({
  main: /^([\da-f]+)\t[^\t]*\tbranch 'main' of /m.exec(text)?.[1],
  at: mtimeMs / 1000,
}));

const readLastLogTime = cachedReader(MAX_REFS_BYTES, (text, _path, { mtimeMs }) => {
  const loggedAt = asNumber([...text.matchAll(/> (\d+) [+-]\d{4}\b/g)].at(-1)?.[1]);
  return loggedAt && Math.min(loggedAt, mtimeMs / 1000);
});

/** FETCH_HEAD dates the last fetch only if that fetch brought main. A fresh clone has only its log to go by. */
function fetchedAt({ gitFolder, commonFolder }: Checkout, target: string): number | undefined {
  const lastFetch = readFetchHead(`${gitFolder}/FETCH_HEAD`);
  if (lastFetch?.main === target) return lastFetch.at;
  const looseRef = statIfPresent(`${commonFolder}/${UPSTREAM_REF}`);
  return (
    readLastLogTime(`${commonFolder}/logs/${UPSTREAM_REF}`) ??
    (looseRef ? looseRef.mtimeMs / 1000 : readLastLogTime(`${commonFolder}/logs/refs/remotes/origin/HEAD`))
  );
}

/** A failure is remembered for a while too, so that a machine without git does not try on every scrape. */
const counts = new QuickLRU<string, number | undefined>({ maxSize: 8, maxAge: 3_600_000 });

function countCommits(commonFolder: string, range: string): number | undefined {
  const key = `${commonFolder} ${range}`;
  if (!counts.has(key)) {
    // A partial clone would otherwise fetch what it lacks.
    const git = spawnSync(
      'git',
      ['-c', 'protocol.allow=never', `--git-dir=${commonFolder}`, 'rev-list', '--count', range],
      {
        env: { PATH: process.env.PATH, GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' },
        encoding: 'utf8',
        timeout: GIT_TIMEOUT_MS,
      },
    );
    counts.set(key, git.status === 0 ? asNumber(git.stdout) : undefined);
  }
  return counts.get(key);
}
