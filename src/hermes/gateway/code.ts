import { asTexts, type Mapping } from '../../system/values.js';
import { asCommit, isSameCommit } from '../version/git.js';
import { asVersion, compareVersions } from '../version/install.js';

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
