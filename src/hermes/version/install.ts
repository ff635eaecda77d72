import { ifReadable } from '../../system/failure.js';
import { cachedReader, entryExists, listFolder, MIB, readSmallText, statIfPresent } from '../../system/files.js';
import { asMapping, asNumber, asText, type Mapping } from '../../system/values.js';
import { unwatched } from '../../system/watch.js';
import { readJsonFile } from '../formats.js';
import { chosenChannel, defaultChannel } from './channel.js';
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
export function readInstall({ root, installFolders, managedConfig }: Places): Install | undefined {
  const folder = findInstallFolder(installFolders);
  if (folder === undefined) return undefined;
  const checkout = readCheckout(folder);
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
  return release(one).localeCompare(release(other), 'en', { numeric: true });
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

/** Not watched: one that comes or goes shows in the time of the install's folder. */
function packageFolders(folder: string): string[] {
  return unwatched(() => PACKAGE_FOLDERS.map((name) => `${folder}/${name}`).filter(entryExists));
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
