import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { ifReadable } from '../../system/failure.js';
import { cachedReader, entryExists, listFolder, MIB, readSmallText, statIfPresent } from '../../system/files.js';
import { MINUTE } from '../../system/time.js';
import { asMapping, asNumber, asText, type Mapping } from '../../system/values.js';
import type { OpenMemo } from '../../system/memo.js';
import { readConfig } from '../config.js';
import { readJsonFile } from '../formats.js';
import { asCommit, readCheckout, type Checkout } from './git.js';

export const INSTALL_METHODS = ['git', 'docker', 'pip', 'nix', 'unknown'] as const;
export type InstallMethod = (typeof INSTALL_METHODS)[number];

const MAX_SOURCE_BYTES = 4 * MIB;
const PACKAGE_FOLDERS = ['hermes_agent/hermes_cli', 'hermes_cli'];

export interface Install {
  version: string | undefined;
  method: InstallMethod;
  commit: string | undefined;
  checkout: Checkout | undefined;
  chosenChannel: string | undefined;
  defaultChannel: string;
}

interface Places {
  root: string;
  installFolders: string[];
  managedConfig: string | undefined;
}

export function findInstallFolder(candidates: string[]): string | undefined {
  return candidates.find((folder) => ifReadable(() => statIfPresent(folder))?.isDirectory());
}

/** Undefined where no install can be seen, as with Hermes in Docker. */
export function readInstall({ root, installFolders, managedConfig }: Places, memo: OpenMemo): Install | undefined {
  const folder = findInstallFolder(installFolders);
  if (folder === undefined) return undefined;
  const checkout = readCheckout(folder, memo);
  const stamp = readStamp(folder, checkout);
  const dockerCommit = checkout?.head ? undefined : asCommit(readSmallText(`${folder}/.hermes_build_sha`));
  const pipVersion = checkout ? undefined : readPipVersion(folder);
  const methods = [
    readSmallText(`${folder}/.install_method`)?.trim(),
    stamp.distribution,
    checkout && 'git',
    dockerCommit && 'docker',
    folder.startsWith('/nix/store/') && 'nix',
    pipVersion && 'pip',
    stamp.source,
  ];
  return {
    version: asVersion(stamp.baseVersion) ?? findInSource(folder, ['__init__.py'], readVersionLiteral) ?? pipVersion,
    method: methods.map(asMethod).find(Boolean) ?? methodNotedInHome(root),
    commit: checkout?.head ?? asCommit(stamp.commit) ?? dockerCommit,
    checkout,
    chosenChannel: chosenChannel(folder, root, managedConfig),
    defaultChannel: defaultChannel(packageFolders(folder)[0], checkout),
  };
}

/** Older installers wrote the method to a file in the home. */
export function methodNotedInHome(root: string): InstallMethod {
  return asMethod(readSmallText(`${root}/.install_method`)?.trim()) ?? 'unknown';
}

function asMethod(word: unknown): InstallMethod | undefined {
  return INSTALL_METHODS.find((method) => method !== 'unknown' && method === (word === 'nixos' ? 'nix' : word));
}

/** Leaves out Hermes's placeholders, `unknown` and `0.0.0`. */
export function asVersion(value: unknown): string | undefined {
  const text = asText(value);
  return text && text !== '0.0.0' && /^\d[\w.+-]{0,63}$/.test(text) ? text : undefined;
}

/** Orders two of Hermes's versions by their release, so that `0.30.1+12.gabc1234` equals `0.30.1`. */
export function compareVersions(one: string, other: string): number {
  const release = (version: string): string => version.replace(/\+.*/, '');
  return release(one) === release(other) ? 0 : release(one).localeCompare(release(other), 'en', { numeric: true });
}

/** Hermes ignores a stamp with no commit, and one that a checkout has moved on from. */
function readStamp(folder: string, checkout: Checkout | undefined): Mapping {
  const stamp = asMapping(readJsonFile(`${folder}/install-stamp.json`)?.value);
  const commit = asCommit(stamp.commit);
  return commit && (stamp.source !== 'git' || commit === (checkout?.head ?? commit)) ? stamp : {};
}

function readPipVersion(sitePackages: string): string | undefined {
  const versions = listFolder(sitePackages).map(({ name }) => /^hermes_agent-(.+)\.dist-info$/.exec(name)?.[1]);
  return asVersion(versions.find(Boolean));
}

const readVersionLiteral = cachedReader(MAX_SOURCE_BYTES, (text) =>
  asVersion(/^__version__\b[^=\n]*=\s*["']([^"']+)/m.exec(text)?.[1]),
);
const readConfigVersionLiteral = cachedReader(MAX_SOURCE_BYTES, (text) =>
  asNumber(/^[^#\n]*?["']_config_version["']\s*:\s*(\d+)/m.exec(text)?.[1]),
);

export function latestConfigVersion(folder: string): number | undefined {
  return findInSource(folder, ['config_defaults.py', 'config.py'], readConfigVersionLiteral);
}

function packageFolders(folder: string): string[] {
  return PACKAGE_FOLDERS.map((name) => `${folder}/${name}`).filter(entryExists);
}

function findInSource<T>(folder: string, files: string[], read: (path: string) => T | undefined): T | undefined {
  for (const packageFolder of packageFolders(folder)) {
    for (const file of files) {
      const found = read(`${packageFolder}/${file}`);
      if (found !== undefined) return found;
    }
  }
  return undefined;
}

/** Hermes follows an update channel: `main` is that branch, `stable` is the latest release, and there are others. */

const OFFICIAL_ORIGIN = /github\.com[:/]NousResearch\/hermes-agent(?:\.git)?\/?$/i;
/** The version does not tell which code puts an official checkout on `stable`. This function of Hermes's does. */
const STABLE_BY_DEFAULT = 'def _tracks_official_origin';

export function asChannel(value: unknown): string | undefined {
  return asText(value)?.toLowerCase();
}

/** What `hermes update --set-channel` recorded for this install. One config.yaml may serve several. */
export function chosenChannel(folder: string, root: string, managedConfig: string | undefined): string | undefined {
  const records = asMapping(asMapping(ifReadable(() => readConfig(root, managedConfig))?.update).installs);
  const realFolder = ifReadable(() => fs.realpathSync.native(folder)) ?? folder;
  const id = createHash('sha256').update(realFolder).digest('hex').slice(0, 16);
  // The id is made from Hermes's path, and we may see the home mounted elsewhere.
  const isThisInstall = ({ path }: Mapping): boolean =>
    path === folder || (folder === `${root}/hermes-agent` && !!asText(path)?.endsWith('/.hermes/hermes-agent'));
  const record = records[id] ?? Object.values(records).map(asMapping).find(isThisInstall);
  return asChannel(asMapping(record).channel);
}

/** The channel of an install for which none was chosen. */
export function defaultChannel(packageFolder: string | undefined, checkout: Checkout | undefined): string {
  if (packageFolder === undefined || !OFFICIAL_ORIGIN.test(checkout?.originUrl ?? '')) return 'main';
  const source = ifReadable(() => readSmallText(`${packageFolder}/update_channel.py`));
  return source?.includes(STABLE_BY_DEFAULT) ? 'stable' : 'main';
}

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
  const version = asVersion(state.code_version);
  const commit = asCommit(state.code_sha);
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
